"""Writes a command so that the user can paste it into their own shell."""

import os
import re
import shlex
from collections.abc import Iterable

ON_WINDOWS = os.name == "nt"

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")


def join(words: Iterable[str]) -> str:
    return " ".join(map(_quote_for_windows, words)) if ON_WINDOWS else shlex.join(words)


def _quote_for_windows(word: str) -> str:
    """Double quotes are the only kind that both cmd and PowerShell know.

    Inside them, PowerShell would still act on `$`, a backtick or a curly quote. Its escape is harmless in cmd.
    """
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    word = re.sub("[$`\u201c\u201d\u201e]", r"`\g<0>", word)
    word = re.sub(r'\\+(?="|$)', r"\g<0>\g<0>", word)  # or the program would take the next quote for a letter
    return '"' + word.replace('"', '""') + '"'
