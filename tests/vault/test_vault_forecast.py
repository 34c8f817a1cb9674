import pytest

from paraph.vault import NotAllowedError
from paraph.verdicts import forecast

pytestmark = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def test_a_supervisor_learns_the_review_rates_from_what_was_accepted(vault, clerk, hand, monkeypatch):
    monkeypatch.setattr(forecast, "FEWEST_SIGNATURES", 3)
    vault.specimens.enrol("C-1", hand(1).specimens())
    files = [*(hand(1).genuine(number) for number in range(5, 9)), hand(2).genuine(0), hand(1).forged(0)]
    records = [vault.verifications.verify("C-1", file, attended=False).verification for file in files]
    assert [record.outcome for record in records] == ["accept"] * 4 + ["reject"] * 2
    vault.verifications.verify("C-1", files[0], again=records[0].id)
    vault.verifications.override(records[4].id, "accept", "the customer was present")

    for one in vault.forecast():
        assert (one.signatures, one.genuine_rejected, one.genuine_accepted + one.genuine_reviewed) == (5, 20, 80)
    with pytest.raises(NotAllowedError):
        clerk.forecast()
