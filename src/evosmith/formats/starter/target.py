"""A target to replace with your own: a hill climber that halves its step when it is stuck."""

import random


def run(config: dict, dimension: int, seed: int) -> float:
    """One run of the algorithm on one instance. Lower costs are better."""
    rng = random.Random(seed)
    draw = {"gaussian": lambda: rng.gauss(0, 1), "uniform": lambda: rng.uniform(-1, 1)}[config["moves"]]
    step, stuck = config["step"], 0
    best = [rng.uniform(-5, 5) for _ in range(dimension)]
    cost = sum(x * x for x in best)
    for _ in range(200):
        trial = [x + step * draw() for x in best]
        trial_cost = sum(x * x for x in trial)
        stuck += 1
        if trial_cost < cost:
            best, cost, stuck = trial, trial_cost, 0
        elif stuck >= config["patience"]:
            step, stuck = step / 2, 0
    return cost
