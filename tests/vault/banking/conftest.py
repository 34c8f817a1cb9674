from decimal import Decimal
from functools import cache

import pytest

from paraph.synthetic import SyntheticWriter
from paraph.synthetic.cheques import SyntheticCheque
from paraph.vault import MandateChange


@pytest.fixture(scope="session")
def signed(verifier, hand):
    """A writer's fresh signatures, the surest first, whatever the model."""

    @cache
    def surest(seed, kind="trace"):
        writer = hand(seed, kind)
        template = verifier.build_template([file.decode() for file in writer.specimens()])
        files = [writer.genuine(5 + number) for number in range(8 if kind == "trace" else 3)]
        return sorted(files, key=lambda file: -verifier.verify(template, file.decode()).score)

    return surest


@pytest.fixture
def joint(vault, hand):
    """Account 5520 of writers 1 and 2, who sign on a tablet."""
    for seed in (1, 2):
        vault.specimens.enrol(f"C-{seed}", hand(seed).specimens(), name=SyntheticWriter(seed).name)
    vault.accounts.change(MandateChange("5520", ["C-1", "C-2"], ["any 1 up to 5000", "any 2"]))
    return vault


@pytest.fixture
def blank_cheque(hand):
    return hand.file(SyntheticCheque("5520", "105", Decimal("40.00")).scan())


@pytest.fixture
def listed(tmp_path):
    """Write a list, and beside it the files in its cells."""

    def write(headings, *rows, name="list.csv"):
        lines = [headings]
        for row in rows:
            cells = []
            for cell in row:
                if hasattr(cell, "data"):
                    (path := tmp_path / f"{hash(cell.data):x} {cell.name}".lstrip("-")).write_bytes(cell.data)
                cells.append(path.name if hasattr(cell, "data") else str(cell))
            lines.append(",".join(cells))
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write
