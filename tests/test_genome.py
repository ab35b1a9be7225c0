from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from evosmith.genome import Grammar, Symbol


def untyped(**arities):
    return Grammar(Symbol(name, None, (None,) * arity) for name, arity in arities.items())


def test_the_thesis_example_fills_arguments_breadth_first():
    grammar = untyped(mod=2, add=2, sub=2, mul=2, div=2, pow=2, sin=1, cos=1, tan=1, t=0)
    assert str(grammar.decode([1, 6, 7, 8, 9, 9])) == "add(sin(tan(t)), cos(t))"


def test_two_unary_operators_and_fifteen_genes_give_32767_expressions():
    grammar = untyped(mutation=1, crossover=1, selection=0)
    genomes = ([*head, *[2] * (15 - n)] for n in range(16) for head in product([0, 1], repeat=n))
    assert len({str(grammar.decode(genes)) for genes in genomes}) == 32_767


TYPED = Grammar(
    [
        Symbol("if", "number", ("truth", "number", "number")),
        Symbol("x", "number"),
        Symbol("less", "truth", ("number", "number")),
        Symbol("endless", "number", ("nothing",)),
    ],
    root="number",
)


def well_typed(tree):
    return tuple(child.symbol.kind for child in tree.children) == tree.symbol.arguments and all(
        map(well_typed, tree.children)
    )


@settings(derandomize=True)
@given(st.lists(st.integers(0, 1000), min_size=1, max_size=30))
def test_every_genome_is_a_whole_typed_expression_that_encodes_back(genes):
    tree = TYPED.decode(genes)
    assert well_typed(tree)
    assert len(tree) <= len(genes)
    assert TYPED.decode(TYPED.encode(tree)) == TYPED.decode([*TYPED.encode(tree), 0, 0, 0]) == tree
