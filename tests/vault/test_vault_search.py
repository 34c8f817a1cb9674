import pytest

from paraph.vault import LockedError, VaultError


def test_writers_are_found_by_the_start_of_a_number_name_or_account(vault, clerk, hand):
    def found(text):
        return [writer.number for writer in clerk.writers.search(text)]

    assert found("a") == []
    vault.specimens.enrol("00420", hand(1).specimens(3), name="Aoife O'Brien-Şahin", accounts=["GB29 NWBK 6016"])
    vault.specimens.enrol(
        "0042", hand(2).specimens(3), name="Bjørn Y\u0131ld\u0131z", accounts=["GB29 NWBK 6016", "77-01"]
    )

    assert found("") == found("0042") == ["0042", "00420"]
    assert found("gb29nwbk") == found("GB29 NWBK 60") == found("42") == ["00420", "0042"]
    assert found("sahin ao") == found("OBRIEN") == found("o’bri") == ["00420"]
    assert found("bjorn yildiz") == found("7701") == ["0042"]
    assert found('" OR *') == found("%") == found("\0") == found("aoife yildiz") == []

    vault.writers.edit("0042", name="Bjørn Aalto")
    assert (found("aalto"), found("yildiz")) == (["0042"], [])


def test_the_inbox_keeps_one_item_a_key_in_order_of_arrival(vault, clerk, monkeypatch):
    for key, data in [("a", b"first"), ("b", b"second"), ("a", b"first again")]:
        clerk.inbox.put(key, data, f"note {key}")
    assert [(i.key, i.data, i.note) for i in vault.inbox.items()] == [
        ("a", b"first again", "note a"),
        ("b", b"second", "note b"),
    ]
    monkeypatch.setattr("paraph.vault.storage.inbox.MOST_ITEMS", 2)
    with pytest.raises(VaultError, match="full"):
        vault.inbox.put("c", b"third")
    vault.inbox.remove("a")
    vault.inbox.remove("a")
    assert [item.key for item in clerk.inbox.items()] == ["b"]
    clerk.lock()
    with pytest.raises(LockedError):
        clerk.inbox.put("c", b"third")
