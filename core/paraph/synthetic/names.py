"""Personal names, paired without regard to anyone who may bear them."""

import random
from functools import cache

GIVEN_NAMES = """
Adaeze Aiko Alma Amara Anders Anika Arjun Astrid Beatriz Bilal Bruno Camille Carmen Chidi Clara Dalia
Daniel Deepa Dmitri Edith Elena Emeka Emil Esra Farah Felix Fiona Freya Gabriel Giulia Goran Greta Hana
Haruto Helena Hugo Idris Ilse Imani Ingrid Jamal Joana Jonas Julia Kamala Karim Keiko Kofi Lars Layla
Leon Lucia Malik Marta Mateo Mei Milan Miriam Nadia Naveen Niamh Noor Olga Omar Oscar Paloma Pavel Priya
Quentin Rafael Rania Rohan Rosa Samir Selma Simon Sofia Tariq Thandi Theo Tomas Ulla Umar Vera Viktor
Wanjiru Wei Willem Ximena Yara Yusuf Zainab Zoltan
"""

FAMILY_NAMES = """
Abara Adeyemi Albrecht Almeida Amari Arslan Ashby Baptiste Barzani Bellamy Bergman Bianchi Brandt Calder
Cardoso Castillo Chandra Chowdhury Conti Dahlberg Delgado Demir Desai Diallo Dufour Eklund Ellery Endo
Espinoza Falk Farouk Ferreira Fontaine Fujita Gallo Galvez Ghosh Girard Gunawan Haddad Halloran Hartley
Hayashi Holm Horvath Huang Ibarra Ishida Iyer Jansen Jelinek Joshi Kamau Kaplan Keller Khalil Kowal
Laurent Lehtinen Liang Lindgren Lozano Maguire Malhotra Marchetti Mensah Molina Moreau Nakamura Navarro
Ndlovu Nguyen Novak Nyberg Okafor Oliveira Ortega Osei Palmer Pereira Petrov Pillai Quinlan Quiroga
Rahimi Ramirez Reddy Renard Rinaldi Rowley Salazar Santoro Sharma Silva Sokolov Sandberg Tanaka Tembo
Thorne Toledo Ueda Ulrich Valdez Varga Vidal Vogel Walcott Weber Whitlock Wijaya Yamada Yilmaz Zamora
Zhang Zielinski
"""


def personal_name(seed: int) -> str:
    """A given name and a family name. Consecutive seeds go through every pairing before one repeats."""
    names = _all_names()
    return names[seed % len(names)]


@cache
def _all_names() -> list[str]:
    shuffler = random.Random(0)  # `random()` alone is promised to stay the same between Python versions
    names = [f"{given} {family}" for given in GIVEN_NAMES.split() for family in FAMILY_NAMES.split()]
    return sorted(names, key=lambda _: shuffler.random())
