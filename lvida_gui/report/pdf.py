"""The report as numbered pages, painted into a PDF or into pictures for a preview."""

from __future__ import annotations

from collections.abc import Collection

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF, Qt
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPainter, QPdfWriter

from lvida import Drawing, InputError, Result, Study, __version__
from lvida.files import PathLike
from lvida.graphics import LIGHT
from lvida.progress import Progress, part, silent
from lvida.results import PROGRAM, result_title
from lvida_gui.painting.figure import open_buffer, store
from lvida_gui.painting.shapes import RULER
from lvida_gui.report.flow import LEFT, MARGIN, RIGHT, Flow, Ink, require_fonts
from lvida_gui.report.focus import Focus
from lvida_gui.report.sections import SECTIONS, Section

PAPERS = {"a4": QPageSize.PageSizeId.A4, "letter": QPageSize.PageSizeId.Letter}
_DPI = 96
_STAGE = "Making the report"


def default_title(result: Result) -> str:
    return "Causal effects" if result.graph.is_diagram else "Bounds on causal effects"


class Report:
    """The figure shows `result.graph`; `drawing` lends it a layout and the roles to lead with."""

    def __init__(
        self,
        result: Result,
        drawing: Drawing | None,
        paper: str,
        sections: Collection[str],
        title: str,
        progress: Progress,
    ) -> None:
        if paper not in PAPERS:
            raise InputError(f"There is no paper {paper!r}. Choose from {', '.join(PAPERS)}.")
        if unknown := [key for key in sections if key not in SECTIONS]:
            raise InputError(
                f"There is no section {unknown[0]!r}. Choose from {', '.join(SECTIONS)}."
            )
        require_fonts()
        self.title = title.strip() or default_title(result)
        self.paper = QPageSize(PAPERS[paper])
        self.size = QSizeF(self.paper.sizePixels(_DPI))
        flow = Flow(self.size)
        flow.paragraph(self.title, 24, after=0)
        source = [result.data.source] if result.data and result.data.source else []
        flow.paragraph(" · ".join([result_title(result), *source]), muted=True, after=0)
        focus = Focus(result, drawing, silent)
        waiting = [section for key, section in SECTIONS.items() if key in sections]
        waiting = [section for section in waiting if section.applies(result)]
        while waiting:
            done = 0.6 * (1 - len(waiting) / len(sections))
            focus.progress = part(progress, _STAGE, done, done)
            focus.progress(_STAGE, 0)
            section, flow = _add_next(flow, focus, waiting)
            waiting.remove(section)
        self._flow = flow

    def __len__(self) -> int:
        return len(self._flow.pages)

    def paint(self, painter: QPainter, page: int) -> None:
        ink = Ink(painter)
        for y, draw in self._flow.pages[page]:
            with ink.moved(MARGIN, MARGIN + y):
                draw(ink)
        foot, right = self.size.height() - MARGIN / 2 - 4, self.size.width() - MARGIN
        title = RULER.fitted(self.title, 0.45 * self.size.width(), 10)
        ink.text(MARGIN, foot, f"{title} · {PROGRAM} {__version__}", LEFT, 10, LIGHT.muted)
        ink.text(right, foot, f"Page {page + 1} of {len(self)}", RIGHT, 10, LIGHT.muted)


def _add_next(flow: Flow, focus: Focus, waiting: list[Section]) -> tuple[Section, Flow]:
    """Write the first section, or a later picture that fills a gap which the first would leave."""
    tried = []
    for section in [waiting[0], *(s for s in waiting[1:] if s.floats and waiting[0].floats)]:
        trial = flow.fork()
        trial.heading(section.title_for(focus.result))
        section.write(trial, focus)
        if len(trial.pages[len(flow.pages) - 1]) > len(flow.pages[-1]):
            return section, trial
        tried.append((section, trial))
    return tried[0]


def write_report(
    result: Result,
    path: PathLike,
    drawing: Drawing | None = None,
    paper: str = "a4",
    sections: Collection[str] = tuple(SECTIONS),
    title: str = "",
    progress: Progress = silent,
    *,
    study: Study | None = None,
) -> None:
    """Write the report, whole or not at all. It needs no display.

    A `study` is not needed. If one is given, its data must be those behind the result.
    """
    if study:
        result.require_own(study.data, study.preparation)
    report = Report(result, drawing, paper, sections, title, progress)
    buffer = open_buffer()
    writer = QPdfWriter(buffer)
    writer.setPageSize(report.paper)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_DPI)
    writer.setCreator(f"{PROGRAM} {__version__}")
    writer.setTitle(report.title)
    with QPainter(writer) as painter:
        for page in range(len(report)):
            progress(_STAGE, 0.6 + 0.4 * page / len(report))
            if page:
                writer.newPage()
            report.paint(painter, page)
    store(buffer.data(), path)


def preview_pages(
    result: Result,
    drawing: Drawing | None,
    paper: str,
    sections: Collection[str],
    title: str,
    width: int,
    progress: Progress = silent,
) -> list[bytes]:
    """Each page as a PNG picture, `width` pixels wide."""
    report = Report(result, drawing, paper, sections, title, progress)
    scale, pages = width / report.size.width(), []
    for page in range(len(report)):
        progress(_STAGE, 0.6 + 0.4 * page / len(report))
        image = QImage((report.size * scale).toSize(), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            report.paint(painter, page)
        buffer = QBuffer()
        packer = QImageWriter(buffer, b"png")
        packer.setCompression(15)
        packer.write(image)
        pages.append(bytes(buffer.data().data()))
    return pages
