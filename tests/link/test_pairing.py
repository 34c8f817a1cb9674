import json
import os
import socket
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from paraph.link import Desk, LinkError, link_folder, server
from paraph.link.certificate import load_certificate
from paraph_capture.errors import CaptureError
from paraph_capture.link import client
from paraph_capture.link.client import DeskClient, DeskRefusedError, UnreachableError, WrongCertificateError
from paraph_common.protocol import PAIR_PATH

from .office import MemoryInbox, eventually

WRONG_CODE = "0000-0000-0000"


def post_to_pair(address, body):
    with client._connect(address) as (connection, _):
        return client._call(connection, "POST", PAIR_PATH, body, {})


@contextmanager
def impostor(folder, reply):
    """A server with another certificate, which answers one connection with `reply(body)`."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            status, fields = reply(heard[-1])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(fields).encode())

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        context = load_certificate(folder / "impostor.pem").context
        listener.socket = context.wrap_socket(listener.socket, server_side=True)
        thread = threading.Thread(target=listener.handle_request)
        thread.start()
        yield f"127.0.0.1:{listener.server_port}", heard
        thread.join()


def test_a_code_pairs_one_tablet_however_it_is_typed(office):
    code = office.desk.begin_pairing().code
    typed = code.lower().replace("-", " ").replace("0", "o").replace("1", "l")

    tablet = DeskClient(client.pair(f" {office.address} ", typed, "Guichet  Zoë"))

    assert tablet.poll() is None
    assert [(tablet.name, tablet.online) for tablet in office.desk.tablets()] == [("Guichet Zoë", True)]
    assert office.desk.invitation is None
    with pytest.raises(CaptureError, match="did not accept"):
        client.pair(office.address, code, "Another")


def test_a_code_expires_after_five_minutes(office):
    code = office.desk.begin_pairing().code
    office.seconds_ahead = 299
    assert office.desk.invitation.code == code

    office.seconds_ahead = 301

    assert office.desk.invitation is None
    with pytest.raises(CaptureError, match="did not accept"):
        client.pair(office.address, code, "Late")


@pytest.mark.parametrize(("mistakes", "paired"), [(4, 1), (5, 0)])
def test_five_wrong_guesses_spend_the_code(office, mistakes, paired):
    code = office.desk.begin_pairing().code
    for _ in range(mistakes):
        with pytest.raises(CaptureError, match="did not accept"):
            client.pair(office.address, WRONG_CODE, "Guesser")

    if paired:
        client.pair(office.address, code, "Counter 1")
    else:
        with pytest.raises(CaptureError, match="did not accept"):
            client.pair(office.address, code, "Counter 1")

    assert len(office.desk.tablets()) == paired


def test_a_man_in_the_middle_cannot_pass_the_proof_on(office, tmp_path):
    def relay(body):
        try:
            return 200, post_to_pair(office.address, body)
        except DeskRefusedError as error:
            return 403, {"error": error.reason}

    code = office.desk.begin_pairing().code
    with impostor(tmp_path, relay) as (address, heard), pytest.raises(CaptureError, match="did not accept"):
        client.pair(address, code, "Counter 1")

    assert office.desk.tablets() == []
    assert code.replace("-", "").encode() not in heard[0]


def test_an_impostor_without_the_code_is_not_pinned(tmp_path):
    def echo(body):
        return 200, {"token": "token", "proof": json.loads(body)["proof"]}

    with impostor(tmp_path, echo) as (address, _), pytest.raises(WrongCertificateError):
        client.pair(address, "7KQM-2XHD-9TRW", "Counter 1")


def test_a_wrong_certificate_is_sent_nothing(tablet, tmp_path):
    with impostor(tmp_path, lambda body: (200, {})) as (address, heard), pytest.raises(WrongCertificateError):
        DeskClient(replace(tablet.credentials, address=address)).poll()

    assert heard == []


def test_an_unpaired_tablet_is_refused(tablet):
    with pytest.raises(DeskRefusedError, match="not-paired"):
        DeskClient(replace(tablet.credentials, token="made up")).poll()


def test_a_revoked_tablet_stays_refused_and_others_carry_on(office, tablet):
    other = office.pair("Counter 2")
    request = office.ask()

    office.desk.revoke(request.tablet_id)
    office.restart()

    with pytest.raises(LinkError, match="revoked"):
        request.signature.result(0)
    with pytest.raises(DeskRefusedError, match="not-paired"):
        tablet.poll()
    assert other.poll() is None


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b"[" * 1000, b'{"name": 1, "nonce": "", "proof": ""}', b'{"name": "x"}']
)
def test_a_malformed_pairing_is_refused(office, body):
    office.desk.begin_pairing()
    with pytest.raises(DeskRefusedError, match="malformed"):
        post_to_pair(office.address, body)


@pytest.mark.parametrize("address", ["", ":8743", "127.0.0.1:port", "127.0.0.1:99999", "[::1", "a..b"])
def test_a_mistyped_address_is_explained(address):
    with pytest.raises(CaptureError, match="Type the address"):
        client.split_address(address)


def test_the_desk_listens_only_between_start_and_stop(office, tablet):
    office.desk.stop()

    with pytest.raises(UnreachableError):
        tablet.poll()
    fresh = Desk(office.inbox, office.folder)
    assert (fresh.listening, fresh.addresses) == (False, ())
    with pytest.raises(LinkError, match="not listening"):
        fresh.begin_pairing()


def test_a_port_in_use_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(LinkError, match="cannot listen"):
        Desk(MemoryInbox(), tmp_path).start("127.0.0.1", taken.getsockname()[1])


def test_the_desks_files_are_private_and_hold_no_token(office, tablet):
    files = list(office.folder.iterdir())

    assert {path.name for path in files} == {"desk.pem", "ledger.json"}
    assert not any(tablet.credentials.token in path.read_text() for path in files)
    assert os.name != "posix" or not any(path.stat().st_mode & 0o077 for path in files)


def test_a_damaged_ledger_is_reported_and_left_alone(tmp_path):
    (tmp_path / "ledger.json").write_text("{")
    with pytest.raises(LinkError, match="damaged"):
        Desk(MemoryInbox(), tmp_path)
    assert (tmp_path / "ledger.json").read_text() == "{"


def test_a_tablet_that_falls_silent_is_announced_offline(office, tablet):
    tablet.poll()
    changes = office.changes

    eventually(lambda: not office.desk.tablets()[0].online and office.changes > changes)


def test_the_clerk_is_shown_only_addresses_that_a_tablet_could_use(monkeypatch):
    ips = [SimpleNamespace(ip=ip) for ip in ["127.0.0.1", "169.254.3.4", ("fe80::1", 0, 2), "192.0.2.7"]]
    monkeypatch.setattr(server.ifaddr, "get_adapters", lambda: [SimpleNamespace(ips=ips)])
    assert server.network_addresses() == ["192.0.2.7"]


def test_each_vault_has_its_own_link_folder():
    assert link_folder("/one") == link_folder("/one") != link_folder("/two")


def test_idle_connections_are_capped_and_keep_no_tablet_out(office, tablet, monkeypatch):
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 3)
    with ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", office.port), 10)) for _ in range(4)]

        assert idle[0].recv(1) == b""
        assert tablet.poll() is None

        office.desk.stop()
        assert idle[-1].recv(1) == b""
