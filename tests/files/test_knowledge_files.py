import random

import pytest

import lvida
from lvida import InputError, Knowledge, LimitError, Relation, Statement, Tier
from lvida.files.knowledge import format_knowledge, looks_like_knowledge, parse_knowledge
from reference import SHARED, needs_shared

NAMES = "age", "Sex", "blood pressure", "x1", "x2", "y"


def said(text, names=NAMES):
    return list(map(str, parse_knowledge(text, names).statements))


def test_tiers_go_by_number_and_keep_their_flags():
    text = 'requiredirect\n\nAddTemporal\n// note\n5- x*\n0* AGE sex\n3 \n7*- "blood pressure"\n0 y'
    assert parse_knowledge(text, NAMES).tiers == (
        Tier(("age", "Sex", "y"), forbid_within=True),
        Tier(),
        Tier(("x1", "x2"), only_next=True),
        Tier(),  # tier 6, the only one that tier 5 may affect directly
        Tier(("blood pressure",), forbid_within=True, only_next=True),
    )


def test_pairs_and_groups():
    assert said("forbiddirect\nx* x*\nrequiredgroup\nage Sex\nblood.pressure\n") == [
        "x1 has no edge to x2",
        "x2 has no edge to x1",
        "age has an edge to blood pressure",
        "Sex has an edge to blood pressure",
    ]
    assert said("forbiddirect\nage y\nrequiredirect\nAge Y\nAGE y") == ["age has an edge to y"]
    assert said("/knowledge comma\nforbiddirect\nblood pressure, age") == [
        "blood pressure has no edge to age"
    ]


def test_knowledge_after_a_covariance_matrix():
    text = "100\nage y\n1\n.5 1\n/knowledge\nforbiddirect\ny age"
    assert said(text) == ["y has no edge to age"]
    assert not looks_like_knowledge(text)
    assert looks_like_knowledge("/knowledge\naddtemporal\n1\n")


def test_round_trip(tmp_path):
    names = [*NAMES, "a,b", "a;", "1", "#a", "//a", "größe", "addtemporal", "/knowledge", "a?[b]"]
    rng = random.Random(1)
    for _ in range(100):
        order = rng.sample(names, 8)
        tiers = [
            Tier(tuple(order[k : k + rng.randint(0, 2)]), rng.random() < 0.5, rng.random() < 0.5)
            for k in range(0, rng.randint(0, 8), 2)
        ]
        pairs = {tuple(rng.sample(names, 2)): None for _ in range(rng.randint(0, 6))}
        statements = [Statement(a, rng.choice(list(Relation)), b) for a, b in pairs]
        knowledge = Knowledge(tuple(tiers), tuple(statements), tuple(order[: rng.randint(0, 2)]))
        assert parse_knowledge(format_knowledge(knowledge)) == knowledge
    lvida.write_knowledge(knowledge, tmp_path / "k.txt")
    assert lvida.read_knowledge(tmp_path / "k.txt", names) == knowledge


def test_tetrad_is_given_one_name_for_each_variable_and_no_flag_that_it_cannot_read():
    tiers = Tier(("blood pressure", "age"), True, True), Tier(("x1",)), Tier(("y", "x2"))
    knowledge = Knowledge(tiers, (Statement("x1", Relation.REQUIRED_EDGE, "blood pressure"),))
    text = format_knowledge(knowledge)
    assert [line for line in text.splitlines() if line and line[:2] != "//"] == [
        *("/knowledge", "addtemporal", "1* blood_pressure age", "2 x1", "3 y x2"),
        *("forbiddengroup", "blood_pressure age", "y x2", "requiredirect", "x1 blood_pressure"),
    ]
    assert parse_knowledge(text) == parse_knowledge(text, NAMES) == knowledge


def test_a_repeated_section_adds_to_the_first():
    text = "forbiddirect\nage y\naddtemporal\n1 x1\nforbiddirect\nx1 y\naddtemporal\n1 x2"
    assert said(text) == ["age has no edge to y", "x1 has no edge to y"]
    assert parse_knowledge(text).tiers == (Tier(("x1", "x2")),)


def test_tetrad_sees_nothing_of_statements_that_it_has_no_keyword_for():
    own = Statement("a", Relation.CAUSES, "b"), Statement("b", Relation.DOES_NOT_CAUSE, "c")
    lines = format_knowledge(Knowledge((), own, ("a",))).splitlines()
    assert [line for line in lines if line and line[:2] != "//"] == ["/knowledge", "addtemporal"]


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        (Knowledge(randomized=("a*b",)), r"'a\*b'"),
        (Knowledge(randomized=("a b", "a_b")), "cannot tell 'a b' from 'a_b'"),
        (Knowledge(statements=tuple(Statement("a", r, "b") for r in Relation)), "both required"),
    ],
)
def test_what_would_change_meaning_is_not_written(knowledge, message):
    with pytest.raises(InputError, match=message):
        format_knowledge(knowledge)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,y\n1,2", "not a knowledge file"),
        ("age y\nforbiddirect", "Line 1: Expected one of"),
        ("addtemporal\nage", "Line 2: A tier starts with its number"),
        ("addtemporal\n1 age\n2 agee", "Line 3: No variable is named 'agee'. The nearest is 'age'"),
        ("addtemporal\n1 z*", "No variable is named"),
        ("addtemporal\n1 x1\n2 x*", "Line 3: 'x1' is in tier 1 too"),
        ("addtemporal\ntierstructure lab", "Only one set of tiers"),
        ("forbiddirect\nage y x1", "two names"),
        ("forbiddirect\nage AGE", "to itself"),
        ('forbiddirect\n"age y', "not closed"),
        ("forbiddengroup\nage\nrequiredirect\nage y", "line of effects"),
        ("// lvida: cause age y", "Expected causes"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_knowledge(text, NAMES)


def test_wildcards_need_names_and_have_a_limit():
    with pytest.raises(InputError, match="needs a graph or data"):
        parse_knowledge("addtemporal\n1 x*")
    for text in "forbiddirect\n* *", "addtemporal\n" + "1 *\n" * 2_000:
        with pytest.raises(LimitError):
            parse_knowledge(text, [f"v{number}" for number in range(1_001)])


@needs_shared
@pytest.mark.parametrize(
    ("name", "tiers", "statements"),
    [
        ("cites", [2, 1, 2, 2], 0),
        ("airfoil", [3, 2, 1], 0),
        ("auto-mpg", [3, 1, 1, 1, 2], 0),
        ("sachs", [0, 0, 0], 20),
        ("tiers_from_zero", [8, 5], 0),
    ],
)
def test_reference_files(name, tiers, statements):
    path = SHARED / "files" / "knowledge" / f"{name}.txt"
    knowledge = lvida.read_knowledge(path)
    assert [len(tier.names) for tier in knowledge.tiers] == tiers
    assert len(knowledge.statements) == statements
    assert parse_knowledge(format_knowledge(knowledge)) == knowledge
    assert looks_like_knowledge(path.read_text())


@pytest.mark.parametrize("lead", ["# lvida:", "//lvida", "// LVIDA :"])
def test_a_statement_is_not_lost_to_a_slip_in_its_lead(lead):
    found = parse_knowledge(f"addtemporal\n1. age\n2) y\n// lvida is used\n{lead} randomized x1")
    assert [tier.names for tier in found.tiers] == [("age",), ("y",)]
    assert found.randomized == ("x1",)
