"""Lets a command use every core for work on runs that needs no database, with the results of one process."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

_MOST_PROCESSES = 8  # The command itself, which does all the storing, cannot keep more of them busy.
_CALLS_AHEAD = 4  # For each process. It bounds the runs that are in memory at once.
_ALLOCATIONS_PER_COLLECTION = 50_000  # At Python's 700, the garbage collector goes through each parsed run many times.
_pool: ContextVar[ProcessPoolExecutor | None] = ContextVar("pool", default=None)
_made: ContextVar[Iterable["Made"]] = ContextVar("made", default=())


class Made(NamedTuple):
    """A call that was made before `results` was asked for it, since it was cheaper along with other work."""

    function: object
    arguments: tuple[Any, ...]
    result: Any


def results(
    function: Callable[[*_Arguments], _Result], calls: Iterable[tuple[_Key, tuple[*_Arguments]]]
) -> Iterator[tuple[_Key, _Result]]:
    """For each `(key, arguments)`, yield `(key, function(*arguments))`, in order. Keys stay in this process.

    Inside `on_every_core`, other processes make the calls, a few ahead. So the function must depend on its arguments
    alone, and be in a module that loads without Django.
    """
    pool = _pool.get()
    ahead: deque[tuple[_Key, tuple[*_Arguments], Future[_Result] | None]] = deque()
    most = _CALLS_AHEAD * cores() if pool else 0

    def oldest() -> tuple[_Key, _Result]:
        key, arguments, future = ahead.popleft()
        # The system may have killed a process, for want of memory. That is no fault of the run.
        if future is None or isinstance(future.exception(), BrokenExecutor):
            return key, function(*arguments)
        return key, future.result()

    for key, arguments in calls:
        future: Future[_Result] | None = None
        if known := next((each for each in _made.get() if each[:2] == (function, arguments)), None):
            future = Future()
            future.set_result(known.result)
        elif pool:
            with suppress(BrokenExecutor):
                future = pool.submit(function, *arguments)
        ahead.append((key, arguments, future))
        if len(ahead) > most:
            yield oldest()
    while ahead:
        yield oldest()


def made(function: Callable[[*_Arguments], object], *arguments: *_Arguments) -> Made:
    return Made(function, arguments, function(*arguments))


@contextmanager
def knowing(calls: Iterable[Made]) -> Iterator[None]:
    """Spare `results` these few calls."""
    token = _made.set(calls)
    try:
        yield
    finally:
        _made.reset(token)


@contextmanager
def on_every_core(*modules: str) -> Iterator[None]:
    """Start processes for `results`. They load these modules at once, while the caller goes on."""
    if cores() < 2:
        yield
        return
    # A fork would copy the locks of the secret scanner's threads, and Windows has none.
    pool = ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn"), _start, modules)
    token, thresholds = _pool.set(pool), gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # They inherit this, so Ctrl-C stops only the command.
        try:
            for _ in range(cores()):
                pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, handler)
        yield
    finally:
        _pool.reset(token)
        gc.set_threshold(*thresholds)
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MOST_PROCESSES)


def _start(*modules: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    for module in modules:
        import_module(module)
    gc.freeze()


def _end_with_the_command() -> None:
    """The pool's processes would wait forever for a command that was killed."""
    if command := multiprocessing.parent_process():
        command.join()
        os._exit(1)
