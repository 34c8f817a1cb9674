"""A page's examples run in order, as one program, among the files that they name."""

import re
import shutil
import threading
import time
from contextlib import ExitStack
from datetime import datetime

import pytest
from PIL import Image, ImageDraw

from paraph.link import Desk
from paraph.synthetic import SyntheticWriter
from paraph.vault import Vault, encode_png
from paraph_capture.link.courier import Courier
from paraph_capture.recording import Recording, Sample

WRITER = SyntheticWriter(1)


def document(size, signatures):
    """Lines of print at 300 dpi, and signatures by their places."""
    sheet = Image.new("L", size, 250)
    for line in range(min(y for _, y in signatures) // 150 - 1):
        text = "Please move the balance of this account to my new branch."
        ImageDraw.Draw(sheet).text((280, 150 + 150 * line), text, 30, font_size=56)
    for place, number in signatures.items():
        sheet.paste(Image.fromarray(WRITER.genuine_scan(number).grey), place)
    return sheet


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for number, name in enumerate([*(f"genuine/{n}.png" for n in range(5)), "query.png", "queries/1.png"]):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(encode_png(WRITER.genuine_scan(number)))
    document((2380, 1090), {(1400, 600): 7}).save(folder / "cheque.png")
    document((2480, 3508), {(300, 2100): 7}).save(folder / "letter.pdf", resolution=300)
    document((2380, 1090), {(200, 600): 0, (1300, 600): 1}).save(folder / "card.pdf", resolution=300)
    return folder


@pytest.fixture
def _at_a_desk(files, tmp_path, monkeypatch, verifier, _away_from_home):
    """With a loaded engine, and a vault in the default place."""
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "desk"))
    start = Desk.start
    for name in ("paraph.Verifier", "paraph.verdicts.verifier.Verifier"):
        monkeypatch.setattr(name, lambda *_: verifier)

    def start_on_loopback(desk, host=None, port=None):
        assert (host, port) == ("127.0.0.1", 0), "an example must listen on a free port of this computer only"
        start(desk, host, port)

    monkeypatch.setattr(Desk, "start", start_on_loopback)
    Vault.create(None, "ada", "a long password")[0].close()


@pytest.fixture
def pair_tablet(tmp_path):
    """Stands in for `input`: pairs a tablet as the prompt says, which then signs when it is asked."""
    courier, finished = Courier(tmp_path / "tablet"), threading.Event()

    def sign():
        while not (courier.request or finished.is_set()):
            time.sleep(0.01)
        if request := courier.request:
            samples = [Sample(n, n % 7, 0.5 * (n < 40), n / 100) for n in range(41)]
            courier.answer(request.id, Recording(tuple(samples), datetime(2027, 1, 2, 9), {}))

    with ExitStack() as stack:

        def pair(prompt):
            courier.pair(*re.search(r"(\S+:\d+) and ([\w-]+)", prompt).groups(), "Counter 1")
            stack.callback(courier.stop)
            customer = threading.Thread(target=sign)
            customer.start()
            stack.callback(customer.join)
            stack.callback(finished.set)

        yield pair


@pytest.mark.usefixtures("_at_a_desk")
def test_python_examples_run(python_page, pair_tablet):
    names = {"input": pair_tablet}
    for number, example in enumerate(python_page.examples("python"), 1):
        exec(compile(example, f"{python_page.path.name}, example {number}", "exec"), names)
