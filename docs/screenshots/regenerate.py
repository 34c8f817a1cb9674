"""Make the screenshots again, from synthetic writers: `python docs/screenshots/regenerate.py`.

With `--all FOLDER` it writes every screen there instead, to look over a change at any size and in either theme.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import ImageQt
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QSlider

from paraph.evaluation.stress.overprints import seal
from paraph.reading.corpora.corpus import read_corpus
from paraph.reading.images.raster import encode_png
from paraph.signatures import Kind
from paraph.synthetic import SyntheticWriter
from paraph.vault import MandateChange
from paraph_desktop.app import make_application
from paraph_desktop.models.exploring.demo import Demo, synthetic_corpus
from paraph_desktop.models.exploring.demo_bank import COMPANY, SAMPLES
from paraph_desktop.models.intake.signature_files import as_file, from_corpus
from paraph_desktop.screens.feature_map import Scatter
from paraph_desktop.screens.showcase import ExhibitionView
from paraph_desktop.widgets.verifying.curves import Curves

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "tests" / "desktop"))
import clerk as clerks  # noqa: E402
from clerk import Clerk, card, cheque  # noqa: E402

clerks.PATIENCE_SECONDS = 900  # the Lab scores a whole corpus

PUBLISHED = {
    "verify-scan": "light",
    "forged-scan-differs": "light",
    "forged-trace-speed": "dark",
    "enrol": "light",
    "crop": "light",
    "document": "light",
    "queue": "light",
    "overview": "dark",
    "map": "dark",
    "lab": "light",
    "showcase": "light",
    "plots": "light",
}


def tour(clerk, demo, folder):
    """Visit every screen, and give its name on arriving."""
    clerk.until(lambda: demo.is_filled)
    yield from showcase(clerk)
    clerk.go("Verify")
    yield "customers"
    for number, corpus in zip(("C-1007", "C-1005"), demo.corpora, strict=False):
        kind, words = corpus.kind, "on paper" if corpus.kind == "scan" else "on screen"
        clerk.serve(number)
        clerk.type("Reference", "000317")
        clerk.type("Purpose", "Withdrawal")
        yield "waiting"
        clerk.pick("Try a sample", f"Genuine, {words}")
        yield f"verify-{kind}"
        clerk.press("Another signature")
        clerk.pick("Try a sample", f"Forged, {words}")
        for view in ("Overlay", "Where it differs") if kind == "scan" else ("Speed", "Difference"):
            clerk.tab(view)
            if kind == "trace":
                clerk.find(Curves).point_at_time(1.2)
            yield f"forged-{kind}-{view.split()[-1].lower()}"
    clerk.serve("C-1003")
    sealed = seal(SyntheticWriter(2).genuine_scan(9), np.random.default_rng(1))
    (folder / "cheque.png").write_bytes(encode_png(cheque(sealed)[0]))
    clerk.drop(folder / "cheque.png")
    clerk.see("Mark the signature")
    yield "crop"
    clerk.press("Cancel")
    clerk.press("Sign here")
    clerk.sign(SyntheticWriter(2).genuine_trace(40))
    yield "pad"
    clerk.press("Cancel")
    clerk.press("Sign on tablet")
    yield "error"
    clerk.press("Dismiss")

    clerk.go("Enrol")
    yield "enrol-who"
    clerk.begin_enrolment("C-2001", demo.corpora[0].writers[-1].name)
    for _ in range(4):
        clerk.pick("Try a sample", f"Genuine, {'on paper' if demo.corpora[0].kind == 'scan' else 'on screen'}")
    yield "enrol"
    (folder / "card.png").write_bytes(encode_png(card([SyntheticWriter(9).genuine_scan(n) for n in range(6)])))
    clerk.drop(folder / "card.png")
    clerk.press("Signature 4")
    yield "card"
    clerk.press("Cancel")
    clerk.press("Finish enrolling")
    yield "enrol-done"
    clerk.go("Writers")
    clerk.type("Search", "C-100")
    clerk.wait_for_work()
    clerk.click_row("Writers found", "C-1007")
    yield "writers"
    clerk.pick("Manage", "Erase…")
    yield "erase"
    clerk.press("Cancel")
    clerk.go("Queue")
    clerk.click_row("Queue", "copy")
    yield "review"
    if demo.bank:
        yield from a_banks_day(clerk, demo, folder)

    clerk.go("Batch")
    clerk.tab("Run a batch")
    lines, writer = ["writer,file", "C-1006,missing.png"], demo.corpora[0].writers[5]
    for file in map(from_corpus, (*writer.genuine[6:10], *writer.forged[:2])):
        (folder / Path(file.name).name).write_bytes(file.data)
        lines.append(f"C-1006,{Path(file.name).name}")
    (folder / "list.csv").write_text("\n".join(lines))
    clerk.press("Open a list")
    clerk.name_file(folder / "list.csv")
    yield "batch"
    clerk.tab("Enrol from a capture folder")
    yield "capture-folder"
    clerk.go("Audit trail")
    clerk.press("Check the trail")
    yield "audit"

    clerk.serve("C-1007")
    clerk.pick("Try a sample", f"Forged, {words}")
    clerk.verdict()
    clerk.go("Map")
    clerk.find(Scatter).pointed.emit(3)
    clerk.until(lambda: clerk.workspace.map.signature)
    yield "map"
    clerk.go("Lab")
    slider = clerk.find(QSlider)
    slider.setValue(slider.value() - 16)
    yield "lab"
    yield from plots(clerk, folder)
    clerk.tab("Try to forge it")
    clerk.sign(SyntheticWriter(0).forged_trace(3))
    clerk.press("Score my attempt")
    yield "forge"

    clerk.go("Settings")
    yield "settings"
    clerk.tab("Tablets")
    clerk.press("Listen for tablets")
    clerk.press("Pair a tablet")
    yield "settings-tablets"
    for page in ("Operators", "Documents", "Vault"):
        clerk.tab(page)
        yield f"settings-{page.lower()}"
    clerk.press("Lock")
    yield "sign-in"


def showcase(clerk):
    clerk.wait_for_work()
    for view in clerk.all(ExhibitionView):
        view.play_to(np.inf)
    yield "showcase"


def plots(clerk, folder):
    clerk.tab("Plot traces")
    yield "plots-empty"
    writer, paths = SyntheticWriter(4), []
    for truth, number in (("forged", 1), ("genuine", 1), ("genuine", 2)):
        paths.append(path := folder / writer.name / truth / f"{number}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_file(getattr(writer, f"{truth}_trace")(number), "").data)
    clerk.drop(*paths)
    yield "plots"


def a_banks_day(clerk, demo, folder):
    clerk.go("Accounts")
    clerk.type("Search", COMPANY, Qt.Key.Key_Return)
    clerk.press("Edit")
    clerk.type("Rule 3", "3 of B")
    yield "mandate"
    clerk.press("Cancel")
    clerk.go("Documents")
    yield "document-empty"
    given, file = demo.bank.cheque(SAMPLES["Genuine, company account"])
    (folder / file.name).write_bytes(file.data)
    for name, text in (("Account", given.account), ("Amount", str(given.amount)), ("Serial", given.reference)):
        clerk.type(name, text)
    clerk.drop(folder / file.name)
    yield "document-brought"
    clerk.press("Check the document")
    yield "document"
    clerk.press("Next document")
    clerk.pick("Try a sample", "Lacking a signature")
    yield "document-lacking"
    clerk.press("Enlarge")
    yield "document-enlarged"

    clerk.go("Batch")
    yield "batch-empty"
    clerk.press("Try a day’s file")
    yield "clearing-file"
    clerk.tab("History")
    yield "batch-history"
    clerk.go("Queue")
    yield "queue"
    clerk.press("Start at the top")
    yield "queue-item"
    clerk.press("Reject")
    yield "queue-next"
    clerk.press("Back")
    clerk.click_row("Queue", "No signature was found")
    yield "queue-unsigned"
    clerk.press("Assign")
    yield "assign"
    clerk.press("Cancel")
    clerk.go("Accounts")
    yield "accounts"
    clerk.go("Overview")
    yield "overview"

    writer, vault = SyntheticWriter(12), clerk.station.vault
    (folder / "card.txt").write_bytes(as_file(writer.genuine_trace(0), "").data)
    (folder / "old.csv").write_text(f"writer,name,file\nC-3001,{writer.name},card.txt\nC-3002,,missing.png")
    clerk.go("Batch")
    clerk.tab("Import customers")
    clerk.press("Open a list")
    clerk.name_file(folder / "old.csv")
    yield "import"
    for signing in (1, 2, 3):
        checked = vault.verifications.verify("C-3001", as_file(writer.genuine_trace(signing), "slip"), attended=False)
        vault.verifications.override(checked.verification.id, "accept", "Known to the branch")
    clerk.tab("Specimens to keep")
    clerk.press("Tick all")
    yield "specimens-to-keep"
    vault.accounts.change(MandateChange("40-3001-01", ["C-3001"]))
    clerk.go("Documents")
    clerk.press("Next document")
    clerk.type("Account", "40-3001-01")
    clerk.press("Sign here")
    clerk.sign(writer.genuine_trace(4))
    clerk.press("Done")
    clerk.press("Check the document")
    yield "document-signed-here"
    clerk.go("Writers")
    clerk.type("Search", "C-3001", Qt.Key.Key_Return)
    yield "writers-few"


def photograph(clerk, path):
    clerk.wait_for_work()
    if path.stem in PUBLISHED:
        clerk.window.toast.dismiss()
    shot = clerk.window.grab()
    if (dialog := clerk.top) is not clerk.window:
        with QPainter(shot) as painter:
            painter.fillRect(shot.rect(), QColor(0, 0, 0, 110))
            painter.drawPixmap(
                clerk.window.rect().center() - QPoint(dialog.width(), dialog.height()) / 2, dialog.grab()
            )
    ImageQt.fromqpixmap(shot).convert("RGB").save(path, optimize=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    parser.add_argument("--size", default="1366x768")
    parser.add_argument("--theme", choices=["light", "dark"], default="light")
    parser.add_argument("--corpus", help="in place of synthetic writers; needs --all")
    options = parser.parse_args()
    if options.corpus and not options.all:
        parser.error("real signatures must stay out of the repository: give --all FOLDER")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = make_application()
    app.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    corpora = [read_corpus(options.corpus)] if options.corpus else [synthetic_corpus(kind, 8) for kind in Kind]
    for theme in [options.theme] if options.all else ["light", "dark"]:
        with tempfile.TemporaryDirectory() as name:
            demo = Demo(Path(name), corpora)
            with Clerk(name, demo=demo, appearance=theme) as clerk:
                clerk.window.resize(*map(int, options.size.split("x")))
                for screen in tour(clerk, demo, Path(name)):
                    clerk.wait_for_work()
                    if screen == "forge" and not options.all:  # nothing from here on is published
                        break
                    if options.all or PUBLISHED.get(screen) == theme:
                        photograph(clerk, (options.all or HERE) / f"{screen}.png")


if __name__ == "__main__":
    main()
