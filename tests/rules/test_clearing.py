from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.errors import ParaphError
from paraph.rules.clearing import rule_on
from paraph.rules.mandates import Mandate, Signatory, require_sound
from paraph.rules.signing_rules import Rule, Term, read_rule
from paraph.verdicts.verdict import Outcome

TODAY, DAY = date(2027, 1, 4), timedelta(days=1)
ACCEPT, REVIEW, REJECT = Outcome
WRITERS = "pqrst"
AMOUNTS = st.sampled_from([None, *map(Decimal, ("0.00", "1.00", "100.00", "100.01", "5000.00"))])
DAYS = st.sampled_from([None, None, None, None, TODAY - DAY, TODAY, TODAY + DAY])
TERMS = st.builds(Term, st.sampled_from([1, 1, 2, None]), st.sampled_from(["", "A", "B"]))
RULES = st.builds(
    Rule,
    st.lists(TERMS, min_size=1, max_size=2, unique_by=lambda term: term.group)
    .filter(lambda terms: len(terms) == 1 or Term(None) not in terms)
    .map(tuple),
    AMOUNTS.filter(lambda limit: limit != 0),
)


@st.composite
def documents(draw):
    writers = WRITERS[: draw(st.integers(1, len(WRITERS)))]
    signatories = tuple(
        Signatory(one, draw(st.sampled_from(["", "A", "B"])), draw(DAYS), draw(DAYS)) for one in writers
    )
    mandate = Mandate(signatories, tuple(draw(st.lists(RULES, max_size=3))), always_refer=draw(st.integers(0, 9)) == 9)
    matches = st.dictionaries(st.sampled_from(writers), st.sampled_from([ACCEPT] * 4 + [REVIEW]), max_size=2)
    signatures = [dict.fromkeys(writers, REJECT) | one for one in draw(st.lists(matches, max_size=4))]
    return mandate, draw(AMOUNTS), signatures


def fills(terms, people, current):
    """By trying every way to deal distinct people out to the terms."""
    if not terms:
        return True
    term, *rest = terms
    members = {one.writer for one in current if term.group in ("", one.group)}
    choices = combinations(people & members, term.count or max(len(members), 1))
    return any(fills(rest, people - set(choice), current) for choice in choices)


def meets_a_rule(mandate, amount, people):
    current = [one for one in mandate.signatories if (one.start or TODAY) <= TODAY <= (one.end or TODAY)]
    rules = mandate.rules or [Rule((Term(1),))] * (len(mandate.signatories) == 1)
    return any((r.limit is None or (amount and amount <= r.limit)) and fills(r.terms, people, current) for r in rules)


@settings(max_examples=600)
@given(documents(), st.booleans())
def test_nothing_is_accepted_unless_distinct_current_signatories_meet_a_rule_for_its_amount(document, saw_all):
    mandate, amount, signatures = document
    signers = [[writer for writer, outcome in fits.items() if outcome is ACCEPT] for fits in signatures]
    current = {one.writer for one in mandate.current(TODAY)}
    are_all_sure = all(len(own) == 1 and own[0] in current for own in signers)
    is_due = are_all_sure and meets_a_rule(mandate, amount, {own[0] for own in signers}) and not mandate.always_refer
    assert (rule_on(mandate, amount, TODAY, signatures, saw_all=saw_all).outcome is ACCEPT) == bool(is_due)


@settings(max_examples=300)
@given(documents())
def test_nothing_is_rejected_that_a_doubtful_signature_could_save(document):
    mandate, amount, signatures = document
    readings = [set()]
    for fits in signatures:
        readings += [people | {one} for people in readings for one, outcome in fits.items() if outcome is not REJECT]
    if not signatures or any(meets_a_rule(mandate, amount or Decimal("0.01"), people) for people in readings):
        assert rule_on(mandate, amount, TODAY, signatures, saw_all=True).outcome is not REJECT


@pytest.mark.parametrize(
    ("amount", "saw_all", "outcome", "code"),
    [
        ("5000", True, ACCEPT, "rule-met"),
        ("5000.01", True, REJECT, "rule-not-met"),
        ("5000.01", False, REVIEW, "rule-not-met"),
        ("50000.01", False, REJECT, "over-limit"),
        (None, True, REVIEW, "no-amount"),
    ],
)
def test_one_of_two_holders_who_signs_twice_counts_once(amount, saw_all, outcome, code):
    mandate = Mandate((Signatory("p"), Signatory("q")), (read_rule("any 1 up to 5000"), read_rule("all up to 50,000")))
    ruling = rule_on(mandate, amount and Decimal(amount), TODAY, [{"p": ACCEPT, "q": REJECT}] * 2, saw_all=saw_all)
    assert (ruling.outcome, ruling.grounds[0].code) == (outcome, code)


@given(RULES)
def test_a_rule_is_read_back_from_its_own_text(rule):
    assert read_rule(str(rule)) == rule


@given(st.lists(st.sampled_from(["any", "1", "0", "all", "of", "A", "and", "or", "up to", "1.000", "²", "\u017fix"])))
def test_any_words_give_a_rule_or_a_message(words):
    try:
        rule = read_rule(" ".join(words))
    except ParaphError as error:
        assert str(error).endswith(".")
    else:
        assert read_rule(str(rule)) == rule and all(term.count != 0 for term in rule.terms)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ANY  One up to £5,000", "Any one signatory may sign for up to 5,000.00."),
        ("all", "All signatories together may sign for any amount."),
        (
            "any 1 and 2 of A",
            "Two signatories of group A and any one other signatory together may sign for any amount.",
        ),
    ],
)
def test_a_rule_is_said_in_plain_words(text, words):
    assert read_rule(text).in_words == words


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 of A or 1 of B", "a rule of its own"),
        ("1 of A over 500", "cannot be read"),
        ("any 1 up to 1.000", "could be 1 or 1000"),
        ("any 0", "at least one"),
        ("any 3", "the account has 2 current signatories"),
        ("1 of A and 1 of B", "group B has no current signatory"),
    ],
)
def test_a_rule_that_cannot_be_read_or_met_is_refused_with_its_cause(text, cause):
    signatories = Signatory("p", "A"), Signatory("q", "A"), Signatory("r", "B", end=TODAY - DAY)
    with pytest.raises(ParaphError, match=cause):
        require_sound(Mandate(signatories, (read_rule(text),)), TODAY)
