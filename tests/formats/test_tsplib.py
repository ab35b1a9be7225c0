from pathlib import Path

import numpy as np
import pytest

import evosmith as es

SHARED = Path(__file__).parents[3] / "shared/data/tsplib"
OPTIMA = {
    "bays29": 2020,
    "bayg29": 1610,
    "berlin52": 7542,
    "eil51": 426,
    "att48": 10628,
    "ulysses16": 6859,
    "gr24": 1272,
}
MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
POINTS = (
    "NAME: three\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 6.5 0\nEOF\n"
)
shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real files are not here")


@pytest.fixture
def read(tmp_path):
    def distances(text):
        (tmp_path / "a.tsp").write_bytes(text.encode())
        return es.problem(tmp_path / "a.tsp").domain.distance.tolist()

    return distances


@shared
@pytest.mark.parametrize("name", OPTIMA)
def test_a_real_files_optimal_tour_has_its_known_length(name):
    numbers = (SHARED / f"{name}.opt.tour").read_text().partition("TOUR_SECTION")[2].partition("-1")[0]
    assert es.problem(str(SHARED / f"{name}.tsp"))(np.array(numbers.split(), int) - 1) == OPTIMA[name]


@shared
@pytest.mark.parametrize("name", ["bays29", "berlin52"])
def test_iterated_local_search_finds_the_optimum(name):
    tsp = es.problem(SHARED / f"{name}.tsp")
    found = [es.minimize(tsp, algorithm="iterated-local-search", evaluations=10**6, seed=s).fun for s in range(10)]
    assert found.count(OPTIMA[name]) >= 9


@pytest.mark.parametrize(
    ("layout", "numbers"),
    {
        "FULL_MATRIX": "0 1 2 3 1 0 4 5\n2 4 0 6 3 5 6 0",
        "UPPER_ROW": "1 2 3 4 5 6",
        "LOWER_COL": "1 2 3 4 5 6",
        "LOWER_ROW": "1 2 4 3 5 6",
        "UPPER_COL": "1 2 4 3 5 6",
        "UPPER_DIAG_ROW": "0 1 2 3 0 4 5 0 6 0",
        "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
        "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
        "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
    }.items(),
)
def test_every_layout_gives_the_same_matrix(read, layout, numbers):
    header = f"DIMENSION : 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : {layout} \n"
    assert read(f"{header}EDGE_WEIGHT_SECTION\n{numbers}\nDISPLAY_DATA_SECTION\n1 0 0\n") == MATRIX


def test_an_asymmetric_file_keeps_its_directions(read):
    header = "TYPE: ATSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
    assert read(f"{header}EDGE_WEIGHT_SECTION\n9999 1\n7 9999") == [[0, 1], [7, 0]]


@pytest.mark.parametrize(
    ("weight", "point", "expected"),
    [
        ("EUC_2D", "1.5 2", 3),  # 2.5 rounds up
        ("EUC_3D", "2 3 6", 7),
        ("MAN_2D", "-1.2 2.4", 4),
        ("MAN_3D", "1 2 -3", 6),
        ("MAX_2D", "1 -2.6", 3),
        ("MAX_3D", "1 2 3.4", 3),
        ("CEIL_2D", "1 1", 2),
        ("ATT", "10 0", 4),  # sqrt(10) = 3.16, rounded up
        ("GEO", "-0.30 0", 56),  # half a degree is 55.66 km
        ("XRAY1", "359 0.5 0.2", 100),
        ("XRAY2", "1 3 0.2", 200),
    ],
)
def test_every_weight_type_follows_its_formula(read, weight, point, expected):
    origin = " 0" * len(point.split())
    assert read(f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {weight}\nNODE_COORD_SECTION\n1{origin}\n2 {point}")[0][1] == expected


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + POINTS.replace("\n", "\r\n"),
        POINTS.lower().replace("\n", "\n\n").replace(" ", "\t"),
        "My cities (2nd try)\n" + POINTS.replace("SECTION", "SECTION :").replace("EOF\n", ""),
        POINTS.replace("1 0 0\n2 3 4", "2 3e0 4\n1 0 0"),
        POINTS.replace(":", "").replace("\n", "\r"),
        POINTS.replace("DIMENSION", "COMMENT: a long note on the\ntype of these cities\nDIMENSION"),
        pytest.param(POINTS.replace("1 0 0", "1 0 0" + " " * 65_524), id="a number across two parts"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(read, text):
    assert read(text) == [[0, 5, 7], [5, 0, 5], [7, 5, 0]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("6.5", "6,5", "line 8: NODE_COORD_SECTION holds '6,5'; write numbers with a decimal point"),
        ("2 3 4", "second city\n2 3 4", "line 7: NODE_COORD_SECTION holds 'second'"),
        ("EOF", "4 1 1", "more numbers than the 9"),
        ("TYPE: TSP", "EDGE_WEIGHT_TYPE: GEO", "line 4: it has EDGE_WEIGHT_TYPE twice"),
        ("EOF", "EDGE_DATA_SECTION\n1 2\n-1", "a graph that lacks edges"),
        ("3 6.5 0\n", "", "holds 6 numbers, but its DIMENSION and layout call for 9"),
        ("2 3 4", "1 3 4", "number its cities from 1 to 3"),
        ("EUC_2D", "EUC2D", "did you mean 'EUC_2D'"),
        ("TSP", "CVRP", "only TSP and ATSP"),
        ("DIMENSION: 3", "DIMENSION: 99999999", "from 1 to 10,000"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2\n-1", "fixed edges"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, old, new, message):
    with pytest.raises(es.InputError, match=f"a.tsp: .*{message}"):
        read(POINTS.replace(old, new))
