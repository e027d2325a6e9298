"""Puts places' names to the paths and metrics that a study shows, which know places only by their ids."""

from pegasus.world.model import World
from pegasus.world.names import key


class PlaceNames:
    """A path or metric that is in no place, or in one without a name of its own, is left as it is."""

    def __init__(self, *worlds: World) -> None:
        """Where the worlds name a place differently, the earliest one's name is kept."""
        places = (each for world in reversed(worlds) for each in world.places.items())
        self._names = {id: place.name for id, place in places if key(place.name) != id}

    def beside(self, path: str) -> str:
        """`Lair (place.7.lethality)`, for a table, from which the designer may want to copy the path."""
        name, _ = self._split(path)
        return f"{name} ({path})" if name else path

    def instead(self, path: str) -> str:
        """`Lair: lethality`, for a chart. The id is kept if another place has the same name."""
        name, rest = self._split(path)
        return f"{name}: {rest}" if name and list(self._names.values()).count(name) == 1 else self.beside(path)

    def _split(self, path: str) -> tuple[str | None, str]:
        kind, _, rest = path.partition(".")
        id, _, rest = rest.partition(".")
        return self._names.get(key(id)) if key(kind) == "place" else None, rest
