import pytest
from paraph.training.detector.letters import read_letters

from paraph import read_corpus
from paraph.pages import find_signature, locate
from paraph.pages.boxes import overlap
from paraph.reading.files import decode_pages


def test_the_signature_is_among_the_first_three_boxes_on_held_out_letters(real_data):
    pages = [page for page in read_letters(real_data / "pages/tobacco800-dev.zip", held_out=True) if len(page.edges)]
    hits = [any(overlap(page.edges, box.edges).max() >= 0.5 for box in locate(page.scan)[:3]) for page in pages]
    assert sum(hits) >= 0.9 * len(pages) > 0


@pytest.mark.parametrize("corpus", ["cedar-test", "utsig-dev", "bhsig-hindi-dev", "sigcomp2009-train"])
def test_real_crops_come_back_untouched(real_data, corpus):
    for writer in read_corpus(real_data / f"offline/{corpus}.zip").writers:
        pages = decode_pages(writer.genuine[0].read_bytes(), writer.name)
        assert find_signature(pages) is pages[0]
