"""A vault outlives the model that it was filled under."""

import pytest

from paraph.errors import NotASignatureError
from paraph.vault import NotFoundError

pytestmark = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@pytest.mark.parametrize("kind", ["scan", "trace"])
def test_a_vault_filled_under_another_network_gives_the_new_ones_answers(vault, hand, sure, verifier, kind):
    vault.settings.set_engine("vanilla")
    engine, (seen, fresh, *_) = verifier.model(kind).engine, sure("accept", kind)
    assert vault.settings.verifier().model(kind).engine.matcher.feature_size != engine.matcher.feature_size
    vault.specimens.enrol("C-1", hand(1, kind).specimens())
    vault.specimens.enrol("C-2", hand(2, kind).specimens(3))
    earlier = vault.verifications.verify("C-1", seen).verification
    vault.verifications.decide(earlier.id, earlier.outcome if earlier.outcome != "review" else "accept")
    vault.identify(seen)

    vault.settings.set_engine("default")

    template = verifier.build_template([file.decode() for file in hand(1, kind).specimens()])
    verdict, expected = vault.verifications.verify("C-1", fresh).verdict, verifier.verify(template, fresh.decode())
    assert (verdict.outcome, verdict.model) == ("accept", engine.model)
    assert verdict.score == pytest.approx(expected.score, abs=1e-4)
    assert "presented before" in vault.verifications.verify("C-1", seen).verdict.reasons[0]
    assert "is a copy" in vault.verifications.verify("C-2", hand(2, kind).genuine(0)).verdict.reasons[0]
    assert [candidate.writer.number for candidate in vault.identify(hand(2, kind).genuine(7))] == ["C-2", "C-1"]
    assert [writer.number for writer in vault.specimens.check(hand(2, kind).specimens(3)).lookalikes] == ["C-2"]
    assert {len(point.feature) for point in vault.specimens.features(kind)} == {engine.matcher.feature_size}
    evidence = vault.verifications.evidence(earlier.id)
    assert (evidence.model, evidence.verification.verdict) == (engine.model, earlier.verdict)
    assert vault.audit.verify().ok


def test_specimens_that_a_new_model_refuses_can_be_renewed(vault, hand, other_model, monkeypatch):
    files = hand(1).specimens(7)
    old = vault.specimens.enrol("C-1", files[:3]).writer.specimens
    vault.settings.set_engine(other_model)
    matcher = vault.settings.verifier().model("trace").engine.matcher
    prepare = matcher.prepare

    def stricter(signature):
        if signature.name in [specimen.name for specimen in old]:
            raise NotASignatureError(signature.name, "this is no signature")
        return prepare(signature)

    monkeypatch.setattr(matcher, "prepare", stricter)
    with pytest.raises(NotFoundError, match="renew"):
        vault.verifications.verify("C-1", files[6])

    new = vault.specimens.add("C-1", files[3:6]).writer.specimens[3:]
    record = vault.verifications.verify("C-1", files[6]).verification
    assert [r.name for r in vault.verifications.evidence(record.id).references] == [specimen.name for specimen in new]
    assert len(vault.specimens.retire("C-1", old[0].id).references("trace")) == 5
