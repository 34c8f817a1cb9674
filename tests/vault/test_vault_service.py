"""The service, over real connections on loopback."""

import asyncio
import logging
import os
import runpy
import signal
import socket
import ssl
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from paraph.errors import ParaphError
from paraph.link.certificate import load_certificate
from paraph.service import Capacity, Server, answers
from paraph.vault import Action, AuditFilter
from paraph.vault.documents.documents import Documents
from paraph.vault.results import item_record

UNREADABLE = {"data": {"account": "5520"}, "files": {"file": ("cheque.png", b"no image")}}
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
FILE_PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'

pytestmark = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def uploads(*files):
    return [("file", (file.name, file.data)) for file in files]


@pytest.fixture
def serve(vault):
    """Start the service, and give a client whose token may do everything."""
    with ExitStack() as stack:

        def start(certificate=None, **capacity):
            server = Server(vault, certificate=certificate, capacity=Capacity(**capacity))
            running = stack.enter_context(ThreadPoolExecutor(1)).submit(server.run)
            stack.callback(running.result)
            stack.callback(server.stop)
            headers, trusted = (
                bearer(vault.callers.issue("branch", "onboarding")),
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            )
            if certificate:
                trusted.load_verify_locations(certificate)
                trusted.check_hostname = False
            client = httpx.Client(base_url=server.url, headers=headers, verify=trusted, trust_env=False, timeout=120)
            return stack.enter_context(client)

        yield start


def test_a_customer_from_enrolment_to_a_persons_decision(serve, vault, hand, sure, caplog):
    def post_twice(path, model, files, **fields):
        first, again = (client.post(path, data=fields, files=files, headers={"Idempotency-Key": path}) for _ in "12")
        assert (first.status_code, "Idempotent-Replayed" in first.headers) == (200, False)
        assert (again.json(), again.headers["Idempotent-Replayed"]) == (first.json(), "true")
        assert first.json().keys() == model.model_fields.keys()
        return first.json()

    caplog.set_level(logging.INFO, "paraph.service")
    client, (genuine, *_) = serve(), sure("accept")
    specimens, who = uploads(*hand(1).specimens()), {"writer": "KD-770412"}
    enrolled = post_twice("/writers", answers.Enrolled, specimens, **who, name="Niamh Şahin", account=["55-2077", "7"])
    assert (enrolled["name"], enrolled["accounts"]) == ("Niamh Şahin", ["55-2077", "7"])
    assert client.post("/writers", data=who, files=specimens).status_code == 409
    verified = post_twice("/verifications", answers.Verified, uploads(genuine), **who, reference="317")
    copy = post_twice(
        "/documents", answers.Document, uploads(genuine), account="552077", amount="£1,250", reference="9"
    )
    assert (verified["verdict"], copy["verdict"], copy["waiting"], copy["amount"]) == (
        "accept",
        "review",
        True,
        "1250.00",
    )
    assert client.post("/documents", **UNREADABLE, headers={"Idempotency-Key": "/documents"}).status_code == 409

    page = client.get("/outcomes").json()
    assert [one["verification"] for one in page["outcomes"]] == [verified["verification"], copy["verification"]]
    decided = vault.documents.decide(copy["verification"], "reject")
    [now] = client.get("/outcomes", params={"cursor": page["cursor"]}).json()["outcomes"]
    assert now == client.get(f"/outcomes/{decided.id}").json() == item_record(decided)
    assert (now["verdict"], now["decided_by"], now["waiting"]) == ("reject", "ada", False)
    assert 'paraph_verdicts_total{operation="clear",verdict="review"} 1.0' in client.get("/metrics").text

    assert client.get("/writers/KD-770412?name=Niamh").status_code == 404
    told = caplog.text + client.get("/metrics").text
    assert "'branch' enrol 200" in told
    assert not [
        text
        for text in ("KD-770412", "Niamh", "55-2077", genuine.name, client.headers["Authorization"][7:])
        if text in told
    ]


def test_without_a_fit_token_only_the_description_and_health_answer(serve, vault):
    client, wrong = serve(), bearer("paraph_wrong")
    tokens = {role: bearer(vault.callers.issue(role, role)) for role in ("monitor", "payments")}
    paths = client.get("/openapi.json", headers=wrong).json()["paths"]
    answered = {
        (method, path)
        for path in (*paths, "/openapi.json", "/docs", "/health/", "/")
        for method in ("GET", "POST", "OPTIONS")
        if client.request(method, path, headers=wrong | FORM, content=b"junk").status_code != 401
    }
    assert answered == {("GET", "/openapi.json"), ("GET", "/health")}
    assert [client.get(path, headers=tokens["monitor"]).status_code for path in ("/metrics", "/outcomes")] == [200, 403]
    assert [
        client.post(path, **UNREADABLE, headers=tokens["payments"]).status_code for path in ("/documents", "/writers")
    ] == [200, 403]
    vault.callers.revoke("payments")
    assert client.get("/outcomes", headers=tokens["payments"]).status_code == 401
    del client.headers["Authorization"]
    assert client.get("/outcomes").headers["WWW-Authenticate"] == "Bearer"
    vault.lock()
    assert client.get("/health").status_code == 503


def test_a_beginners_slips_are_answered_in_plain_words(serve):
    client = serve()
    assert "not its name" in client.post("/documents", data={"account": "1", "file": "a.png"}).json()["error"]
    assert "multipart" in client.post("/verifications", json={"writer": "C-1"}).json()["error"]
    assert "leave it out" in client.get("/outcomes?cursor=abc").json()["error"]


def test_bad_input_is_named_and_a_failure_is_logged_without_its_message(serve, enrolled, monkeypatch, caplog):
    client, file = serve(), UNREADABLE["files"]
    for path, fields, status, words in [
        ("/documents", {"account": "5520", "ammount": "5"}, 422, "ammount"),
        ("/documents", {"account": "5520", "amount": ["5", "5000"]}, 422, "twice"),
        ("/documents", {"account": "5520", "amount": "1.000"}, 422, "1.000"),
        ("/documents", {"account": "5520", "policy": "lenient"}, 403, "stricter"),
        ("/verifications", {"writer": "C-1"}, 422, "cheque.png"),
        ("/verifications", {"writer": "C-2"}, 404, "No writer"),
    ]:
        refusal = client.post(path, data=fields, files=file, headers={"Idempotency-Key": "k"})
        assert (refusal.status_code, words in refusal.json()["error"]) == (status, True)
    assert enrolled.changes().records == ()

    monkeypatch.setattr(Documents, "clear", lambda _, account, **__: {}[account])
    assert client.post("/documents", data={"account": "KD-" + "770412"}, files=file).status_code == 500
    assert ("KeyError" in caplog.text, "KD-770412" in caplog.text) == (True, False)


def test_a_large_upload_stays_in_memory_and_a_larger_or_slower_one_is_refused(serve, monkeypatch):
    def first_line(headers, body=b""):
        """The answer must come although the body never ends."""
        lines = ["POST /documents HTTP/1.1", "Host: x", *map(": ".join, ({**client.headers} | FORM | headers).items())]
        with socket.create_connection(("127.0.0.1", client.base_url.port), 60) as connection:
            connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
            return connection.recv(12).decode()

    client, chunk = serve(megabytes=2), FILE_PART + bytes(2**21)
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", None)
    assert client.post("/documents", data={"account": "1"}, files={"file": bytes(1_500_000)}).status_code == 200
    assert first_line({"Content-Length": str(2**21 + 1)}) == "HTTP/1.1 413"
    assert first_line({"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n" % (len(chunk), chunk)) == "HTTP/1.1 413"
    monkeypatch.setattr("asyncio.timeout_at", lambda _: asyncio.timeout(0.01))
    assert first_line({"Content-Length": "1000"}, FILE_PART) == "HTTP/1.1 408"


def test_each_caller_has_a_rate_and_the_service_a_number_of_open_requests(serve, vault, monkeypatch):
    client, begun, may_end = serve(rate=0.01, requests=1), threading.Event(), threading.Event()
    clear, other = Documents.clear, bearer(vault.callers.issue("other"))
    monkeypatch.setattr(
        Documents, "clear", lambda *own, **named: (begun.set(), may_end.wait(60), clear(*own, **named))[2]
    )
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(client.post, "/documents", **UNREADABLE)
        begun.wait(60)
        refusals, health = [client.get("/outcomes"), client.get("/outcomes", headers=other)], client.get("/health")
        may_end.set()
    assert [(one.status_code, one.headers["Retry-After"]) for one in refusals] == [(429, "100"), (503, "1")]
    assert (health.json(), slow.result().status_code) == ({"status": "ok"}, 200)


def test_beyond_loopback_it_takes_a_certificate(serve, vault, tmp_path):
    with pytest.raises(ParaphError, match="only on loopback"):
        Server(vault, "0.0.0.0")
    (tmp_path / "junk.pem").write_text("junk")
    with pytest.raises(ParaphError, match="cannot be used"):
        Server(vault, certificate=tmp_path / "junk.pem")
    load_certificate(tmp_path / "own.pem")
    answer = serve(tmp_path / "own.pem").get("/outcomes")
    assert (answer.url.scheme, answer.status_code) == ("https", 200)


def test_the_commands_issue_a_token_and_serve_until_terminated(vault, location, run_paraph, monkeypatch):
    def call(url):
        documents = [("5520", "12.50", serial, "cheque.png", b"no image") for serial in range(8)]
        try:
            return callers["post_documents"](url, issued["token"], documents, callers=4)
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    callers, calls, run = runpy.run_path(Path(__file__).parents[2] / "benchmarks/clearing/callers.py"), [], Server.run
    for name, value in {"VAULT": location, "OPERATOR": "ada", "PASSWORD": "correct horse"}.items():
        monkeypatch.setenv(f"PARAPH_{name}", value)
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    [issued] = run_paraph("callers", "issue", "cards", "--json").records
    assert run_paraph("callers", "--json").records == [{"name": "cards", "role": "payments"}]
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(Server, "run", lambda server: (calls.append(pool.submit(call, server.url)), run(server)))
        assert run_paraph("serve", "--port", 0).status == 0
    assert (calls[0].result().count, calls[0].result().errors) == (8, {})
    assert len(vault.audit.entries(AuditFilter([Action.CLEAR], "cards"))) == 8
    assert [run_paraph("callers", "revoke", "cards").status for _ in "12"] == [0, 2]


def test_generated_requests_get_the_answers_that_are_described(serve):
    client = serve()
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    for operation in (found.ok() for found in schema.get_all_operations()):

        @settings(max_examples=8, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy())
        def send(case):
            answer = case.call(str(client.base_url), headers={"Authorization": client.headers["Authorization"]})
            assert answer.status_code < 500
            case.validate_response(
                answer, checks=[status_code_conformance, content_type_conformance, response_schema_conformance]
            )

        send()
