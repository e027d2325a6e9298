"""Changes numbers in one of a project's files, and leaves every other byte as it is."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pegasus.errors import PegasusError
from pegasus.world.problems import Source
from pegasus.world.values import format_number, parse_number

RELOAD = "If the project is open in RPG Maker, reload it now: saving there would put the old numbers back."
_FILLER = re.compile(r"[\s\ufeff]*[\[{,:]?\s*")  # what stands before each key or value
_DECODER = json.JSONDecoder()


def with_figures(file: Path, new: Mapping[Source, str]) -> bytes:
    """The file's content, with the new text of each figure."""
    text = file.read_bytes().decode("utf-8", "surrogateescape")
    for source, written in new.items():
        assert source.spot
        where = f"{source}: --write: {source.spot.in_messages}"
        if not source.spot.keys:
            raise PegasusError(f"{where} is no single number in the project; change it in the editor")
        value = parse_number(written)
        if value is None or (source.spot.whole and value % 1):
            kind = "a whole number" if source.spot.whole else "a plain number"
            raise PegasusError(f"{where} must be {kind}, which {written} is not")
        try:
            start, end = _find(text, source.spot.keys)
        except ValueError:
            raise PegasusError(f"{where} cannot be found; save the project from the editor") from None
        text = text[:start] + format_number(value) + text[end:]
    return text.encode("utf-8", "surrogateescape")


def _find(text: str, keys: Sequence[str | int]) -> tuple[int, int]:
    """The start and the end of the value that the keys lead to."""

    def next_start(at: int) -> int:
        filler = _FILLER.match(text, at)
        assert filler
        return filler.end()

    def read(at: int) -> tuple[object, int]:
        value, end = _DECODER.raw_decode(text, at)
        return value, next_start(end)

    at = 0
    for key in keys:
        at = next_start(at)
        if isinstance(key, int):
            for _ in range(key):
                _, at = read(at)
        else:
            name, at = read(at)
            while name != key:
                name, at = read(read(at)[1])
    return at, _DECODER.raw_decode(text, at)[1]
