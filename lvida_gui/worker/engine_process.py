"""The process that runs the window's jobs, and the messages that pass to and from it.

It is apart from `pool` so that the process never loads Qt.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
import io
import itertools
import os
import pickle
import select
import socket
import struct
import time
import traceback
from collections.abc import Callable
from enum import Enum, auto
from typing import Any

import numpy as np

from lvida import Cancelled, Covariance, Dataset, InputError, Sample
from lvida.estimation import Estimator
from lvida.identification import Estimands
from lvida.processes import follow_parent
from lvida_gui.system.garbage import collect_rarely

_REPORT_INTERVAL = 0.05
_LENGTH = struct.Struct("!Q")
_LARGE = Dataset, Covariance, Sample, Estimands, Estimator
_keys = itertools.count()


class Reply(Enum):
    """What the engine says. Each comes with one value."""

    READY = auto()
    PROGRESS = auto()  # the stage and the fraction done
    INTERIM = auto()  # what a generator yields on the way to its value
    VALUE = auto()
    REFUSED = auto()  # an InputError
    FAULT = auto()  # a traceback
    CANCELLED = auto()


class Channel:
    """One end of the connection between the window and an engine process.

    A large object crosses it only once. Both ends keep the latest ones of each type, and later
    messages name them by key, so that an edit costs no copy of the data.
    """

    def __init__(self, end: socket.socket) -> None:
        self.socket = end
        self._held: dict[object, object] = {}

    def send(self, message: object) -> None:
        """Arrays go straight from their own memory, since copying them would stall the window."""
        held = {id(value): key for key, value in self._held.items()}
        used: dict[object, object] = {}

        class Pickler(pickle.Pickler):
            def reducer_override(self, value: object) -> Any:
                if not isinstance(value, _LARGE):
                    return NotImplemented
                key = held.get(id(value)) or (os.getpid(), next(_keys))
                used[key] = value
                return (_recall, (key,)) if id(value) in held else NotImplemented

        stream, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
        # By the time that `used` is reached, pickling the message has filled it.
        Pickler(stream, 5, buffer_callback=buffers.append).dump((message, used))
        self.socket.sendall(_LENGTH.pack(len(buffers)))
        for part in (stream.getbuffer(), *(buffer.raw() for buffer in buffers)):
            self.socket.sendall(_LENGTH.pack(part.nbytes))
            self.socket.sendall(part)
        self._keep(used)

    def receive(self) -> Any:
        held = self._held

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                if (module, name) == (__name__, _recall.__name__):
                    return held.__getitem__
                return super().find_class(module, name)

        head, *buffers = [self._read(self._length()) for _ in range(1 + self._length())]
        message, used = Unpickler(io.BytesIO(head), buffers=buffers).load()
        self._keep(used)
        return message

    def _keep(self, used: dict[object, object]) -> None:
        replaced = set(map(type, used.values()))
        self._held = {k: v for k, v in self._held.items() if type(v) not in replaced} | used

    def _length(self) -> int:
        return int(_LENGTH.unpack(self._read(_LENGTH.size))[0])

    def _read(self, size: int) -> memoryview:
        whole = rest = np.empty(size, np.uint8).data
        while rest:
            if not (count := self.socket.recv_into(rest)):
                raise ConnectionResetError
            rest = rest[count:]
        return whole


def _recall(key: object) -> object:
    """Stands in a message for an object that the other end holds."""
    raise LookupError(key)


def serve(end: socket.socket, stop: Any) -> None:
    """Run one call after another. The window sets the shared flag `stop` to cancel one."""
    follow_parent()
    collect_rarely()
    link = Channel(end)
    with contextlib.suppress(ConnectionError):
        for module in "pandas", "scipy.special":  # in idle time, ahead of the first table
            if not select.select([end], [], [], 0)[0]:
                importlib.import_module(module)
        link.send((Reply.READY, None))
        while True:
            call = link.receive()
            try:
                link.send((Reply.VALUE, _run(link, stop, *call)))
            except Cancelled:
                link.send((Reply.CANCELLED, None))
            except InputError as error:
                link.send((Reply.REFUSED, error))
            except MemoryError:
                link.send((Reply.REFUSED, InputError("There is not enough memory for this.")))
            except Exception:
                link.send((Reply.FAULT, traceback.format_exc()))


def _run(
    link: Channel,
    stop: Any,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> object:
    reported = time.monotonic()

    def progress(stage: str, fraction: float) -> None:
        nonlocal reported
        if stop.value:
            raise Cancelled
        if time.monotonic() - reported > _REPORT_INTERVAL:
            reported = time.monotonic()
            link.send((Reply.PROGRESS, (stage, fraction)))

    if "progress" in inspect.signature(function).parameters:
        kwargs["progress"] = progress
    value = function(*args, **kwargs)
    while inspect.isgenerator(value):
        try:
            link.send((Reply.INTERIM, next(value)))
        except StopIteration as end:
            return end.value
    return value
