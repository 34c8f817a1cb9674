"""HEIC photos, decoded in a process of their own: one wrong byte in their metadata crashes pi-heif 1.4."""

import io
import subprocess
import sys

from PIL import Image

from paraph.reading.limits import MAX_PIXELS

TOO_LARGE = 9  # an exit status that Python itself never gives
MOST_SECONDS = 60


def heic_as_tiff(data: bytes) -> bytes:
    """The primary image, upright and grey. It travels through pipes, so nothing is written to disk."""
    command = [sys.executable, "-P", "-m", __name__]  # -P keeps the current folder's modules out
    decoder = subprocess.run(command, input=data, capture_output=True, timeout=MOST_SECONDS, check=False)
    if decoder.returncode == TOO_LARGE:
        raise Image.DecompressionBombError
    decoder.check_returncode()
    return decoder.stdout


def _decode_standard_input() -> None:
    import pi_heif

    pi_heif.options.THUMBNAILS = pi_heif.options.DEPTH_IMAGES = pi_heif.options.AUX_IMAGES = False
    photo = pi_heif.open_heif(sys.stdin.buffer.read())
    if photo.size[0] * photo.size[1] > MAX_PIXELS:
        sys.exit(TOO_LARGE)
    pixels = photo.data  # decoding may change the size
    image = Image.frombytes(photo.mode, photo.size, pixels, "raw", photo.mode, photo.stride)
    tiff = io.BytesIO()
    image.convert("LA" if photo.has_alpha else "L").save(tiff, "TIFF")
    sys.stdout.buffer.write(tiff.getvalue())


if __name__ == "__main__":
    _decode_standard_input()
