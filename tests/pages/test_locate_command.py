import numpy as np
from PIL import Image

from paraph.pages import Box
from paraph.pages.boxes import overlap
from paraph.synthetic import SyntheticWriter

SIGNATURE = SyntheticWriter(1).genuine_scan(7)


def test_each_page_of_a_fax_gets_boxes_in_the_files_own_pixels(paper, run_paraph, tmp_path):
    letter = paper.letter()
    signed = letter.sign(SIGNATURE, 280, 2100).scaled(204 / 300, 98 / 300)
    blank, page = (Image.fromarray(sheet.grey).resize((1686, 1146)) for sheet in (paper(), letter))
    blank.save(tmp_path / "fax.tif", save_all=True, append_images=[page], dpi=(204, 98))

    run = run_paraph("locate", tmp_path / "fax.tif", "--json")

    assert run.status == 0
    assert [(record["page"], bool(record["boxes"])) for record in run.records] == [(1, False), (2, True)]
    assert overlap(Box(*run.records[1]["boxes"][0]).edges, signed.edges) > 0.6


def test_a_file_that_is_no_page_is_reported_and_the_others_still_run(run_paraph, save, tmp_path):
    (tmp_path / "notes.txt").write_text("no image")
    run = run_paraph("locate", tmp_path / "notes.txt", save(SIGNATURE, tmp_path), "--json")
    assert run.status == 2
    assert "neither a PDF nor an image" in run.records[0]["error"]
    assert run.records[1]["boxes"]


def test_the_table_says_where_nothing_was_found(run_paraph, tmp_path):
    Image.fromarray(np.full((900, 700), 255, np.uint8)).save(tmp_path / "blank.png")
    run = run_paraph("locate", tmp_path / "blank.png")
    assert run.status == 0
    assert "none found" in run.out
