import json
import random
import sqlite3
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import closing

import numpy as np
import pytest

import evosmith as es
from evosmith.study import Request, open_ledger
from evosmith.study.fingerprint import fingerprint
from evosmith.study.run import Reply

SPACE = {"x": es.Float(0, 1)}
STUDY = """runs = 200
method = "afo"
[target]
command = "sh run.sh {n} {m} {seed}"
isolated = false
[space]
n = { type = "int", low = 0, high = 500 }
m = { type = "int", low = 0, high = 500 }
"""
SCRIPT = "echo >> calls; test $(($3 % 13)) = 0 && exit 1; echo $((($1 - 70) * ($1 - 70) + $2 + $3 % 50))"
COMMAND = [sys.executable, "-m", "evosmith", "tune", "s.toml", "--json"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell and signals")


@pytest.fixture
def whole(tmp_path):
    """The answer of an uninterrupted study."""
    (tmp_path / "s.toml").write_text(STUDY)
    (tmp_path / "run.sh").write_text(SCRIPT)
    answer = json.loads(subprocess.check_output([*COMMAND, "--out", "whole"], cwd=tmp_path))
    (tmp_path / "calls").write_text("")
    return answer


@posix
def test_a_study_killed_at_many_moments_repeats_only_the_runs_in_flight_and_gives_the_same_answer(tmp_path, whole):
    calls, kills = tmp_path / "calls", 0
    for number, moment in enumerate(sorted(random.Random(1).sample(range(5, whole["runs"] - 20), 10))):
        with subprocess.Popen(COMMAND, cwd=tmp_path, stdout=subprocess.DEVNULL) as study:
            moment = max(moment, calls.stat().st_size + 1)
            while calls.stat().st_size < moment and study.poll() is None:
                time.sleep(0.001)
            study.send_signal(2 if number % 4 == 3 else 9)
        kills += study.returncode != 0
    assert json.loads(subprocess.check_output([*COMMAND, "--workers", "3"], cwd=tmp_path)) == whole
    assert kills >= 6 and whole["failed_runs"] and calls.stat().st_size <= whole["runs"] + 3 * kills


@posix
def test_a_full_disk_gets_a_message_and_the_study_goes_on_afterwards(tmp_path, whole):
    import resource

    def cramp():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    stopped = subprocess.run(COMMAND, cwd=tmp_path, preexec_fn=cramp, capture_output=True, text=True)
    assert stopped.returncode == 1 and "make room" in stopped.stderr and "Traceback" not in stopped.stderr
    with closing(sqlite3.connect(tmp_path / "s.study/study.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert 0 < database.execute("SELECT count(*) FROM runs").fetchone()[0] < whole["runs"]
    assert json.loads(subprocess.check_output(COMMAND, cwd=tmp_path)) == whole


def defined(text):
    names = {"__name__": "__main__", "np": np}
    exec(text, names)  # noqa: S102  (as a notebook does)
    return names["f"]


@pytest.mark.parametrize(
    "text",
    [
        "f = lambda c: c['x'] {} 1",
        "def f(c, i=None, s=0, k={}1): return k",
        "f = (lambda k: lambda c: k[0])(np.array([{}1]))",
        "K = dict(a={}1)\ndef f(c): return K['a']",
        "def g(n): return {}g(n)\ndef f(c): return g(1)",
        "class F:\n  def __call__(self, c): return self.k\nf = F(); f.k = {}1",
        "class F:\n  def run(self, c): return self.part()\n  def part(self): return {}1\nf = F().run",
    ],
)
def test_a_function_counts_by_its_code_and_all_that_it_reads(text):
    first, same, other = (fingerprint(defined(text.format(sign))) for sign in "++-")
    assert first == same != other


def test_a_problem_counts_by_its_function_and_not_its_name():
    problems = [es.problem(defined(f"def f(x): return {k} * x[0]"), bounds=[(0, 1)]) for k in (1, 1, 2)]
    assert fingerprint(problems[0]) == fingerprint(problems[1]) != fingerprint(problems[2])


def test_a_counter_and_a_lock_do_not_block_resuming_but_a_changed_value_is_named(tmp_path):
    count, log, lock, scale = 0, [], threading.Lock(), 1

    def target(config):
        nonlocal count
        with lock:
            count += 1
            log.append(config)
        return scale * config["x"]

    first = es.tune(target, SPACE, runs=60, out=tmp_path)
    assert es.tune(target, SPACE, runs=60, out=tmp_path) == first and count == first.runs
    scale = 2
    with pytest.raises(es.InputError, match=r"differs in: target \(scale in target\)\."):
        es.tune(target, SPACE, runs=60, out=tmp_path)


def test_a_file_target_counts_by_the_neighbours_that_it_imports(tmp_path):
    (tmp_path / "t.py").write_text("def f(config):\n    import beside_t\n    return beside_t.K")
    (tmp_path / "beside_t.py").write_text("K = 1")
    es.tune(f"{tmp_path}/t.py:f", SPACE, runs=60, out=tmp_path / "out")
    (tmp_path / "beside_t.py").write_text("K = 2")
    with pytest.raises(es.InputError, match="differs in: target"):
        es.tune(f"{tmp_path}/t.py:f", SPACE, runs=60, out=tmp_path / "out")


def test_a_folder_with_someone_elses_result_is_not_written_to(tmp_path):
    (tmp_path / "result.json").write_text("mine")
    with pytest.raises(es.InputError, match="would overwrite"):
        es.tune(lambda config: 0, SPACE, out=tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_capped_run_and_its_limit_survive_the_store(tmp_path):
    for _ in range(2):
        with open_ledger(tmp_path, {}, seed=1, runs=1) as ledger:
            ledger.plan("a", lambda: [Request({}, 0, 1, 2.5)])
            ledger.tell([(position, Reply(None)) for position, _ in ledger.ask()])
            (run,) = ledger.history
        assert (run.capped, run.failed, run.cost, run.limit) == (True, False, None, 2.5)


def test_a_history_takes_under_200_bytes_a_run_and_reads_like_a_list():
    rng = random.Random(1)
    with open_ledger(None, {}, seed=1, runs=1) as ledger:
        tracemalloc.start()
        for _ in range(20):
            ledger.plan("a", lambda: [Request({k: rng.random() for k in "abcde"}, 0, s) for s in ledger.seeds(500)])
            ledger.tell([(position, Reply(float(position))) for position, _ in ledger.ask()])
        history, used = ledger.history, tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    assert used < 200 * len(history)
    assert [run.cost for run in (*history[499:502], history[-1])] == [499, 500, 501, 9999]
