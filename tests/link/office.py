"""A real desk on loopback, and the means to interfere with it."""

import math
import time
from collections import namedtuple
from datetime import datetime

from paraph.link import Desk
from paraph_capture.link import client
from paraph_capture.recording import Recording, Sample, encode_recording

Item = namedtuple("Item", "key data note writer")


class MemoryInbox:
    """Outlives the desks of one test, as a vault would."""

    def __init__(self):
        self.kept = {}
        self.puts = []

    def put(self, key, data, note, *, writer):
        self.puts.append(key)
        self.kept[key] = Item(key, data, note, writer)

    def items(self):
        return list(self.kept.values())

    def remove(self, key):
        del self.kept[key]


class Office:
    def __init__(self, folder):
        self.folder = folder
        self.inbox = MemoryInbox()
        self.seconds_ahead = 0
        self.changes = 0
        self.port = 0
        self.open()

    def open(self):
        """Start a desk that knows only what its folder and inbox hold."""
        self.desk = Desk(self.inbox, self.folder, self.count_change, lambda: time.time() + self.seconds_ahead)
        self.desk.start("127.0.0.1", self.port)
        self.address = self.desk.addresses[0]
        self.port = client.split_address(self.address)[1]

    def restart(self):
        self.desk.stop()
        self.open()

    def count_change(self):
        self.changes += 1

    def pair(self, name="Counter 1"):
        return client.DeskClient(client.pair(self.address, self.desk.begin_pairing().code, name))

    def ask(self, purpose="Withdrawal of 200 euros", **options):
        return self.desk.request_signature(self.desk.tablets()[0].id, purpose, **options)


def scribble():
    samples = [Sample(n / 2, 10 * math.sin(n / 5), 0.5, n / 100) for n in range(100)]
    return Recording((*samples, Sample(50, 0, 0, 1)), datetime(2027, 1, 2, 9, 30), {"unit": "mm"})


def answer_to(request):
    return encode_recording(scribble(), request=request.id)


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result
