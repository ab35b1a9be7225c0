import numpy as np
import pytest

import evosmith as es

SPACE = {"n": es.Int(0, 20), "k": es.Int(1, 20, at_most="n / 2"), "x": es.Float(0, 1, digits=1, at_least="k / 15")}


def valid(config):
    tenths = [tenth / 10 for tenth in range(11)]
    return 1 <= config["k"] <= config["n"] / 2 and config["x"] >= config["k"] / 15 and config["x"] in tenths


def test_the_unit_cube_spreads_evenly_over_a_dependent_range_and_maps_back():
    space = es.Space(SPACE)
    points = space.from_unit(np.array([[8.5 / 21, (quarter + 0.5) / 4, 0.5] for quarter in range(4)]))
    assert [config["k"] for config in space.configs(points)] == [1, 2, 3, 4]
    assert np.array_equal(space.from_unit(space.to_unit(points)), points)


def test_an_empty_range_is_forbidden():
    space = es.Space(SPACE)
    assert space.forbidden(space.points([{"n": 1}, {"n": 2}])).tolist() == [True, False]


@pytest.mark.parametrize("method", ["auto", "afa", "ofo", "afo"])
def test_every_method_runs_only_valid_configs(method):
    result = es.tune(lambda config: config["n"] - config["k"] + config["x"], SPACE, runs=350, method=method)
    assert valid(result.best) and all(valid(run.config) for run in result.history)


def test_bounds_that_digits_would_change_are_refused():
    with pytest.raises(es.InputError, match="raise digits"):
        es.Float(0.001, 1, digits=2)
