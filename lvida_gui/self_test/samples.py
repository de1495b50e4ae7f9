"""A file for each reader that the application has no writer for."""

from __future__ import annotations

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from lvida.graph.graph import Graph

_ODF = "urn:oasis:names:tc:opendocument"


def data_files(frame: pd.DataFrame, folder: Path) -> list[Path]:
    """The same data in each format."""
    import pyreadstat

    names = "comma.csv", "book.xlsx", "book.ods", "spss.sav", "stata.dta", "covariance.txt"
    comma, excel, open_document, spss, stata, covariance = paths = [folder / n for n in names]
    frame.to_csv(comma, sep=";", decimal=",", index=False, encoding="utf-16")
    frame.to_excel(excel, index=False, engine="xlsxwriter")
    _write_open_document(frame, open_document)
    pyreadstat.write_sav(frame, str(spss))
    pyreadstat.write_dta(frame, str(stata))
    rows = (" ".join(map(repr, row[: i + 1])) for i, row in enumerate(frame.cov().values.tolist()))
    covariance.write_text("\n".join([str(len(frame)), " ".join(frame.columns), *rows]), "utf-8")
    return paths


def _write_open_document(frame: pd.DataFrame, path: Path) -> None:
    header = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>'
        for name in frame.columns
    )
    body = (
        "".join(f'<table:table-cell office:value-type="float" office:value="{v}"/>' for v in row)
        for row in frame.values.tolist()
    )
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in (header, *body))
    spaces = " ".join(f'xmlns:{n}="{_ODF}:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def tetrad_json(graph: Graph, path: Path) -> Path:
    edges = [
        {
            "node1": {"name": edge.a},
            "node2": {"name": edge.b},
            "endpoint1": edge.at_a.name,
            "endpoint2": edge.at_b.name,
        }
        for edge in graph.edges
    ]
    nodes = [{"name": name} for name in graph.names]
    path.write_text(json.dumps({"nodes": nodes, "edgesSet": edges}), "utf-8")
    return path


def nameless_array(path: Path) -> Path:
    """X1 o-> X2 <-o X3, as causal-learn holds it."""
    np.save(path, np.array([[0, 2, 0], [1, 0, 1], [0, 2, 0]]))
    return path
