import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.rules.verification import Verification
from paraph.vault.storage.verification_format import BEGINNINGS, decode_verification, encode_verification
from paraph.verdicts import wording
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome, Policy, Verdict

NOW = datetime(2027, 1, 2, tzinfo=UTC)
VALUES = {
    Code.STRENGTH: {"likelihood_ratio": 50.0},
    Code.COPY_OF_QUERY: {"verification": 7, "time": NOW.isoformat(), "reference": "317"},
    Code.TEMPO: {"times": 1.5},
    Code.STROKES: {"count": 9, "usual": 4},
    Code.ATTEMPTS: {"count": 2},
    Code.OTHER_REJECTS: {"count": 1},
}


def stored(*grounds):
    verdict = Verdict(Outcome.REVIEW, 1.0, 50.0, grounds, Policy.STANDARD, "model")
    return encode_verification(Verification(1, "C-1", NOW, "bo", "a.png", "scan", verdict, "", "", 1, (), 1))


def without_codes(data):
    record = json.loads(data)
    del record["verdict"]["reason_codes"]
    return json.dumps(record).encode()


def test_every_code_has_words():
    assert set(wording.SENTENCES) == set(Code) - {Code.OTHER}


def test_a_stored_reason_keeps_the_words_that_it_was_given_with(monkeypatch):
    data = stored(reason := Reason(Code.TEMPO, {"times": 1.5}))
    monkeypatch.setitem(wording.SENTENCES, Code.TEMPO, "Slow.")
    verdict = decode_verification(data).verdict
    assert (verdict.grounds, verdict.reasons) == ((reason,), ("It took 1.5 times as long as usual.",))


@pytest.mark.parametrize("code", [code for code in BEGINNINGS if code is not Code.OTHER])
def test_a_reason_that_was_stored_as_words_alone_gets_its_code(code):
    reason = Reason(code, VALUES.get(code, {}))
    (read,) = decode_verification(without_codes(stored(reason))).verdict.grounds
    assert (read.code, read.words) == (code, wording.in_words(reason))
    assert read.values.items() <= reason.values.items()


@given(st.text(min_size=1))
def test_any_reference_and_any_stored_words_come_back_as_they_were(text):
    copy = Reason(Code.COPY_OF_QUERY, VALUES[Code.COPY_OF_QUERY] | {"reference": f"{text} (verification 3)"})
    verdict = decode_verification(without_codes(stored(copy, Reason(Code.OTHER, words=text)))).verdict
    assert verdict.reasons == (wording.in_words(copy), text)
    assert verdict.is_copy and verdict.grounds[0].values == {"verification": 7}
