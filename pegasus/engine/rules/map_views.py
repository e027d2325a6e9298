"""What movement strategies see. An `Exit` comes only from those on offer, so no other can be returned."""

from collections.abc import Iterator
from dataclasses import dataclass

from pegasus.engine.jit.marks import compiled, handle, hash_of, inlined
from pegasus.engine.layout.codes import NONE, Encounter, PathTarget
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
        """Returns how many of that item the party has."""
        return self._game.item_states[row_of(self._game, IdKind.ITEM, hash_of(item))].held


@handle
@dataclass(eq=False)
class Place:
    """A place, as a movement strategy sees it.

    Attributes:
        order: Its position in the world's files, from 0.

    Example:
        >>> @pegasus.movement
        ... def key_first(here, exits):
        ...     if here.party.has("key"):
        ...         return exits.towards_goal().random()
        ...     return exits.towards(here.map.place("armoury")).random()
    """

    _game: Game
    order: int

    def __eq__(self, other: "Place") -> bool:  # type: ignore[override]
        return self.order == other.order

    def __ne__(self, other: "Place") -> bool:  # type: ignore[override]
        return self.order != other.order

    @property
    def visits(self) -> int:
        """How many times the party has entered it in this run."""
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
        """The places that its exits lead to, of those exits that look open from afar."""
        return Neighbours(self._game, self.order)

    @property
    def map(self) -> "Map":
        """Every place of the world."""
        return Map(self._game)

    @property
    def party(self) -> Party:
        """The living heroes."""
        return Party(self._game)


@handle
@dataclass
class Neighbours:
    """The places that one place's exits lead to, of those exits that look open from afar."""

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
    """Returns the neighbour at index `wanted` or, if that is `NONE`, how many neighbours there are."""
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
    """Every place, in the order of the world's files."""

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
    """An open exit of the place where the party stands.

    Example:
        >>> @pegasus.movement
        ... def avoid_foes(here, exits):
        ...     for exit in exits:
        ...         if exit.to.visits == 0 and not exit.to.has_foes:
        ...             return exit
        ...     return exits.random()
    """

    _game: Game
    _row: int

    @property
    def to(self) -> Place:
        """The place that it leads to."""
        return Place(self._game, self._game.exits[self._row].to)

    @property
    def weight(self) -> float:
        """Its `weight`, as rolled for this departure."""
        rule = self._game.exits[self._row].rule
        return 1.0 if rule == NONE else self._game.exit_states[rule].weight


@handle
@dataclass
class Exits:
    """A list of the open exits here: the place's own as written, then those declared at their other end.

    Example:
        >>> @pegasus.movement
        ... def impatient(here, exits):
        ...     steps = exits.towards_goal() if exits.chance(0.5) else exits.unvisited()
        ...     return steps.random() if len(steps) else exits.random()
    """

    _game: Game
    _start: int  # in `Scratch.listed_exits`
    _size: int

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: int) -> Exit:
        return Exit(self._game, self._game.listed_exits[self._start + checked_index(at, self._size)])

    def __iter__(self) -> Iterator[Exit]:
        return (self[at] for at in range(self._size))

    def random(self) -> Exit | None:
        """Returns any one of them, by weight and the run's own dice, or `None` if none has any weight."""
        at = _draw(self._game, self)
        return None if at == NONE else self[at]

    def chance(self, share: float) -> bool:
        """Returns true with these odds, such as 0.3, by the run's own dice."""
        return fraction(self._game) < share

    def uniform(self) -> float:
        """Returns a number that is at least 0 and less than 1, by the run's own dice."""
        return fraction(self._game)

    def unvisited(self) -> "Exits":
        """Returns those that lead to a place not yet entered."""
        start = self._game.run.listed_exits
        for exit in self:
            if exit.to.visits == 0:
                list_exit(self._game, exit._row)
        return exits_listed_since(self._game, start)

    def towards_goal(self) -> "Exits":
        """Returns those that begin a shortest open path to a goal."""
        return _first_steps(self._game, self, PathTarget.GOAL, NONE)

    def towards_unvisited(self) -> "Exits":
        """Returns those that begin a shortest open path to an unvisited place, keeping out of goals."""
        return _first_steps(self._game, self, PathTarget.UNVISITED, NONE)

    def towards(self, place: Place) -> "Exits":
        """Returns those that begin a shortest open path to that place, passing through no goal."""
        return _first_steps(self._game, self, PathTarget.PLACE, place.order)


@inlined
def list_exit(game: Game, row: int) -> None:
    if game.run.listed_exits == len(game.listed_exits):
        raise MemoryError("the strategy made too many lists of exits in one move")
    game.listed_exits[game.run.listed_exits] = row
    game.run.listed_exits += 1


@inlined
def exits_listed_since(game: Game, start: int) -> Exits:
    return Exits(game, start, game.run.listed_exits - start)


@compiled
def _draw(game: Game, exits: Exits) -> int:
    """Returns the index of an exit drawn by weight, or `NONE`."""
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
def _first_steps(game: Game, exits: Exits, target: PathTarget, place: int) -> Exits:
    plan_paths(game, target, place)
    start = game.run.listed_exits
    for exit in exits:
        if is_first_step(game, target, game.exits[exit._row]):
            list_exit(game, exit._row)
    return exits_listed_since(game, start)
