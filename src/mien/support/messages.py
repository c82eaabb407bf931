"""What long work tells its listeners, and how it is cancelled. Each thread has its own listeners."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from mien.errors import Cancelled


class Progress(NamedTuple):
    """``done`` of a task's ``total`` steps are finished."""

    task: str
    done: int
    total: int


class Message(NamedTuple):
    """Something that mien logged, at a level such as ``logging.WARNING``."""

    level: int
    text: str


Listener = Callable[[Progress | Message], object]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())
_cancels: ContextVar[tuple[threading.Event, ...]] = ContextVar("cancels", default=())
_notebooks: ContextVar[tuple[dict[str, int], ...]] = ContextVar("notebooks", default=())
_said: ContextVar[tuple[set[str], ...]] = ContextVar("said", default=())
_logger = logging.getLogger("mien")


@contextmanager
def listening(listener: Listener, cancel: threading.Event | None = None) -> Iterator[None]:
    """Call ``listener`` with each `Progress` and `Message` of the work that this thread does in the block.

    Once any thread sets ``cancel``, that work raises `Cancelled`. Blocks may be nested.
    """
    with _adding(_listeners, listener), _adding(_cancels, cancel or threading.Event()):
        yield


def check_cancelled() -> None:
    """Raise `Cancelled` if this thread's work has been. It is cheap enough for every frame."""
    if any(cancel.is_set() for cancel in _cancels.get()):
        raise Cancelled


def report_progress(task: str, done: int, total: int) -> None:
    """Tell the listeners how far a task has come, and stop there if it is cancelled."""
    for listener in _listeners.get():
        listener(Progress(task, done, total))
    check_cancelled()


def counted[Step](steps: Sequence[Step], task: str) -> Iterator[Step]:
    """Each step, with its progress reported."""
    for done, step in enumerate(steps):
        report_progress(task, done, len(steps))
        yield step
    report_progress(task, len(steps), len(steps))


def say(level: int, text: str) -> None:
    """Log a message, unless it is a repeat within `without_repeats`."""
    if not _is_repeat(text):
        _logger.log(level, "%s", text)


def note(level: int, text: str) -> None:
    """Say something about a clip that holds whenever it is read. The text starts with the clip's path."""
    for notes in _notebooks.get():
        notes[text] = level
    say(level, text)


def taken_notes() -> AbstractContextManager[dict[str, int]]:
    """Gather the level of each `note` of this thread and its workers, even a repeated or unlogged one."""
    return _adding(_notebooks, {})


def without_repeats(said: set[str]) -> AbstractContextManager[set[str]]:
    """Drop this thread's messages that are in ``said``, and add the others to it."""
    return _adding(_said, said)


def _is_repeat(text: str) -> bool:
    return any(text in said for said in _said.get())


@contextmanager
def _adding(stack: ContextVar[tuple[Any, ...]], item: Any) -> Iterator[Any]:
    _logger.addHandler(_relay)  # Does nothing, unless this is the first use or logging was set up anew.
    token = stack.set((*stack.get(), item))
    try:
        yield item
    finally:
        stack.reset(token)


class _Relay(logging.Handler):
    # Not `emit`, which holds a lock: one slow listener would stall every other thread.
    def handle(self, record: logging.LogRecord) -> bool:
        if _is_repeat(text := record.getMessage()):
            return False
        for said in _said.get():
            said.add(text)
        for listener in _listeners.get():
            listener(Message(record.levelno, text))
        # Python prints the warnings that find no handler, and this one must not count as one.
        is_heard = _listeners.get() or _logger.handlers != [self] or logging.root.handlers
        if not is_heard and logging.lastResort and record.levelno >= logging.lastResort.level:
            logging.lastResort.handle(record)
        return True


_relay = _Relay()
