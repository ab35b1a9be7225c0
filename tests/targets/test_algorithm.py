import subprocess
import sys

import pytest

import evosmith as es

SMALL = {"instances": [es.problem("sphere", 5)], "evaluations": 1500, "runs": 400, "method": "afo"}


def test_a_presets_own_space_is_tuned_and_beats_its_default():
    result = es.tune("de/rand/1/bin", **SMALL)
    assert result.default == {"F": 0.8, "CR": 0.9, "size": 50}
    assert result.gain.low > 0
    run = result.history[-1]
    tuned = es.algorithm("de/rand/1/bin", **run.config)
    assert es.minimize(SMALL["instances"][0], algorithm=tuned, evaluations=1500, seed=run.seed).fun == run.cost


def test_a_given_space_takes_its_defaults_from_the_algorithm_and_may_choose_operators():
    space = {"F": es.Float(0.1, 1), "repair": es.Choice(["Clamp()", "Redraw()"])}
    assert es.tune(es.algorithm("de/best/1/bin", F=0.7), space, **SMALL).default == {"F": 0.7, "repair": "Redraw()"}


def test_a_study_can_choose_between_algorithms():
    spaces = {"ga": {"elite": es.Int(0, 3)}, "de": {"F": es.Float(0.5, 0.8)}}
    assert es.tune({"ga": "ga", "de": "de/best/1/bin"}, spaces, **SMALL).best["algorithm"] == "de"


@pytest.mark.parametrize(
    ("space", "message"),
    [({"f": es.Float(0, 1)}, "did you mean 'F'"), ({"size": es.Int(2, 9)}, "needs a population of 4")],
)
def test_a_space_that_the_algorithm_cannot_take_is_refused(space, message):
    with pytest.raises(es.InputError, match=message):
        es.tune("de/rand/1/bin", space, **SMALL)


def test_tuning_a_function_never_imports_numba():
    script = (
        "import sys, evosmith as es; es.tune(lambda c: c['x'], {'x': es.Float(0, 1)}, runs=100); print(*sys.modules)"
    )
    assert "numba" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_a_problem_from_a_file_reaches_workers_in_other_processes(tmp_path):
    (tmp_path / "flat.py").write_text("LEVEL = 7\ndef cost(x): return LEVEL")
    problem = es.problem(f"{tmp_path / 'flat.py'}:cost", bounds=[(-1, 1)])
    result = es.compare(dict.fromkeys("ab", "de/rand/1/bin"), [problem], evaluations=5, seeds=2, workers=2)
    assert [score.cost for score in result.scores] == [7] * 4


OWN = """
from evosmith.engine import Encoding, Variation, child, operator

@operator(Encoding.REAL)
class Same(Variation):
    base: Variation = child()

    def make(self, run, population, batch):
        self.base.make(run, population, batch)
"""
WORKERS_FIRST = """
import evosmith as es
from evosmith.targets.function import load_function

load_function("own.py:Same")
problem, mine = es.problem(lambda x: x @ x, bounds=[(-1, 1)]), "Evolve(Same(Active()), size=1)"
for workers in (2, 1):
    result = es.compare({"a": mine, "b": mine}, [problem], evaluations=5, seeds=2, workers=workers)
    assert not result.history.failures, result.history.first_failure
"""


def test_what_workers_compile_of_an_operator_that_they_cannot_import_loads_elsewhere(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    done = subprocess.run([sys.executable, "-c", WORKERS_FIRST], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
