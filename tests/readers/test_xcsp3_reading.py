"""Reading XCSP3: each constraint against its definition, and what is refused."""

import io
import itertools
import math
import re
from random import Random

import pytest

from compare.readers import xcsp3
from compare.readers.found import Bad
from compare.verify import rules
from solvers.passes.decomposition import decomposed
from solvers.problems.expression import checker, walk

ARRAY = '<array id="x" size="[2][2]"> -2..2 </array>'
# This names every cell, so that none is left out of the model.
ALL_FOUR = "<sum><list> x[][] </list><condition> (le,8) </condition></sum>"


def instance(constraints, variables=ARRAY, more=""):
    kind = "COP" if "<objectives" in more else "CSP"
    return (
        f'<instance format="XCSP3" type="{kind}">\n<variables>\n{variables}\n</variables>\n'
        f"<constraints>\n{constraints}\n</constraints>\n{more}</instance>"
    )


def read(document):
    (found,) = xcsp3.read_xcsp3(io.StringIO(document), "folder/demo.xml.lzma")
    return found if isinstance(found, Bad) else found.puzzle.as_model()


def solutions(model):
    tuples = itertools.product(*model.variables.values())
    return [values for values in tuples if rules.is_solution(model, values)]


def tag(name, *inside, **parts):
    """An element with its parts. A list gives a part several times."""
    for part, texts in parts.items():
        for text in texts if isinstance(texts, list) else [texts]:
            inside += (tag(part.rstrip("_"), text),)
    return f"<{name}> {' '.join(inside)} </{name.split()[0]}>"


def intension(text):
    return tag("intension", text)


def of(name, text="x[][]", **parts):
    return tag(name, list=text, **parts)


def spelled(text):
    cells = {name: f"x[{n // 2}][{n % 2}]" for n, name in enumerate("ABCD")}
    return re.sub(r"\b[A-D]\b", lambda letter: cells[letter[0]], text)


def is_tour(*successors):
    inside = [i for i, successor in enumerate(successors) if successor != i]
    return len(inside) > 1 and any(
        all(successors[i] == j for i, j in itertools.pairwise((*order, order[0])))
        for order in itertools.permutations(inside)
    )


def precedes(values, xs):
    return all(t not in xs or s in xs[: xs.index(t)] for s, t in itertools.pairwise(values))


def load(bin_, *bins):
    return sum(size for size, chosen in zip((1, 2, 2), bins, strict=True) if chosen == bin_)


def packing(*inside, **parts):
    return tag("binPacking", *inside, list="A B C", sizes="1 2 2", **parts)


# The cells of x are a, b, c and d. In these texts they stand for x[0][0] and so on.
MEANINGS = [
    (intension("eq(div(A,B),C)"), lambda a, b, c, d: b and math.trunc(a / b) == c),
    (intension("eq(mod(A,B),C)"), lambda a, b, c, d: b and math.fmod(a, b) == c),
    (intension("eq(mod(sub(abs(A),1),2),C)"), lambda a, b, c, d: math.fmod(abs(a) - 1, 2) == c),
    (intension("eq(div(abs(A),2),mod(sqr(B),3))"), lambda a, b, c, d: abs(a) // 2 == b * b % 3),
    (intension("eq(A, neg(B), pow(C, 3))"), lambda a, b, c, d: a == -b == c**3),
    (intension("ne(A,B,C)"), lambda a, b, c, d: len({a, b, c}) == 3),
    (intension("xor(gt(A,0),gt(B,0),gt(C,0))"), lambda a, b, c, d: (a > 0) ^ (b > 0) ^ (c > 0)),
    (intension("iff(lt(A,0),lt(B,0),lt(C,0))"), lambda a, b, c, d: (a < 0) == (b < 0) == (c < 0)),
    (intension("imp(ge(A,B),not(le(C,D)))"), lambda a, b, c, d: a < b or c > d),
    (intension("eq(if(in(A,set(1,B)),C,D),1)"), lambda a, b, c, d: (c if a in (1, b) else d) == 1),
    (intension("notin(dist(A,B),set(0,3))"), lambda a, b, c, d: abs(a - b) not in (0, 3)),
    (
        tag("intension", function="lt(min(A,B),sub(max(C,D),mul(A,-1,add(A,B,C,D))))"),
        lambda a, b, c, d: min(a, b) < max(c, d) + a * (a + b + c + d),
    ),
    (
        of("extension", "A B C", supports="(1,*,2)(*,*,-1)\n(0, 1, 1)(9,9,9)"),
        lambda a, b, c, d: (a, c) == (1, 2) or c == -1 or (a, b, c) == (0, 1, 1),
    ),
    (of("extension", "A B", conflicts="(1,*)(0,0)"), lambda a, b, c, d: a != 1 and (a or b)),
    (of("extension", "A B", supports="(*,*)"), lambda a, b, c, d: True),
    (of("extension", "A B", supports=""), lambda a, b, c, d: False),
    (of("extension", "A B", conflicts=""), lambda a, b, c, d: True),
    (of("extension", "A", conflicts="-2 0..1"), lambda a, b, c, d: a in (-1, 2)),
    (tag("allDifferent", "A add(B,1) D"), lambda a, b, c, d: len({a, b + 1, d}) == 3),
    (tag("allDifferent", matrix="x[][]"), lambda a, b, c, d: a != b != d != c != a),
    (of("allDifferent", ["x[0][]", "x[1][]"]), lambda a, b, c, d: (a, b) != (c, d)),
    (of("allDifferent", except_="0"), lambda *x: len(set(x) - {0}) == 4 - x.count(0)),
    (tag("allEqual", "x[][1] A"), lambda a, b, c, d: a == b == d),
    (of("allEqual", except_="0"), lambda *x: len(set(x) - {0}) <= 1),
    (of("allEqual", except_="1 -2 1 7"), lambda *x: len(set(x) - {1, -2}) <= 1),
    (of("ordered", operator="ge"), lambda a, b, c, d: a >= b >= c >= d),
    (of("ordered", "A B C", lengths="1 D", operator="le"), lambda a, b, c, d: a < b <= c - d),
    (of("lex", ["A B C", "B D A"], operator="gt"), lambda a, b, c, d: (a, b, c) > (b, d, a)),
    (
        tag("lex", matrix="(A,B)(C,D)", operator="le"),
        lambda a, b, c, d: (a, b) <= (c, d) and (a, c) <= (b, d),
    ),
    (of("sum", coeffs="2x3 -1", condition="(eq,A)"), lambda a, b, c, d: a + 2 * (b + c) == d),
    (
        of("sum", "A B", coeffs="C D", condition="(in,1..2)"),
        lambda a, b, c, d: 0 < a * c + b * d < 3,
    ),
    (
        of("sum", "gt(A,0) B", condition="(notin,{0,2})"),
        lambda a, b, c, d: (a > 0) + b not in (0, 2),
    ),
    (of("count", "A B C", values="D", condition="(gt,1)"), lambda *x: x.count(x[3]) > 2),
    (
        of("count", "A B", values="1 C", condition="(eq,D)"),
        lambda a, b, c, d: (a in (1, c)) + (b in (1, c)) == d,
    ),
    (
        of("cardinality", "A B C", values="0 1", occurs="1..2 D"),
        lambda *x: 1 <= x[:3].count(0) <= 2 and x[:3].count(1) == x[3],
    ),
    (
        tag(
            "cardinality", tag("list", "x[][]"), tag('values closed="true"', "0 1"), occurs="1 0..4"
        ),
        lambda *x: sorted(x) == [0, 1, 1, 1],
    ),
    (of("minimum", "A B C", condition="(ne,D)"), lambda a, b, c, d: min(a, b, c) != d),
    (of("maximum", "A B", condition="(lt,1)"), lambda a, b, c, d: max(a, b) < 1),
    (of("element", "A B", index="C", value="D"), lambda a, b, c, d: (c, d) in ((0, a), (1, b))),
    (of("element", "A B", value="D"), lambda a, b, c, d: d in (a, b)),
    (
        tag("element", tag('list startIndex="1"', "5 -5"), index="C", condition="(lt,D)"),
        lambda a, b, c, d: c == 2,
    ),
    (
        tag("element", matrix="(0,1)(2,-1)", index="A B", value="C"),
        lambda a, b, c, d: (a, b, c) in ((0, 0, 0), (0, 1, 1), (1, 0, 2), (1, 1, -1)),
    ),
    (of("instantiation", values="1x2 * -2"), lambda a, b, c, d: (a, b, d) == (1, 1, -2)),
    (tag("clause", "A not(B)"), lambda a, b, c, d: a or not b),
    (
        tag(
            "block",
            tag("group", of("sum", "%... D", condition="(lt,%0)"), args=["1 x[0][]", "A C"]),
        ),
        lambda a, b, c, d: a + b + d < 1 and c + d < a,
    ),
    (tag("group", intension("eq(%0,add(%...))"), args="x[][]"), lambda a, b, c, d: a == b + c + d),
    (tag("slide", tag("list", "x[][]"), intension("lt(%0,%1)")), lambda a, b, c, d: a < b < c < d),
    (
        tag('slide circular="true"', tag("list", "A B C"), intension("ne(%0,%1)")),
        lambda a, b, c, d: a != b != c != a,
    ),
    (
        tag("slide", tag('list offset="2"', "x[][]"), intension("lt(%0,%1)")),
        lambda a, b, c, d: a < b and c < d,
    ),
    (
        tag("slide", tag("list", "A B"), tag('list collect="2"', "B C D"), intension("ne(%...)")),
        lambda a, b, c, d: len({a, b, c}) == len({b, c, d}) == 3,
    ),
    (intension("eq(pow(A,abs(B)),C)"), lambda a, b, c, d: a ** abs(b) == c),
    (tag("allDifferent", matrix="x[1][]"), lambda a, b, c, d: c != d),
    (tag("allDifferent", matrix="x[][0]"), lambda a, b, c, d: a != c),
    (
        tag("element", matrix="x[1][]", index="A B", value="1"),
        lambda a, b, c, d: a == 0 and (b, 1) in ((0, c), (1, d)),
    ),
    (
        tag("element", tag('matrix startRowIndex="1"', "x[][1]"), index="A C", value="1"),
        lambda a, b, c, d: c == 0 and (a, 1) in ((1, b), (2, d)),
    ),
    (
        tag("element", tag('index rank="first"', "D"), list="A B C", value="1"),
        lambda *x: 1 in x[:3] and x.index(1) == x[3],
    ),
    (
        tag("element", tag('index rank="last"', "D"), list="A B", condition="(gt,0)"),
        lambda a, b, c, d: (d == 1 and b > 0) or (d == 0 and a > 0 >= b),
    ),
    (
        of("allDifferent", ["A B", "C D"], except_="(0,0)(1,2)"),
        lambda a, b, c, d: (a, b) != (c, d) or (a, b) in ((0, 0), (1, 2)),
    ),
    (
        tag("cardinality", tag('values closed="1"', "0 1"), list="A B C", occurs="1 D"),
        lambda *x: sorted(x[:3]) == [0, 1, 1] and x[3] == 2,
    ),
    (
        of("regular", transitions="(p,0,p)(p,-1,p)(p,-1,q)(q,0,r)", start="p", final="q r"),
        lambda *x: set(x) <= {0, -1} and -1 in x[2:],
    ),
    (
        of("mdd", "A B", transitions="(m,2,t)(r,0,m)(r,1,n)(n,-1,t)(n,2,t)"),
        lambda a, b, c, d: (a, b) in ((0, 2), (1, -1), (1, 2)),
    ),
    (of("nValues", "A B abs(C)", condition="(eq,D)"), lambda a, b, c, d: len({a, b, abs(c)}) == d),
    (of("nValues", except_="0 1 0", condition="(gt,1)"), lambda *x: len(set(x) - {0, 1}) > 1),
    (
        tag("channel", "A B C"),
        lambda *x: x[:3] in ((0, 1, 2), (1, 0, 2), (0, 2, 1), (2, 1, 0)),
    ),
    (
        tag("channel", tag('list startIndex="1"', "A B"), tag("list", "C D")),
        lambda *x: x in ((0, 1, 1, 2), (1, 0, 2, 1)),
    ),
    (of("channel", ["A", "B C D"]), lambda a, *ys: a >= 0 and ys[a] == 0),
    (
        tag("channel", tag('list startIndex="-1"', "A B C"), value="D"),
        lambda *x: x[:3].count(1) == 1 and x.index(1) - 1 == x[3],
    ),
    (tag("circuit", "A B C"), lambda a, b, c, d: is_tour(a, b, c)),
    (
        tag("circuit", tag('list startIndex="-1"', "x[][]"), size="3"),
        lambda *x: is_tour(*(v + 1 for v in x)) and sum(v + 1 == i for i, v in enumerate(x)) == 1,
    ),
    (
        tag("noOverlap", origins="A B C", lengths="2 0 abs(D)"),
        lambda a, b, c, d: not {a, a + 1} & set(range(c, c + abs(d))),
    ),
    (
        tag('noOverlap zeroIgnored="false"', origins="A B", lengths="3 0"),
        lambda a, b, c, d: not a < b < a + 3,
    ),
    (
        tag("noOverlap", origins="A B", lengths="C 1"),
        lambda a, b, c, d: c == 0 or a + c <= b or b < a,
    ),
    (
        tag("noOverlap", origins="(A,B)(C,D)", lengths="(2,1)(2,1)"),
        lambda a, b, c, d: abs(a - c) > 1 or b != d,
    ),
    (
        tag("noOverlap", origins="(A,B,C)(B,C,D)", lengths="(1,1,1)(1,1,1)"),
        lambda *x: len(set(x)) > 1,
    ),
    (
        tag("cumulative", origins="A B", lengths="2 1", heights="1 1", condition="(le,D)"),
        lambda a, b, c, d: d >= 1 + (b in (a, a + 1)),
    ),
    (
        tag(
            "cumulative",
            origins="A B",
            lengths="1 2",
            ends="C D",
            heights="2 1",
            condition="(lt,3)",
        ),
        lambda a, b, c, d: (c, d) == (a + 1, b + 2) and not b <= a < d,
    ),
    (
        tag("binPacking", list="A B", sizes="1 2", loads="C D"),
        lambda *x: x in ((0, 1, 1, 2), (1, 0, 2, 1)),
    ),
    (
        of("knapsack", "A B", weights="2 3", profits="1 4", condition=["(le,C)", "(ge,D)"]),
        lambda a, b, c, d: 2 * a + 3 * b <= c and a + 4 * b >= d,
    ),
    (tag("precedence", "x[][]"), lambda *x: precedes(range(-2, 3), x)),
    (of("precedence", values="2 0 1"), lambda *x: precedes((2, 0, 1), x)),
    (
        tag("precedence", tag('values covered="true"', "1 -1"), list="x[][]"),
        lambda *x: precedes((1, -1), x) and -1 in x,
    ),
]


@pytest.mark.parametrize(("constraint", "holds"), MEANINGS, ids=range(len(MEANINGS)))
def test_a_constraint_means_what_the_specification_says(constraint, holds):
    model = read(instance(spelled(constraint) + ALL_FOUR))
    assert solutions(model) == [x for x in itertools.product(range(-2, 3), repeat=4) if holds(*x)]


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        (packing(condition="(le,3)"), lambda *x: x[1] != x[2]),
        (packing(condition="(ge,2)"), lambda *x: x[0] in x[1:]),  # an empty bin is not asked
        (packing(limits="3 2"), lambda *x: x in ((0, 0, 1), (0, 1, 0))),
        (
            packing(tag('conditions startIndex="1"', "(ge,1) (in,{0,4})")),
            lambda *x: min(x) > 0 and load(1, *x) and load(2, *x) in (0, 4),
        ),
    ],
)
def test_the_loads_of_bins_become_helpers_that_follow_from_the_items(constraint, holds):
    model = read(instance(spelled(constraint), ARRAY.replace("-2..2", "1..2 0")))
    assert model.globals == {"bin_packing"}
    expected = [x for x in itertools.product(range(3), repeat=3) if holds(*x)]
    loads = [[x for x in itertools.product(range(6), repeat=len(model.helpers)) if sum(x) == 5]]
    tuples = (x + y for x, y in itertools.product(itertools.product(range(3), repeat=3), *loads))
    assert [model.projection(x) for x in tuples if rules.is_solution(model, x)] == expected


@pytest.mark.parametrize(
    ("goal", "value"),
    [
        (tag("minimize", "B"), -2),
        (tag("maximize", "sub(A, B)"), 3),
        (tag('minimize type="sum"', "x[][]"), 3),
        (of('maximize type="sum"', "A gt(C,0)", coeffs="3 -5"), -2),
        (of('minimize type="maximum"', "A B", coeffs="1 -2"), 4),
        (tag('maximize type="minimum"', "x[][]"), -2),
        (tag('maximize type="product"', "x[][]"), -8),
        (tag('minimize type="nValues"', "x[][]"), 3),
    ],
)
def test_an_objective_has_its_sense_and_its_value(goal, value):
    model = read(instance(ALL_FOUR, more=tag("objectives", spelled(goal))))
    assert goal.startswith(f"<{model.objective.sense}")
    assert rules.objective_value(model, (1, -2, 2, 2)) == value


def test_a_tour_with_no_way_to_leave_a_node_out_is_a_circuit():
    variables = '<var id="a"> 1 2 </var> <var id="b"> 0 2 </var> <var id="c"> 0 1 </var>'
    assert read(instance(tag("circuit", "a b c"), variables)).constraints == ("circuit([a, b, c])",)


def test_a_table_that_a_group_shares_is_held_once():
    table = of("extension", "%0 %1", supports="(0,1)(1,2)")
    first, second = read(instance(tag("group", table, args=["x[0][]", "x[1][]"]))).trees
    assert first.rows is second.rows


def test_an_alias_has_the_domains_of_its_array_cell_by_cell():
    variables = """
        <array id="x" size="[3]">
          <domain for="x[1]"> 5 7 </domain> <domain for="others"> 0..2 </domain>
        </array> <array id="y" size="[3]" as="x"/>"""
    model = read(instance(tag("allDifferent", "y[]"), variables))
    assert model.variables == {"y_0": range(3), "y_1": (5, 7), "y_2": range(3)}


def test_a_problem_is_named_after_its_file():
    (entry,) = xcsp3.read_xcsp3(io.StringIO(instance(ALL_FOUR)), "folder/demo.xml.lzma")
    assert entry.id == "demo"


def test_variables_get_names_and_numbers_of_our_notation():
    variables = """
        <var id="count"> 1 3..5 </var> <var id="x_0" as="count"/> <var id="idle"> 1 2 </var>
        <array id="x" size="[4]"><domain for="x[0] x[2]"> 7 </domain></array>
        <array id="light" size="[2]" type="symbolic"> red red-amber green </array>"""
    constraints = [
        tag("allDifferent", "count x_0 x[0]"),
        of("extension", "light[]", supports="(red-amber,*)(green,red)"),
        intension("ne(light[1],green)"),
    ]
    model = read("\n\n" + instance("".join(constraints), variables, "<annotations/>"))
    assert list(model.variables) == ["count_", "x_0", "x_0_", "light_0", "light_1"]
    assert model.variables["x_0"] == (1, 3, 4, 5)
    assert {values[3:] for values in solutions(model)} == {(1, 0), (1, 1), (2, 0)}


def test_lists_of_hundreds_are_ordered_within_the_limit_on_nesting():
    variables = '<array id="x" size="[2][300]"> 0 1 </array>'
    model = read(instance(of("lex", ["x[0][]", "x[1][]"], operator="lt"), variables))
    plain, rng = decomposed(model).model, Random(0)
    assert sum(len(list(walk(tree))) for tree in plain.trees) < 20_000  # and not 300 squared
    checks = [checker(tree) for tree in plain.trees]
    for _ in range(60):
        xs = rng.choices((0, 1), k=300)
        same = rng.choice([rng.randrange(300), 149, 150, 299, 300])
        ys = xs[:same] + rng.choices((0, 1), k=300 - same)
        values = dict(zip(plain.variables, xs + ys, strict=True))
        assert all(holds(values) for holds in checks) == (xs < ys)


REFUSALS = [
    (instance(tag("stretch", "x[][]")), 6, "the constraint <stretch> is not supported"),
    (instance(tag("group", tag("flow"))), 6, "the constraint <flow> is not supported"),
    (instance("", more=tag("objectives", minimize=["1", "2"])), 8, "there are 2 objectives"),
    (instance("", more=tag("objectives", tag('minimize type="lex"', "x[][]"))), 8, "type lex"),
    (instance("").replace('CSP">', 'COP">'), 1, "its type is COP, but it has no objective"),
    (instance(of('extension type="hybrid-1"', supports="")), 6, 'type="hybrid-1" in <extension>'),
    (instance(of("clause", except_="0")), 6, "<except> in <clause> is not supported"),
    (
        instance(tag("cumulative", origins="1", lengths="1", heights="1", condition="(ge,1)")),
        6,
        "the condition (ge,1) is not supported",
    ),
    (
        instance(tag("cumulative", origins="1", lengths="1", heights="-1", condition="(le,1)")),
        6,
        "a height that can be negative",
    ),
    (instance(of("mdd", transitions="(a,0,c)(b,0,c)")), 6, "one root and one terminal"),
    # Nothing is left over.
    (instance("<allEqual><list> x[0][] </list> x[1][] </allEqual>"), 6, "'x[1][]' after </list>"),
    (instance("<allEqual> x[1][] <list> x[0][] </list></allEqual>"), 6, "outside its parts"),
    (instance("eq(x[0][0],1)"), 5, "in <constraints> is outside its parts"),
    (instance(tag("group", intension("lt(%0,%1)"), args="1 2 3")), 6, "2 arguments, and gets 3"),
    (instance(of("extension", supports="", conflicts="")), 6, "has 1 <conflicts>"),
    (instance(of("element", value="1", condition="(eq,2)")), 6, "has 1 <condition>"),
    (instance(of("allEqual", ["x[0][]", "x[1][]"])), 6, "has 2 <list>"),
    (instance(tag('slide circular="yes"', intension("%0"), list="1")), 6, "must be true or false"),
    (instance(intension("eq(1,1) eq(1,2)")), 6, "is not one expression"),
    (instance(intension("eq(1,,1)")), 6, "its brackets and commas"),
    (instance(of("extension", "x[0][]", supports="(1 2,1)")), 6, "(1 2,1) is not a tuple"),
    (instance("", ARRAY + '<var id="a" as="x"> 1 </var>'), 3, "a needs a domain, or else as="),
    (instance(tag('intension reifiedBy="b"', "eq(1,1)")), 6, 'reifiedBy="b" in <intension>'),
    (instance(of("minimum", index="x[0][0]")), 6, "<index> in <minimum> is not supported"),
    (instance(intension("eq(sin(x[0][0]),1)")), 6, "the operator sin is not supported"),
    (instance(intension("eq(pow(2,x[0][0]),1)")), 6, "an exponent that can be negative"),
    (instance(intension("lt(x[0][0],1,2)")), 6, "the operator lt cannot take 3 operands"),
    (instance(intension("eq(y,1)")), 6, "y is not a declared variable"),
    (instance(intension("eq(x[0][0],1")), 6, "the brackets do not match"),
    (instance(tag("allDifferent", "x[0][0..2]")), 6, "[0][0..2] is outside its array"),
    (instance(of("sum", coeffs="1 2", condition="(eq,1)")), 6, "must be equally long"),
    (instance(of("sum")), 6, "<sum> has 0 <condition>"),
    (instance(of("extension", "x[0][]", supports="(1,2)(1,2,1)")), 6, "is not a tuple of 2 values"),
    (instance(tag("group", intension("lt(%0,%1)"), "\n", args="1")), 7, "2 arguments, and gets 1"),
    (instance("", '<var id="r" type="real"> [0,1] </var>'), 3, "type real are not supported"),
    (instance("", ARRAY + ARRAY), 3, "x is declared twice"),
    (instance("", '<var id="a"> 0..+infinity </var>'), 3, "+infinity"),
    (instance("", '<array id="x"> 0 </array>'), 3, "x needs a size"),
    (instance("", '<var id="a" as="b"/>'), 3, "a needs a domain"),
    (instance("", ""), 1, "the instance has no variables"),
    (instance("<sum>"), 7, "invalid XML: mismatched tag"),
    ('<instance><presentation format="XCSP 2.1"/></instance>', 1, "only version 3"),
    # Past a limit.
    (instance("", '<array id="x" size="[99999][99999]"> 0 </array>'), 3, "more variables than"),
    (instance("", '<var id="a"> 0..1000000000000 </var>'), 3, "past the limit"),
    (instance("", '<var id="a"> 0 2..1000000000000 </var>'), 3, "more terms than its limit"),
    (instance(of("instantiation", values="0x99999999999")), 6, "stands for more terms"),
    (instance(intension("eq(0," + "sqr(" * 40 + "x[0][0]" + ")" * 41)), 6, "can pass the limit"),
    (instance(intension("sqr(" * 40 + "eq(x[0][0],1)" + ")" * 40)), 6, "200,000 parts"),
    (instance(intension("neg(" * 3000 + "x[0][0]" + ")" * 3000)), 6, "nested past the limit"),
    (instance("<block>" * 5000 + "</block>" * 5000), 6, "nested deeper than the limit"),
    (instance(tag("slide", tag('list offset="0"', "x[][]"), intension("lt(%0,%1)"))), 6, "offset"),
    ('<!DOCTYPE a [<!ENTITY e "e">]>' + instance("&e;"), 1, "XML entities are not allowed"),
]


@pytest.mark.parametrize(("document", "line", "cause"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_what_is_not_read_is_refused_by_name_and_line(document, line, cause):
    assert xcsp3.is_xcsp3(document)
    bad = read(document)
    assert cause in bad.cause
    assert bad.line == line


def test_a_short_file_that_stands_for_billions_of_terms_is_stopped(monkeypatch):
    monkeypatch.setattr(xcsp3.instance, "MAX_TERMS", 50_000)
    for constraint in (
        tag("allEqual", "x[] " * 100_000),
        of("count", "x[]", values="x[]", condition="(eq,1)"),
        tag("noOverlap", origins="x[]", lengths="-1x5000"),
        tag("slide", tag('list collect="2500"', "x[]"), tag("allEqual", "%...")),
        of("precedence", "x[]"),
    ):
        bad = read(instance(constraint, '<array id="x" size="[5000]"> 0..9999 </array>'))
        assert "stands for more terms than its limit" in bad.cause


def test_no_text_of_a_file_is_executed(tmp_path):
    code = "open('made','w')"
    for document in (
        instance(intension(code)),
        instance(tag("allDifferent", f"x[0][0] {code}")),
        instance(of("sum", condition=f"(eq,{code})")),
        instance(of("extension", "x[0][]", supports=f"(1,{code})")),
        instance("", f'<var id="{code}"> 1 </var>'),
        instance("", f'<var id="a"> {code} </var>'),
    ):
        assert isinstance(read(document), Bad)
    symbolic = f'<var id="a" type="symbolic"> {code} b </var>'
    assert read(instance(intension("ne(a,b)"), symbolic)).constraints == ("a != 1",)
    assert not list(tmp_path.iterdir())


def test_a_damaged_file_is_read_or_refused_and_never_crashes():
    rng, refused = Random(0), 0
    for constraint, _ in MEANINGS * 15:
        pieces = re.findall(rng.choice([r"<.*?>|\w+|.", "<.*?>|[^<]+"]), spelled(constraint))
        places = [place for place, piece in enumerate(pieces) if piece[0] != "<"]
        pieces[rng.choice(places)] = rng.choice(
            ["", "", " ", "-1", "x[][]", "(", "%1", "*", "1..0"]
        )
        refused += isinstance(read(instance("".join(pieces))), Bad)
    assert 0 < refused < 15 * len(MEANINGS)
