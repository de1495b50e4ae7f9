"""Works a canvas with real mouse and key events."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lvida import Drawing, Graph
from lvida.study import Study
from lvida_gui.canvas.canvas import Canvas

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Driver:
    """Points are places in the drawing, as complex numbers, or the names of nodes."""

    def __init__(self, document, size=(800, 600)):
        self.document = document
        self.canvas = Canvas(document)
        self.view, self.scene = self.canvas.view, self.canvas.scene
        self.canvas.resize(*size)
        self.canvas.show()
        self.canvas.activateWindow()
        QTest.qWaitForWindowActive(self.canvas)
        self.view.setFocus()

    def load(self, graph, study=None, **positions):
        graph = graph if isinstance(graph, Graph) else Graph.of(*graph.split(","))
        self.document.reset(Study(Drawing(graph, positions), **study or {}))
        self.settle()

    def settle(self):
        QApplication.processEvents()
        while self.canvas.busy:
            QApplication.processEvents()

    @property
    def edges(self):
        return sorted(map(str, self.document.study.graph.edges))

    @property
    def steps(self):
        stack = self.document.undo_stack
        return [stack.text(index) for index in range(stack.index())]

    @property
    def selected(self):
        return self.scene.selection.parts

    def rim(self, name):
        box = self.scene.sketch.boxes[name]
        return box.centre - 1j * (box.radius - 1)

    def handle(self, node, other):
        return self.scene.sketch.mark_centre((node, other))

    def pixel(self, point):
        return self.view.from_scene(self.scene.places[point] if isinstance(point, str) else point)

    def send(self, kind, point, button=LEFT, held=PLAIN):
        position, surface = self.pixel(point), self.view.viewport()
        down = NO_BUTTON if kind == QEvent.Type.MouseButtonRelease else button
        changed = NO_BUTTON if kind == QEvent.Type.MouseMove else button
        event = QMouseEvent(kind, position, surface.mapToGlobal(position), changed, down, held)
        QApplication.sendEvent(surface, event)

    def hover(self, point):
        self.send(QEvent.Type.MouseMove, point, NO_BUTTON)

    def press(self, point, **how):
        self.send(QEvent.Type.MouseButtonPress, point, **how)

    def move(self, point, **how):
        self.send(QEvent.Type.MouseMove, point, **how)

    def release(self, point, **how):
        self.send(QEvent.Type.MouseButtonRelease, point, **how)

    def click(self, point, **how):
        self.press(point, **how)
        self.release(point, **how)

    def double_click(self, point):
        self.click(point)
        self.send(QEvent.Type.MouseButtonDblClick, point)
        self.release(point)

    def drag(self, start, end, **how):
        self.press(start, **how)
        self.move(end, **how)
        self.release(end, **how)

    def wheel(self, position, turn, phase=Qt.ScrollPhase.NoScrollPhase):
        event = QWheelEvent(
            position, QPointF(), QPoint(), QPoint(0, turn), NO_BUTTON, PLAIN, phase, False
        )
        QApplication.sendEvent(self.view.viewport(), event)

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget(), sequence)

    def enter(self, text):
        """Type a line into the field that has the focus."""
        QTest.keyClicks(QApplication.focusWidget(), text)
        QTest.keyClick(
            QApplication.activePopupWidget() or QApplication.focusWidget(), Qt.Key.Key_Return
        )
