import json
from pathlib import Path

STUDY = """
seeds = 8
target = { function = "solver.py:solve" }
[compare]
"=small" = { x = 1 }
large = { x = 2 }
"""


def test_a_study_is_checked_run_exported_and_read_again(run):
    Path("solver.py").write_text("def solve(config, instance, seed):\n    return config['x'] + seed % 3")
    Path("c.toml").write_text(STUDY)
    assert "algorithms 2, seeds 8, instances 1, runs 16" in run("check", "c.toml")[1]
    status, output, _ = run("compare", "c.toml", "--runs", "20", "--json")
    result = json.loads(output)
    assert (status, result["ranking"], result["runs"]) == (0, ["=small", "large"], 20)
    assert run("report", "c.study", "--export", "csv", "--export", "latex")[0] == 0
    assert Path("c.study/tables/pairs.tex").exists()
    assert json.loads(run("compare", "c.study/tables/runs.csv", "--json")[1])["pairs"] == result["pairs"]


def test_an_edited_table_is_compared_afresh(run):
    for text, verdict in (("1,2\n", "A is better than B."), ("2,1\n", "B is better than A.")):
        Path("results.csv").write_text("A,B\n" + text * 7)
        assert run("compare", "results.csv")[1].startswith(verdict)
        assert verdict in Path("results.study/report.html").read_text("utf-8")


def test_a_folder_without_a_study_is_bad_input(run):
    status, _, errors = run("report", ".")
    assert (status, "holds no study" in errors) == (2, True)
