import warnings
from pathlib import Path

import numpy as np
import pytest

from evosmith.api.setup import as_space
from evosmith.errors import InputError

cs = pytest.importorskip("ConfigSpace")

REAL = Path(__file__).parents[3] / "shared/data/spaces/ConfigSpace"
OLD = """@1:mode{a,b,+}[b] # a comment
n [1, 100] [10]il
x [0.5,2][1]l
Conditionals:
x | @1:mode in {a, +}
x | k in {1}
k {0,1}[1]
{@1:mode=a, k=0}
"""
NEW = """mode categorical {a, b} [b]
heat ordinal {cold, warm, hot} [warm]
n integer [1, 100] [10] log
x real [-1, 1] [0.5]
x | mode == a && n > 5 || heat > warm
{mode=a, heat=cold}
"""


def sample(space):
    points = space.from_unit(np.random.default_rng(1).random((300, len(space))))
    return space.configs(points[~space.forbidden(points)])


def read(folder, text):
    (folder / "p.PCS").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return as_space(folder / "p.PCS")


def test_the_old_format_joins_a_parameters_conditions_by_and(tmp_path):
    space = read(tmp_path, OLD)
    assert space.default == {"@1:mode": "b", "n": 10, "k": 1} and space.parameters["n"].log
    for config in sample(space):
        assert ("x" in config) == (config["@1:mode"] != "b" and config["k"] == 1)
        assert (config["@1:mode"], config["k"]) != ("a", 0)


def test_the_new_format_has_ordinals_comparisons_and_forbidden_expressions(tmp_path):
    for config in sample(read(tmp_path, NEW + "{ (n > 50) && (heat == hot) }")):
        assert ("x" in config) == ((config["mode"] == "a" and config["n"] > 5) or config["heat"] == "hot")
        assert (config["mode"], config["heat"]) != ("a", "cold") and not (config["n"] > 50 and config["heat"] == "hot")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("y {a, b,} [a]", "spare comma"),
        ("{mode=a", "ends in }"),
        ("x | mode == a &&", "cannot read"),
        ("y real [0, 1]", "cannot read"),
        ("x | mode == c", "unknown value"),
        ("n real [0, 1] [0]", "declared twice"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(tmp_path, line, message):
    with pytest.raises(InputError, match=f"p.PCS: line 7: .*{message}"):
        read(tmp_path, NEW + line)


def test_a_value_may_hold_a_bar_and_a_bound_may_be_tiny(tmp_path):
    assert read(tmp_path, "a {x|y, z} [x|y]\nb real [1e-300, 1] [1e-200] log").default == {"a": "x|y", "b": 1e-200}


def test_an_inactive_parent_differs_from_every_value_as_in_configspace(tmp_path):
    theirs = cs.ConfigurationSpace({"a": ["on", "off"], "b": [-1, "auto"], "c": (1, 3)})
    theirs.add(cs.EqualsCondition(theirs["b"], theirs["a"], "on"), cs.NotEqualsCondition(theirs["c"], theirs["b"], -1))
    theirs.to_yaml(tmp_path / "space.yaml")
    for config in sample(as_space(tmp_path / "space.yaml")):
        cs.Configuration(theirs, config)


def test_a_configspace_object_and_its_json_give_configs_that_it_accepts(tmp_path):
    theirs = cs.ConfigurationSpace({"mode": ["a", "b"], "n": (1, 9), "m": (1, 9), "x": (0.0, 1.0), "c": "fixed"})
    theirs.add(cs.OrdinalHyperparameter("heat", [30, 10, 20]), cs.Float("y", (1, 9), log=True))
    hot = cs.GreaterThanCondition(theirs["x"], theirs["heat"], 10)
    theirs.add(cs.OrConjunction(hot, cs.InCondition(theirs["x"], theirs["mode"], ["a"])))
    theirs.add(cs.ForbiddenLessThanRelation(theirs["n"], theirs["m"]), cs.ForbiddenEqualsClause(theirs["n"], 9))
    theirs.to_json(tmp_path / "space.json")
    for source in (theirs, tmp_path / "space.json"):
        assert as_space(source).default == dict(theirs.get_default_configuration())
        for config in sample(as_space(source)):
            cs.Configuration(theirs, config)


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [('"lower"', '"low"', "hyperparameters, the entry for 'n'"), ('"value": "a"', '"value": "c"', "conditions.*'n'")],
)
def test_a_fault_in_a_configspace_file_names_its_entry(tmp_path, old, new, place):
    theirs, file = cs.ConfigurationSpace({"mode": ["a", "b"], "n": (1, 9)}), tmp_path / "space.json"
    theirs.add(cs.EqualsCondition(theirs["n"], theirs["mode"], "a"))
    theirs.to_json(file)
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=place):
        as_space(file)


@pytest.mark.parametrize("file", sorted(REAL.glob("*.pcs")), ids=lambda file: file.name)
def test_real_files_give_configs_that_configspace_accepts(file):
    with warnings.catch_warnings(action="ignore"):
        from ConfigSpace.read_and_write import pcs, pcs_new

        theirs = (pcs_new if "paramnet" in file.name else pcs).read(file.read_text().splitlines())
    for space in (as_space(file), as_space(theirs)):
        assert set(space.names) == set(theirs)
        for config in [space.default, *sample(space)[:40]]:
            written = {n: str(v) if hasattr(theirs[n], "choices") else v for n, v in config.items()}
            cs.Configuration(theirs, written)
