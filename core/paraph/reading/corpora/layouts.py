"""Whose signature a file is, and whether it is genuine, by its path: in Paraph's layout or a public set's own."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from natsort import natsorted

FOLDER = r"(?P<folder>.*/)?"
IMAGE = r"\.(png|tiff?|jpe?g|bmp)"


class WriterKey(NamedTuple):
    """Writers of one name in different folders, such as the two tasks of SVC2004, are different people."""

    folder: str
    name: str


Arrangement = dict[WriterKey, tuple[list[str], list[str]]]  # each writer's genuine and forged paths


@dataclass(frozen=True)
class Layout:
    """A pattern for a whole path, in any letter case, whose `KIND` stands for `genuine` or for `forged`."""

    path: str
    genuine: str
    forged: str
    needs_forgeries: bool = False  # where nothing else sets the layout apart from any numbered folders


LAYOUTS = {
    "Paraph": Layout(rf"({FOLDER}(?P<writer>[^/]+)/)?KIND/[^/]+", "genuine", "forged"),
    "CEDAR": Layout(rf"(.*/)?KIND_(?P<writer>\d+)_\d+{IMAGE}", "original", "forgeries"),
    "BHSig260": Layout(rf"(.*/)?(?P<writer>[BH]-S-\d+)-KIND-\d+{IMAGE}", "G", "F"),
    "SVC2004": Layout(rf"{FOLDER}(?P<writer>U(SER)?\d+)[S_]0?KIND\.txt", r"1?\d|20", r"2[1-9]|3\d|40"),
    "UTSig": Layout(rf"{FOLDER}KIND/(?P<writer>\d+)/[^/]+{IMAGE}", "Genuine", "Forgery/(Skilled|Simple)"),
    "SigComp2011": Layout(rf"{FOLDER}(?P<writer>\d+)KIND/[^/]+", "", "_forg", needs_forgeries=True),
}
CROSS_MEDIA = re.compile(rf"(.*/)?(?P<name>[^/]+)/(?P<writer>\d+)/(paper|tablet|phone-[ab]){IMAGE}", re.IGNORECASE)
NAMESAKES = 3


def arrange(paths: Sequence[str]) -> Arrangement:
    """The paths by writer, in the layout that finds the most writers, and Paraph's own if that finds as many."""
    return max(*(_arrange(paths, layout) for layout in LAYOUTS.values()), _arrange_media(paths), key=len)


def _arrange_media(paths: Sequence[str]) -> Arrangement:
    """One name by one person is a writer. The next few people who wrote that name stand in for its forgers."""
    names: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for match in filter(None, map(CROSS_MEDIA.fullmatch, paths)):
        names[match["name"]][match["writer"]].append(match.string)
    found: Arrangement = {}
    for name, people in names.items():
        files = list(people.values())
        for place, person in enumerate(people):
            namesakes = (files[place + 1 :] + files[:place])[:NAMESAKES]
            found[WriterKey("", f"{name}-{person}")] = files[place], list(chain.from_iterable(namesakes))
    return found


def _arrange(paths: Sequence[str], layout: Layout) -> Arrangement:
    found: Arrangement = defaultdict(lambda: ([], []))
    for side, kind in enumerate((layout.genuine, layout.forged)):
        pattern = re.compile(layout.path.replace("KIND", f"(?:{kind})"), re.IGNORECASE)
        for match in filter(None, map(pattern.fullmatch, paths)):
            writer = WriterKey(match.groupdict().get("folder") or "", match["writer"] or "")
            found[writer][side].append(match.string)
    if layout.needs_forgeries and not any(forged for _, forged in found.values()):
        return {}
    return {writer: found[writer] for writer in natsorted(found) if found[writer][0]}
