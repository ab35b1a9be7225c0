import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evosmith.errors import InputError
from evosmith.space import Choice, Float, Int, Region, Space

MIXED = {
    "p": Float(0.02, 1, when="base == 'best'"),
    "size": Int(4, 200, log=True),
    "base": Choice(["rand", "best"]),
}


def test_defaults_fall_back_to_the_centre_or_the_first_choice():
    space = Space({"a": Float(0, 4), "b": Float(1, 100, log=True), "c": Int(0, 20), "d": Choice([3, None])})
    assert space.default == {"a": 2.0, "b": pytest.approx(10), "c": 10, "d": 3}
    assert Space({"d": Choice([3, None], default=None)}).default == {"d": None}


def test_configs_hold_plain_values_and_leave_out_inactive_parameters():
    space = Space(MIXED)
    configs = space.configs(space.from_unit(np.array([[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]])))
    assert configs == [{"size": 4, "base": "rand"}, {"p": 1.0, "size": 200, "base": "best"}]
    assert [type(value) for value in configs[1].values()] == [float, int, str]


def test_configs_survive_the_way_through_the_unit_cube():
    space = Space(MIXED)
    configs = space.configs(space.from_unit(np.random.default_rng(0).random((200, 3))))
    again = space.configs(space.from_unit(space.to_unit(space.points(configs))))
    assert again == [pytest.approx(config) for config in configs]


def test_every_integer_has_an_equal_share_of_the_unit_interval():
    points = Space({"n": Int(1, 4)}).from_unit((np.arange(400)[:, None] + 0.5) / 400)
    assert np.unique(points, return_counts=True)[1].tolist() == [100] * 4


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Float(2, 1), "low is above high"),
        (lambda: Float(0, 1, log=True), "above 0"),
        (lambda: Float(0, float("nan")), "finite"),
        (lambda: Float(0, 1, default=2), "outside"),
        (lambda: Int(0.5, 3), "whole number"),
        (lambda: Int(0, 3, depth=-1), "depth"),
        (lambda: Choice("abc"), "list of values"),
        (lambda: Choice(range(10**9)), "1,000 values"),
        (lambda: Choice([1, 1.0]), "repeats"),
        (lambda: Choice([len]), "give each value a name"),
        (lambda: Choice(["rand"], default="rnd"), "did you mean 'rand'"),
        (lambda: Space({"x": (0, 1)}), "'x' must be a Float"),
        (lambda: Space({"a": Int(0, 1, when="b > 0"), "b": Int(0, 1, when="a > 0")}), "cycle"),
        (lambda: Space({"x": Float(0, 1)}, ["x > 0.2"]), "forbids the default"),
        (lambda: Region.from_box(Space(MIXED), {"size": (1, 9)}), "'size'.*outside"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_several_algorithms_keep_their_own_conditions_and_rules():
    space = Space.of_algorithms({"de": Space(MIXED, ["size > 100"]), "ga": Space({"size": Int(1, 999)})})
    points = space.points([{"de.base": "best", "de.size": 101}, {"algorithm": "ga", "de.size": 101}])
    assert [set(config) for config in space.configs(points)] == [
        {"algorithm", "de.p", "de.size", "de.base"},
        {"algorithm", "ga.size"},
    ]
    assert space.forbidden(points).tolist() == [True, False]


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1, 10**6), st.integers(0, 50), st.integers(2, 9), st.booleans())
def test_integer_children_are_disjoint_closed_and_never_empty(low, width, children, log):
    parts = Int(low, low + width, log=log).split((low, low + width), children)
    assert len(parts) == min(children, width + 1)
    assert all(first <= last for first, last in parts)
    assert [n for first, last in parts for n in range(first, last + 1)] == list(range(low, low + width + 1))


def test_log_parameters_split_on_the_log_scale():
    parts = Region.whole(Space({"x": Float(1, 100, log=True)})).split(0, 2)
    assert [part.box()["x"] for part in parts] == [pytest.approx((1, 10)), pytest.approx((10, 100))]


def test_a_parameter_splits_only_while_active_and_with_depth_left():
    rand, best = Region.whole(Space(MIXED)).split(2, 5)
    assert (len(rand.split(0, 2)), len(best.split(0, 2))) == (0, 2)
    assert Region.whole(Space({"x": Float(0, 1, depth=1)})).split(0, 2)[0].split(0, 2) == []


def test_a_box_reads_back_as_the_same_region():
    space = Space(MIXED)
    box = {"p": (0.1, 0.2), "size": (5, 9), "base": ["best"]}
    assert [region.box() for region in Region.from_box(space, box)] == [box]
