"""Comparisons that make their own runs."""

import sys

import numpy as np
import pytest

import evosmith as es


def noisy(config, instance, seed):
    return np.random.default_rng([seed, config["stream"]]).normal(config["mean"])


CONFIGS = {"near": {"mean": 0, "stream": 1}, "far": {"mean": 3, "stream": 2}}


def test_built_in_algorithms_share_seeds_and_evaluations():
    algorithms = {"de": es.algorithm("de/rand/1/bin", size=10), "slow": ("de/rand/1/bin", {"size": 200})}
    result = es.compare(algorithms, [es.problem("sphere", dim=3)], evaluations=600, seeds=8)
    seeds = [[score.seed for score in result.scores if score.algorithm == name] for name in algorithms]
    assert (result.verdict, seeds[0], len(set(seeds[0]))) == ("de is better than slow.", seeds[1], 8)
    alone = es.minimize(es.problem("sphere", dim=3), algorithm=algorithms["de"], evaluations=600, seed=seeds[0][0])
    assert result.scores[0].cost == alone.fun


def test_an_extended_study_equals_one_that_began_that_large(tmp_path):
    first = es.compare(CONFIGS, [1, 2], target=noisy, seeds=5, out=tmp_path)
    extended = es.compare(CONFIGS, [1, 2], target=noisy, seeds=9, out=tmp_path)
    assert extended.history[:20] == list(first.history)
    assert extended.scores == es.compare(CONFIGS, [1, 2], target=noisy, runs=36).scores


def test_programs_are_compared_with_or_without_a_config():
    printing = [sys.executable, "-Sc", "import sys; print(sys.argv[1])"]
    programs = {"fixed": es.Command([*printing, "2"]), "set": (es.Command([*printing, "{x}"]), {"x": 1})}
    assert es.compare(programs, seeds=6).pairs[0].difference == -1


def test_a_sequential_study_stops_when_it_can_tell():
    result = es.compare(CONFIGS, target=noisy, sequential=True)
    assert (result.runs, result.pairs[0].significant) == (24, True)


def test_a_sequential_study_pays_for_each_look():
    fixed, sequential = (es.compare(CONFIGS, target=noisy, seeds=n, sequential=n > 12) for n in (12, 48))
    assert sequential.pairs[0].p == pytest.approx(3 * fixed.pairs[0].p)


def test_one_of_several_costs_must_be_named():
    targets = {"a": lambda config: {"time": 1, "gap": 2}, "b": lambda config: {"time": 2, "gap": 1}}
    assert es.compare(targets, cost="gap").ranking == ["b", "a"]
    with pytest.raises(es.InputError, match="cost='time'"):
        es.compare(targets)


def test_ctrl_c_keeps_the_runs_so_far():
    calls = iter(range(9))

    def target(config):
        if (call := next(calls, None)) is None:
            raise KeyboardInterrupt
        return call

    result = es.compare({"a": target, "b": target})
    assert (result.interrupted, result.runs) == (True, 9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "give the target"),
        ({"target": noisy, "seeds": 10**9}, "seeds must be"),
        ({"target": noisy, "alpha": 5}, "alpha must be"),
        ({"target": noisy, "margins": 5}, "did you mean 'margin'"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(es.InputError, match=words):
        es.compare(CONFIGS, **options)
