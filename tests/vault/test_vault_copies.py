"""Altered copies of specimens and of earlier queries."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from paraph.engines.template import Template
from paraph.vault import SignatureFile, TamperedError
from paraph.vault.writers.stored import require_writer, save_writer


def read(path):
    return SignatureFile(path.name, path.read_bytes())


@pytest.fixture
def location(tmp_path):
    return str(tmp_path / "vault" / "vault.db")


def cut(signature, share):
    if signature.kind == "trace":
        end = int((1 - share) * len(signature.time))
        return replace(signature, xy=signature.xy[:end], time=signature.time[:end], pressure=signature.pressure[:end])
    grey = signature.grey.copy()
    grey[:, int(np.quantile(_inked(grey)[0], 1 - share)) :] = np.median(grey)
    return replace(signature, grey=grey)


def less_a_tenth(signature):
    return cut(signature, 0.1)


def less_a_half(signature):
    return cut(signature, 0.5)


def with_a_tick(signature):
    if signature.kind == "trace":
        steps = np.linspace(0, 1, 15)
        xy = signature.xy.max(0) + 4 * np.c_[steps, np.minimum(steps, 0.6 - steps)]
        time, pressure = signature.time[-1] + 0.1 + 0.14 * steps, np.full(len(steps), 0.5)
        added = {"xy": xy, "time": time, "pressure": pressure}
        return replace(signature, **{name: np.r_[getattr(signature, name), rows] for name, rows in added.items()})
    grey = np.pad(signature.grey, 60, constant_values=np.median(signature.grey))
    tick = np.max(_inked(grey), 1) + np.array([[0, -12], [10, 0], [35, -35]])
    return replace(signature, grey=cv2.polylines(grey, [tick.astype(np.int32)], False, [60], 3, cv2.LINE_AA))


def warped(signature):
    """By four pixels, which for a trace is a hundredth of its width."""
    if signature.kind == "trace":
        pixel = np.ptp(signature.xy[:, 0]) / 400
        return replace(signature, xy=signature.xy + 4 * pixel * np.sin(signature.xy[:, ::-1] / pixel / 35))
    y, x = np.indices(signature.grey.shape, np.float32)
    x, y = x + 4 * np.sin(y / 35), y + 4 * np.sin(x / 35)
    return replace(signature, grey=cv2.remap(signature.grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _inked(grey):
    return np.nonzero(grey < np.median(grey) - 60)[::-1]


ALTERATIONS = (less_a_tenth, less_a_half, with_a_tick, warped)


@pytest.mark.parametrize("alter", ALTERATIONS)
def test_an_altered_reference_is_a_copy_without_a_vault_too(verifier, signer, alter):
    template = Template.from_bytes(verifier.build_template(signer.references()).to_bytes())
    verdict = verifier.verify(template, alter(signer.genuine(2)))
    assert verdict.outcome == "reject" or (verdict.outcome, verdict.is_copy) == ("review", True)


@pytest.mark.parametrize("kind", ["scan", "trace"])
@pytest.mark.parametrize("alter", ALTERATIONS)
def test_an_altered_earlier_query_is_a_copy_unless_it_is_the_same_transaction(vault, hand, alter, kind):
    writer = hand(1, kind)
    vault.specimens.enrol("C-1", writer.specimens())
    first = vault.verifications.verify("C-1", writer.genuine(5), reference="1", purpose="£5").verification
    copy = hand.file(alter(writer.genuine(5).decode()))
    assert not vault.verifications.verify("C-1", copy, again=first.id).verdict.is_copy
    verdict = vault.verifications.verify("C-1", copy, reference="2").verdict
    assert verdict.outcome != "accept"
    assert any(f"(verification {first.id})" in reason for reason in verdict.reasons)


def test_a_history_from_before_fingerprints_still_catches_copies_and_goes_on(enrolled, hand, sql):
    old, new = hand(1).genuine(5), hand(1).genuine(6)
    enrolled.verifications.verify("C-1", old)
    sql("DELETE FROM sketches WHERE kind <> 'trace'")
    with enrolled._session.writing() as tx:
        stored = require_writer(tx, "C-1")
        stored.sketches = {"trace": stored.sketches["trace"]}
        save_writer(tx, stored, stored.entry)
    copies = [enrolled.verifications.verify("C-1", file).verdict.is_copy for file in (old, new, new)]
    assert copies == [True, False, True]


@pytest.mark.parametrize("rows", ["trace marks", "trace fingerprint"])
def test_deleting_fingerprints_does_not_make_the_vault_forget(enrolled, hand, sql, rows):
    enrolled.verifications.verify("C-1", hand(1).genuine(5))
    sql("DELETE FROM sketches WHERE kind = :rows", rows=rows)
    with pytest.raises(TamperedError):
        enrolled.verifications.verify("C-1", hand(1).genuine(5))


@pytest.mark.parametrize("kind", ["scan", "trace"])
def test_real_altered_specimens_reach_review_as_copies(vault, real_data, kind):
    cases = real_data.parent / "cases" / kind
    vault.specimens.enrol("C-1", [read(path) for path in sorted((cases / "specimens").iterdir())])
    (genuine,) = cases.glob("genuine.*")
    assert vault.verifications.verify("C-1", read(genuine)).verdict.outcome == "accept"
    verdicts = [vault.verifications.verify("C-1", read(path)).verdict for path in cases.glob("copy-*")]
    assert {(verdict.outcome, verdict.is_copy) for verdict in verdicts} == {("review", True)}
