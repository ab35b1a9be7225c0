"""The tuners. Each takes a scenario, a seed and some budgets, and yields a budget with its recommended config."""

import ast
import logging
import os
import subprocess
import tempfile
import warnings
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scenarios import TRAINING

import evosmith as es


def condition(parameter):
    """The parent's name, and the values for which the parameter is active."""
    parent, values = parameter.when.split(" in ")
    return parent, ast.literal_eval(values)


def ours(method, scenario, seed, budgets):
    for runs in budgets:
        try:
            result = es.tune(scenario.target, scenario.space, instances=TRAINING, runs=runs, seed=seed, method=method)
        except es.InputError:  # AFO cannot pay for its first step, which leaves the user with the default.
            yield runs, scenario.space.default
        else:
            yield runs, result.best


def random_search(scenario, seed, budgets):
    """Random configs, each on the same five instances and seeds."""
    rng, space = np.random.default_rng(seed), scenario.space
    pairs = list(zip(rng.permutation(TRAINING)[:5].tolist(), rng.integers(1, 2**30, 5).tolist(), strict=True))
    configs = space.configs(space.from_unit(rng.random((max(budgets) // 5, len(space)))))
    costs = [sum(scenario.target(config, *pair) for pair in pairs) for config in configs]
    for runs in budgets:
        yield runs, configs[np.argmin(costs[: runs // 5])]


def signed_rank_test(differences, alternative, zero_method):
    """Wilcoxon's exact p-value, by convolution. With ties scipy lists every sign pattern, which is far slower."""
    sizes = abs(differences)
    doubled_ranks = 2 * (sizes[:, None] > sizes).sum(axis=1) + (sizes[:, None] == sizes).sum(axis=1) + 1
    chances = np.zeros(doubled_ranks.sum() + 1)
    chances[0] = 1
    for rank in doubled_ranks[differences != 0]:
        chances = (chances + np.roll(chances, rank)) / 2
    seen = doubled_ranks[differences > 0].sum()
    return SimpleNamespace(pvalue=chances[seen:].sum() if alternative == "greater" else chances[: seen + 1].sum())


def optuna_study(sampler, scenario, seed, budgets):
    """A trial runs the training instances in random order, until the Wilcoxon pruner stops it.

    As Optuna's tutorial advises, a stopped trial returns an estimate. Ours is paired with the best trial, which keeps
    the offsets between instances out of it. The recommendation is the best trial that ran on all instances.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.pruners._wilcoxon.ss = SimpleNamespace(wilcoxon=signed_rank_test)
    warnings.simplefilter("ignore")
    samplers = {
        "tpe": partial(optuna.samplers.TPESampler, multivariate=True, group=True),
        "gp": optuna.samplers.GPSampler,
    }
    pruner = optuna.pruners.WilcoxonPruner(p_threshold=0.1)
    study = optuna.create_study(sampler=samplers[sampler](seed=seed), pruner=pruner)
    study.enqueue_trial(scenario.space.default)
    rng = np.random.default_rng(seed)
    seeds = dict(zip(TRAINING, rng.integers(1, 2**30, len(TRAINING)).tolist(), strict=True))
    best, best_costs, made = None, {}, 0
    while made < max(budgets):
        trial, costs = study.ask(), {}
        config = _suggested(trial, scenario.space)
        for instance in rng.permutation(TRAINING).tolist():
            costs[instance] = scenario.target(config, instance, seeds[instance])
            trial.report(costs[instance], instance)
            made += 1
            if len(costs) == len(TRAINING) and (best is None or sum(costs.values()) < sum(best_costs.values())):
                best, best_costs = config, costs
            if made in budgets:
                yield made, best
            if trial.should_prune():
                break
        gap = np.mean([cost - best_costs[instance] for instance, cost in costs.items()])
        study.tell(trial, np.mean(list(best_costs.values())) + gap)


def _suggested(trial, space):
    config = {}
    for name, kind in space.parameters.items():
        if kind.when and config[condition(kind)[0]] not in condition(kind)[1]:
            continue
        if isinstance(kind, es.Choice):
            config[name] = trial.suggest_categorical(name, kind.values)
        else:
            suggest = trial.suggest_int if isinstance(kind, es.Int) else trial.suggest_float
            config[name] = suggest(name, kind.low, kind.high, log=kind.log)
    return config


def smac(scenario, seed, budgets):
    """The algorithm configuration facade, with each instance's number and its remainders as features."""
    import ConfigSpace as cs
    from smac import AlgorithmConfigurationFacade, Scenario
    from smac.runhistory import TrialValue
    from smac_shortcuts import shortcuts

    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    space = cs.ConfigurationSpace(seed=seed)
    for name, kind in scenario.space.parameters.items():
        default = kind.value(kind.default_code)
        if isinstance(kind, es.Choice):
            space.add(cs.Categorical(name, kind.values, default=default))
        else:
            make = cs.Integer if isinstance(kind, es.Int) else cs.Float
            space.add(make(name, kind.interval, log=kind.log, default=default))
        if kind.when:
            space.add(cs.InCondition(space[name], space[condition(kind)[0]], condition(kind)[1]))

    def plain(config):
        return scenario.space.configs(scenario.space.points([dict(config)]))[0]

    features = {str(one): [one, one % 3, one % 4, one % 5] for one in TRAINING}
    with tempfile.TemporaryDirectory() as folder, shortcuts():
        options = {"instances": list(features), "instance_features": features, "output_directory": Path(folder)}
        task = Scenario(space, n_trials=max(budgets), seed=seed, **options)
        facade = AlgorithmConfigurationFacade(task, lambda config, instance, seed: 0, logging_level=False)
        for made in range(1, max(budgets) + 1):
            trial = facade.ask()
            cost = scenario.target(plain(trial.config), int(trial.instance), trial.seed % 2**30)
            facade.tell(trial, TrialValue(cost), save=False)
            if made in budgets:
                yield made, plain(facade.intensifier.get_incumbent())


@cache
def _r():
    """A long-lived R process, and its version of irace."""
    command = [os.environ.get("RSCRIPT", "Rscript"), str(Path(__file__).with_name("irace.R"))]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    return process, _heard(process)


def _heard(process):
    return next(line for line in process.stdout if line.startswith("@"))[1:].strip()


def irace(scenario, seed, budgets):
    """Elitist irace with the t-test, which suits a mean, and the default as an initial config."""
    process, space = _r()[0], scenario.space
    default = " ".join(space.names) + ";" + " ".join(str(space.default.get(name, "NA")) for name in space.names)
    parameters = ";".join(_irace_line(name, kind) for name, kind in space.parameters.items())

    def config(words):
        named = zip(space.names, space.kinds, words, strict=True)
        return {n: w if isinstance(k, es.Choice) else k.value(float(w)) for n, k, w in named if w != "NA"}

    for runs in budgets:
        print(parameters, default, " ".join(map(str, TRAINING)), runs, seed, sep="\t", file=process.stdin)
        while (message := _heard(process)).startswith("run"):
            requests = [request.split() for request in message[4:].split(";")]
            costs = [scenario.target(config(words), int(one), int(run_seed)) for one, run_seed, *words in requests]
            print(*costs, file=process.stdin)
        yield runs, config(message.split()[1:])


def _irace_line(name, kind):
    if isinstance(kind, es.Choice):
        domain = f"c ({', '.join(map(repr, kind.values))})"
    else:
        domain = f"{'i' if isinstance(kind, es.Int) else 'r'}{',log' * kind.log} ({kind.low:.8f}, {kind.high:.8f})"
    when = f" | {condition(kind)[0]} %in% c({', '.join(map(repr, condition(kind)[1]))})" if kind.when else ""
    return f'{name} "" {domain}{when}'.replace("'", '"')


TUNERS = {
    "auto": (partial(ours, "auto"), partial(version, "evosmith")),
    "irace": (irace, lambda: _r()[1]),
    "tpe": (partial(optuna_study, "tpe"), partial(version, "optuna")),
    "gp": (partial(optuna_study, "gp"), partial(version, "optuna")),
    "smac": (smac, partial(version, "smac")),
    "afo": (partial(ours, "afo"), partial(version, "evosmith")),
    "random": (random_search, partial(version, "numpy")),
}
