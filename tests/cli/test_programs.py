import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_a_piu_file_takes_its_program_from_the_command_line(run):
    Path("f.py").write_text("def f(config): return config['x1']")
    Path("p.xml").write_text(
        '<PIU tip="StohAlg"><Algoritam name="oneFORone"/><DefiniraniAlgoritmi><DefAlg><Domena>'
        '<Parametar dataType="integer" minValue="0" maxValue="3"/></Domena></DefAlg></DefiniraniAlgoritmi></PIU>'
    )
    assert run("tune", "p.xml")[0] == 2
    assert json.loads(run("tune", "p.xml", "--target", "f.py:f", "--maximize", "--json")[1])["best"] == {"x1": 3}


def test_the_highs_example_makes_a_run(run, monkeypatch):
    pytest.importorskip("highspy")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    assert run("check", str(ROOT / "examples/highs/study.toml"))[0] == 0


@pytest.mark.skipif(not shutil.which("minisat"), reason="needs MiniSat")
def test_the_manuals_minisat_study_prints_a_command_line_and_imports_no_numba(tmp_path):
    (tmp_path / "s.toml").write_text((ROOT / "docs/commands.md").read_text("utf-8").split("```")[1][4:], "utf-8")
    rng = random.Random(1)
    clauses = [" ".join(str(v * rng.choice([-1, 1])) for v in rng.sample(range(1, 51), 3)) for _ in range(215)]
    (tmp_path / "cnf").mkdir()
    (tmp_path / "cnf/a č.cnf").write_text("p cnf 50 215\n" + " 0\n".join([*clauses, ""]))
    command = [sys.executable, "-X", "importtime", "-m", "evosmith", "tune", "s.toml", "--runs", "100"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1].startswith("minisat -rnd-init") and "failed" not in done.stdout
    assert "numba" not in done.stderr
