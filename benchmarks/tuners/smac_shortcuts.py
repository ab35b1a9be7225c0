"""Faster ways to the same numbers for the four places where SMAC3 2.4.1 spends nearly all its time.

uv run --group bench python benchmarks/tuners/smac_shortcuts.py    # checks that SMAC3 makes the same runs with them
"""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import joblib
import numpy as np
from smac.intensifier.intensifier import Intensifier
from smac.main.config_selector import ConfigSelector
from smac.model.random_forest.random_forest import EPMRandomForest

_fit, _next_trials = EPMRandomForest.fit, Intensifier._get_next_trials


def fit(forest, rows, costs):
    """Each tree would make room for a million leaves, though it cannot have more than rows."""
    forest.max_leaf_nodes = len(rows) + 2
    _fit(forest, rows, costs)


def over_instances(forest, configs, features, log_y):
    """One call for each tree, in place of a joblib task for each tree and instance. The sums keep their order."""
    rows = np.hstack([configs.repeat(len(features), axis=0), np.tile(features, (len(configs), 1))]).astype(np.float32)
    shares = [tree.tree_.predict(rows).reshape(len(configs), -1) / len(features) for tree in forest.estimators_]
    return np.column_stack([share.cumsum(axis=1)[:, -1] for share in shares])


def predicted_best(selector, configs):
    """One prediction for all configs."""
    means = selector._model.predict_marginalized(configs)[0][:, 0]
    return configs[means.argmin()], means.min()


def next_trials(intensifier, config, *, from_keys=None, **options):
    """Intersects the instances and seeds through a set, in place of a search of one list for each item of another."""
    if from_keys is None:
        return _next_trials(intensifier, config, **options)
    valid = {(key.instance, key.seed) for key in from_keys}
    keys = [key for key in intensifier.get_instance_seed_keys_of_interest() if (key.instance, key.seed) in valid]
    with patch.object(intensifier, "get_instance_seed_keys_of_interest", lambda: keys):
        return _next_trials(intensifier, config, **options)


SHORTCUTS = [
    (EPMRandomForest, "fit", fit),
    (EPMRandomForest, "predict_marginalized_over_instances_batch", over_instances),
    (ConfigSelector, "_get_x_best", predicted_best),
    (Intensifier, "_get_next_trials", next_trials),
]


@contextmanager
def shortcuts():
    with ExitStack() as stack, joblib.parallel_config("sequential"):
        for shortcut in SHORTCUTS:
            stack.enter_context(patch.object(*shortcut))
        yield


def _runs_made(runs):
    from dataclasses import replace

    from peers import smac
    from scenarios import SCENARIOS

    made, scenario = [], SCENARIOS["de"]
    list(smac(replace(scenario, target=lambda *run: made.append(run) or scenario.target(*run)), 1, [runs]))
    return made


if __name__ == "__main__":
    quick = _runs_made(150)
    with patch("smac_shortcuts.SHORTCUTS", []):
        assert _runs_made(150) == quick
    print("SMAC3 makes the same 150 runs with the shortcuts as without.")
