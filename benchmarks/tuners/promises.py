"""Simulations of what `auto` promises, on targets whose true costs are known.

uv run python benchmarks/tuners/promises.py [coverage] [tail] [ranges] [--studies N]
"""

import argparse
import random
from functools import partial

import numpy as np

import evosmith as es

NOISES = {
    "normal": lambda rng: rng.gauss(0, 1),
    "exponential": lambda rng: rng.expovariate(1) - 1,
    "log-normal": lambda rng: (rng.lognormvariate(0, 1) - 1.648721) / 2.161197,
}


def cube(dim):
    return {f"x{i}": es.Float(0, 1, default=0.9) for i in range(dim)}


def depth(values):
    """A bowl whose sides differ in steepness. `values` has a row for each parameter."""
    return sum(10 / (1 + i) * (x - 0.3 - 0.05 * i) ** 2 for i, x in enumerate(values))


def bowl(steepness, noise, deviation, config, instance, seed):
    return steepness * depth(config.values()) + deviation * NOISES[noise](random.Random(f"{seed}{config}"))


def coverage(studies=100):
    print("| costs | noise of deviation 1 | intervals that cover | median width |\n|---|---|---|---|")
    for steepness, noise in [(1, "normal"), (0, "normal"), (0, "exponential"), (1, "log-normal")]:
        covered, widths = [], []
        for seed in range(studies):
            result = es.tune(partial(bowl, steepness, noise, 1), cube(2), runs=100, seed=seed)
            covered.append(result.estimate.low <= steepness * depth(result.best.values()) <= result.estimate.high)
            widths.append(result.estimate.high - result.estimate.low)
        shape = "a bowl" if steepness else "all equal"
        print(f"| {shape} | {noise} | {sum(covered)} of {studies} | {np.median(widths):.2f} |", flush=True)


def trap(disaster, shared, config, instance, seed):
    """The risky configs cost 1 less in nine runs of ten, and `disaster` more in the tenth."""
    rng = random.Random(f"{seed}{shared or config}")
    cost = (config["y"] - 0.4) ** 2 + rng.gauss(0, 0.2)
    return cost + (disaster * (rng.random() < 0.1) if risky(config) else 1)


def risky(config):
    return config["x"] == "risky" if isinstance(config["x"], str) else config["x"] < 0.5


def tail(studies=10):
    print("| risk set by | disaster | luck shared by a seed | instances | safe winners |\n|---|---|---|---|---|")
    choice, number = es.Choice(["risky", "safe"]), es.Float(0, 1, default=0.2)
    for x, disaster, shared, instances in [
        (choice, 100, True, 1),
        (choice, 30, False, 10),
        (number, 100, False, 1),
        (number, 1000, True, 10),
    ]:
        tune = partial(es.tune, partial(trap, disaster, shared), {"x": x, "y": es.Float(0, 1)}, runs=500)
        safe = sum(not risky(tune(instances=range(instances), seed=seed).best) for seed in range(studies))
        print(f"| {type(x).__name__} | {disaster} | {shared} | {instances} | {safe} of {studies} |", flush=True)


def ranges(studies=8):
    print("| parameters | noise | margin | as good | least | good volume covered |\n|---|---|---|---|---|---|")
    for dim, deviation in [(1, 1), (2, 0.1), (2, 1), (3, 0.3), (4, 0.3), (6, 0.3)]:
        rows = []
        for seed in range(studies):
            result = es.tune(partial(bowl, 1, "normal", deviation), cube(dim), runs=500, seed=seed)
            bound, rng = depth(result.best.values()) + result.margin, np.random.default_rng(seed)
            low, high = np.array(list(result.regions[0].values())).T[:, :, None]
            as_good = np.mean(depth(rng.uniform(low, high, (dim, 10_000))) <= bound)
            good_volume = np.mean(depth(rng.random((dim, 500_000))) <= bound)
            rows.append((result.margin, as_good, as_good * np.prod(high - low) / good_volume))
        (margin, as_good, covered), least = np.mean(rows, axis=0), np.min(rows, axis=0)[1]
        print(f"| {dim} | {deviation} | {margin:.2f} | {as_good:.0%} | {least:.0%} | {covered:.0%} |", flush=True)


if __name__ == "__main__":
    simulations = {one.__name__: one for one in (coverage, tail, ranges)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(simulations))
    parser.add_argument("--studies", type=int)
    arguments = parser.parse_args()
    for name in arguments.names:
        simulations[name](*[arguments.studies] if arguments.studies else [])
