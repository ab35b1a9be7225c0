import os
import sqlite3
import threading
from contextlib import closing

import pytest

from evosmith.errors import InputError, StudyError
from evosmith.study import Outcome, Request, drive, open_ledger
from evosmith.targets.function import FunctionTarget


def job(ledger, proposed=None):
    """Three batches of ten, each planned before the wait for the one before."""

    def propose():
        if proposed is not None:
            proposed.append(ledger.planned)
        return [Request({"n": ledger.planned + n}, n % 2, seed) for n, seed in enumerate(ledger.seeds(10))]

    first, second = ledger.plan("a", propose), ledger.plan("a", propose)
    runs = yield from ledger.wait(first)
    third = ledger.plan("b", propose)
    return runs + (yield from ledger.wait(second)) + (yield from ledger.wait(third))


def study(target, out=None, workers=None, proposed=None, runs=30, **identity):
    target = target if hasattr(target, "identity") else FunctionTarget(target)
    with open_ledger(out, identity, seed=1, runs=runs, smallest_round=5) as ledger:
        return drive(job(ledger, proposed), ledger, target, [100, 200], workers=workers)


def cost(config, instance, seed):
    return Outcome({"sum": config["n"] + instance, "seed": seed}, extra=[config["n"]])


def timeless(runs):
    return [run._replace(seconds=0) for run in runs]


class Threaded(FunctionTarget):
    releases_gil = True


def test_every_executor_gives_the_same_runs_in_the_planned_order():
    serial = study(cost)
    assert [(run.cost["sum"], run.extra) for run in serial[:3]] == [(100, [0]), (201, [1]), (102, [2])]
    assert timeless(study(Threaded(cost), workers=4)) == timeless(serial)
    processes = study(lambda c, instance, seed: Outcome({"sum": c["n"] + instance, "seed": seed}, [c["n"]]), workers=2)
    assert timeless(processes) == timeless(serial)


def test_seeds_are_distinct_positive_and_below_two_to_the_31():
    with open_ledger(None, {}, seed=0, runs=1) as ledger:
        seeds = ledger.seeds(50_000)
    assert len(set(seeds)) == 50_000
    assert min(seeds) > 0 and max(seeds) < 2**31


@pytest.mark.parametrize("stop", [1, 10, 25])
def test_resuming_repeats_neither_a_run_nor_a_proposal(tmp_path, stop):
    calls, proposed = [], []

    def interrupted_once(config, instance, seed):
        calls.append(config["n"])
        if len(calls) == stop + 1:
            raise KeyboardInterrupt
        return cost(config, instance, seed)

    assert study(interrupted_once, tmp_path, proposed=proposed) is None
    assert timeless(study(interrupted_once, tmp_path, proposed=proposed)) == timeless(study(cost))
    assert (len(calls), proposed) == (31, [0, 10, 20])


def test_a_decision_is_made_once(tmp_path):
    study(cost, tmp_path)
    for answer in ([1], [2]):
        with open_ledger(tmp_path, {}, seed=1, runs=30) as ledger:
            assert ledger.decide(answer.copy) == [1]


@pytest.mark.parametrize("bad", [float("nan"), -float("inf"), None, "1.5", {}, {"a": None}, [1, 2], 10**400])
def test_anything_but_a_finite_cost_is_a_failed_run(bad):
    runs = study(lambda config: bad if config["n"] == 3 else 1.0)
    assert [run.config["n"] for run in runs if run.failed] == [3]
    assert runs[3].cost is None and "the target returned" in runs[3].error


def test_a_crashing_process_costs_only_its_own_run():
    runs = study(lambda config: os._exit(1) if config["n"] == 3 else 1.0, workers=2)
    assert [run.config["n"] for run in runs if run.failed] == [3]


def test_a_target_that_edits_its_config_spoils_nothing():
    assert study(lambda config: config.pop("n"))[5].config == {"n": 5}


def test_a_broken_target_stops_the_study_and_the_mended_one_starts_afresh(tmp_path):
    with pytest.raises(StudyError, match=r"first 20 runs all failed.*KeyError: 'typo'.*test_study.py"):
        study(lambda config: config["typo"], tmp_path, target_name="broken")
    assert not any(run.failed for run in study(cost, tmp_path, target_name="mended"))


def test_an_interrupt_cancels_the_runs_in_flight():
    class Endless(Threaded):
        cancelled = threading.Event()
        cancel = cancelled.set

    def run(config):
        if config["n"] == 1:
            raise KeyboardInterrupt
        return Endless.cancelled.wait(60)

    assert study(Endless(run), workers=2) is None
    assert Endless.cancelled.is_set()


def test_a_target_that_cannot_be_pickled_is_refused_for_processes():
    lock = threading.Lock()
    with pytest.raises(InputError, match="use one worker"):
        study(lambda config: lock.locked(), workers=2)


def test_a_folder_refuses_another_study_fewer_runs_a_second_user_and_another_format(tmp_path):
    study(cost, tmp_path, space=1)
    with pytest.raises(InputError, match="differs in: space"):
        study(cost, tmp_path, space=2)
    with pytest.raises(InputError, match=r"give 30 to resume.*35 or more"):
        study(cost, tmp_path, runs=20, space=1)
    with open_ledger(tmp_path, {"space": 1}, seed=1, runs=50) as ledger:
        assert ledger.budgets == (30, 50)
        with pytest.raises(InputError, match="in use"):
            study(cost, tmp_path, runs=50, space=1)
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99"):
        study(cost, tmp_path, space=1)
