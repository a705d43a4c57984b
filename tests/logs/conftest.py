from pathlib import Path

import pytest

import offshop


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[2] / "examples" / "log.csv"


@pytest.fixture(scope="session")
def imported(example, tmp_path_factory):
    """The example's folder, and its history."""
    folder = tmp_path_factory.mktemp("history")
    return folder, offshop.history(example, out=folder, random=2)


@pytest.fixture
def log_file(tmp_path):
    """Writes rows under a header. `@1 08:00` is that time on 1 March 2027, a Monday."""

    def write(*rows, header="order,activity,resource,start,end", name="log.csv"):
        path = tmp_path / name
        path.write_text("\n".join((header, *rows)).replace("@", "2027-03-0"))
        return path

    return write
