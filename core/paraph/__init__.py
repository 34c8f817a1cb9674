"""Handwritten-signature verification.

    verifier = paraph.Verifier()
    template = verifier.build_template([paraph.read_signature(path) for path in references])
    verdict = verifier.verify(template, paraph.read_signature("query.png"))

The names in `__init__.pyi` load on first use, so that importing the package does not import torch.
"""

import os

import lazy_loader

# By default torch's threads spin while they wait. Beside any other busy program, that makes a verdict ten times slower.
# A few microseconds of it are harmless, and carry them from one layer to the next.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.update({"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": os.environ.get("GOMP_SPINCOUNT", "1000")})

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
