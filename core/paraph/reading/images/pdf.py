"""PDF pages as a viewer shows them, with annotations and form fields, and pixel for pixel where a page is a scan."""

import math
import re
import threading
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium

from paraph.errors import UnreadableFileError
from paraph.reading.images.page import USUAL_DPI, Raster, make_page, require_page_count, require_pixels
from paraph.reading.limits import MAX_BYTES, MAX_PDF_STREAM_BYTES, MAX_PIXELS
from paraph.signatures import Floats, Scan

POINTS_PER_INCH = 72
LARGEST_SHEET = 18_000_000  # pixels: A3 at the usual resolution
FINE_GRID = 10**8  # PDFium maps positions to whole numbers only, so we ask on a grid this fine
INSET = 0.02  # pixels by which a scan keeps within its place: PDFium rounds outwards, and would resample

STREAM_START = re.compile(rb">>\s{0,8}stream\r?\n")
BULKY_STREAM = re.compile(rb"/Subtype\s*/Image|/Length1|/CIDFontType0C|/EmbeddedFile")  # images, fonts, attachments
DICTIONARY_BYTES = 4096

_one_at_a_time = threading.Lock()  # PDFium is not thread-safe, even across documents


@dataclass(frozen=True)
class Viewport:
    """How a page is rendered: its points from the top left are scaled by the raster's dpi, then shifted."""

    raster: Raster
    shift: tuple[float, float] = (0, 0)


def decode_pdf(data: bytes, name: str) -> list[Scan]:
    _require_modest_streams(data, name)
    try:
        with _one_at_a_time, closing(pdfium.PdfDocument(data)) as document:
            has_form = document.init_forms()  # which must come before all else
            require_page_count(len(document), name)
            for number in range(len(document) if has_form else 0):
                with closing(document[number]) as page:
                    page.flatten()  # the fields become part of the page, in memory only
            views = [_view(document, number, name) for number in range(len(document))]
            require_pixels([view.raster for view in views], name)
            return [_render(document, number, view, name) for number, view in enumerate(views)]
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        problem = "the PDF needs a password" if locked else "the PDF is damaged, cut short or without pages"
        raise UnreadableFileError(name, problem) from error


def _require_modest_streams(data: bytes, name: str) -> None:
    """PDFium would unpack a gigabyte of drawing instructions from a megabyte of file, so try them first."""
    total = end = 0
    while match := STREAM_START.search(data, end):
        dictionary = data[max(end, match.start() - DICTIONARY_BYTES) : match.start()].rpartition(b"endobj")[2]
        if (end := data.find(b"endstream", match.end())) < 0:
            end = len(data)
        size = 0
        if not BULKY_STREAM.search(dictionary):
            with suppress(zlib.error):
                size = len(zlib.decompressobj().decompress(data[match.end() : end], MAX_PDF_STREAM_BYTES + 1))
        total += size
        if size > MAX_PDF_STREAM_BYTES or total > MAX_BYTES:
            limits = f"{MAX_PDF_STREAM_BYTES // 2**20} MiB at a time or {MAX_BYTES // 2**20} MiB in all"
            raise UnreadableFileError(name, f"the PDF's drawings unpack to more than the limit of {limits}")


def _view(document: pdfium.PdfDocument, number: int, name: str) -> Viewport:
    with closing(document[number]) as page:
        size = np.array(page.get_size())
        if not (np.isfinite(size).all() and size.min() >= 1):
            raise UnreadableFileError(name, f"page {number + 1} of the PDF has no size")
        images = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        require_pixels([Raster(*image.get_px_size()) for image in images], name)
        view = _scan_view(page, max(images, key=lambda image: math.prod(image.get_px_size()))) if images else None
    # Copiers store a coarse background under finer patches of ink, which its resolution would spoil.
    if view and (len(images) == 1 or min(view.raster.dpi) >= USUAL_DPI):
        return view
    scale = min(USUAL_DPI / POINTS_PER_INCH, math.sqrt(LARGEST_SHEET / size.prod()))
    return _view_at(size, np.full(2, scale), np.zeros(2))


def _scan_view(page: pdfium.PdfPage, image: pdfium.PdfImage) -> Viewport | None:
    """The view in which each of the image's pixels is one of the page's, or None if it is only an illustration."""
    size = np.array(page.get_size())
    corners = _corners(page, image)
    extent = np.ptp(corners, axis=0)
    alone = pdfium.raw.FPDFPage_CountObjects(page) == 1 and image.container is None
    pixels = np.array(image.get_px_size())
    if min(*extent, *pixels) < 1 or not (alone or extent.prod() > size.prod() / 2):
        return None
    first_row = np.abs(corners[1] - corners[0])
    scale = ((pixels if first_row[0] >= first_row[1] else pixels[::-1]) - 2 * INSET) / extent
    start = corners.min(axis=0) * scale
    view = _view_at(size, scale, start.round() + INSET - start)
    return view if math.prod(view.raster.square_size) <= MAX_PIXELS else None


def _corners(page: pdfium.PdfPage, image: pdfium.PdfImage) -> Floats:
    """The image's four corners in points from the page's top left, as it is shown. The first two span a row."""
    matrix, form = image.get_matrix(), image.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    shown = pdfium.PdfPosConv(page, (0, 0, FINE_GRID, FINE_GRID, 0))
    corners = [shown.to_bitmap(*matrix.on_point(x, y)) for y in (0, 1) for x in (0, 1)]
    return np.array(corners) / FINE_GRID * page.get_size()


def _view_at(size: Floats, scale: Floats, shift: Floats) -> Viewport:
    width, height = (max(1, round(side)) for side in (size * scale).tolist())
    return Viewport(Raster(width, height, tuple((scale * POINTS_PER_INCH).tolist())), tuple(shift.tolist()))


def _render(document: pdfium.PdfDocument, number: int, view: Viewport, name: str) -> Scan:
    width, height, dpi = view.raster.width, view.raster.height, view.raster.dpi
    matrix = pdfium.raw.FS_MATRIX(dpi[0] / POINTS_PER_INCH, 0, 0, dpi[1] / POINTS_PER_INCH, *view.shift)
    with (
        closing(document[number]) as page,
        closing(pdfium.PdfBitmap.new_native(width, height, pdfium.raw.FPDFBitmap_BGR)) as bitmap,
    ):
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        whole = pdfium.raw.FS_RECTF(0, 0, width, height)
        pdfium.raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, whole, pdfium.raw.FPDF_ANNOT)
        pixels = np.asarray(cv2.cvtColor(bitmap.to_numpy(), cv2.COLOR_BGR2RGB), np.uint8)
    return make_page(pixels, dpi, name)
