import signal
from pathlib import Path

import pytest


def pytest_configure():
    # A shell starts its background jobs with Ctrl-C ignored, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout. The tests that need it are skipped without it."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no public data beside the checkout")
    return folder
