import pytest

import evosmith as es

SPACE = {"x": es.Float(0, 1), "y": es.Float(0, 1)}


def needle(config):
    return -10.0 if config == {"x": 0.123, "y": 0.5} else config["x"]


def test_an_initial_config_that_the_search_would_miss_wins():
    decoys = [{"x": n / 20} for n in range(1, 15)]
    result = es.tune(needle, SPACE, runs=600, method="afo", initial=[*decoys, {"x": 0.123}])
    assert result.best == {"x": 0.123, "y": 0.5}
    assert result.regions[0] == {"x": (0.123, 0.123), "y": (0.5, 0.5)}


@pytest.mark.parametrize(
    ("config", "message"), [({"x": 2}, "outside the range"), ({"z": 0}, "unknown parameter"), ({"x": 1}, "forbids")]
)
def test_an_invalid_initial_config_is_refused_by_its_number(config, message):
    with pytest.raises(es.InputError, match=f"initial config 2: .*{message}"):
        es.tune(needle, SPACE, forbidden=["x > 0.9"], initial=[{}, config])
