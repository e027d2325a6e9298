"""What movement strategies see. An `Exit` comes only from those on offer, so no other can be returned."""

from collections.abc import Iterator
from dataclasses import dataclass

from pegasus.engine.jit.marks import compiled, handle, hash_of, inlined
from pegasus.engine.layout.codes import NONE, Encounter, Search
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.names import IdKind, ItemId, PlaceId
from pegasus.engine.rules.battle_views import Fighter, checked_index, row_of
from pegasus.engine.rules.dice import fraction
from pegasus.engine.rules.paths import is_first_step, looks_open, plan_paths, read_distant_exits


@handle
@dataclass
class Party:
    """The living heroes."""

    _game: Game

    def __len__(self) -> int:
        return self._game.run.heroes_alive

    def __getitem__(self, at: int) -> Fighter:
        return Fighter(self._game, self._game.living[checked_index(at, self._game.run.heroes_alive)])

    def __iter__(self) -> Iterator[Fighter]:
        return (self[at] for at in range(len(self)))

    def has(self, item: ItemId) -> int:
        """How many."""
        return self._game.item_states[row_of(self._game, IdKind.ITEM, hash_of(item))].held


@handle
@dataclass(eq=False)
class Place:
    _game: Game
    order: int  # in the files, from 0

    def __eq__(self, other: "Place") -> bool:  # type: ignore[override]
        return self.order == other.order

    def __ne__(self, other: "Place") -> bool:  # type: ignore[override]
        return self.order != other.order

    @property
    def visits(self) -> int:
        return self._game.place_states[self.order].visits

    @property
    def is_goal(self) -> bool:
        return self._game.places[self.order].is_goal

    @property
    def has_foes(self) -> bool:
        """Whether foes may be waiting there."""
        foes = self._game.places[self.order].foes
        return foes.start < foes.end and self._game.place_states[self.order].encounter != Encounter.BEATEN

    @property
    def neighbours(self) -> "Neighbours":
        return Neighbours(self._game, self.order)

    @property
    def map(self) -> "Map":
        return Map(self._game)

    @property
    def party(self) -> Party:
        return Party(self._game)


@handle
@dataclass
class Neighbours:
    """Where a place's exits lead, of those that look open from afar."""

    _game: Game
    _place: int

    def __len__(self) -> int:
        return _neighbour(self._game, self._place, NONE)

    def __getitem__(self, at: int) -> Place:
        return Place(self._game, _neighbour(self._game, self._place, checked_index(at, len(self))))

    def __iter__(self) -> Iterator[Place]:
        return (self[at] for at in range(len(self)))


@compiled
def _neighbour(game: Game, place: int, wanted: int) -> int:
    """The one with that index; for `NONE`, how many there are."""
    read_distant_exits(game)
    seen = 0
    for exit in game.exits[game.places[place].exits]:
        if looks_open(game, exit):
            if seen == wanted:
                return exit.to
            seen += 1
    return seen


@handle
@dataclass
class Map:
    """Every place, by its order."""

    _game: Game

    def __len__(self) -> int:
        return len(self._game.places)

    def __getitem__(self, at: int) -> Place:
        return Place(self._game, checked_index(at, len(self._game.places)))

    def __iter__(self) -> Iterator[Place]:
        return (self[at] for at in range(len(self)))

    def place(self, id: PlaceId) -> Place:
        return Place(self._game, row_of(self._game, IdKind.PLACE, hash_of(id)))


@handle
@dataclass
class Exit:
    _game: Game
    _row: int

    @property
    def to(self) -> Place:
        return Place(self._game, self._game.exits[self._row].to)

    @property
    def weight(self) -> float:
        toll = self._game.exits[self._row].toll
        return 1.0 if toll == NONE else self._game.toll_states[toll].weight


@handle
@dataclass
class Exits:
    """Open exits of the present place: its own as written, then those declared at their other end."""

    _game: Game
    _start: int  # in `Game.ways`
    _size: int

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: int) -> Exit:
        return Exit(self._game, self._game.ways[self._start + checked_index(at, self._size)])

    def __iter__(self) -> Iterator[Exit]:
        return (self[at] for at in range(self._size))

    def random(self) -> Exit | None:
        """Any one, by weight and the run's own dice; `None` if none has any weight."""
        at = _draw(self._game, self)
        return None if at == NONE else self[at]

    def chance(self, share: float) -> bool:
        return fraction(self._game) < share

    def uniform(self) -> float:
        return fraction(self._game)

    def unvisited(self) -> "Exits":
        start = self._game.run.ways
        for exit in self:
            if exit.to.visits == 0:
                list_exit(self._game, exit._row)
        return exits_listed_since(self._game, start)

    def towards_goal(self) -> "Exits":
        """The first steps of the shortest open paths to a goal."""
        return _first_steps(self._game, self, Search.GOAL, NONE)

    def towards_unvisited(self) -> "Exits":
        """The same, to the nearest unvisited places, neither into a goal nor through one."""
        return _first_steps(self._game, self, Search.UNVISITED, NONE)

    def towards(self, place: Place) -> "Exits":
        """The same, to that place, and through no goal."""
        return _first_steps(self._game, self, Search.PLACE, place.order)


@inlined
def list_exit(game: Game, row: int) -> None:
    if game.run.ways == len(game.ways):
        raise MemoryError("the strategy made too many lists of exits in one move")
    game.ways[game.run.ways] = row
    game.run.ways += 1


@inlined
def exits_listed_since(game: Game, start: int) -> Exits:
    return Exits(game, start, game.run.ways - start)


@compiled
def _draw(game: Game, exits: Exits) -> int:
    total, drawn = 0.0, NONE
    for exit in exits:
        total += exit.weight
    left = fraction(game) * total if total > 0 else 0.0
    for at in range(len(exits)):
        if exits[at].weight > 0 and left >= 0:
            drawn = at
            left -= exits[at].weight
    return drawn


@compiled
def _first_steps(game: Game, exits: Exits, search: Search, place: int) -> Exits:
    plan_paths(game, search, place)
    start = game.run.ways
    for exit in exits:
        if is_first_step(game, search, game.exits[exit._row]):
            list_exit(game, exit._row)
    return exits_listed_since(game, start)
