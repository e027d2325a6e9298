"""Keeps a stranger's world from reading, or showing in a CI log, the files that lie outside the project.

`--root` refuses to read them at all. Without it they load, but no message quotes them.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

from pegasus.errors import PegasusError, Problem
from pegasus.saving import is_inside
from pegasus.world.names import key
from pegasus.world.schema import TAGS

NOT_QUOTED = (
    "it lies outside the working directory and the world's folder, so nothing in it is quoted; "
    "to read more, run Pegasus from a folder that holds it"
)
_WORD = re.compile(r"[^\W_]+")
_SUGGESTION = re.compile(r"; (did you mean|expected) .*")
_SCHEMA_WORDS = {word for name, tag in TAGS.items() for text in (name, *tag.fields) for word in _WORD.findall(text)}
_OWN_SHORT_WORD = re.compile("[a-z]{1,3}")  # such as the `the` or `of` that a message and a monster's name both have

_roots: ContextVar[tuple[Path, ...]] = ContextVar("roots", default=())


@contextmanager
def confined_to(root: str | os.PathLike[str] | None) -> Iterator[None]:
    """Within this block, no file of a world is read from outside `root`. `None` adds no limit."""
    if root is not None and not Path(root).is_dir():
        raise PegasusError(f"--root {os.fspath(root)}: there is no such folder")
    token = _roots.set(_roots.get() if root is None else (*_roots.get(), Path(root)))
    try:
        yield
    finally:
        _roots.reset(token)


def why_forbidden(path: Path) -> str | None:
    """The reason that this path may not be read, if there is one."""
    return next((f"it lies outside --root {root}" for root in _roots.get() if not is_inside(path, root)), None)


def is_outside(path: Path, world_file: Path) -> bool:
    """Whether the path, with links followed, is outside both the world's folder and the working directory."""
    with suppress(FileNotFoundError):  # the working directory may have been removed
        return not (is_inside(path, world_file.parent) or is_inside(path, Path()))
    return True


@dataclass(frozen=True)
class Secrets:
    """What the messages about one world must not quote: its outside files, and the words that only they hold."""

    files: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()

    @classmethod
    def of(cls, files: Iterable[str], outside_texts: Iterable[str], inside_texts: Iterable[str]) -> "Secrets":
        return cls(frozenset(files), frozenset(_words(outside_texts) - _words(inside_texts) - _SCHEMA_WORDS))

    def conceal(self, problems: Iterable[Problem]) -> list[Problem]:
        """The problems as they may be shown. An outside file keeps only its first of each kind."""
        shown: dict[object, Problem] = {}
        for problem in problems:
            if problem.file in self.files:
                message = f"this file has a problem ({problem.code}), but {NOT_QUOTED}"
                shown.setdefault((problem.file, problem.code), replace(problem, message=message))
            else:
                shown[problem] = replace(problem, message=self._mask(problem)) if self.words else problem
        return list(shown.values())

    def _mask(self, problem: Problem) -> str:
        """A problem elsewhere may still suggest an outside id, or quote a value that it builds on."""
        typed, message = _words([problem.file]), problem.message  # the "file" of an override is what the user typed
        if (suggestion := _SUGGESTION.search(message)) and _words([suggestion[0]]) & self.words:
            message = message[: suggestion.start()]

        def mask(word: re.Match[str]) -> str:
            is_cut = message.startswith("...", word.end()) or message.endswith("...", 0, word.start())
            is_secret = key(word[0]) in self.words and key(word[0]) not in typed
            return "***" if is_cut or (is_secret and not _OWN_SHORT_WORD.fullmatch(word[0])) else word[0]

        return _WORD.sub(mask, message)


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _WORD.findall(key(text))}
