import io
import zlib

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

import paraph
from paraph.reading.files import decode_pages
from paraph.synthetic import SyntheticWriter

GREY = SyntheticWriter(0).genuine_scan(0).grey
A4 = (595.276, 841.89)


def scanned(dpi=(300, 300), paper=None, at=(0, 0), rotation=0, pages=1):
    size = (72 * GREY.shape[1] / dpi[0], 72 * GREY.shape[0] / dpi[1])
    buffer = io.BytesIO()
    with pdfium.PdfDocument.new() as document:
        for _ in range(pages):
            page, image = document.new_page(*(paper or size)), pdfium.PdfImage.new(document)
            image.set_bitmap(pdfium.PdfBitmap.from_pil(Image.fromarray(GREY)))
            image.set_matrix(pdfium.PdfMatrix().scale(*size).translate(*at))
            page.insert_obj(image)
            page.gen_content()
            page.set_rotation(rotation)
        document.save(buffer)
    return buffer.getvalue()


def typeset(page="", box="0 0 144 72", pages=1, trailer=""):
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        f"2 0 obj<</Type/Pages/Count {pages}/Kids[{'3 0 R ' * pages}]>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[{box}]{page}>>endobj\n"
        f"trailer<</Root 1 0 R{trailer}>>\n%%EOF"
    ).encode()


@pytest.mark.parametrize("dpi", [72, 96, 203, 300, 600])
def test_a_scan_in_a_pdf_comes_out_pixel_for_pixel(dpi):
    scan = paraph.decode_signature(scanned((dpi, dpi)), "scan.pdf")
    assert np.array_equal(scan.grey, GREY)
    assert scan.dpi == (dpi if dpi >= 100 else 300)


def test_a_scan_placed_on_a_sheet_is_not_resampled():
    (page,) = decode_pages(scanned(paper=A4, at=(100.37, 50.11)), "sheet.pdf")
    assert page.grey.shape == pytest.approx((3508, 2480), abs=1)
    assert np.array_equal(page.grey[page.grey < 255], GREY[GREY < 255])


def test_a_turned_page_is_read_as_it_is_shown():
    assert np.array_equal(decode_pages(scanned(rotation=90), "turned.pdf")[0].grey, np.rot90(GREY, -1))


def test_a_fax_in_a_pdf_gets_square_pixels():
    (page,) = decode_pages(scanned((200, 100)), "fax.pdf")
    assert (page.grey.shape, page.file_scale) == ((2 * GREY.shape[0], GREY.shape[1]), (1, 0.5))


def test_every_page_is_read():
    assert len(decode_pages(scanned(pages=3), "form.pdf")) == 3


def test_ink_that_was_added_in_a_viewer_is_on_the_page():
    ink = "/Annots[<</Type/Annot/Subtype/Ink/Rect[0 0 144 72]/C[0 0 0]/InkList[[10 10 100 60]]>>]"
    (blank,), (signed,) = decode_pages(typeset(), "blank.pdf"), decode_pages(typeset(ink), "signed.pdf")
    assert (signed.grey.shape, signed.dpi) == ((300, 600), 300)
    assert (blank.grey.min(), signed.grey.min()) == (255, 0)


@pytest.mark.parametrize("side", [14_400, 10**8])
def test_a_poster_is_rendered_more_coarsely(side):
    (page,) = decode_pages(typeset(box=f"0 0 {side} {side}"), "poster.pdf")
    assert page.grey.size < 20_000_000


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (scanned()[:300], "damaged"),
        (typeset() + b"4 0 obj<</Filter/FlateDecode>>stream\n" + zlib.compress(b"q Q " * 5_000_000), "unpack to"),
        (typeset(pages=101), "limit of 100 pages"),
        (typeset(box="0 0 842 1191", pages=30), "pages together"),
        (typeset(trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pdf_is_refused_with_its_cause(data, cause):
    with pytest.raises(paraph.ParaphError, match=rf"^bad\.pdf: .*{cause}"):
        decode_pages(data, "bad.pdf")


def test_a_form_field_is_drawn():
    field = "<</Type/Annot/Subtype/Widget/FT/Sig/T(s)/F 4/Rect[36 18 108 54]/AP<</N 5 0 R>>>>"
    ink = "0 0 1 rg 0 0 72 36 re f"
    look = f"<</Type/XObject/Subtype/Form/BBox[0 0 72 36]/Length {len(ink)}>>stream\n{ink}\nendstream"
    data = typeset("/Annots[4 0 R]").replace(b"/Pages 2 0 R", b"/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>", 1)
    (page,) = decode_pages(
        data.replace(b"trailer", f"4 0 obj{field}endobj\n5 0 obj{look}\nendobj\ntrailer".encode()), "f"
    )
    assert (page.grey < 128).mean() == pytest.approx(0.25, abs=0.01)
    assert page.colour[150, 300].tolist() == [0, 0, 255]
