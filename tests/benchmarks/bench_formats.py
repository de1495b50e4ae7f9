"""Reading and writing graphs and knowledge, and repair."""

import io
import random
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import SHARED, Row, command, scaling, seconds

import lvida
from lvida.files.knowledge import parse_knowledge
from lvida.simulation import random_dag

TOKENS = "-->", "<--", "<->", "o->", "<-o", "o-o"


def pag(size):
    return lvida.to_pag(random_dag(size, size // 10, 3, 1))


def spoiled(size):
    """A PAG in which one edge in ten has marks drawn at random."""
    rng = random.Random(size)
    graph = pag(size)
    chosen = (edge for edge in graph.edges if rng.random() < 0.1)
    return graph.with_edges(lvida.Edge.of(e.a, rng.choice(TOKENS), e.b) for e in chosen)


def reading(key, size):
    return partial(lvida.parse_drawing, lvida.format_graph(pag(size), key))


def knowledge(size):
    names = [f"v{number}" for number in range(size)]
    text = "forbiddirect\n" + "".join(f"V{k} v{k - 1}\n" for k in range(1, size))
    return partial(parse_knowledge, text, names)


def benchmarks():
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder) / "small.txt"
        lvida.write_graph(pag(14), small)
        yield Row("read a file of 14 nodes", seconds(lambda: lvida.read_graph(small)), target=1e-3)
        yield Row("convert it, whole command", *command("convert", small, Path(folder) / "g.dot"))
    for key in "tetrad", "dagitty", "dot", "edges":
        yield from scaling(f"read {key}, {{:,}} nodes", 500, partial(reading, key))
    text = lvida.format_graph(pag(2_000), "causal-learn")
    yield Row(
        "read a matrix of 2,000 nodes",
        seconds(lambda: lvida.parse_drawing(text)),
        peer=("numpy.loadtxt, the array alone", seconds(lambda: np.loadtxt(io.StringIO(text)))),
    )
    yield from scaling("read {:,} statements of knowledge", 500, knowledge)
    yield from scaling(
        "repair {:,} nodes, a tenth of the edges spoiled",
        100,
        lambda size: partial(lvida.repair, spoiled(size)),
    )
    if SHARED.is_dir():
        learned = lvida.read_graph(SHARED / "files/graphs/clmatrix_andes.txt", names="numbered")
        yield Row("repair FCI's graph of 223 nodes", seconds(lambda: lvida.repair(learned)))
