"""Run algorithms in a process of their own, so that one that hangs or crashes can be stopped and costs one graph."""

import faulthandler
import functools
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from cbval.analysis.algorithms import BENCHMARKED, find_algorithm
from cbval.core.errors import InputError, type_name
from cbval.core.graph import Graph
from cbval.core.partition import Cover, as_clustering

Failure = Literal["", "raised", "timed out", "crashed", "no clustering", "not scored", "not run"]

_IDLE_SECONDS, _ORPHAN_SECONDS, _LOADING_SECONDS = 30, 5, 600
_LONGEST_DETAIL = 300


@dataclass(frozen=True)
class Entrant:
    """An algorithm as it travels. ``pickled`` holds a function or a built-in's name, to be found on ``path``."""

    name: str
    pickled: bytes
    path: tuple[str, ...]
    #: How a command names it, where its code comes from, and a digest that changes with that code.
    target: str
    source: str
    fingerprint: str
    #: Where its file lies, if it was named by its file.
    folder: str = ""


class Attempt(NamedTuple):
    """What one call found and how long it took, or else how it failed."""

    found: Cover | None = None
    seconds: float = np.nan
    failure: Failure = ""
    detail: str = ""


class Sandbox:
    """A child process, started when it is needed. It guards against accidents, not against malice.

    It imports from ``folder`` first. Two versions of an algorithm may have helpers of the same name, so the files of
    each folder get a process of their own.
    """

    def __init__(self, folder: str = "") -> None:
        self._folder = folder
        self._process: Any = None
        self._loaded: set[Entrant] = set()

    def run(self, entrant: Entrant, graph: Graph, seed: int, timeout: float) -> Attempt:
        attempt = self._attempt(entrant, graph, seed, timeout)
        # The process may have been killed from outside, or damaged by another algorithm.
        return self._attempt(entrant, graph, seed, timeout) if attempt.failure == "crashed" else attempt

    def stop(self) -> None:
        if self._process:
            _kill(self._process)
            with suppress(OSError), self._process:  # Closes the pipes, and waits.
                pass
        self._process, self._loaded = None, set()

    def _attempt(self, entrant: Entrant, graph: Graph, seed: int, timeout: float) -> Attempt:
        if self._process and self._process.poll() is not None:
            self.stop()
        if entrant not in self._loaded:  # Its imports are not charged to it.
            loading = self._ask(entrant, _LOADING_SECONDS)
            if loading.failure:
                raise InputError(f"{entrant.name} cannot be loaded in another process: {loading.detail}")
            self._loaded.add(entrant)
        return self._ask((entrant.name, graph, seed), timeout)

    def _ask(self, request: object, timeout: float) -> Attempt:
        if self._process is None:
            path = [self._folder, *sys.path] if self._folder else sys.path
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # With one hash seed, the order of a set of strings is the same in every run.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(path), "PYTHONHASHSEED": "0"},
                start_new_session=True,
            )
        process, started = self._process, time.monotonic()
        alarm = threading.Timer(timeout, _kill, [process])
        alarm.daemon = True
        try:
            alarm.start()
            pickle.dump((request, timeout), process.stdin)
            process.stdin.flush()
            attempt: Attempt = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            if time.monotonic() - started >= timeout:
                return Attempt(failure="timed out", detail=f"It had not returned after {timeout:g} s.")
            return Attempt(failure="crashed", detail=f"Its process ended with status {process.returncode}.")
        finally:
            alarm.cancel()
        return attempt


def _kill(process: Any) -> None:
    """With any programs that the algorithm started."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)


#: Starting a process takes longer than most runs, so each thread keeps its own between the graphs of one benchmark.
_idle: dict[tuple[str, str, int], tuple[Sandbox, threading.Timer]] = {}


@contextmanager
def sandbox(benchmark: str, folder: str) -> Iterator[Sandbox]:
    key = benchmark, folder, threading.get_ident()
    box, expiry = _idle.pop(key, (Sandbox(folder), None))
    if expiry:
        expiry.cancel()
    try:
        yield box
    except BaseException:
        box.stop()
        raise
    expiry = threading.Timer(_IDLE_SECONDS, _release, [key])
    expiry.daemon = True
    _idle[key] = box, expiry
    expiry.start()


def release(benchmark: str) -> None:
    """Stop this process's idle sandboxes. Those of other workers expire."""
    for key in list(_idle):
        if key[0] == benchmark:
            _release(key)


def _release(key: tuple[str, str, int]) -> None:
    if kept := _idle.pop(key, None):
        box, expiry = kept
        expiry.cancel()
        box.stop()


def serve() -> None:
    """The child's side: answer requests until the parent closes the pipe."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What an algorithm reads or prints, in any language, must stay out of the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    loaded: dict[str, _Timed] = {}
    with suppress(EOFError, BrokenPipeError):
        while True:
            request, timeout = pickle.load(requests)
            # If the parent is killed, nobody else would stop an algorithm that hangs.
            faulthandler.dump_traceback_later(timeout + _ORPHAN_SECONDS, exit=True)
            try:
                if isinstance(request, Entrant):
                    sys.path += [each for each in request.path if each not in sys.path]
                    loaded[request.name], attempt = _Timed(pickle.loads(request.pickled)), Attempt()
                else:
                    name, graph, seed = request
                    attempt = loaded[name].run(graph, seed)
            except BaseException as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                words = traceback.format_exception_only(error)[0].strip()[:_LONGEST_DETAIL]
                attempt = Attempt(
                    failure="raised", detail=f"{words} ({Path(place.filename).name}, line {place.lineno})"
                )
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(attempt, replies)
            replies.flush()


class _Timed:
    """An algorithm with a clock. That of a user's function starts once its NetworkX graph is built."""

    def __init__(self, origin: str | Callable[..., Any]) -> None:
        self.started = 0.0
        self.algorithm = BENCHMARKED[origin] if isinstance(origin, str) else find_algorithm(self._restarting(origin))

    def _restarting(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function, updated=())
        def call(*arguments: Any, **options: Any) -> Any:
            self.started = time.perf_counter()
            return function(*arguments, **options)

        return call

    def run(self, graph: Graph, seed: int) -> Attempt:
        self.started = time.perf_counter()
        returned = self.algorithm(graph, seed, 1.0)
        seconds = time.perf_counter() - self.started
        try:
            found = as_clustering(returned, graph)
        except InputError as error:
            detail = "It returned None." if returned is None else f"It returned a {type_name(returned)}. {error}"
            return Attempt(failure="no clustering", detail=detail[:_LONGEST_DETAIL])
        if not len(found.codes):
            return Attempt(failure="no clustering", detail="It returned only empty communities.")
        vertices = found.vertices if isinstance(found, Cover) else np.arange(graph.n)
        return Attempt(Cover(vertices, found.codes.astype(np.int64), range(len(found.clusters))), seconds)
