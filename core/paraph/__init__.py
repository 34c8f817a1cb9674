"""Handwritten-signature verification.

    verifier = paraph.Verifier()
    template = verifier.build_template([paraph.read_signature(path) for path in references])
    verdict = verifier.verify(template, paraph.read_signature("query.png"))

Names load on first use, so that importing the package does not import torch.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# By default torch's threads spin while they wait. Beside any other busy program, that makes a verdict ten times slower.
# A few microseconds of it are harmless, and carry them from one layer to the next.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.update({"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": os.environ.get("GOMP_SPINCOUNT", "1000")})

if TYPE_CHECKING:
    from paraph.engines.template import Template as Template
    from paraph.errors import ParaphError as ParaphError
    from paraph.reading.corpora.corpus import read_corpus as read_corpus
    from paraph.reading.files import decode_signature as decode_signature
    from paraph.reading.files import read_signature as read_signature
    from paraph.reading.files import read_signatures as read_signatures
    from paraph.signatures import Scan as Scan
    from paraph.signatures import Trace as Trace
    from paraph.verdicts.verdict import Outcome as Outcome
    from paraph.verdicts.verdict import Policy as Policy
    from paraph.verdicts.verdict import Verdict as Verdict
    from paraph.verdicts.verifier import Verifier as Verifier
else:
    _HOMES = {
        "Outcome": "verdicts.verdict",
        "ParaphError": "errors",
        "Policy": "verdicts.verdict",
        "Scan": "signatures",
        "Template": "engines.template",
        "Trace": "signatures",
        "Verdict": "verdicts.verdict",
        "Verifier": "verdicts.verifier",
        "decode_signature": "reading.files",
        "read_corpus": "reading.corpus",
        "read_signature": "reading.files",
        "read_signatures": "reading.files",
    }
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'paraph' has no attribute {name!r}")
        return getattr(import_module(f"paraph.{_HOMES[name]}"), name)
