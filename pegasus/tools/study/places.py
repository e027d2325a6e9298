"""Puts places' names to the paths and metrics that a study shows, and an editor's names to a game's figures."""

import re

from pegasus.world.in_play import editor_labels
from pegasus.world.model import World
from pegasus.world.names import key, keyword

_LIST_AND_NUMBER = re.compile(r"^[^>]*> \d+ (?!>)")  # a chart has no room for these before an entry's name


class PlaceNames:
    """A path or metric that is in no place, or in one without a name of its own, is left as it is."""

    def __init__(self, *worlds: World) -> None:
        """Where the worlds name a place differently, the earliest one's name is kept."""
        places = (each for world in reversed(worlds) for each in world.places.items())
        self._names = {id: place.name for id, place in places if key(place.name) != id}
        labels = (each for world in reversed(worlds) for each in editor_labels(world).items())
        self._labels = {keyword(form): label for path, label in labels for form in (path, path.partition(".")[2])}

    def beside(self, path: str) -> str:
        """`Lair (place.7.lethality)`, for a table, from which the designer may want to copy the path."""
        name = self._labels.get(keyword(path)) or self._split(path)[0]
        return f"{name} ({path})" if name else path

    def instead(self, path: str) -> str:
        """`Lair: lethality`, for a chart. The id is kept if another place has the same name."""
        if label := self._labels.get(keyword(path)):
            return _LIST_AND_NUMBER.sub("", label).replace(" > Traits > ", " > ")
        name, rest = self._split(path)
        return f"{name}: {rest}" if name and list(self._names.values()).count(name) == 1 else self.beside(path)

    def _split(self, path: str) -> tuple[str | None, str]:
        kind, _, rest = path.partition(".")
        id, _, rest = rest.partition(".")
        return self._names.get(key(id)) if key(kind) == "place" else None, rest
