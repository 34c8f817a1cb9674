import zipfile
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.errors import NotASignatureError
from paraph.scans.ink import find_ink
from paraph.scans.resolution import LEAST_PIXELS, ink_pixels
from paraph.scans.tones import to_ink
from paraph.synthetic import SyntheticWriter
from paraph.verdicts.reasons import Code

WRITER = SyntheticWriter(1)


def resized(scan, factor, interpolation=cv2.INTER_AREA):
    return replace(scan, grey=cv2.resize(scan.grey, None, fx=factor, fy=factor, interpolation=interpolation))


def pixels(scan):
    return ink_pixels(scan, find_ink(scan))


def test_neither_the_dpi_nor_the_paper_around_it_gives_a_signature_pixels():
    scan = WRITER.genuine_scan(0)
    small = resized(scan, 1 / 6)
    padded = replace(small, grey=np.pad(small.grey, 300, mode="median"), dpi=1200)
    assert pixels(padded) < LEAST_PIXELS < pixels(replace(scan, dpi=50))


@pytest.mark.parametrize("interpolation", [cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC])
def test_enlarging_lifts_no_coarse_image_over_the_floor_and_sinks_no_fine_one(interpolation):
    scan = WRITER.genuine_scan(0)
    enlarged = resized(resized(scan, 1 / 12), 12, interpolation)
    assert ink_pixels(enlarged, to_ink(enlarged.grey)) < LEAST_PIXELS
    assert pixels(resized(scan, 3, interpolation)) > LEAST_PIXELS


@given(st.integers(1, 40), st.integers(1, 300), st.integers(0, 99), st.sampled_from([1, 2, 256]))
def test_any_image_has_some_pixels_and_no_more_than_its_ink(height, width, seed, levels):
    rng = np.random.default_rng(seed)
    ink = (rng.random((height, width)) < 0.2).astype(np.float32)
    ink[rng.integers(height), rng.integers(width)] = 1
    assert 0 < ink_pixels(paraph.Scan(rng.integers(0, levels, ink.shape, np.uint8)), ink) <= ink.sum()


@pytest.mark.parametrize("engine", ["default", "vanilla"])
def test_a_coarse_query_or_reference_means_review_with_the_reason(engine):
    verifier, fine = paraph.Verifier(engine), [WRITER.genuine_scan(number) for number in range(2)]
    coarse = [resized(scan, 1 / 6) for scan in fine]
    for reference, query, code in [(fine[0], coarse[1], Code.COARSE), (coarse[0], fine[1], Code.COARSE_REFERENCE)]:
        stored = paraph.Template.from_bytes(verifier.build_template([reference]).to_bytes(), verifier.device)
        verdict = verifier.verify(stored, query)
        assert (verdict.outcome, verdict.grounds[0].code) == ("review", code)


@pytest.mark.parametrize(
    ("queries", "references"), [("coarse/forgery-*", "coarse/specimens"), ("tiny/s*", "tiny/owner.png")]
)
def test_others_do_not_pass_in_real_coarse_images(real_data, run_paraph, queries, references):
    cases = real_data.parent / "cases"
    records = run_paraph("compare", *cases.glob(queries), "-r", cases / references, "--json").records
    judged = [record for record in records if "no signature" not in record.get("error", "")]
    assert judged and all(
        record["verdict"] == "review" and {"code": "coarse"} in record["reason_codes"] for record in judged
    )


def test_nearly_all_real_cheques_at_200_dpi_are_above_the_floor(real_data):
    found = []
    with zipfile.ZipFile(real_data / "pages" / "cheques-dev.zip") as cheques:
        for name in sorted(cheques.namelist())[::4]:
            with suppress(NotASignatureError):
                found.append(pixels(paraph.decode_signature(cheques.read(name), name)))
    assert len(found) >= 10 and sorted(found)[1] > LEAST_PIXELS
