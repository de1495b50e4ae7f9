"""The process that runs the window's jobs, and the messages that pass to and from it.

It is apart from the `worker` package so that the process never loads Qt.
"""

from __future__ import annotations

import contextlib
import inspect
import io
import pickle
import select
import socket
import struct
import time
import traceback
from enum import Enum, auto
from typing import Any

import numpy as np

from lvida.errors import Cancelled, InputError
from lvida.trust.processes import follow_parent
from lvida_gui.garbage import collect_rarely

_REPORT_INTERVAL = 0.05
_LENGTH = struct.Struct("!Q")


class Reply(Enum):
    """What the engine says. Each comes with one value."""

    READY = auto()
    PROGRESS = auto()  # the stage and the fraction done
    VALUE = auto()
    REFUSED = auto()  # an InputError
    FAULT = auto()  # a traceback
    CANCELLED = auto()


def send(link: socket.socket, message: object) -> None:
    """Arrays go straight from their own memory: copying a large table would stall the window."""
    buffers: list[pickle.PickleBuffer] = []
    head = pickle.dumps(message, protocol=5, buffer_callback=buffers.append)
    link.sendall(_LENGTH.pack(len(buffers)))
    for part in (memoryview(head), *(buffer.raw() for buffer in buffers)):
        link.sendall(_LENGTH.pack(part.nbytes))
        link.sendall(part)


def receive(link: socket.socket) -> Any:
    def read(size: int) -> memoryview:
        whole = rest = np.empty(size, np.uint8).data
        while rest:
            if not (count := link.recv_into(rest)):
                raise ConnectionResetError
            rest = rest[count:]
        return whole

    def length() -> int:
        return int(_LENGTH.unpack(read(_LENGTH.size))[0])

    head, *buffers = [read(length()) for _ in range(1 + length())]
    return pickle.loads(head, buffers=buffers)


def serve(link: socket.socket, stop: Any) -> None:
    """Run one call after another. The window sets the shared flag `stop` to cancel one."""
    follow_parent()
    collect_rarely()
    held: dict[int, object] = {}
    with contextlib.suppress(ConnectionError):
        if not select.select([link], [], [], 0)[0]:
            import pandas  # noqa: F401 - idle time, which the first table would otherwise cost
        send(link, (Reply.READY, None))
        while True:
            keep, new, call = receive(link)
            held = {key: held[key] for key in keep} | new
            try:
                send(link, (Reply.VALUE, _run(link, stop, call, held)))
            except Cancelled:
                send(link, (Reply.CANCELLED, None))
            except InputError as error:
                send(link, (Reply.REFUSED, error))
            except MemoryError:
                send(link, (Reply.REFUSED, InputError("There is not enough memory for this.")))
            except Exception:
                send(link, (Reply.FAULT, traceback.format_exc()))


def _run(link: socket.socket, stop: Any, call: bytes, held: dict[int, object]) -> object:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: int) -> object:
            return held[key]

    reported = time.monotonic()

    def progress(stage: str, fraction: float) -> None:
        nonlocal reported
        if stop.value:
            raise Cancelled
        if time.monotonic() - reported > _REPORT_INTERVAL:
            reported = time.monotonic()
            send(link, (Reply.PROGRESS, (stage, fraction)))

    function, args, kwargs = Unpickler(io.BytesIO(call)).load()
    if "progress" in inspect.signature(function).parameters:
        kwargs["progress"] = progress
    return function(*args, **kwargs)
