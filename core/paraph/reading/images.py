"""Image files, as grey pixels the right way up."""

import io
import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from paraph.errors import UnreadableFileError
from paraph.reading.limits import MAX_PIXELS
from paraph.signatures import Scan

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "PPM")
USUAL_DPI = 300.0
SCANNER_DPI = (100, 2400)  # the 72 or 96 that cameras and editors write measures nothing


def decode_image(data: bytes, name: str) -> Scan | None:
    """The scan in these bytes, or None if they are no image."""
    too_large = UnreadableFileError(name, f"the image has more than the limit of {MAX_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            dpi = float(image.info.get("dpi", (USUAL_DPI,))[0])
            grey = _grey(ImageOps.exif_transpose(image))
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnreadableFileError(name, "the image is damaged or cut short") from error
    return Scan(grey, dpi if SCANNER_DPI[0] <= dpi <= SCANNER_DPI[1] else USUAL_DPI, name)


def encode_png(scan: Scan) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(scan.grey).save(buffer, "PNG", dpi=(scan.dpi, scan.dpi))
    return buffer.getvalue()


def _grey(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith("I"):  # 16 bits, which Pillow's own conversion would clip
        return (np.asarray(image) >> 8).astype(np.uint8)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("L"))
