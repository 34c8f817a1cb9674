import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter, ImageOps, TiffImagePlugin

import paraph
from paraph.reading.files import decode_pages, list_files
from paraph.reading.images.raster import encode_png
from paraph.synthetic import SyntheticWriter

SCAN = SyntheticWriter(0).genuine_scan(0)
PNG = encode_png(SCAN)
HEIC = (Path(__file__).parent / "files" / "turned-letter-l.heic").read_bytes()
IMAGE = Image.fromarray(SCAN.grey)
BILEVEL = Image.fromarray(SCAN.grey > 160)


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "BMP", "GIF", "WEBP"])
@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_lossless_images_read_back_exactly(format, mode):
    data = saved(Image.fromarray(SCAN.grey).convert(mode), format, lossless=True)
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


def page_of(grey):
    return decode_pages(saved(Image.fromarray(grey), "PNG"), "page.png")[0].grey


@pytest.mark.parametrize("deep", [SCAN.grey.astype(np.uint16) << 4, SCAN.grey.astype(np.float32) / 255])
def test_twelve_bit_and_floating_point_scans_keep_their_tones(deep):
    assert np.array_equal(paraph.decode_signature(saved(Image.fromarray(deep), "TIFF"), "deep.tif").grey, SCAN.grey)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_colour_jpeg_reads_as_its_brightness(mode):
    scan = paraph.decode_signature(saved(IMAGE.convert(mode), "JPEG", quality=95), "colour.jpg")
    assert np.abs(scan.grey.astype(int) - SCAN.grey).mean() < 2


def test_a_heic_photo_is_upright():
    letter = np.full((64, 128), 255)
    letter[8:56, 16:24] = letter[48:56, 16:96] = 0
    scan = paraph.decode_signature(HEIC, "photo.heic")
    assert np.abs(scan.grey - letter).mean() < 2


def test_a_heic_that_crashes_its_decoder_is_only_refused():
    with pytest.raises(paraph.ParaphError, match="damaged"):
        paraph.decode_signature(HEIC.replace(b"Exif", b"Ex\xb9f", 1), "photo.heic")


def test_white_ink_on_a_transparent_ground_is_seen():
    pixels = np.full((*SCAN.grey.shape, 4), 255, np.uint8)
    pixels[..., 3] = 255 - SCAN.grey
    assert np.array_equal(page_of(pixels), SCAN.grey)


def test_white_on_black_is_turned_to_black_on_white():
    assert np.array_equal(page_of(~SCAN.grey), SCAN.grey)


@pytest.mark.parametrize(
    "grey",
    [
        np.zeros((200, 400), np.uint8),
        np.random.default_rng(0).integers(0, 30, (200, 400), np.uint8),
        SCAN.grey // 3,
        np.pad(SCAN.grey, 300, constant_values=20),
    ],
    ids=["black", "dark noise", "a dim photo", "paper on a dark table"],
)
def test_other_dark_images_are_left_as_they_are(grey):
    assert np.array_equal(page_of(grey), grey)


@pytest.mark.parametrize(("stated", "used"), [(None, 300), (0, 300), (72, 300), (96, 300), (200, 200), (60_000, 300)])
def test_only_a_scanners_dpi_is_believed(stated, used):
    options = {} if stated is None else {"dpi": (stated, stated)}
    assert paraph.decode_signature(saved(IMAGE, "PNG", **options), "scan.png").dpi == used


@pytest.mark.parametrize("turned", [False, True])
def test_a_fax_gets_square_pixels_and_a_way_back_to_its_own(turned):
    fax = Image.new("1", (408, 98), 1)
    options = {"dpi": (98, 204), "tiffinfo": {274: 6}} if turned else {"dpi": (204, 98)}
    data = saved(fax.rotate(90, expand=True) if turned else fax, "TIFF", compression="group4", **options)
    (page,) = decode_pages(data, "fax.tif")
    assert (page.grey.shape, page.dpi) == ((204, 408), 204)
    assert page.file_scale == pytest.approx((1, 98 / 204))


def test_every_page_of_a_tiff_is_read_and_the_signed_one_is_used():
    blank = Image.new("1", (300, 200), 1)
    data = saved(blank, "TIFF", compression="group4", save_all=True, append_images=[BILEVEL, blank])
    assert [page.grey.shape for page in decode_pages(data, "form.tif")] == [(200, 300), SCAN.grey.shape, (200, 300)]
    assert np.array_equal(paraph.decode_signature(data, "form.tif").grey > 0, BILEVEL)


def test_a_tiffs_thumbnail_is_no_page():
    buffer = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(buffer, True) as file:
        for image, kind in ((IMAGE.reduce(4), 1), (IMAGE, 0)):
            image.save(file, "TIFF", tiffinfo={254: kind})
            file.newFrame()
    assert [page.grey.shape for page in decode_pages(buffer.getvalue(), "scan.tif")] == [SCAN.grey.shape]


def test_a_tiff_that_lost_its_last_page_is_refused():
    data = saved(IMAGE, "TIFF", save_all=True, append_images=[IMAGE])
    with pytest.raises(paraph.ParaphError, match="cut short"):
        decode_pages(data[: len(data) // 2], "form.tif")


@pytest.mark.parametrize(("count", "side", "cause"), [(101, 8, "100 pages"), (8, 7000, "pages together")])
def test_too_many_pages_are_refused(count, side, cause):
    page = Image.new("1", (side, side))
    with pytest.raises(paraph.ParaphError, match=cause):
        decode_pages(saved(page, "TIFF", save_all=True, append_images=[page] * (count - 1)), "book.tif")


def test_a_folder_gives_its_files_whatever_their_names_but_no_clutter(tmp_path):
    for name in ("ПОДПИСЬ.PNG", "署名.jpg", "Thumbs.db", ".DS_Store", "._署名.jpg"):
        (tmp_path / name).write_bytes(PNG)
    assert [paraph.read_signature(file).grey.shape for file in list_files([tmp_path])] == [SCAN.grey.shape] * 2


def test_lossless_forms_get_the_clean_files_score(verifier):
    template = verifier.build_template([SyntheticWriter(0).genuine_scan(number) for number in range(1, 6)])
    forms = [PNG, saved(Image.fromarray(~SCAN.grey), "BMP"), saved(IMAGE, "TIFF", compression="tiff_lzw")]
    scores = [verifier.verify(template, paraph.decode_signature(data, "query")).score for data in forms]
    assert scores == pytest.approx([verifier.verify(template, SCAN).score] * 3, abs=0.01)


def test_bold_light_ink_on_a_dark_ground_is_turned_over():
    grey = SyntheticWriter(1).genuine_scan(0).grey[40:-40, 40:-40]
    bold = Image.fromarray(np.where(grey < 150, 0, 255).astype(np.uint8)).filter(ImageFilter.MinFilter(17))
    ImageOps.invert(bold).save(file := io.BytesIO(), "PNG")
    assert np.array_equal(decode_pages(file.getvalue(), "bold.png")[0].grey, bold)


def test_colours_are_kept_through_a_file_and_grey_in_three_channels_has_none():
    colours = np.random.default_rng(0).integers(140, 256, (20, 30, 3), np.uint8)
    for pixels in (colours, colours[..., [0, 0, 0]]):
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        (again,) = decode_pages(encode_png(decode_pages(file.getvalue(), "a.png")[0]), "b.png")
        assert np.array_equal(again.pixels, colours if pixels is colours else colours[..., 0])
