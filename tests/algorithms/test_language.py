import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evosmith as es
from evosmith.algorithms import PRESETS
from evosmith.space import Space


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_survives_printing_and_saving(name, tmp_path):
    algorithm = es.algorithm(name)
    algorithm.save(tmp_path / "saved.txt")
    assert es.algorithm(str(algorithm)) == es.algorithm(tmp_path / "saved.txt") == algorithm


@pytest.mark.parametrize("name", PRESETS)
def test_every_config_of_a_presets_space_runs(name):
    algorithm = es.algorithm(name)
    if not algorithm.space:
        return
    space = Space(algorithm.space)
    assert algorithm.replace(**space.default) == algorithm
    bounds = [[(-1, 1)] * 4, es.Bits(9), es.Permutation(7)][min(algorithm.expression.encodings)]
    corners = np.random.default_rng(1).choice([0.0, 0.5, 1.0], (8, len(space)))
    for config in space.configs(space.from_unit(corners)):
        tuned = algorithm.replace(**config)
        assert es.minimize(lambda x: x[:, 0], bounds, algorithm=tuned, vectorized=True, evaluations=900).nfev == 900


def test_parameters_are_set_by_name_and_repeated_names_are_numbered():
    assert es.algorithm("de/rand/1/bin", size=60, F=0.7, CR=0.5) == es.algorithm(
        "Evolve(Binomial(Differential(Select(), F=0.7), CR=0.5), survive=Pairwise(), size=60)"
    )
    nested = es.algorithm("Evolve(Mutation(Mutation(Select(), F=0.3), F=0.4))", F_2=0.9)
    assert (nested.parameters["F"], nested.parameters["F_2"]) == (0.3, 0.9)


def test_a_space_comes_from_the_operators():
    space = es.algorithm("de/rand/2/bin").space
    assert list(space) == ["F", "CR", "size"]
    assert (space["size"].low, space["size"].default) == (6, 50)


@pytest.mark.parametrize(
    ("source", "parameters", "message"),
    [
        ("de/rand/1/bim", {}, "did you mean 'de/rand/1/bin'"),
        ("de/rand/1/bin", {"cr": 0.5}, "did you mean 'CR'"),
        ("de/rand/1/bin", {"CR": 1.5}, "CR of Binomial must be a finite number from 0 to 1, not 1.5"),
        ("de/rand/1/bin", {"size": 7.5}, "size of Evolve must be a whole number"),
        ("de/rand/2/bin", {"size": 5}, "Differential needs a population of 6"),
        ("Evolve(Binomal(Select()))", {}, "did you mean 'Binomial'"),
        ("Evolve(Select(), sise=4)", {}, "did you mean 'size'"),
        ("Evolve(Select()", {}, "line 1, column 7: '\\(' was never closed"),
        ("Evolve()", {}, "needs its argument vary"),
        ("Evolve(Pairwise())", {}, "must be a variation operator, not Pairwise, a survival"),
        ("Select()", {}, "an algorithm is a search"),
        ("Evolve(__import__('os').system('true'))", {}, "only calls of operators"),
        ("Evolve(" + "Mutation(" * 60 + "Select()" + ")" * 61, {}, "nests at most 50"),
        ("\n# mine\nEvolve(Select(),,)", {}, "line 3, column 17"),
        ("Evolve(\n  Binomial(\n    Selct()))", {}, "^line 3: unknown operator 'Selct'"),
        pytest.param("Evolve(Select(), size=-0x" + "f" * 9000 + ")", {}, "too large", id="huge"),
        ("missing.txt", {}, "no such algorithm file"),
    ],
)
def test_a_bad_algorithm_is_named(source, parameters, message):
    with pytest.raises(es.InputError, match=message):
        es.algorithm(source, **parameters)


def test_a_file_from_a_later_format_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("# evosmith algorithm, format 2\nEvolve(Select())")
    with pytest.raises(es.InputError, match="has format 2"):
        es.algorithm(tmp_path / "a.txt")


PIECES = ["Evolve(", "Binomial(", "Select()", "PerDim(", ")", ",", "size=", "CR=", "-", "1e999", "3", "True", "*", "\0"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9))
def test_any_text_gives_an_algorithm_or_a_clear_error(pieces):
    try:
        algorithm = es.algorithm("Evolve(" + "".join(pieces) + ")")
    except es.InputError:
        return
    assert es.algorithm(str(algorithm)) == algorithm


def test_a_file_as_people_save_it_reads_the_same(tmp_path):
    (tmp_path / "a.txt").write_bytes(
        "\ufeff# mine\r\n\r\n  Evolve(  # a note\r\n\tSelect(),\xa0size=+7\r\n)\r\n".encode()
    )
    assert es.algorithm(tmp_path / "a.txt") == es.algorithm("Evolve(Select(), size=7)")


def test_an_empty_file_and_a_missing_folder_are_named(tmp_path):
    (tmp_path / "a.txt").write_text("# mine\n")
    with pytest.raises(es.InputError, match="there is no expression"):
        es.algorithm(tmp_path / "a.txt")
    with pytest.raises(es.InputError, match="cannot write"):
        es.algorithm("cmaes").save(tmp_path / "missing/a.txt")
