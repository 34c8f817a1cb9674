from dataclasses import replace

import cv2
import numpy as np
import pytest

from paraph.rules import specimen_quality
from paraph.signatures import Trace
from paraph.traces.drawing import draw
from paraph.vault import Action, AuditFilter, EnrolmentError, SignatureFile, VaultError
from paraph.verdicts.reasons import Code

on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def test_a_writer_has_scans_and_traces_and_keeps_the_very_bytes(clerk, hand):
    files = hand(1, "scan").specimens(3) + hand(1).specimens()
    enrolment = clerk.specimens.enrol(" C-1 ", files, name="Niamh Endo", accounts=["12-1", "12-2", "12-1"])

    writer = clerk.writers.get("c-1")
    assert writer == enrolment.writer
    assert (writer.number, writer.accounts, writer.kinds) == ("C-1", ("12-1", "12-2"), ("scan", "trace"))
    assert set(writer.consistency) == {"scan", "trace"}
    assert enrolment.check.warnings == ("With 5 scans in place of 3, verdicts would be surer.",)
    assert np.array_equal(clerk.specimens.view("C-1")[0][1].grey, files[0].decode().grey)
    assert [entry.operator for entry in clerk.audit.entries(AuditFilter([Action.VIEW]))] == ["bo"]


@on_sqlite
def test_a_dry_run_judges_each_specimen_as_it_arrives_and_stores_nothing(vault, hand):
    files = hand(1).specimens(3)
    checks = [vault.specimens.check(files[:count]) for count in range(4)]
    assert [check.ok for check in checks] == [False, False, False, True]
    assert checks[2].problems == ("Enrolment needs at least 3 good traces, and has 2.",)
    assert checks[1].specimens[0].distance is None
    assert all(0.2 < specimen.distance < 3 and specimen.quality != "refused" for specimen in checks[3].specimens)
    assert vault.writers.count() == 0


@on_sqlite
@pytest.mark.parametrize("kind", ["scan", "trace"])
def test_an_unfit_specimen_is_named_with_the_reason(vault, hand, kind):
    good = hand(1, kind).specimens(4)
    for unfit, reason in [
        (replace(good[1], name="again"), f"duplicate of {good[1].name}"),
        (SignatureFile("notes", b"Dear Sir"), "neither an image nor a trace"),
    ]:
        with pytest.raises(EnrolmentError, match=f"^{unfit.name}: .*{reason}") as refused:
            vault.specimens.enrol("C-1", [*good, unfit])
        assert [bool(specimen.problem) for specimen in refused.value.check.specimens] == [False] * 4 + [True]
    assert vault.writers.count() == 0


@on_sqlite
@pytest.mark.parametrize("kind", ["scan", "trace"])
def test_one_odd_specimen_among_five_is_left_out_with_a_warning(vault, hand, sure, kind):
    good, stranger = hand(1, kind).specimens(4), hand(2, kind)
    enrolment = vault.specimens.enrol("C-1", [good[0], replace(stranger.genuine(0), name="odd"), *good[1:]])

    assert [specimen.name for specimen in enrolment.writer.specimens] == [file.name for file in good]
    assert enrolment.check.warnings[0] == "odd is left out: this looks like another person's signature."
    assert vault.verifications.verify("C-1", stranger.genuine(1)).verdict.outcome == "reject"
    verified = vault.verifications.verify("C-1", sure("accept", kind)[0])
    assert verified.verdict.outcome == "accept"
    shown = vault.verifications.evidence(verified.verification.id).references
    assert [reference.name for reference in shown] == [file.name for file in good]


@on_sqlite
def test_the_command_line_says_which_specimen_it_left_out(run_paraph, vault, location, hand, tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPH_OPERATOR", "ada")
    monkeypatch.setenv("PARAPH_PASSWORD", "correct horse")
    (folder := tmp_path / "specimens").mkdir()
    for file in (*hand(1).specimens(4), replace(hand(2).genuine(0), name="odd.txt")):
        (folder / file.name).write_bytes(file.data)
    enrolled = run_paraph("enroll", "C-1", folder, "--vault", location)
    assert (enrolled.status, enrolled.out[:23]) == (0, "Enrolled C-1: 4 traces,")
    assert "odd.txt is left out" in enrolled.err


@on_sqlite
@pytest.mark.parametrize("kind", ["scan", "trace"])
@pytest.mark.parametrize(("own", "other"), [(3, 2), (2, 2), (4, 2), (6, 6)])
def test_two_people_are_not_enrolled_as_one(vault, hand, kind, own, other):
    with pytest.raises(EnrolmentError, match="another person's") as refused:
        vault.specimens.enrol("C-1", hand(1, kind).specimens(own) + hand(2, kind).specimens(other))
    assert [specimen.blocks for specimen in refused.value.check.specimens] == [False] * own + [True] * other
    assert vault.writers.count() == 0


@on_sqlite
@pytest.mark.parametrize("count", [2, 5, 8])
def test_no_number_of_another_persons_specimens_can_be_added(enrolled, hand, count):
    with pytest.raises(EnrolmentError, match="another person's") as refused:
        enrolled.specimens.add("C-1", hand(2).specimens(count))
    assert all(specimen.blocks for specimen in refused.value.check.specimens)


@on_sqlite
def test_a_writer_who_holds_two_peoples_specimens_is_accepted_once_the_others_are_retired(
    vault, hand, sure, wait, monkeypatch
):
    with monkeypatch.context() as unguarded:
        unguarded.setattr(specimen_quality, "_strangers", lambda *_: [])
        writer = vault.specimens.enrol("C-1", hand(1).specimens(3) + hand(2).specimens(2)).writer
    for query in (hand(2).genuine(5), sure("accept")[1]):
        verdict = vault.verifications.verify("C-1", query).verdict
        assert verdict.outcome != "accept" and verdict.has(Code.MIXED_REFERENCES)

    for specimen in writer.specimens[3:]:
        vault.specimens.retire("C-1", specimen.id)
    wait(days=2)  # past the limit on attempts
    vault.sign_in("ada", "correct horse")
    assert vault.verifications.verify("C-1", sure("accept")[0]).verdict.outcome == "accept"


def coarse_specimens(hand):
    scans = [hand(1, "scan").genuine(number).decode() for number in range(20, 23)]
    return [
        hand.file(replace(scan, grey=cv2.resize(scan.grey, None, fx=1 / 6, fy=1 / 6, interpolation=cv2.INTER_AREA)))
        for scan in scans
    ]


@on_sqlite
def test_coarse_specimens_are_refused(vault, hand):
    with pytest.raises(EnrolmentError) as refused:
        vault.specimens.enrol("C-1", coarse_specimens(hand))
    assert all("too few pixels" in specimen.problem for specimen in refused.value.check.specimens)


@on_sqlite
def test_a_writer_who_holds_coarse_specimens_gets_reviews_until_fine_ones_are_added(
    vault, hand, sure, sql, monkeypatch
):
    with monkeypatch.context() as unguarded:
        unguarded.setattr("paraph.engines.coarseness.LEAST_PIXELS", 0)
        vault.specimens.enrol("C-1", coarse_specimens(hand))
    verdict = vault.verifications.verify("C-1", sure("accept", "scan")[1]).verdict
    assert verdict.outcome == "review" and verdict.has(Code.COARSE_REFERENCE)

    vault.specimens.add("C-1", hand(1, "scan").specimens())
    sql("DELETE FROM templates")
    assert vault.verifications.verify("C-1", sure("accept", "scan")[0]).verdict.outcome == "accept"


def plain_mark(name, rng):
    along = np.linspace(0, 1, 60)[:, None]
    ring = np.c_[np.cos(6.3 * along), np.sin(6.3 * along)] / 2
    cross = [along * [1, 1], along * [-1, 1] + [1, 0]]
    tick = np.r_[along * [0.3, 0.4], along * [0.7, -1] + [0.3, 0.4]]
    strokes = {"ring": [ring], "cross": cross, "tick": [tick]}[name]
    rows = np.concatenate([np.c_[np.r_[s, s[-1:]], np.r_[np.full(len(s), 0.5), 0]] for s in strokes])
    xy = 20 * rows[:, :2] * rng.uniform(0.8, 1.2, 2) + np.sin(rows[:, 1::-1] * 4 + rng.uniform(0, 6, 2))
    return Trace(xy, np.arange(len(rows)) / 100, rows[:, 2], name, {"unit": "mm"})


@on_sqlite
@pytest.mark.parametrize("name", ["ring", "cross", "tick"])
def test_a_mark_that_anyone_could_draw_is_refused(vault, hand, name):
    traces = [plain_mark(name, np.random.default_rng(seed)) for seed in range(3)]
    check = vault.specimens.check([hand.file(mark) for mark in (*traces, *map(draw, traces))])
    assert all("too simple" in specimen.problem for specimen in check.specimens[:3])
    assert all("too simple" in one.problem or (name == "ring" and "seal" in one.problem) for one in check.specimens[3:])


def test_a_signature_that_is_already_enrolled_draws_a_warning(enrolled, hand, sure):
    assert enrolled.specimens.enrol("C-2", hand(2).specimens()).check.warnings == ()
    check = enrolled.specimens.enrol("C-3", sure("accept")[:3]).check
    assert [writer.number for writer in check.lookalikes] == ["C-1"]
    assert "writer C-1" in check.warnings[-1]


def test_enrolling_again_cannot_replace_a_writer(enrolled, clerk, hand):
    with pytest.raises(VaultError, match="already enrolled"):
        clerk.specimens.enrol("c-1", hand(2).specimens())
    assert "already enrolled" in clerk.specimens.check(hand(2).specimens(), "C-1").problems[0]


def test_only_a_supervisors_word_changes_the_specimens(enrolled, hand, sure):
    first = [specimen.id for specimen in enrolled.writers.get("C-1").specimens]
    accepted, rejected = (enrolled.verifications.verify("C-1", sure(o)[0]).verification for o in ("accept", "reject"))
    assert len(enrolled.writers.get("C-1").specimens) == 5

    with pytest.raises(VaultError, match="Only an accepted"):
        enrolled.specimens.add_verified(rejected.id)
    with pytest.raises(EnrolmentError, match="another person's"):
        enrolled.specimens.add("C-1", [hand(2).genuine(0)])
    added = enrolled.specimens.add_verified(accepted.id).writer.specimens[-1]
    for specimen in first[:3]:
        enrolled.specimens.retire("C-1", specimen)
    with pytest.raises(VaultError, match="at least 3"):
        enrolled.specimens.retire("C-1", first[3])

    later = enrolled.verifications.verify("C-1", hand(1).genuine(0)).verification
    assert later.references == (*first[3:], added.id)
    assert "copy of a specimen" in later.verdict.reasons[0]
    assert len(enrolled.verifications.evidence(accepted.id).references) == 5


def test_after_a_change_of_model_nobody_signs_again(enrolled, hand, sure, other_model):
    enrolled.specimens.enrol("C-2", hand(1, "scan").specimens())
    before = enrolled.verifications.verify("C-1", sure("accept")[0]).verdict
    enrolled.settings.set_engine(other_model)

    assert enrolled.identify(sure("accept", "scan")[0])[0].writer.number == "C-2"
    for number, file in [("C-1", sure("accept")[1]), ("C-2", sure("accept", "scan")[0])]:
        verdict = enrolled.verifications.verify(number, file).verdict
        assert verdict.outcome == "accept"
        assert verdict.model != before.model
    assert "copy" in enrolled.verifications.verify("C-1", sure("accept")[0]).verdict.reasons[0]


@on_sqlite
def test_identify_and_the_map_follow_enrolments_and_erasures(vault, clerk, hand, sql, monkeypatch):
    monkeypatch.setattr("paraph.vault.writers.templates.MOST_TEMPLATES", 2)
    assert clerk.identify(hand(3).genuine(9)) == []
    for seed in range(7):
        vault.specimens.enrol(f"C-{seed}", hand(seed).specimens(3))
    ranked = clerk.identify(hand(3).genuine(9), limit=3)
    assert ranked[0].writer.number == "C-3"
    assert ranked[0].verdict.score > ranked[1].verdict.score >= ranked[2].verdict.score

    vault.writers.erase("C-3")
    assert "C-3" not in [candidate.writer.number for candidate in clerk.identify(hand(3).genuine(9), limit=10)]
    assert [point.writer.number for point in clerk.specimens.features("trace", 2)].count("C-6") == 3
    assert len(sql("SELECT writer FROM templates")) <= 2
