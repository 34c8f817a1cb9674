"""How well and how fast signatures are found on pages: `python benchmarks/locate.py DATA [PART...]`.

DATA holds pages/ and offline/. `cheque_boxes.json` beside this file is model-labelled, since the cheques have no boxes.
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
from paraph.evaluation.stress.conditions import CHANGES
from paraph.pages import find_signature, find_signatures, locate
from paraph.pages.boxes import overlap
from paraph.pages.framing import is_bare, is_in_one_piece
from paraph.reading.files import decode_pages
from paraph.scans.canvas import to_canvas
from paraph.training.materials.real_pages import BoxedPage, is_held_out, read_pages

BOXES = Path(__file__).with_name("cheque_boxes.json")
HELD_OUT_LAYOUT = "309"
SIGNERS = {"A": [*range(83654, 83658), *range(100828, 100836)], "B": range(309091, 309105)}  # model-labelled
A4 = (1654, 2339)  # at the cheques' 200 dpi


def outcome(page):
    try:
        return "untouched" if find_signature([page]) is page else "cropped"
    except FileError as error:
        return type(error).__name__


def moved(page, matrix, size, ground):
    """The page and its boxes under a perspective map, on a ground of this tone."""
    scan = page.scan.mapped(lambda pixels: cv2.warpPerspective(pixels, matrix, size, borderValue=(ground,) * 3))
    corners = cv2.perspectiveTransform(page.edges[:, [[0, 1], [2, 1], [2, 3], [0, 3]]], matrix)
    return BoxedPage(scan, np.c_[corners.min(1), corners.max(1)])


def one_bit(page, _):
    grey = cv2.threshold(page.scan.grey, 0, 255, cv2.THRESH_OTSU)[1]
    return BoxedPage(Scan(grey, name=page.scan.name), page.edges)


def turned(page, degrees, size, shift=(0, 0), ground=250):
    middle = np.array(page.scan.grey.shape[::-1]) / 2
    matrix = cv2.getRotationMatrix2D(middle, degrees, 1)
    matrix[:, 2] += np.array(size) / 2 - middle + shift
    return moved(page, np.r_[matrix, [[0, 0, 1]]], size, ground)


def on_a4(page, rng):
    return turned(page, rng.uniform(-3, 3), A4, (0, rng.uniform(-720, 720)))


def upside_down(page, _):
    return turned(page, 180, page.scan.grey.shape[::-1])


def sideways_on_a4(page, rng):
    return turned(page, rng.choice([-90, 90]) + rng.uniform(-3, 3), A4, rng.uniform(-300, 300, 2))


def photographed(page, rng):
    height, width = page.scan.grey.shape
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    slanted = (np.add(corners, [350, 500]) + rng.uniform(-110, 110, (4, 2))).astype(np.float32)
    photo = moved(page, cv2.getPerspectiveTransform(corners, slanted), (2300, 1725), rng.integers(40, 140).item())
    light = np.linspace(*rng.uniform(0.7, 1, 2), 1725)
    return replace(photo, scan=photo.scan.mapped(lambda pixels: (pixels.T * light).T.astype(np.uint8, order="C")))


FORMS = {
    "colour": [],
    "1 bit": [one_bit],
    "on A4": [on_a4],
    "on A4, 1 bit": [on_a4, one_bit],
    "upside down": [upside_down],
    "upside down, 1 bit": [one_bit, upside_down],
    "sideways on A4": [sideways_on_a4],
    "photographed": [photographed],
}


def in_form(page, form):
    rng = np.random.default_rng(int(Path(page.scan.name).stem))
    for change in FORMS[form]:
        page = change(page, rng)
    return page


def is_cropped_rightly(page, upright):
    """One signature is found, in its box, and it lies as it does on the upright cheque."""
    found = find_signatures([page.scan])
    if len(found) != 1 or overlap(found[0].box.edges, page.edges[0]) < 0.5:
        return False
    seen = [cv2.GaussianBlur(to_canvas(scan), (0, 0), 8).ravel() for scan in (found[0].scan, upright)]
    return np.corrcoef(*seen)[0, 1] > np.corrcoef(seen[0][::-1], seen[1])[0, 1]


def cheques(data):
    pages = read_pages(data / "pages/cheques-dev.zip", BOXES)
    for form in FORMS:
        missed, judged = [], []
        for page in pages:
            left, top, right, bottom = page.edges[0].astype(int) + np.array([-9, -9, 9, 9])
            if not is_cropped_rightly(in_form(page, form), Scan(page.scan.grey[top:bottom, left:right])):
                missed.append(page.scan.name)
            if outcome(in_form(replace(page, scan=page.unsigned()), form).scan) != "NoSignatureFoundError":
                judged.append(page.scan.name)
        unseen = sum(page.scan.name.startswith(HELD_OUT_LAYOUT) for page in pages)
        print(
            f"{form}: of {len(pages)} ({unseen} of the held-out layout), missed {missed}; unsigned yet found {judged}"
        )


def signers(data):
    pages, verifier = read_pages(data / "pages/cheques-dev.zip", BOXES), Verifier()
    for form in ("colour", "1 bit"):
        found = {int(Path(page.scan.name).stem): find_signatures([in_form(page, form).scan]) for page in pages}
        scans = {serial: own[0].scan for serial, own in found.items() if len(own) == 1}
        for signer, serials in SIGNERS.items():
            own = [serial for serial in serials if serial in scans]
            for which, references in {"first": own[:5], "last": own[-5:], "alternate": own[::2][:5]}.items():
                template = verifier.build_template([scans[serial] for serial in references])
                outcomes = {serial: str(verifier.verify(template, scan).outcome) for serial, scan in scans.items()}
                genuine = Counter(outcomes[serial] for serial in own if serial not in references)
                others = Counter(outcomes[serial] for serial in scans if serial not in own)
                print(f"{form}, {signer}, {which} five: own {dict(genuine)}; strangers {dict(others)}")


def sheets(data):
    pages = read_pages(data / "pages/specimen-sheets-dev.zip")
    for held_out in (True, False):
        counts = Counter()
        for page in (page for page in pages if is_held_out(page.scan.name) == held_out):
            hits = [overlap(page.edges, found.box.edges) >= 0.5 for found in find_signatures([page.scan])]
            boxed, others = int(np.any(hits, 0).sum()), sum(not hit.any() for hit in hits)
            counts.update(sheets=1, with_several=len(hits) > 1, signatures=len(page.edges), boxed=boxed, others=others)
        print("held out:" if held_out else "fitted:", dict(counts))


def held_out_letters(data):
    return [page for page in read_pages(data / "pages/tobacco800-dev.zip") if is_held_out(page.scan.name)]


def letters(data):
    first, outcomes = [], Counter()
    for page in held_out_letters(data):
        boxes, came = locate(page.scan), outcome(page.scan)
        if len(page.edges):
            first.append(bool(boxes) and overlap(page.edges, boxes[0].edges).max() >= 0.5)
            came += " wrongly" * (came == "cropped" and not first[-1])
        outcomes[f"{min(len(page.edges), 2)} signatures: {came}"] += 1
    print(
        f"{len(first)} signed pages: the first box is a signature on {sum(first)}", *sorted(outcomes.items()), sep="\n"
    )


def crops(data, every=10, spoilt_every=400):
    """A crop must never be refused, also in the states in which it is still just a signature."""
    for path in sorted(data.glob("offline/*.zip")):
        files = [file for writer in read_corpus(path).writers for file in writer.genuine + writer.forged]
        slow, outcomes = 0, Counter()
        for number in range(0, len(files), every):
            scan = decode_pages(files[number].read_bytes(), files[number].name)[0]
            slow += not (is_bare(scan) and is_in_one_piece(scan))
            outcomes[f"clean {outcome(scan)}"] += 1
            for change in CHANGES[scan.kind].values() if number % spoilt_every == 0 else ():
                outcomes[f"changed {outcome(change(scan, np.random.default_rng(number)))}"] += 1
        print(f"{path.stem}: {slow} needed the detector; {dict(sorted(outcomes.items()))}")


def speed(data):
    letter = next(page for page in held_out_letters(data) if len(page.edges) == 1).scan
    cheque = read_pages(data / "pages/cheques-dev.zip", BOXES)[-1]
    pages = {
        f"A4 at {dpi} dpi": Scan(cv2.resize(letter.grey, (827 * dpi // 100, 1169 * dpi // 100))) for dpi in (300, 600)
    }
    for name, page in (pages | {f"cheque, {form}": in_form(cheque, form).scan for form in FORMS}).items():
        seconds = []
        for _ in range(5):
            start = time.perf_counter()
            outcome(replace(page))
            seconds.append(time.perf_counter() - start)
        print(f"{name}: {1000 * np.median(seconds):.0f} ms to find, crop and clean")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cheques, signers, sheets, letters, crops, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    given = parser.parse_args()
    for name in given.parts or parts:
        parts[name](given.data)
