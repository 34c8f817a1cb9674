"""Specimens that an earlier version misread as a research format."""

import numpy as np
import pytest

from paraph.synthetic import SyntheticWriter
from paraph.vault import SignatureFile, Vault
from paraph_desktop.models.intake.signature_files import as_file

WRITER = SyntheticWriter(1)


def table(trace, columns):
    rows = np.c_[100 * trace.xy, 1000 * trace.time, 1023 * trace.pressure, trace.pressure > 0][:, columns]
    return "\n".join(" ".join(f"{value:.0f}" for value in row) for row in rows).encode()


@pytest.mark.parametrize("columns", [[0, 1, 4], [0, 1, 2, 3, 3]], ids=["without a clock", "ambiguous"])
def test_they_are_still_shown_and_can_be_renewed(tmp_path, monkeypatch, columns):
    with Vault.create(tmp_path / "vault.db", "ada", "correct horse")[0] as vault:
        with monkeypatch.context() as earlier:
            earlier.setattr(
                "paraph.reading.signature_file.decode_signature", lambda _, name: WRITER.genuine_trace(int(name))
            )
            files = [SignatureFile(str(n), table(WRITER.genuine_trace(n), columns)) for n in range(3)]
            vault.specimens.enrol("C-1", files)

        assert [trace.timed for _, trace in vault.specimens.view("C-1")] == [False] * 3
        vault.specimens.add("C-1", [as_file(WRITER.genuine_trace(n), f"new-{n}") for n in range(3, 8)])
        checked = vault.verifications.verify("C-1", as_file(WRITER.genuine_trace(8), "query"))
        assert checked.verdict.outcome == "accept"
