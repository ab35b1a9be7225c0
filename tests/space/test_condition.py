import pytest

from evosmith.errors import InputError
from evosmith.space import Choice, Float, Int, Space

PARAMETERS = {
    "n": Int(0, 9, default=3),
    "ls:max-depth.1": Float(0, 1, default=0.25),
    "base": Choice(["rand", "best", "`n`"]),
    "other": Choice(["best", "rand"], default="rand"),
    "level": Choice(["low", "mid", "high"], ordered=True, default="mid"),
    "width": Choice([16, 8, -1], default=8),
    "mixed": Choice([-1, "auto"]),
    "flag": Choice([True, False]),
    "off": Int(0, 9, when="n > 5"),
}


def holds(condition):
    return "probe" in Space({"probe": Float(0, 1, when=condition), **PARAMETERS}).default


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("1 < n <= 3", True),
        ("n * 2 + 1 == 7 and n % 2 == 1 and -n < 1e-3", True),
        ("`ls:max-depth.1` < 0.5", True),
        ("base in ['best', '`n`']", False),
        ("base not in ('best',)", True),
        ("base == other", True),
        ("level > 'low' and 'high' > level", True),
        ("width < 10 and width != -1 and width > n", True),
        ("not flag", False),
        ("flag == true", True),
        ("mixed == -1 and mixed in [-1] and mixed not in ['auto']", True),
        ("abs(1 - n) == 2", True),
        pytest.param(" + ".join(["n"] * 100) + " == 300", True, id="a long sum"),
        ("off >= 0", False),
        ("not off > 100", False),
        ("off > 0 or n == 3", True),
        ("not (off > 0 and n == 4)", True),
    ],
)
def test_conditions_mean_what_they_say_and_inactive_parameters_decide_nothing(condition, expected):
    assert holds(condition) is expected


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("bsae == 'rand'", "did you mean 'base'"),
        ("base == 'bset'", "did you mean 'best'"),
        ("base == best", "needs quotes"),
        ("base < 'best'", "ordered Choice"),
        ("n = 3", "cannot read"),
        ("n", "expected a comparison"),
        ("n(1) > 0", "unknown function 'n'"),
        ("n > 'a'", "expected a number"),
        ("print('x')", "unknown function 'print'"),
        ("not " * 60 + "flag", "deeper than 50"),
        ("n > 1 or " * 2000 + "flag", "10,000 characters"),
    ],
)
def test_a_bad_condition_is_refused_with_its_parameter_and_cause(condition, message):
    with pytest.raises(InputError, match=f"'probe'.*{message}"):
        holds(condition)


def test_true_keeps_its_meaning_among_several_algorithms():
    own = Space({"flag": Choice([True, False]), "p": Int(1, 1, when="flag == true")})
    assert Space.of_algorithms({"a": own}).default == {"algorithm": "a", "a.flag": True, "a.p": 1}
