import numpy as np
import pytest

from offshop.shop import InputError, Shop
from offshop.support.files import replacing


@pytest.mark.parametrize(
    ("jobs", "fields", "message"),
    [
        ([], {}, "number of operations"),
        ([[{0: 1}], []], {}, "job 2 has no operations"),
        ([[{0: 1}, {}]], {}, "operation 2 has no machine"),
        ([[{0: -1}]], {}, "option_duration must be between 0"),
        ([[{0: 2.5}]], {}, "whole numbers, not 2.5"),
        ([[{0: float("nan")}]], {}, "option_duration"),
        ([[{0: 10**12}]], {}, "option_duration"),
        ([[{3: 1}]], {"machines": 2}, "option_machine must be between 0 and 1, not 3"),
        ([[{0: 1}]], {"due": [1, 2]}, "due must have shape"),
        ([[{0: 1}]], {"family": [2], "setups": [[[0]]]}, "family must be between"),
    ],
)
def test_a_faulty_shop_is_refused_with_its_cause(jobs, fields, message):
    with pytest.raises(InputError, match=message):
        Shop.from_jobs(jobs, **fields)


def test_a_shop_keeps_its_own_copy_of_what_it_was_given():
    release = np.array([5])
    shop = Shop.from_jobs([[{0: 1}]], release=release)
    release[0] = 0
    assert shop.release[0] == 5
    assert not shop.release.flags.writeable


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "plan.csv"
    path.write_text("earlier")
    with pytest.raises(InputError, match="No space left"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]
