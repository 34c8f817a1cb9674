import threading

import pytest

from paraph_capture.link import courier
from paraph_common import protocol

from .office import Office


@pytest.fixture
def office(tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "CODE_STRETCHING_ROUNDS", 10)
    monkeypatch.setattr(courier, "RETRY_SECONDS", 0.1)
    threads = set(threading.enumerate())
    office = Office(tmp_path / "desk")
    yield office
    office.desk.stop()
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def tablet(office):
    return office.pair()
