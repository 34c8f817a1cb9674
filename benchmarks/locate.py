"""How well and how fast signatures are found on pages: `python benchmarks/locate.py DATA [PART...]`.

DATA holds pages/ and offline/. The detector's weights saw none of the pages, nor CEDAR.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from paraph import Scan, Verifier, read_corpus
from paraph.errors import FileError
from paraph.pages import Box, find_signature, locate
from paraph.pages.boxes import overlap, shared_area
from paraph.pages.framing import is_close_up
from paraph.reading.files import decode_pages
from paraph.training.detector.letters import read_letters

# Left, top, right and bottom as shares of the image; model-labelled, since the set has no boxes.
CHEQUES = {
    "cheque-1.jpg": (0.635, 0.42, 1.0, 0.91),
    "cheque-2.jpg": (0.59, 0.42, 1.0, 0.98),
    "cheque-3.jpg": (0.707, 0.57, 0.985, 0.96),
    "cheque-4.jpg": (0.46, 0.405, 1.0, 0.89),
    "cheque-5.jpg": (0.47, 0.315, 0.795, 0.785),
    "cheque-6.jpg": (0.367, 0.41, 0.985, 0.82),
}
FONT = cv2.FONT_HERSHEY_SIMPLEX


def outcome(page):
    try:
        return "untouched" if find_signature([page]) is page else "cropped"
    except FileError as error:
        return type(error).__name__


def whole(file):
    return decode_pages(file.read_bytes(), file.name)[0]


def letters(data):
    pages = read_letters(data / "pages/tobacco800-dev.zip", held_out=True)
    first, three, outcomes = [], [], Counter()
    for page in pages:
        boxes, came = locate(page.scan), outcome(page.scan)
        if len(page.edges):
            hits = [overlap(page.edges, box.edges).max() >= 0.5 for box in boxes]
            first.append(any(hits[:1]))
            three.append(any(hits[:3]))
            came += " wrongly" * (came == "cropped" and not hits[0])
        outcomes[f"{min(len(page.edges), 2)} signatures: {came}"] += 1
    print(f"{len(first)} signed pages: first on {sum(first)}, among the first three on {sum(three)}")
    print(*sorted(outcomes.items()), sep="\n")


def cheques(data):
    for name, shares in CHEQUES.items():
        page = decode_pages((data / "pages" / name).read_bytes(), name)[0]
        best = (locate(page) or [Box(0, 0, 1, 1, 0)])[0]
        match = overlap(best.edges, np.array(shares) * (page.grey.shape[::-1] * 2))
        print(f"{name}: IoU {match:.2f}, confidence {best.confidence:.2f}, {outcome(page)}")


def spoilt(grey):
    """A crop in each of the states in which it is still just a signature."""
    yield "half size", cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    yield "double size", cv2.resize(grey, None, fx=2, fy=2)
    grey = np.pad(grey, 40, constant_values=int(np.median(grey)))
    height, width = grey.shape
    y, x = np.ogrid[:height, :width]
    yield "line", cv2.line(grey.copy(), (0, height * 2 // 3), (width, height * 2 // 3), 40, 2)
    yield "box", cv2.rectangle(grey.copy(), (15, 15), (width - 15, height - 15), 40, 2)
    yield "caption", cv2.putText(grey.copy(), "Authorised signatory", (30, height - 12), FONT, 0.8, 30, 1)
    yield "shadow", (grey * (0.5 + 0.5 * np.clip(3 * x / width - 1, 0, 1))).astype(np.uint8)
    yield "pattern", (grey * (0.85 + 0.1 * np.sin(y / 2 + 3 * np.sin(x / 25)))).astype(np.uint8)


def crops(data, every=50):
    for path in sorted(data.glob("offline/*.zip")):
        files = [file for writer in read_corpus(path).writers for file in writer.genuine + writer.forged]
        seconds, slow, touched = [], 0, Counter()
        for number, scan in enumerate(map(whole, files)):
            start = time.process_time()
            came = outcome(scan)
            seconds.append(time.process_time() - start)
            slow += not is_close_up(scan.grey)
            states = spoilt(scan.grey) if number % every == 0 else ()
            for state, result in [("clean", came), *((name, outcome(replace(scan, grey=g))) for name, g in states)]:
                if result != "untouched":
                    touched[f"{state}: {result}"] += 1
        print(
            f"{path.stem}: {len(files)} crops, median {np.median(seconds) * 1e3:.2f} ms, {slow} needed the detector;"
            f" {len(files[::every])} also spoilt; not untouched: {dict(touched)}"
        )


def cheque_for(hand, rng):
    """A 300 dpi cheque that shares no code with training's, filled in with other people's real handwriting."""
    y, x = np.ogrid[:1090, :2380]
    grey = (226 + 12 * np.sin(y / 3 + 4 * np.sin(x / 40))).astype(np.uint8)
    for text, place, size in [
        ("NORTHERN MUTUAL BANK", (90, 130), 2.2),
        ("PAY", (80, 330), 1.3),
        ("THE SUM OF", (80, 480), 1.3),
        ("A/c No. 0042 7719 3350", (80, 720), 1.2),
        ("Authorised signatory", (1750, 965), 1.0),
        ("004417  560229  00427719  31", (500, 1050), 1.6),
    ]:
        cv2.putText(grey, text, place, FONT, size, 30, 2)
    for corner, other in [((200, 340), (2300, 340)), ((360, 490), (1700, 490)), ((1780, 400), (2300, 510))]:
        cv2.rectangle(grey, corner, other, 60, 2)
    for left, bottom, right in [(260, 350, 900), (400, 500, 1300)]:
        while left < right:
            word = hand[rng.integers(len(hand))]
            word = cv2.resize(word, (min(120 * word.shape[1] // word.shape[0], 480), 120), interpolation=cv2.INTER_AREA)
            left = paste(grey, word, left, bottom - 120)[2]
    return grey


def paste(page, grey, x, y):
    under = page[y : y + grey.shape[0], x : x + grey.shape[1]]
    under[:] = under * np.minimum(grey / np.median(grey), 1)
    return np.array([x, y, x + grey.shape[1], y + grey.shape[0]])


def signed(kind, grey, papers, hand, rng):
    """A page of this kind with the signature on it at its true size, or None if there is no room."""
    height, width = grey.shape
    if kind == "cheque":
        page = cheque_for(hand, rng)
        return (page, paste(page, grey, 2330 - width, 940 - height)) if height < 430 else None
    page = np.full((3508, 2480), 250, np.uint8) if kind == "sheet" else papers[rng.integers(len(papers))].copy()
    for x, y in rng.integers([100, 900], [2380 - width, 3100 - height], (300, 2)):
        if (page[y - 20 : y + height + 20 : 2, x - 20 : x + width + 20 : 2] < 128).mean() < 1e-4:
            return page, paste(page, grey, x, y)
    return None


def pasted(data, corpus="cedar-test"):
    rng, verifier = np.random.default_rng(0), Verifier()
    writers = read_corpus(data / f"offline/{corpus}.zip").writers
    hand = [whole(writer.forged[0]).grey for writer in writers if writer.forged]
    hand = [word for word in hand if word.shape[1] > 2 * word.shape[0]]
    unsigned = [page for page in read_letters(data / "pages/tobacco800-dev.zip", held_out=True) if not len(page.edges)]
    papers = [cv2.resize(page.scan.grey, (2550, 3300)) for page in unsigned]
    results = {kind: ([], Counter()) for kind in ("letter", "cheque", "sheet")}
    for number, writer in enumerate(writers):
        template = verifier.build_template([whole(file) for file in writer.genuine[:4]])
        query = whole((writer.forged if number % 2 and writer.forged else writer.genuine)[-1])
        clean = verifier.verify(template, query)
        grey = cv2.resize(query.grey, None, fx=300 / query.dpi, fy=300 / query.dpi)
        for kind, (shifts, outcomes) in results.items():
            if not (made := signed(kind, grey, papers, hand, rng)):
                continue
            page = Scan(made[0])
            try:
                verdict = verifier.verify(template, find_signature([page]))
            except FileError as error:
                outcomes[type(error).__name__] += 1
                continue
            box = locate(page)[0]
            right = shared_area(box.edges, made[1]) > box.width * box.height / 2
            outcomes[
                "wrong crop" if not right else "same" if verdict.outcome == clean.outcome else "other verdict"
            ] += 1
            shifts.append(abs(verdict.score - clean.score))
    for kind, (shifts, outcomes) in results.items():
        median, high, most = np.percentile(shifts, [50, 90, 100])
        print(f"{kind}: {dict(outcomes)}; score moves by median {median:.2f}, 90% {high:.2f}, most {most:.2f}")


def speed(data):
    letter = next(page for page in read_letters(data / "pages/tobacco800-dev.zip", True) if len(page.edges) == 1).scan
    locate(letter)
    for dpi in (100, 300, 600):
        page = Scan(cv2.resize(letter.grey, (round(8.27 * dpi), round(11.69 * dpi))))
        for name, work in (("locate", locate), ("find_signature", outcome)):
            start = time.process_time()
            work(page)
            print(f"{name}, A4 at {dpi} dpi: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (letters, cheques, crops, pasted, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    given = parser.parse_args()
    for name in given.parts or parts:
        parts[name](given.data)
