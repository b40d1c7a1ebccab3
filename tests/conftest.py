import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets; tests that use it are skipped without SEGTUNE_DATA."""
    if not os.environ.get("SEGTUNE_DATA"):
        pytest.skip("SEGTUNE_DATA is not set")
    return Path(os.environ["SEGTUNE_DATA"]).resolve()
