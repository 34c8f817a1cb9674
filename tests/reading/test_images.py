import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import paraph
from paraph.reading.images import encode_png
from paraph.synthetic import SyntheticWriter

SCAN = SyntheticWriter(0).genuine_scan(0)
PNG = encode_png(SCAN)


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "BMP"])
@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_lossless_images_read_back_exactly(format, mode):
    data = saved(Image.fromarray(SCAN.grey).convert(mode), format)
    assert np.array_equal(paraph.decode_signature(data, "any name").grey, SCAN.grey)


def test_sixteen_bit_grey_is_not_clipped():
    data = saved(Image.fromarray(SCAN.grey.astype(np.uint16) * 257), "PNG")
    assert np.array_equal(paraph.decode_signature(data, "deep.png").grey, SCAN.grey)


def test_transparent_paper_is_white():
    pixels = np.zeros((*SCAN.grey.shape, 4), np.uint8)
    pixels[..., 3] = 255 - SCAN.grey
    assert np.array_equal(paraph.decode_signature(saved(Image.fromarray(pixels), "PNG"), "ink.png").grey, SCAN.grey)


def test_a_photo_is_turned_as_its_exif_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(Image.fromarray(np.rot90(SCAN.grey)), "PNG", exif=exif)
    assert np.array_equal(paraph.decode_signature(data, "photo.png").grey, SCAN.grey)


@given(st.integers(0, len(PNG) - 100))
def test_an_image_cut_short_is_refused_by_name(length):
    with pytest.raises(paraph.ParaphError, match=r"^cut\.png: "):
        paraph.decode_signature(PNG[:length], "cut.png")


def test_too_many_pixels_are_refused():
    with pytest.raises(paraph.ParaphError, match="limit"):
        paraph.decode_signature(saved(Image.new("1", (9000, 9000)), "PNG"), "huge.png")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(paraph.ParaphError, match=r"gone\.png: cannot be read"):
        paraph.read_signature(tmp_path / "gone.png")
