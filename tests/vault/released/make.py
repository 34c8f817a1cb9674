"""Add a vault for this version: `python tests/vault/released/make.py VERSION`. Never change or remove an older one."""

import io
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from PIL import Image

from paraph.reading.traces.trace_file import encode_trace_file
from paraph.synthetic import SyntheticWriter
from paraph.vault import SignatureFile, Vault

PASSWORD = "correct horse"


def scan(seed, number):
    buffer, image = io.BytesIO(), Image.fromarray(SyntheticWriter(seed).genuine_scan(number).grey)
    image.point(lambda grey: 255 * (grey > 150), "1").save(buffer, "PNG", dpi=(300, 300))
    return SignatureFile(f"{number}.png", buffer.getvalue())


def trace(seed, number):
    signature = SyntheticWriter(seed).genuine_trace(number)
    return SignatureFile(f"{number}.txt", encode_trace_file(signature, datetime(2027, 1, 2, 9)))


with tempfile.TemporaryDirectory() as folder, Vault.create(folder, "ada", PASSWORD)[0] as vault:
    vault.operators.add("bo", PASSWORD)
    both = [sign(1, number) for sign in (scan, trace) for number in range(3)]
    vault.specimens.enrol("C-1", both, name="O'Brien-Şahin", accounts=["12-3456-01"])
    for number, seed in [("C-2", 2), ("C-3", 3)]:
        vault.specimens.enrol(number, [scan(seed, n) for n in range(3)], name=SyntheticWriter(seed).name)
    vault.writers.erase("C-3")
    vault.verifications.verify("C-1", scan(1, 5))
    vault.verifications.verify("C-1", trace(1, 5))
    copy = vault.verifications.verify("C-2", scan(2, 0), reference="000317").verification
    vault.verifications.decide(copy.id, "accept", "Passport seen.")
    vault.settings.set_policy("strict")
    vault.inbox.put("tablet", b"strokes")
    vault.rotate_key()
    vault.backup(Path(__file__).with_name(f"{sys.argv[1]}.backup"))
