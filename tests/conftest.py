from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout. The tests that need it are skipped without it."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no public data beside the checkout")
    return folder
