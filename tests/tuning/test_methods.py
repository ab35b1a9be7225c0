"""The steps of AFA, OFO and AFO, read from the runs that they make."""

import random
from collections import Counter

import pytest

import evosmith as es

SQUARE = {"x": es.Float(0, 1, depth=4), "y": es.Float(0, 1, depth=4)}
METHODS = ["afa", "ofo", "afo"]


def bowl(config, instance, seed):
    noise = random.Random(f"{seed}{config}").gauss(0, 0.0005)
    return (config["x"] - 0.28) ** 2 + (config["y"] - 0.78) ** 2 + noise


def searched(result):
    return [run for run in result.history if run.stage == "search"]


@pytest.mark.parametrize("options", [{}, {"antithetic": True}, {"points": "random"}, {"children": 4}])
@pytest.mark.parametrize("name", METHODS)
def test_every_method_narrows_to_the_optimum(name, options):
    result = es.tune(bowl, SQUARE, method={"name": name, "resamples": 300, **options}, runs=1500)
    assert result.best == pytest.approx({"x": 0.28, "y": 0.78}, abs=0.04)
    assert all(low <= result.best[name] <= high for name, (low, high) in result.regions[0].items())


def test_afa_samples_cell_centres_with_shared_seeds_and_instances():
    runs = searched(es.tune(bowl, SQUARE, method={"name": "afa", "iterations": 1}, instances=["a", "b", "c"]))
    centres = [(2 * cell + 1) / 12 for cell in range(6)]
    points = sorted((run.config["x"], run.config["y"]) for run in runs)
    assert points == [pytest.approx((x, y)) for x in centres for y in centres]
    assert list(Counter((run.seed, run.instance) for run in runs).values()) == [4] * 9


def test_ofo_holds_a_parameter_at_its_start_and_then_at_its_centre():
    space = {"x": es.Float(0, 1, depth=2), "y": es.Float(0, 1, depth=1, start=0.1)}
    runs = searched(es.tune(bowl, space, method="ofo"))
    assert {run.config["y"] for run in runs[:40]} == {0.1}
    assert {run.config["x"] for run in runs[40:]} <= {0.125, 0.375}


@pytest.mark.parametrize(
    ("method", "widths"),
    [
        ({"name": "afa", "iterations": 2}, [1 / 4, 1 / 4]),
        ({"name": "ofo", "iterations": 1, "step": 3}, [1 / 8, 1 / 8]),
        ({"name": "afo", "iterations": 1, "step": 3}, [1 / 8, 1]),
        ("afo", [1 / 16, 1 / 16]),
        ([{"name": "afa", "iterations": 1}, {"name": "ofo", "iterations": 1, "step": 2}], [1 / 8, 1 / 8]),
    ],
)
def test_iterations_steps_depths_and_chains_set_how_far_a_search_goes(method, widths):
    result = es.tune(lambda config: 2 * config["x"] + config["y"], SQUARE, method=method)
    assert [[high - low for low, high in region.values()] for region in result.regions] == [widths]


def test_afo_merges_a_box_reached_by_different_orders_of_splits():
    result = es.tune(lambda config: 0, {"x": es.Float(0, 1, depth=1), "y": es.Float(0, 1, depth=1)}, method="afo")
    assert (len(result.regions), len(searched(result))) == (4, 80)


def test_methods_without_an_end_share_the_runs():
    space = {"x": es.Float(0, 1), "y": es.Float(0, 1, depth=0)}
    runs = searched(es.tune(bowl, space, method=["afa", {"name": "ofo", "samples": 7}], runs=200))
    assert 120 < len(runs) <= 160


@pytest.mark.parametrize("name", METHODS)
def test_inactive_parameters_are_absent_and_forbidden_configs_never_run(name):
    space = {
        "p": es.Float(0, 1, when="base == 'best'", depth=3),
        "base": es.Choice(["rand", "best"]),
        "n": es.Int(1, 8),
    }
    result = es.tune(
        lambda config: config.get("p", 2) - config["n"], space, method=name, forbidden=["n > 6", "p < 0.2"], runs=2000
    )
    for config in [result.best, *(run.config for run in result.history)]:
        assert ("p" in config) == (config["base"] == "best")
        assert config["n"] <= 6 and config.get("p", 1) >= 0.2
    assert result.best == {"p": pytest.approx(0.225, abs=0.025), "base": "best", "n": 6}


def test_failure_rates_compare_before_costs():
    def flaky(config, instance, seed):
        return float("nan") if config["x"] < 0.5 and seed % 3 == 0 else config["x"]

    result = es.tune(flaky, {"x": es.Float(0, 1, depth=4, default=0.1)}, method="afo")
    assert result.regions == [{"x": (0.5, 0.5625)}]
    assert (result.failure_rate, result.default_failure_rate) == (0, pytest.approx(1 / 3, abs=0.1))


def test_start_regions_confine_the_search():
    result = es.tune(bowl, SQUARE, regions=[{"x": (0.4, 0.5)}, {"x": (0.9, 1), "y": 0.5}])
    assert all(0.4 <= run.config["x"] <= 0.5 or run.config["y"] == 0.5 for run in searched(result))
    assert result.best["x"] == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("name", METHODS)
def test_a_study_of_several_algorithms_chooses_one(name):
    targets = {"flat": lambda config: 1 + config["x"], "bowl": bowl}
    result = es.tune(targets, {"flat": {"x": es.Int(0, 9)}, "bowl": SQUARE}, method=name)
    assert result.best == pytest.approx({"algorithm": "bowl", "bowl.x": 0.28, "bowl.y": 0.78}, abs=0.04)


@pytest.mark.parametrize(("dominance", "kept"), [("weak", "abc"), ("strict", "abcd")])
def test_the_survivors_of_several_costs_form_the_pareto_front(dominance, kept):
    costs = {"a": (1, 5), "b": (2, 7), "c": (3, 9), "d": (4, 9), "e": (5, 1)}
    result = es.tune(
        lambda config: dict(zip(("time", "score"), costs[config["pick"]], strict=True)),
        {"pick": es.Choice(list(costs))},
        maximize=["score"],
        dominance=dominance,
        method="afo",
    )
    assert [(point.config["pick"], tuple(point.costs.values())) for point in result.front] == [
        (k, costs[k]) for k in kept
    ]
    assert (result.best, result.evidence.best["score"].mean) == ({"pick": "a"}, 5)


def test_a_limited_budget_keeps_both_ends_of_the_front():
    result = es.tune(lambda config: {"a": config["x"], "b": 1 - config["x"]}, {"x": es.Float(0, 1)}, method="afo")
    assert result.front[0].config["x"] < 0.1 and result.front[-1].config["x"] > 0.9


def test_a_first_step_that_the_runs_cannot_pay_for_is_refused_with_the_runs_needed():
    space = {name: es.Float(0, 1, depth=1) for name in "wxyz"}
    with pytest.raises(es.InputError, match=r"needs 1296 runs, and (\d+)") as refusal:
        es.tune(bowl, space, method="afa")
    needed = int(str(refusal.value).split("and ")[1].split()[0])
    assert len(searched(es.tune(bowl, space, method="afa", runs=needed))) == 6**4
    with pytest.raises(es.InputError, match="over 2,048 regions"):
        es.tune(bowl, {f"x{i}": es.Float(0, 1) for i in range(40)}, method="afa")
