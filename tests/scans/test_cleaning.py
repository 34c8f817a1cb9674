from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw, ImageFont

import paraph
from paraph.errors import NotASignatureError
from paraph.evaluation.stress.conditions import CHANGES
from paraph.reading.corpora.corpus import read_corpus
from paraph.scans.canvas import to_canvas
from paraph.scans.cleaning.lifting import MOST_PIXELS
from paraph.scans.ink import find_ink
from paraph.scans.tones import to_ink
from paraph.signatures import Kind
from paraph.synthetic import SyntheticWriter
from paraph.verdicts.reasons import Code
from paraph.verdicts.verifier import decide

SCANS = [SyntheticWriter(seed).genuine_scan(0) for seed in range(6)]
GREY = np.pad(SCANS[0].grey, 70, constant_values=np.median(SCANS[0].grey))
HEIGHT, WIDTH = GREY.shape
BLANK = np.full_like(GREY, 240)
UNSIGNED = paraph.Scan(np.where(SCANS[0].grey < 150, 249, 250).astype(np.uint8))  # only says where to print


def ink(grey):
    return find_ink(paraph.Scan(grey))


def difference(grey, clean=GREY):
    """Ink gained and lost, as a share of the clean signature's."""
    return np.abs(ink(grey) - ink(clean)).sum() / ink(clean).sum()


def printed(grey, shape, *arguments, **options):
    image = Image.fromarray(grey.copy())  # Pillow may draw into the array itself
    getattr(ImageDraw.Draw(image), shape)(*arguments, **options)
    return np.array(image)


def with_line(grey, tone=0, width=3, rise=0):
    return printed(grey, "line", (20, HEIGHT // 2, WIDTH - 20, HEIGHT // 2 - rise), tone, width)


def with_dots(grey):
    for x in range(20, WIDTH - 20, 11):
        grey = printed(grey, "circle", (x, HEIGHT // 2), 2, 0)
    return grey


def with_box(grey, radius=0):
    return printed(grey, "rounded_rectangle", (20, 20, WIDTH - 20, HEIGHT - 20), radius, outline=40, width=3)


def with_words(grey, words="Authorised Signatory", size=28, tone=0, at=(60, HEIGHT - 65)):
    return printed(grey, "text", at, words, tone, ImageFont.load_default(size))


def with_hatching(grey):
    y, x = np.indices(grey.shape)
    return (grey * np.where((x + y) % 12 < 2, 0.65, 0.9)).astype(np.uint8)


def with_shadow(grey):
    y, x = np.indices(grey.shape)
    return (grey * np.where(x + y < WIDTH / 2, 0.4, 1)).astype(np.uint8)


@pytest.mark.parametrize(
    "name",
    ["signing line", "box", "caption", "shadow", "patterned paper", "double size", "barcode"],
)
def test_the_canvas_hardly_shows_how_a_signature_arrived(name):
    def similarity(scan, seed):
        changed = CHANGES[Kind.SCAN][name](scan, np.random.default_rng(seed))
        return np.corrcoef(to_canvas(changed).ravel(), to_canvas(scan).ravel())[0, 1]

    assert np.median([similarity(scan, seed) for seed, scan in enumerate(SCANS)]) > 0.9


def test_a_seal_goes_and_the_signature_under_it_stays():
    misses = []
    for seed, scan in enumerate(SCANS):
        sealed = CHANGES[Kind.SCAN]["seal on the query"](scan, np.random.default_rng(seed)).grey
        clean = np.pad(scan.grey, (len(sealed) - len(scan.grey)) // 2, constant_values=np.median(scan.grey))
        misses.append((difference(sealed, clean), np.abs(to_ink(sealed) - ink(clean)).sum() / ink(clean).sum()))
    cleaned, untreated = np.median(misses, 0)
    assert cleaned < untreated / 4


@given(st.integers(0, 160), st.integers(1, 4), st.integers(-12, 12))
def test_a_line_goes_and_the_strokes_that_cross_it_stay(tone, width, rise):
    lined = np.minimum(GREY, with_line(np.full_like(GREY, 255), tone, width, rise))
    assert difference(lined) < 0.1


def test_a_stroke_is_whole_again_where_a_black_line_crossed_it():
    loop = cv2.ellipse(BLANK.copy(), (WIDTH // 2, HEIGHT // 2), (120, 60), 20, 0, 360, 60, 3, cv2.LINE_AA)
    outlines, _ = cv2.findContours((ink(with_line(loop)) > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    inner, outer = sorted(map(cv2.contourArea, outlines))
    assert inner > 0.8 * outer


@pytest.mark.parametrize("form", [with_dots, with_box, with_words, with_hatching, with_shadow])
def test_a_form_is_erased_and_refused_when_nobody_signed_it(form):
    assert difference(form(GREY)) < 0.1
    with pytest.raises(NotASignatureError, match=r"blank|only"):
        ink(form(BLANK))


@pytest.mark.parametrize("name", ["seal on the query", "barcode"])
@pytest.mark.parametrize("one_bit", [False, True])
def test_a_seal_or_a_barcode_alone_is_no_signature(name, one_bit):
    for seed in range(6):
        faint = CHANGES[Kind.SCAN][name](UNSIGNED, np.random.default_rng(seed)).grey
        with pytest.raises(NotASignatureError):
            ink(np.where(faint < 190, 0, 255).astype(np.uint8) if one_bit else faint)


def test_colour_helps_to_tell_a_seal_from_a_pen_that_is_as_dark():
    misses = []
    for seed, scan in enumerate(SCANS):
        sealed = CHANGES[Kind.SCAN]["seal on the query"](scan, np.random.default_rng(seed))
        margin = (len(sealed.grey) - len(scan.grey)) // 2
        pen = np.pad(scan.grey, margin, constant_values=np.median(scan.grey))
        seal = 1 - sealed.grey / np.maximum(pen, 1)
        violet = (pen[..., None] * (1 - seal[..., None] * [1, 1.12, 0.4])).clip(0, 255).astype(np.uint8)
        misses.append([np.abs(find_ink(one) - ink(pen)).sum() for one in (sealed, replace(sealed, colour=violet))])
    in_grey, in_colour = np.sum(misses, 0)
    assert in_colour < in_grey


def test_round_corners_go_with_their_box():
    assert difference(with_box(GREY, radius=14)) < 0.01


@given(st.sampled_from(["Signature", "Please sign above", "JOHN SMITH"]), st.integers(16, 40), st.integers(0, 120))
def test_a_caption_goes_whatever_its_size_and_tone(words, size, tone):
    assert difference(with_words(GREY, words, size, tone)) < 0.02


def test_the_cross_that_shows_where_to_sign_goes():
    assert difference(with_words(GREY, "X", 40, at=(20, HEIGHT // 2))) < 0.01


def test_everything_at_once_goes():
    assert difference(with_shadow(with_hatching(with_box(with_line(with_words(GREY)))))) < 0.2


def test_the_writers_own_underline_and_full_stop_stay():
    x = np.arange(80, WIDTH - 80)
    underline = np.c_[x, HEIGHT - 60 + 2.5 * np.sin(x / 90)] * 16
    grey = cv2.polylines(GREY.copy(), [underline.astype(np.int32)], False, 40, 3, cv2.LINE_AA, 4)
    grey = cv2.circle(grey, (WIDTH - 90, HEIGHT // 2), 3, 40, -1)
    assert ink(grey).sum() == pytest.approx(to_ink(grey).sum(), rel=0.002)


@pytest.mark.parametrize("corpus", ["utsig-dev", "bhsig-hindi-dev", "bhsig-bengali-dev"])
def test_real_long_strokes_and_headlines_stay(real_data, corpus):
    for writer in read_corpus(real_data / "offline" / f"{corpus}.zip").writers:
        scan = writer.genuine[0].read()
        assert find_ink(scan).sum() == pytest.approx(to_ink(scan.grey).sum(), rel=0.03), scan.name


@pytest.mark.parametrize("dpi", [72, 2400])
def test_the_stated_resolution_does_not_matter(dpi):
    assert np.array_equal(find_ink(replace(SCANS[0], dpi=dpi)), find_ink(SCANS[0]))


def test_a_huge_image_is_shrunk():
    assert ink(cv2.resize(GREY, (6000, 3000))).size <= MOST_PIXELS


def test_dust_alone_is_no_signature():
    dusty = BLANK.copy()
    dusty[tuple(np.random.default_rng(0).integers(0, HEIGHT, (2, 40)))] = 0
    with pytest.raises(NotASignatureError, match="specks"):
        ink(dusty)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)), st.integers(1, 9), st.integers(1, 9))
def test_any_image_gives_ink_or_a_clear_error(blocks, height, width):
    grey = blocks.repeat(height, 0).repeat(width, 1)
    grey.flags.writeable = False
    try:
        found = ink(grey)
    except NotASignatureError:
        return
    assert found.shape == grey.shape
    assert 0 <= found.min() < found.max() <= 1


def test_doubtful_cleaning_softens_a_near_reject_but_not_a_strangers(verifier):
    model, writer = verifier.model("scan"), SyntheticWriter(1)
    template = verifier.build_template([writer.genuine_scan(number) for number in range(5)])
    (query,) = model.engine.describe([writer.genuine_scan(7)])
    scores, limit = model.engine.score(template, [query]), model.calibration.scale(5).reject_below

    def verdict(short_by, doubt):
        doubtful = replace(query, encoding={**query.encoding, "doubt": doubt})
        return decide(model, template, [doubtful], replace(scores, fused=np.array([limit - short_by])), "standard")[0]

    assert [verdict(2, 0).outcome, verdict(2, 0.1).outcome, verdict(15, 0.1).outcome] == ["reject", "review", "reject"]
    assert verdict(2, 0.1).grounds[0].code is Code.OBSCURED
    assert [verdict(-15, 0.1).outcome, verdict(-15, 0.6).outcome] == ["accept", "review"]
