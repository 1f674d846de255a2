"""Reading XCSP3: each constraint against its definition, and what is refused."""

import io
import itertools
import math

import pytest

from compare.puzzles.readers import xcsp3
from compare.puzzles.readers.cells import Bad
from solvers.problems.expression import checker

ARRAY = '<array id="x" size="[2][2]"> -2..2 </array>'
# This names every cell, so that none is left out of the model.
ALL_FOUR = "<sum><list> x[][] </list><condition> (le,8) </condition></sum>"


def instance(constraints, variables=ARRAY, more=""):
    return (
        f'<instance format="XCSP3" type="CSP">\n<variables>\n{variables}\n</variables>\n'
        f"<constraints>\n{constraints}\n</constraints>\n{more}</instance>"
    )


def read(document):
    (found,) = xcsp3.read_xcsp3(io.StringIO(document), "folder/demo.xml.lzma")
    return found if isinstance(found, Bad) else found.puzzle


def solutions(model):
    places = {name: place for place, name in enumerate(model.variables)}
    checks = [checker(tree, places) for tree in model.trees]
    tuples = itertools.product(*model.variables.values())
    return [values for values in tuples if all(check(values) for check in checks)]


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
]


@pytest.mark.parametrize(("constraint", "holds"), MEANINGS, ids=range(len(MEANINGS)))
def test_a_constraint_means_what_the_specification_says(constraint, holds):
    cells = {ord(name): f"x[{n // 2}][{n % 2}]" for n, name in enumerate("ABCD")}
    spelled = constraint.replace("allDifferent", "@").translate(cells).replace("@", "allDifferent")
    model = read(instance(spelled + ALL_FOUR))
    assert solutions(model) == [x for x in itertools.product(range(-2, 3), repeat=4) if holds(*x)]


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
    assert model.id == "demo"
    assert list(model.variables) == ["count_", "x_0", "x_0_", "light_0", "light_1"]
    assert model.variables["x_0"] == (1, 3, 4, 5)
    assert {values[3:] for values in solutions(model)} == {(1, 0), (1, 1), (2, 0)}


def test_lists_of_hundreds_are_ordered_within_the_limit_on_nesting():
    variables = '<array id="x" size="[2][300]"> 0 1 </array>'
    model = read(instance(of("lex", ["x[0][]", "x[1][]"], operator="lt"), variables))
    for place in (0, 150, 299):
        values = dict.fromkeys(model.variables, 0)
        assert not all(checker(tree)(values) for tree in model.trees)
        values[f"x_1_{place}"] = 1
        assert all(checker(tree)(values) for tree in model.trees)


REFUSALS = [
    (instance(tag("circuit", "x[][]")), 6, "the constraint <circuit> is not supported"),
    (instance(tag("group", tag("nValues"))), 6, "the constraint <nValues> is not supported"),
    (instance("", more=tag("objectives", minimize="x")), 8, "the objective <minimize> is not"),
    (instance(tag('intension reifiedBy="b"', "eq(1,1)")), 6, 'reifiedBy="b" in <intension>'),
    (instance(of("minimum", index="x[0][0]")), 6, "<index> in <minimum> is not supported"),
    (instance(intension("eq(sin(x[0][0]),1)")), 6, "the operator sin is not supported"),
    (instance(intension("eq(pow(2,x[0][0]),1)")), 6, "only with a fixed exponent"),
    (instance(intension("lt(x[0][0],1,2)")), 6, "the operator lt cannot take 3 operands"),
    (instance(intension("eq(y,1)")), 6, "y is not a declared variable"),
    (instance(intension("eq(x[0][0],1")), 6, "the brackets do not match"),
    (instance(tag("allDifferent", "x[0][0..2]")), 6, "[0][0..2] is outside its array"),
    (instance(of("sum", coeffs="1 2", condition="(eq,1)")), 6, "must be equally long"),
    (instance(of("sum")), 6, "it needs one <condition>, and has 0"),
    (instance(of("extension", "x[0][]", supports="(1,2)(1,2,1)")), 6, "does not have 2 values"),
    (instance(tag("group", intension("lt(%0,%1)"), "\n", args="1")), 7, "no argument for %1"),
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
    (instance("", '<var id="a"> 0..1000000000000 </var>'), 1, "past the limit"),
    (instance("", '<var id="a"> 0 2..1000000000000 </var>'), 3, "more values than the limit"),
    (instance(of("instantiation", values="0x99999999999")), 6, "repeats more values than"),
    (instance(intension("eq(0," + "sqr(" * 40 + "x[0][0]" + ")" * 41)), 6, "grows past the limit"),
    (instance(intension("neg(" * 3000 + "x[0][0]" + ")" * 3000)), 6, "nested deeper than"),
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
    variables = '<array id="x" size="[5000]"> 0..9 </array>'
    pairs = read(instance(of("allDifferent", "x[]", except_="0"), variables))
    assert "its pairs come to more than the limit" in pairs.cause
    monkeypatch.setattr(xcsp3, "MAX_SECONDS", 0.3)
    repeated = read(instance(tag("allEqual", "x[] " * 100_000), variables))
    assert repeated.cause == "reading it takes longer than the limit of 0.3 s"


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


def test_one_process_serves_every_file_and_is_replaced_when_it_dies():
    read(instance(ALL_FOUR))
    process = xcsp3._parser.process
    assert isinstance(read(instance("<sum/>")), Bad)
    assert xcsp3._parser.process is process
    process.kill()
    process.wait()
    assert len(read(instance(ALL_FOUR)).variables) == 4
