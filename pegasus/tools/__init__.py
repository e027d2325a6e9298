"""The public functions, each in a module or folder of its name. Users import them from `pegasus` itself."""

import os
from collections.abc import Iterable

PathLike = str | os.PathLike[str]


def as_list(texts: str | Iterable[str]) -> list[str]:
    """Lets a caller give one text where several may stand, without its being taken letter by letter."""
    return [texts] if isinstance(texts, str) else list(texts)
