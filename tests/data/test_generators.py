import numpy as np
import pytest

from offshop.data.generators import GENERATORS, generate, generate_one
from offshop.shop import InputError


def pooled(shops, measure):
    return np.concatenate([measure(shop) for shop in shops])


def test_jsp_jobs_visit_every_machine_once_for_1_to_99():
    shops = generate("jsp", 10, 5, count=30)
    routes = pooled(shops, lambda shop: shop.option_machine.reshape(10, 5))
    assert (np.sort(routes) == range(5)).all() and len(np.unique(routes, axis=0)) > 90
    assert set(pooled(shops, lambda shop: shop.option_duration)) == set(range(1, 100))


@pytest.mark.parametrize(("machines", "steps"), [(5, {4, 5, 6}), (10, {8, 9, 10, 11, 12})])
def test_sd1_durations_lie_within_a_fifth_of_a_mean_of_1_to_20(machines, steps):
    shops = generate("sd1", 10, machines, count=20)
    assert set(pooled(shops, lambda shop: np.diff(shop.first_operation))) == steps
    assert set(pooled(shops, lambda shop: np.diff(shop.first_option))) == set(range(1, machines + 1))
    assert set(pooled(shops, lambda shop: shop.option_duration)) == set(range(1, 21))
    shortest = pooled(shops, lambda shop: shop.shortest)[:, None]
    longest = pooled(shops, lambda shop: np.maximum.reduceat(shop.option_duration, shop.first_option[:-1]))
    means = np.arange(1, 21)
    assert ((shortest >= 0.8 * means - 0.5) & (longest[:, None] <= 1.2 * means + 0.5)).any(axis=1).all()


def test_sd2_durations_are_independent():
    shops = generate("sd2", 10, 5, count=30)
    assert set(pooled(shops, lambda shop: np.diff(shop.first_operation))) == {5}
    assert set(pooled(shops, lambda shop: np.diff(shop.first_option))) == {1, 2, 3, 4, 5}
    durations = pooled(shops, lambda shop: shop.option_duration)
    assert set(durations) == set(range(1, 100))
    assert abs(np.corrcoef(durations[1:], durations[:-1])[0, 1]) < 0.06


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize("size", [(1, 1), (2, 9), (12, 4)])
def test_shops_have_the_size_asked_for_and_depend_on_seed_and_index_alone(kind, size):
    shops = generate(kind, *size, count=6, seed=3)
    assert {(shop.jobs, shop.machines) for shop in shops} == {size}
    np.testing.assert_array_equal(generate(kind, *size, 2, seed=3)[1].option_duration, shops[1].option_duration)


def test_other_seeds_and_further_keys_give_other_shops():
    keys = [(0, 0), (0, 1), (1, 0), (0, 0, 0), (0, 0, 1)]
    assert len({generate_one("jsp", 5, 5, each).option_duration.tobytes() for each in keys}) == len(keys)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "sd3"}, "unknown generator 'sd3'; choose from jsp"),
        ({"jobs": 0}, "jobs must be between 1 and"),
        ({"jobs": 10**9}, "jobs must be between 1 and"),
        ({"machines": -1}, "machines must be .* not -1"),
        ({"count": 0}, "count must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        generate(**options)
