"""Add a tablet's storage for this version: `python tests/capture/released/make.py VERSION`.

Never change or remove an older one. The signatures are sine waves, and the paired desk is thrown away.
"""

import math
import shutil
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

from paraph.link import Desk
from paraph_capture.kiosk import Kiosk
from paraph_capture.recording import Recording, Sample

HEADER = {"device": "Zoë’s tablet", "tool": "stylus", "unit": "mm", "pressure": "real", "timing": "hardware"}


def wave(height):
    down = [Sample(n / 2, height * math.sin(n / 3), 0.2 + n / 100, n / 100) for n in range(40)]
    return Recording((*down, Sample(19.5, down[-1].y, 0, 0.4)), datetime(2027, 1, 2, 9, 30), HEADER)


with tempfile.TemporaryDirectory() as storage, tempfile.TemporaryDirectory() as desk_folder:
    kiosk = Kiosk(Path(storage))
    kiosk.pin.choose("2468")
    store, courier = kiosk.store, kiosk.courier
    for writer, count, forger, signed in [("W17", 2, None, 2), ("W17", 1, "F2", 1), ("Zoë", 3, None, 1)]:
        session = store.begin(store.plan(writer, count, forger), may_be_imitated=writer == "W17" and not forger)
        for number in range(1, signed + 1):
            store.save(session, number, wave(5 * number))
    store.export()

    with Desk(SimpleNamespace(items=list), Path(desk_folder)) as desk:
        desk.start("127.0.0.1", 0)
        courier.pair(desk.addresses[0], desk.begin_pairing().code, "Counter 1")
        request = desk.request_signature(desk.tablets()[0].id, "Withdrawal of 200 euros")
        while not courier.request:
            time.sleep(0.01)
    courier.answer(request.id, wave(7))  # the desk has stopped, so this stays in the outbox
    courier.stop()
    shutil.make_archive(str(Path(__file__).with_name(sys.argv[1])), "zip", storage)
