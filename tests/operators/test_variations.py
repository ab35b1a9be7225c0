"""Each variation against its definition, seen through the first offspring."""

import numpy as np
import pytest

import evosmith as es

COSTS = np.array([3.0, 0, 4, 1])  # Standings of 0.75, 0, 1 and 0.25
RANKS = np.array([2, 0, 3, 1])


def shares(offspring, selection, births=40_000):
    population, batch = offspring(f"Evolve({selection}, size=4, births={births})", [(0, 1)], COSTS)
    return (batch == population.T).mean(axis=0)


@pytest.mark.parametrize(
    ("selection", "weights"),
    [
        ("Roulette()", 4 - COSTS),
        ("Remainder()", 4 - COSTS),
        ("Ranked(1)", 4 - RANKS),
        ("Ranked(2)", (4 - RANKS) ** 2),
        ("Tournament(3)", (4 - RANKS) ** 3 - (3 - RANKS) ** 3),
        ("Boltzmann(0.5)", 1 / (1 + np.exp(COSTS / 4 / 0.5))),
        ("Disruptive()", abs(COSTS - 2)),
        ("Competition(1000)", 4 - RANKS),
        ("Top(0.5)", RANKS < 2),
        ("Ring(1)", [0, 3, 0, 1]),
        ("Mix(Best(), Select(), share=0.2)", [0.05, 0.85, 0.05, 0.05]),
        ("Reproduce(Gaussian(Best()), rate=0)", [0, 1, 0, 0]),
    ],
)
def test_a_selection_picks_members_in_its_stated_proportions(offspring, selection, weights):
    assert shares(offspring, selection) == pytest.approx(np.divide(weights, np.sum(weights)), abs=0.015)


def test_the_matrix_gives_each_member_its_whole_share_for_certain(offspring):
    assert list(shares(offspring, "Remainder()", births=16) * 16) == [2, 8, 0, 6]


def test_a_soft_brood_shares_its_parent(offspring):
    _, batch = offspring("Evolve(SoftBrood(Tournament(1), brood=3), survive=Replace(), size=20)", [(0, 1)])
    assert (batch.reshape(20, 3) == batch[::3]).all()
    assert len(set(batch[:, 0])) > 5


def reached(offspring, variation, bounds, first, second=None):
    """Every offspring of `Best()`, which is the first point, and `Next()`, which is the second."""
    expression = f"Evolve({variation}, size=2, births=8000)"
    _, batch = offspring(expression, bounds, x0=[first, second or first])
    return {"".join(map(str, row)) for row in batch[::2]}


@pytest.mark.parametrize(
    ("variation", "expected"),
    [
        ("PointCrossover(Best(), Next())", {"0101", "0001", "0011"}),
        ("UniformCrossover(Best(), Next())", {"0011", "0001", "0111", "0101"}),
        ("Intersection(Best(), Next())", {"0001"}),
        ("Union(Best(), Next())", {"0111"}),
        ("Invert(Best())", {"1100", "0100", "0000", "0010"}),
        ("Mutate(Best(), by=Flip())", {"1011", "0111", "0001", "0010"}),
        ("BitFlip(Best(), rate=1)", {"1100"}),
        ("Delete(Best(), rate=1)", {"0110", "0111", "0010", "0011"}),
        ("Duplicate(Best(), rate=1)", {"0001", "0011"}),
    ],
)
def test_a_variation_of_0011_with_0101_makes_exactly_these(offspring, variation, expected):
    assert reached(offspring, variation, es.Bits(4), [0, 0, 1, 1], [0, 1, 0, 1]) == expected


def test_two_flips_can_make_the_thesis_example(offspring):
    assert "00010011" in reached(offspring, "Mutate(Best(), by=Flip(), moves=2)", es.Bits(8), [0, 0, 1, 1, 0, 0, 0, 1])


def relocations(text, lengths, flips):
    for start, length, flip in np.ndindex(len(text), lengths, flips):
        moved, rest = text[start : start + length + 1], text[:start] + text[start + length + 1 :]
        yield from (rest[:at] + moved[:: 1 - 2 * flip] + rest[at:] for at in range(len(rest) + 1) if at != start)


ORDER = "012345"
PAIRS = [(a, b) for b in range(6) for a in range(b)]


@pytest.mark.parametrize(
    ("neighbourhood", "expected"),
    [
        ("Swap()", {ORDER[:a] + ORDER[b] + ORDER[a + 1 : b] + ORDER[a] + ORDER[b + 1 :] for a, b in PAIRS}),
        ("TwoOpt()", {ORDER[:a] + ORDER[a : b + 1][::-1] + ORDER[b + 1 :] for a, b in PAIRS}),
        ("Insert()", set(relocations(ORDER, 1, 1))),
        ("OrOpt()", set(relocations(ORDER, 3, 2))),
    ],
)
def test_a_neighbourhood_holds_exactly_its_moves(offspring, neighbourhood, expected):
    assert reached(offspring, f"Mutate(Best(), by={neighbourhood})", es.Permutation(6), list(range(6))) == expected


@pytest.mark.parametrize("neighbourhood", ["TwoOpt", "OrOpt"])
def test_a_guided_move_joins_an_item_to_its_nearest(offspring, neighbourhood):
    partner = (np.arange(10) + 5) % 10
    bounds = es.Permutation(10, 1 - np.eye(10)[partner])
    for order in reached(offspring, f"Mutate(Best(), by={neighbourhood}(nearest=1))", bounds, list(range(10))):
        assert any(f"{a}{b}" in order for a, b in enumerate(partner))


def test_order_crossover_keeps_a_stretch_and_the_mates_order(offspring):
    first, second, expected = "012345", "350241", set()
    for a, b in [*PAIRS, *zip(range(6), range(6), strict=True)]:
        rest = "".join(item for item in second[b + 1 :] + second[: b + 1] if item not in first[a : b + 1])
        expected.add(rest[5 - b :] + first[a : b + 1] + rest[: 5 - b])
    parents = [list(map(int, order)) for order in (first, second)]
    assert reached(offspring, "OrderCrossover(Best(), Next())", es.Permutation(6), *parents) == expected


def test_edge_crossover_inherits_nearly_every_edge(offspring):
    def edges(tour):
        return set(map(frozenset, zip(tour, np.roll(tour, 1), strict=True)))

    parents, batch = offspring("Evolve(EdgeCrossover(Best(), Next()), size=2, births=200)", es.Permutation(60))
    assert np.mean([len(edges(child) & (edges(parents[0]) | edges(parents[1]))) for child in batch[::2]]) > 0.94 * 60


def test_an_ant_prefers_an_edge_by_its_closeness_to_the_power_beta(offspring):
    distance = np.array([[0, 1, 2, 4], [1, 0, 1, 1], [2, 1, 0, 1], [4, 1, 1, 0]])
    _, tours = offspring("Evolve(Pheromone(beta=2), size=1, births=40000)", es.Permutation(4, distance))
    seconds = tours[tours[:, 0] == 0, 1]
    assert np.bincount(seconds)[1:] / len(seconds) == pytest.approx(np.array([16, 4, 1]) / 21, abs=0.015)


@pytest.mark.parametrize(
    ("repair", "mend"),
    [
        ("Clamp", lambda x, own: 1 + 0 * x),
        ("Reflect", lambda x, own: 2 - x),
        ("Midpoint", lambda x, own: (1 + own) / 2),
    ],
)
def test_a_repair_follows_its_formula(offspring, repair, mend):
    own = np.array([0.2, 0.5])
    expression = f"Evolve(Blend(Active(), Best(), weight=2), repair={repair}(), size=3)"
    _, batch = offspring(expression, [(0, 1)], x0=[[0.9], *own[:, None]])
    assert batch[1:, 0] == pytest.approx(mend(1.8 - own, own))


def test_reinsertion_puts_a_stray_item_back_on_the_circle(offspring):
    places = np.exp(2j * np.pi * np.arange(6) / 6)
    bounds = es.Permutation(6, abs(places - places[:, None]))
    assert "012345" in reached(offspring, "Reinsert(Best(), most=1)", bounds, [0, 4, 1, 2, 3, 5])
    for order in reached(offspring, "Reinsert(Best())", bounds, list(range(6))):
        assert "012345" in order * 2 or "543210" in order * 2


def test_nearest_neighbour_always_takes_the_nearest_unused_item(offspring):
    distance = np.random.default_rng(1).random((30, 30))
    for tour in offspring("Evolve(Nearest(), size=20)", es.Permutation(30, distance))[1]:
        assert all(distance[tour[k], tour[k + 1 :]].argmin() == 0 for k in range(29))
