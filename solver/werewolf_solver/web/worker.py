"""A process that runs functions for the server, one at a time, within an allowance.

It is killed if a call is cancelled or overspends, and it ends by itself once its standard input
closes, so that not even a killed server leaves it behind.
"""

import asyncio
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

import psutil

from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver.web.limits import GIBIBYTE, Allowance

T = TypeVar("T")

_HEADER = 8
_WATCH_SECONDS = 0.25
_NICENESS = 10


class WorkError(Exception):
    """A call failed through no fault of the request."""


class _MemoryLimitError(TooLargeError):
    pass


def _framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_HEADER) + data


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [*process.children(recursive=True), process]
    return []


def _size(pid: int) -> int:
    with suppress(psutil.Error):
        return sum(process.memory_info().rss for process in _family(pid))
    return 0


def _kill(pid: int) -> None:
    for process in _family(pid):
        with suppress(psutil.Error):
            process.kill()


class Worker:
    """Starts its process when first called. One in the `background` yields the processor.

    It joins a `crew`, whose members share the memory of their allowance.
    """

    def __init__(self, allowance: Allowance, crew: list["Worker"], background: bool = False):
        crew.append(self)
        self._allowance, self._crew, self._background = allowance, crew, background
        self._weighed = 0.0
        self._process: Process | None = None
        self._turn = asyncio.Lock()

    async def call(
        self,
        function: Callable[[], T],
        progress: Callable[[str], None] = lambda line: None,
        wanted: Callable[[], bool] = lambda: True,
    ) -> T:
        """What the function returns. It is cancelled if it is not `wanted` when its turn comes."""
        async with self._turn:
            if not wanted():
                raise asyncio.CancelledError
            if self._process is not None:
                # What earlier calls left in the process may be at fault, so a new one tries again.
                with suppress(_MemoryLimitError, WorkError):
                    return await self._attempt(function, progress)
            return await self._attempt(function, progress)

    async def end(self) -> None:
        """Kill the process, and any that it has started."""
        process, self._process = self._process, None
        if process is not None:
            if process.returncode is None:
                _kill(process.pid)
            await process.communicate()

    async def _attempt(self, function: Callable[[], T], progress: Callable[[str], None]) -> T:
        if self._process is None:
            # In a process group of its own, since Ctrl-C is for the server.
            command = (sys.executable, "-P", "-m", __name__, *["nice"] * self._background)
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, process_group=0
            )
        exchange = asyncio.create_task(_exchange(self._process, function, progress))
        try:
            await self._watch(exchange)
            answer: T | InputError = exchange.result()
        except BaseException:
            exchange.cancel()
            await asyncio.gather(exchange, return_exceptions=True)
            await self.end()
            raise
        if isinstance(answer, InputError):
            raise answer
        return answer

    async def _watch(self, exchange: asyncio.Task[Any]) -> None:
        seconds = self._allowance.seconds
        deadline = time.monotonic() + seconds
        while not exchange.done():
            if time.monotonic() > deadline:
                raise TooLargeError(f"This was stopped at its time limit of {seconds:g} seconds.")
            if time.monotonic() - self._weighed >= _WATCH_SECONDS:
                await self._weigh()
            await asyncio.wait([exchange], timeout=_WATCH_SECONDS)

    async def _weigh(self) -> None:
        """If the crew is too large, an idle one goes, as it holds only caches; else the largest."""
        self._weighed, most = time.monotonic(), self._allowance.gibibytes
        sizes = {one: _size(one._process.pid) for one in self._crew if one._process is not None}
        if sum(sizes.values()) > most * GIBIBYTE:
            victim = max(sizes, key=lambda one: (not one._turn.locked(), sizes[one]))
            if victim is self:
                raise _MemoryLimitError(f"This was stopped at its memory limit of {most:.3g} GiB.")
            if not victim._turn.locked():
                await victim.end()


async def _exchange(process: Process, function: object, progress: Callable[[str], None]) -> Any:
    assert process.stdin is not None and process.stdout is not None
    try:
        process.stdin.write(_framed(function))
        await process.stdin.drain()
        while True:
            size = int.from_bytes(await process.stdout.readexactly(_HEADER))
            kind, content = pickle.loads(await process.stdout.readexactly(size))
            if kind == "answer":
                return content
            if kind == "failure":
                raise WorkError(f"The solver failed: {content}")
            progress(content)
    except (EOFError, ConnectionError):
        raise WorkError("The solver's process died, perhaps for lack of memory.") from None


class _Server:
    """The server, as the worker's process sees it."""

    pipe: IO[bytes]
    _lock = threading.Lock()

    @classmethod
    def send(cls, kind: str, content: object) -> None:
        with cls._lock:
            cls.pipe.write(_framed((kind, content)))
            cls.pipe.flush()


def report(line: str) -> None:
    """In a worker: pass a line of progress to the caller."""
    _Server.send("progress", line)


def _listen(calls: "queue.SimpleQueue[bytes]") -> None:
    while size := int.from_bytes(sys.stdin.buffer.read(_HEADER)):
        calls.put(sys.stdin.buffer.read(size))
    _kill(os.getpid())


def _work() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if "nice" in sys.argv and sys.platform != "win32":
        os.nice(_NICENESS)
    _Server.pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must stay out of the pipe.
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            try:
                _Server.send("answer", pickle.loads(calls.get())())
            except InputError as error:
                _Server.send("answer", InputError(str(error)))
            except Exception as error:
                traceback.print_exc()
                _Server.send("failure", f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    from werewolf_solver.web import worker  # The copy of this module that tasks report to.

    worker._work()
