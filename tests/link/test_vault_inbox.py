"""The desk in a process of its own, on a real vault, dying at the worst moments."""

import subprocess
import sys

import pytest

from paraph.link import Desk
from paraph.vault import Vault
from paraph_capture.link.client import split_address
from paraph_capture.link.courier import Courier, Delivery

from .office import eventually, scribble

PASSWORD = "a long enough password"
DOOMED_DESK = """
import os, sys
from pathlib import Path
from paraph.link import Desk
from paraph.vault import Vault

folder, password, moment = Path(sys.argv[1]), *sys.argv[2:]
vault, _ = Vault.create(folder / "vault.db", "ada", password)
put = vault.inbox.put

def put_and_die(*arguments, **options):
    if moment == "after":
        put(*arguments, **options)
    os._exit(9)

vault.inbox.put = put_and_die
desk = Desk(vault.inbox, folder / "link")
desk.start("127.0.0.1", 0)
print(desk.addresses[0], desk.begin_pairing().code, flush=True)
input()
desk.request_signature(desk.tablets()[0].id, "Withdrawal", note="verify", writer="C-1042").signature.result()
"""


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_desk_that_dies_around_keeping_a_signature_gets_it_once(tmp_path, monkeypatch, moment):
    monkeypatch.setattr("paraph_capture.link.courier.RETRY_SECONDS", 0.1)
    courier = Courier(tmp_path / "tablet")
    command = [sys.executable, "-c", DOOMED_DESK, tmp_path, PASSWORD, moment]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as doomed:
        address, code = doomed.stdout.readline().split()
        courier.pair(address, code, "Counter 1")
        print(file=doomed.stdin, flush=True)
        request = eventually(lambda: courier.request)
        courier.answer(request.id, scribble())
    assert (doomed.returncode, courier.delivery(request.id)) == (9, Delivery.WAITING)

    with Vault(tmp_path / "vault.db") as vault:
        vault.sign_in("ada", PASSWORD)
        with Desk(vault.inbox, tmp_path / "link") as desk:
            used = desk.waiting()
            for item in used:
                desk.release(item.key)
            desk.start(*split_address(address))
            eventually(lambda: courier.delivery(request.id) == Delivery.DELIVERED)
            courier.stop()

            assert [(item.key, item.writer) for item in used + desk.waiting()] == [(request.id, "C-1042")]
    assert not any(b"paraph-trace" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
