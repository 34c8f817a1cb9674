import pytest


@pytest.fixture(scope="session")
def traces(tmp_path_factory, make_corpus):
    return make_corpus(tmp_path_factory.mktemp("traces"), "trace", range(2), genuine=8, forged=3)
