import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from paraph.errors import FileError
from paraph.rules.copies import Shape
from paraph.rules.occasions import is_placeholder
from paraph.vault import NotFoundError, SignatureFile, TamperedError, VaultError
from paraph.vault.verifying import scoring
from paraph.verdicts.reasons import Code


def outcomes(vault, files, **options):
    return [vault.verifications.verify("C-1", file, **options).verdict.outcome for file in files]


def test_a_verdict_is_the_engines_and_can_be_shown_again(enrolled, clerk, hand, sure, verifier):
    file = sure("accept")[0]
    record = clerk.verifications.verify("C-1", file, reference="000317", purpose="£250").verification
    template = verifier.build_template([specimen.decode() for specimen in hand(1).specimens()])
    assert record.verdict.score == pytest.approx(verifier.verify(template, file.decode()).score, abs=1e-3)

    evidence = enrolled.verifications.evidence(record.id)
    assert evidence.verification == record == enrolled.verifications.history("C-1")[0]
    assert np.array_equal(evidence.query.xy, file.decode().xy)
    assert evidence.references[evidence.explanation.nearest].name.startswith("genuine")
    view, entry = enrolled.audit.entries(limit=2)
    assert (view.action, view.operator) == ("view", "ada")
    assert (entry.operator, entry.outcome, entry.reference, entry.purpose) == ("bo", "accept", "000317", "£250")
    assert (entry.model, entry.policy) == (record.verdict.model, "standard")


def test_what_cannot_be_verified_gets_an_error_and_no_record(enrolled, hand):
    for file in (SignatureFile("empty.png", b""), SignatureFile("letter.txt", b"Dear Sir")):
        with pytest.raises(FileError):
            enrolled.verifications.verify("C-1", file)
    for lookup in (lambda: enrolled.verifications.verify("C-404", file), lambda: enrolled.verifications.get(10**30)):
        with pytest.raises(NotFoundError) as missing:
            lookup()
        assert "C-404" not in str(missing.value)
    assert enrolled.verifications.history("C-1") == []


def test_a_query_of_the_other_kind_or_without_timing_reaches_review_at_best(enrolled, hand, sure):
    enrolled.specimens.enrol("C-2", hand(1, "scan").specimens())
    trace, scan = sure("accept")[0], sure("accept", "scan")[0]
    untimed = hand.file(replace(sure("accept")[1].decode(), timed=False))
    for number, file in [("C-1", scan), ("C-2", trace), ("C-1", untimed)]:
        record = enrolled.verifications.verify(number, file).verification
        assert (record.outcome != "accept", record.verdict.has(Code.DRAWN)) == (True, True)
        evidence = enrolled.verifications.evidence(record.id)
        assert {signature.kind for signature in (evidence.query, *evidence.references)} == {"scan"}
    assert any("is a copy" in reason for reason in enrolled.verifications.verify("C-1", untimed).verdict.reasons)
    assert [candidate.writer.number for candidate in enrolled.identify(scan)] == ["C-2"]
    assert "no timing" in enrolled.specimens.check([untimed]).specimens[0].problem


def test_one_verification_may_be_stricter_than_the_vault(enrolled, clerk, hand):
    assert clerk.verifications.verify("C-1", hand(1).genuine(5), policy="strict").verdict.policy == "strict"
    enrolled.settings.set_policy("lenient")
    assert clerk.verifications.verify("C-1", hand(1).genuine(6)).verdict.policy == "lenient"


def altered(file, hand):
    signature = file.decode()
    if signature.kind == "trace":
        return hand.file(replace(signature, xy=signature.xy * 1.3 + 7, time=signature.time * 1.05 + 3600))
    image, buffer = Image.fromarray(signature.grey), io.BytesIO()
    image = image.resize((image.width * 4 // 5, image.height * 4 // 5))
    image.rotate(2, Image.Resampling.BILINEAR, expand=True, fillcolor=248).save(buffer, "JPEG", quality=60)
    return SignatureFile("copy.jpg", buffer.getvalue())


@pytest.mark.parametrize("kind", ["scan", "trace"])
def test_a_copy_of_a_specimen_or_of_an_earlier_query_goes_to_review(vault, hand, sure, wait, kind, monkeypatch):
    monkeypatch.setattr("paraph.vault.verifying.copy_index.PAGE", 2)
    specimens, query = hand(1, kind).specimens(), sure("accept", kind)[0]
    vault.specimens.enrol("C-1", specimens)
    assert outcomes(vault, [query], reference="1") == ["accept"]
    for copy in (specimens[2], altered(specimens[3], hand), query, altered(query, hand)):
        wait(days=2)
        verdict = vault.verifications.verify("C-1", copy, reference="2").verdict
        assert verdict.outcome == "review"
        assert "is a copy" in verdict.reasons[0]
        assert "evidence that" not in " ".join(verdict.reasons)


def test_a_copy_says_when_and_under_which_reference_it_was_first_presented(enrolled, sure, wait):
    files = sure("accept")[:3]
    references = ("CHQ-A", "", "CHQ-C")
    firsts = [
        enrolled.verifications.verify("C-1", f, reference=r).verification
        for f, r in zip(files, references, strict=True)
    ]
    wait(days=2)
    for file, first, under in zip(files, firsts, ("“CHQ-A”", "no reference", "“CHQ-C”"), strict=True):
        reason = enrolled.verifications.verify("C-1", file, reference="9").verdict.reasons[0]
        assert f"{under} (verification {first.id})" in reason
        assert f"{first.time.astimezone().day} {first.time.astimezone():%b %Y at %H:%M}" in reason
    assert not any("CHQ" in entry.summary for entry in enrolled.audit.entries())


@given(st.floats(0.1, 100), st.floats(0.7, 1.4), st.floats(-0.1, 0.1), st.floats(0.5, 2), st.floats(-1e4, 1e4))
def test_no_size_slant_place_or_pace_hides_a_copied_trace(hand, size, stretch, angle, pace, shift):
    trace = hand(1).genuine(0).decode()
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    copy = Shape(replace(trace, xy=trace.xy @ turn * [size, size * stretch] + shift, time=trace.time * pace))
    assert copy.is_copy(Shape(trace))
    assert copy.is_copy(Shape(replace(trace, xy=trace.xy * [1, -1])))
    assert not copy.is_copy(Shape(hand(1).genuine(1).decode()))


def test_checking_the_same_transaction_again_is_no_copy(enrolled, hand, sure):
    cheque, slip = sure("accept")[:2]
    assert outcomes(enrolled, [cheque, cheque, altered(cheque, hand)], reference="317", purpose="£25") == ["accept"] * 3
    first = enrolled.verifications.verify("C-1", slip).verification
    assert outcomes(enrolled, [slip, slip], again=first.id) == ["accept"] * 2

    assert outcomes(enrolled, [cheque], reference="317", purpose="£2500") == ["review"]
    assert outcomes(enrolled, [cheque], reference="317", purpose="£25") == ["accept"]


@pytest.mark.parametrize("purposes", [("", "£25", "£2500"), ("£25", "", "£2500")])
def test_a_reference_covers_only_the_purpose_that_it_came_with(enrolled, sure, purposes):
    verified = [enrolled.verifications.verify("C-1", sure("accept")[0], reference="317", purpose=p) for p in purposes]
    assert [each.outcome for each in verified] == ["accept", "review", "review"]
    assert all("but for another purpose" in each.verdict.reasons[0] for each in verified[1:])


def test_a_placeholder_makes_no_copy_the_same_transaction(enrolled, sure):
    cheque = sure("accept")[0]
    first, copy = (enrolled.verifications.verify("C-1", cheque, reference="N/A", purpose="Cash") for _ in range(2))
    assert (first.outcome, copy.outcome, copy.verification.reference) == ("accept", "review", "N/A")
    assert "“N/A”, which names no transaction" in copy.verdict.reasons[0]
    assert outcomes(enrolled, [cheque], again=first.verification.id) == ["accept"]


def test_a_reference_needs_a_number_that_is_no_filler():
    assert all(map(is_placeholder, ["", "N/A", "-", "none", "k. A.", "无", "0", "CHQ-000", "999999", "1.23457E+11"]))
    assert not any(map(is_placeholder, ["1", "000317", "CHQ-99", "9990", "٣١٧", "7e41a"]))


def test_a_rejection_stands_on_every_check_of_the_transaction_until_a_supervisor_lifts_it(enrolled, clerk, hand, sure):
    def check(file):
        return clerk.verifications.verify("C-1", file, reference="317").verification

    cheque = sure("accept")[0]
    before, decided = check(cheque), check(altered(cheque, hand))
    clerk.verifications.decide(decided.id, "reject", "Stolen.")
    after = check(cheque)
    for record in (clerk.verifications.get(before.id), after):
        assert (record.outcome, record.decided_by, record.decisions[-1].note) == ("reject", "bo", "Stolen.")
    assert clerk.verifications.queue() == []
    with pytest.raises(VaultError, match="already decided"):
        clerk.verifications.decide(after.id, "accept")

    enrolled.verifications.override(after.id, "accept", "It was found again.")
    assert check(cheque).outcome == clerk.verifications.get(before.id).outcome == "accept"
    assert enrolled.audit.verify().ok


def test_a_persons_accept_holds_only_for_the_file_and_the_transaction_that_they_saw(enrolled, hand, sure):
    def check(file, reference="317"):
        return enrolled.verifications.verify("C-1", file, reference=reference).verification

    shaky = sure("reject")[0]
    enrolled.verifications.override(check(shaky).id, "accept", "Wrist in plaster.")
    assert [check(shaky).outcome, check(altered(shaky, hand)).outcome, check(shaky, "318").outcome] == [
        "accept",
        "reject",
        "reject",
    ]


def test_checking_again_launders_neither_a_copy_nor_a_persons_rejection(enrolled, sure, wait):
    file = sure("accept")[0]
    original, copy = (enrolled.verifications.verify("C-1", file).verification for _ in range(2))
    enrolled.verifications.decide(original.id, "reject", "The customer says that it is not theirs.")
    for earlier in (copy, original):
        wait(days=2)
        assert outcomes(enrolled, [file], again=earlier.id) == ["review"]


def test_after_two_failures_the_next_attempts_reach_review_for_a_day(enrolled, sure, wait):
    forged, genuine = sure("reject"), sure("accept")
    assert outcomes(enrolled, [forged[0], genuine[0], forged[1]], reference="1") == ["reject", "accept", "reject"]
    wait(hours=23)
    held = enrolled.verifications.verify("C-1", genuine[1], reference="1")
    assert held.verdict.outcome == "review"
    assert "2 other attempts" in held.verdict.reasons[0]
    assert [attempt.outcome for attempt in held.recent] == ["reject", "accept", "reject"]
    wait(hours=2)
    assert outcomes(enrolled, [genuine[2]]) == ["accept"]


def test_one_signing_checked_twice_is_one_attempt(enrolled, sure):
    assert outcomes(enrolled, [sure("reject")[0]] * 2 + sure("accept")[:1], reference="1")[-1] == "accept"


def test_failures_at_another_counter_count_even_while_this_one_is_scoring(enrolled, clerk, sure, monkeypatch):
    judge = scoring._judge

    def meanwhile(*arguments):
        monkeypatch.setattr(scoring, "_judge", judge)
        outcomes(clerk, sure("reject")[:2])
        return judge(*arguments)

    monkeypatch.setattr(scoring, "_judge", meanwhile)
    assert outcomes(enrolled, sure("accept")[:1]) == ["review"]


@pytest.mark.parametrize("change", ["policy", "specimens"])
def test_a_query_is_scored_again_if_a_change_overtakes_it(enrolled, clerk, sure, hand, monkeypatch, change):
    judge = scoring._judge

    def meanwhile(*arguments):
        monkeypatch.setattr(scoring, "_judge", judge)
        verdict = judge(*arguments)
        if change == "policy":
            enrolled.settings.set_policy("strict")
        else:
            enrolled.specimens.add("C-1", [hand(1).genuine(20)])
        return verdict

    monkeypatch.setattr(scoring, "_judge", meanwhile)
    record = clerk.verifications.verify("C-1", sure("accept")[0]).verification
    assert (record.verdict.policy, len(record.references)) == (("strict", 5) if change == "policy" else ("standard", 6))
    assert enrolled.verifications.history("C-1") == [record]


def test_of_one_signature_presented_by_many_threads_only_one_is_accepted(enrolled, sure):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(outcomes, [enrolled] * 6, [sure("accept")[:1]] * 6))
    assert sorted(results) == [["accept"]] + [["review"]] * 5
    assert enrolled.audit.verify().ok


def test_tampering_cannot_make_the_vault_forget_attempts(enrolled, sure, sql):
    [(entry, sealed)] = sql("SELECT entry, sealed FROM writers")
    outcomes(enrolled, sure("reject")[:2])
    sql("DELETE FROM verifications")
    assert outcomes(enrolled, sure("accept")[:1]) == ["review"]
    for statement in ("DELETE FROM sketches", "UPDATE writers SET entry = :entry, sealed = :sealed"):
        sql(statement, entry=entry, sealed=sealed)
        with pytest.raises(TamperedError):
            outcomes(enrolled, sure("accept")[:1])


def test_a_clerk_decides_a_review_once_and_a_supervisor_can_override(enrolled, clerk, hand, sure):
    review, reject = (
        clerk.verifications.verify("C-1", f).verification for f in (hand(1).genuine(0), sure("reject")[0])
    )
    assert (clerk.verifications.queue(), clerk.verifications.queue_length()) == ([review], 1)

    assert clerk.verifications.decide(review.id, "accept", "Passport seen.").outcome == "accept"
    assert clerk.verifications.queue() == []
    with pytest.raises(VaultError, match="bo has already decided"):
        enrolled.verifications.decide(review.id, "reject")
    with pytest.raises(VaultError, match="note is empty"):
        enrolled.verifications.override(reject.id, "accept", " ")
    overridden = enrolled.verifications.override(reject.id, "accept", "Wrist in plaster.")
    assert (overridden.outcome, overridden.verdict.outcome) == ("accept", "reject")
    trail = [(entry.action, entry.note) for entry in enrolled.audit.entries(limit=2)]
    assert trail == [("override", "Wrist in plaster."), ("decide", "Passport seen.")]
    assert outcomes(clerk, sure("accept")[:1]) == ["accept"]
