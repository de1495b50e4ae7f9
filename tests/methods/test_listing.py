import json
import random
from itertools import combinations, islice, permutations

import numpy as np
import pandas as pd
import pytest

import definitions
import lvida
import published
import random_graphs
from lvida import Graph, Knowledge, LimitError, MagClass, MagList, Relation, Statement, estimate
from lvida.analysis import count_missing
from reference import SHARED, needs_shared

CASES = SHARED / "cases"


def clique(size):
    return Graph.of(*(f"V{a} o-o V{b}" for a, b in combinations(range(size), 2)))


def case(name):
    graph = lvida.read_graph(CASES / f"{name}.graph.txt")
    return graph, lvida.read_covariance(CASES / f"{name}.cov.txt")


@pytest.mark.parametrize("seed", range(12))
def test_zml_lists_the_class_that_the_definitions_give(seed):
    pag = lvida.to_pag(random_graphs.mag(random.Random(seed), 5, max_edges=6))
    listed = list(MagList(pag))
    assert len(listed) == len(set(listed))
    assert set(listed) == definitions.class_of(pag)


def test_zml_is_complete_under_drawn_marks_and_knowledge():
    rng = random.Random(0)
    for _ in range(250):
        drawing, knowledge, members, _ = published.random_class(rng, 400, known=0.7)
        listed = list(MagList(drawing, knowledge))
        assert len(listed) == len(members)
        assert set(listed) == set(members)


def test_zml_finds_members_that_no_allowed_flip_joins():
    # a must cause d, by b or by c, and the two ways exclude each other but for one MAG.
    graph = Graph.of("a o-o b", "a o-o c", "b o-o c", "b o-o d", "c o-o d")
    for statements in combinations(
        [Statement(x, Relation.CAUSES, y) for x, y in permutations("abcd", 2)], 2
    ):
        knowledge = Knowledge(statements=statements)
        if not lvida.check(graph, knowledge).problems:
            assert set(MagList(graph, knowledge)) == set(MagClass(graph, knowledge).members())


def test_a_bare_pag_needs_only_one_start(monkeypatch):
    monkeypatch.setattr(
        "lvida.equivalence.clauses.Formula.solutions", lambda self: iter([self.solve(self.root)])
    )
    assert len(set(MagList(clique(5)))) == 4231


def test_the_list_is_lazy_and_ignores_the_order_of_nodes():
    graph = Graph.of(*(f"A{i} o-o B{i}" for i in range(1500)))
    assert len(set(MagList(graph, first=5))) == 5
    assert len(set(islice(MagList(clique(8), first=10**6), 50))) == 50
    turned = clique(4).subgraph(clique(4).names[::-1])
    assert [mag.subgraph(turned.names) for mag in MagList(clique(4))] == list(MagList(turned))


@pytest.mark.parametrize("settings", [{"search": "enumerate"}, {"fit": "em"}])
def test_a_class_past_the_limit_is_refused_with_the_remedy(settings):
    graph = clique(7)
    with pytest.raises(LimitError, match=r"6,129,859 MAGs.*1,000,000.*default"):
        estimate(graph, lvida.Covariance(graph.names, np.eye(7)), **settings)
    with pytest.raises(LimitError, match="default search"):
        MagList(graph)


@pytest.mark.parametrize("seed", range(40))
def test_global_lv_ida_adjusts_for_d_sep_in_every_mag(seed):
    drawing, knowledge, members, data = published.random_class(random.Random(seed), 80)
    result = estimate(drawing, data, knowledge=knowledge, method="lv-ida", search="enumerate")
    local = estimate(drawing, data, knowledge=knowledge, method="lv-ida")
    plains, simple, extreme = list(map(definitions.Plain, members)), 0, 0
    for x, y in permutations(drawing.names, 2):
        expected = []
        for plain in plains:
            if x not in plain.ancestors[y]:
                expected.append(0)
            elif (given := published.d_sep(plain, x, y, x in knowledge.randomized)) is None:
                expected.append(np.nan)
            else:
                expected.append(definitions.regress(data.matrix, data.names, y, [x, *given])[0])
        np.testing.assert_allclose(published.multiset(result, x, y), np.sort(expected), atol=1e-10)
        assert result.effect(x, y)[4:8] == pytest.approx(local.effect(x, y)[4:8])
        simple += np.isnan(expected).sum()
        extreme += np.isnan(expected).all()
    for found in result, local:
        assert count_missing(found.table, found.class_size) == (lvida.ClassSize(simple), extreme)
        assert f"one MAG): {simple:,}." in found.notes[0]


def test_extreme_nas_of_sampled_pairs_are_an_upper_bound():
    pag = Graph.of(
        *("A o-> D", "A --> E", "A o-> F", "B <-> C", "B --> E", "G o-> B"),
        *("C <-> D", "C --> E", "D --> E", "D <-> F", "G o-> D", "E <-> F"),
    )
    assert estimate(pag, method="lv-ida").notes[0].endswith("every MAG): 1.")
    assert estimate(pag, method="lv-ida", budget=1).notes[0].endswith("every MAG): at most 1.")


def test_listing_reports_progress_while_it_finds_nothing_new():
    hub, stages = Graph.of(*(f"H o-o V{leaf}" for leaf in range(20))), []
    result = estimate(hub, search="enumerate", progress=lambda stage, _: stages.append(stage))
    assert stages.count("Listing MAGs") >= result.class_size.count == 41


def test_listing_agrees_with_the_default_search_for_chosen_pairs():
    rng = random.Random(1)
    for _ in range(80):
        drawing, knowledge, _, data = published.random_class(rng, 2000)
        x, y, z = rng.sample(drawing.names, 3)
        asked = {"knowledge": knowledge, "treatments": [x, z], "outcomes": y}
        listed = estimate(drawing, data, search="enumerate", **asked)
        pd.testing.assert_frame_equal(
            listed.to_frame(), estimate(drawing, data, **asked).to_frame()
        )


@needs_shared
@pytest.mark.parametrize("path", sorted(CASES.glob("r_reference/*.json")), ids=lambda p: p.name)
def test_the_multisets_of_the_authors_r_code(path):
    graph, data = case(f"r_reference/{path.name.split('.')[0]}")
    result = estimate(graph, data, method="lv-ida", search="enumerate")
    for pair, values in json.loads(path.read_text()).items():
        expected = np.sort(np.array(values, dtype=float))
        np.testing.assert_allclose(published.multiset(result, *pair.split()), expected, 0, 1e-8)


@needs_shared
def test_the_mags_that_the_r_code_misses():
    graph, _ = case("r_reference/p8_10")
    assert len(set(MagList(graph))) == 153
    assert set(MagList(graph)) == set(MagClass(graph).members())


@needs_shared
@pytest.mark.parametrize("path", sorted(CASES.glob("small/*.graph.txt")), ids=lambda p: p.name)
def test_listing_and_the_default_search_agree_on_the_small_cases(path):
    graph, data = case(f"small/{path.name.split('.')[0]}")
    listed = estimate(graph, data, search="enumerate").to_frame()
    pd.testing.assert_frame_equal(listed, estimate(graph, data).to_frame(), rtol=0, atol=1e-10)
