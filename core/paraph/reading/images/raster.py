"""Image files, as pixels the right way up."""

import io
import re
import warnings
import zlib
from itertools import islice

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence

from paraph.errors import UnreadableFileError
from paraph.reading.images.heic import heic_as_tiff
from paraph.reading.images.page import (
    MID_GREY,
    SCANNER_DPI,
    USUAL_DPI,
    Raster,
    make_page,
    require_page_count,
    require_pixels,
    too_many_pixels,
)
from paraph.reading.limits import MAX_PAGES
from paraph.signatures import Pixels, Scan

# How each format starts, under Pillow's name for it. No text starts so, not even a title such as "BM Bank".
FORMATS = re.compile(
    rb"(?P<PNG>\x89PNG)|(?P<JPEG>\xff\xd8\xff)|(?P<TIFF>II[*+]\0|MM\0[*+])|(?P<BMP>BM.{13}\0\0\0)|(?P<GIF>GIF8[79]a)"
    rb"|(?P<WEBP>RIFF....WEBP)|(?P<HEIF>\0...ftyp(?:he[iv].|m[is]f1))|(?P<PPM>P[1-6]\s+(?:#|\d+\s+\d+\s))",
    re.DOTALL,
)
LEAST_FAX_DPI = 97  # 3.85 lines a millimetre
QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height
FAINTEST_INK = 224
SAVE_OPTIONS: dict[str, dict[str, object]] = {
    "JPEG": {"quality": 95},
    "PNG": {"compress_type": zlib.Z_RLE},  # as small for scans, and quicker
    "WEBP": {"lossless": True},
    "TIFF": {"compression": "tiff_lzw"},
}


def image_format(data: bytes) -> str | None:
    match = FORMATS.match(data)
    return match.lastgroup if match else None


def decode_image(data: bytes, name: str) -> list[Scan]:
    """The pages of an image file. Only a TIFF has several: other formats' further frames are previews or animation."""
    format = image_format(data) or "PNG"
    try:
        if format == "HEIF":
            data, format = heic_as_tiff(data), "TIFF"
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=[format]) as image:
            rasters = _tiff_pages(image, name) if format == "TIFF" else {image.tell(): _raster(image)}
            require_pixels(list(rasters.values()), name)
            return [_page(image, frame, raster.dpi, name) for frame, raster in rasters.items()]
    except UnreadableFileError:
        raise
    except Image.DecompressionBombError as error:
        raise too_many_pixels(name) from error
    except Exception as error:  # Pillow meets damage with errors of a dozen kinds
        raise UnreadableFileError(name, "the image is damaged or cut short") from error


def encode_png(scan: Scan) -> bytes:
    return encode_image(scan, "PNG")


def encode_image(scan: Scan, format: str) -> bytes:
    """The scan in one of Pillow's formats, losslessly where that allows it."""
    buffer = io.BytesIO()
    Image.fromarray(scan.pixels).save(buffer, format, dpi=(scan.dpi, scan.dpi), **SAVE_OPTIONS.get(format, {}))
    return buffer.getvalue()


def _tiff_pages(image: Image.Image, name: str) -> dict[int, Raster]:
    """Each page by its frame's number, without the thumbnails that scanners put among them."""
    pages, thumbnails = dict[int, Raster](), dict[int, Raster]()
    for number, frame in enumerate(islice(ImageSequence.Iterator(image), 2 * MAX_PAGES + 1)):
        is_thumbnail = frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1
        (thumbnails if is_thumbnail else pages)[number] = _raster(frame)
    require_page_count(max(len(pages), len(thumbnails)), name)
    return pages or thumbnails


def _raster(image: Image.Image) -> Raster:
    across, down = map(float, image.info.get("dpi", (USUAL_DPI, USUAL_DPI)))
    if all(LEAST_FAX_DPI <= dpi <= SCANNER_DPI[1] for dpi in (across, down)):
        return Raster(*image.size, (across, down))
    return Raster(*image.size)


def _page(image: Image.Image, frame: int, dpi: tuple[float, float], name: str) -> Scan:
    image.seek(frame)
    turned = image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS
    ImageOps.exif_transpose(image, in_place=True)
    return make_page(_pixels(image), (dpi[1], dpi[0]) if turned else dpi, name)


def _pixels(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):  # Pillow's own conversion would clip; scanners fill 12 to 16 of the bits
        deep = np.asarray(image).clip(0, None)
        return (deep >> max(int(deep.max()).bit_length() - 8, 0)).astype(np.uint8)
    if image.mode == "F":
        real = np.nan_to_num(np.asarray(image)).clip(0, 255)
        return np.rint(real * (255 if real.max() <= 1 else 1)).astype(np.uint8)
    if image.has_transparency_data:
        return _on_paper(image if image.mode == "RGBA" else image.convert("RGBA"))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    return np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB"))


def _on_paper(image: Image.Image) -> Pixels:
    """A transparent image on white paper. White ink would vanish there, so its outline is taken instead."""
    alpha, paper = image.getchannel("A"), Image.new("RGB", image.size, "white")
    paper.paste(image, mask=alpha)
    pixels, opacity = np.asarray(paper), np.asarray(alpha)
    return ~opacity if pixels.min() > FAINTEST_INK and opacity.mean() < MID_GREY else pixels
