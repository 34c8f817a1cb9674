import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("paraph", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("paraph")


@pytest.fixture(scope="session")
def require():
    """Skip for want of something on a user's machine. CI has everything, so there it fails."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def real_data(require):
    folder = os.environ.get("PARAPH_DATA")
    require(folder and Path(folder).is_dir(), "PARAPH_DATA does not name the folder of research corpora")
    return Path(folder)
