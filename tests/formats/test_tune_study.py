import pytest

from evosmith.api.study_files import check_file, tune_file
from evosmith.errors import InputError

TARGET = '[target]\nfunction = "t.py:f"\n'
SPACE = '[space]\nx = { type = "int", low = 0, high = 9 }\n'


@pytest.fixture
def file(tmp_path):
    (tmp_path / "t.py").write_text("def f(config): return abs(config['x'] - 2)")
    return tmp_path / "s.toml"


def test_a_file_with_a_byte_order_mark_chained_methods_and_regions_runs(file):
    options = 'method = ["afa", { name = "ofo", samples = 4 }]\nregions = [{ x = [3, 9] }]\nforbidden = ["x == 3"]\n'
    file.write_text(options + TARGET + SPACE.replace("9 }", "9, default = 9 }"), encoding="utf-8-sig")
    assert tune_file(file).best == {"x": 4}
    assert (file.parent / "s.study" / "study.sqlite").exists()


def test_a_file_may_hold_several_algorithms(file):
    file.write_text(
        '[algorithms.a]\ntarget.function = "t.py:f"\nspace.x.values = [5, 6]\n'
        '[algorithms.b]\ntarget.function = "t.py:f"\nspace.x.values = [9, 1]\n'
    )
    assert tune_file(file).best == {"algorithm": "b", "b.x": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run = 5\n" + TARGET + SPACE, "unknown key 'run'; did you mean 'runs'"),
        ('runs = "many"\n' + TARGET + SPACE, "runs: should be a valid integer, not 'many'"),
        (TARGET + SPACE.replace("high", "hihg"), "space.x: unknown key 'hihg'; did you mean 'high'"),
        (TARGET + SPACE.replace("0", "10"), "space.x: .*low is above high"),
        (TARGET + SPACE.replace(", high = 9", ""), "space.x: type 'int' needs high"),
        (TARGET + SPACE.replace('"int"', '"integer"'), "did you mean 'int'"),
        (TARGET + "[space]\nx = [0, 9]", "space.x: expected a table"),
        (TARGET + "[space]\nx = { values = [1], log = true }", "takes no log"),
        (TARGET.replace(":f", ":g") + SPACE, "target.function: t.py: unknown function 'g'"),
        (SPACE, r"give both \[target\] and \[space\]"),
        ("runs = ", "not valid TOML"),
        pytest.param("a = " + "[" * 5000, "nest too deeply", id="deep"),
        pytest.param("#" * 11 * 2**20, "limit of 10 MB", id="large"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_cause(file, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=f"s.toml: .*{message}"):
        check_file(file)
