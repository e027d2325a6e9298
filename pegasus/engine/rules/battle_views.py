"""What targeting and battle strategies see. Nothing here lets one reach past a table, or change a fighter."""

from collections.abc import Iterator
from dataclasses import dataclass

from pegasus.engine.jit.marks import handle, hash_of, inlined
from pegasus.engine.layout.codes import AGILITY, ATTACK, DEFENSE, LIFE, MAX_LIFE, NONE, Note
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import StrategyCall
from pegasus.engine.layout.names import AttributeId, IdKind, StatusId
from pegasus.engine.rules.dice import below, fraction
from pegasus.engine.rules.fighters import is_hero, value_of
from pegasus.engine.rules.formulas import evaluate, read


@inlined
def row_of(game: Game, kind: IdKind, hash: int) -> int:
    """See `tables.named`."""
    last = len(game.named) - 1
    at = hash & last
    while game.named[at].hash != hash or game.named[at].kind != kind:
        if game.named[at].kind == NONE:
            raise LookupError("this world has nothing of that name")
        at = (at + 1) & last
    return game.named[at].row


@inlined
def checked_index(at: int, size: int) -> int:
    """An index as Python takes it."""
    if not -size <= at < size:
        raise IndexError("that index is out of range")
    return at if at >= 0 else at + size


@handle
@dataclass(eq=False)
class Fighter:
    """A hero or a foe. Its attributes go by their names: `foe.mana`, or `foe["mana"]`."""

    _game: Game
    order: int  # heroes first, then foes, each as listed

    def __getattr__(self, attribute: AttributeId) -> float:
        return read(self._game, self.order, row_of(self._game, IdKind.ATTRIBUTE, hash_of(attribute)))

    def __getitem__(self, attribute: AttributeId) -> float:
        return read(self._game, self.order, row_of(self._game, IdKind.ATTRIBUTE, hash_of(attribute)))

    def __eq__(self, other: "Fighter") -> bool:  # type: ignore[override]
        return self.order == other.order

    def __ne__(self, other: "Fighter") -> bool:  # type: ignore[override]
        return self.order != other.order

    @property
    def life(self) -> float:
        return value_of(self._game, self.order, LIFE)

    @property
    def max_life(self) -> float:
        return value_of(self._game, self.order, MAX_LIFE)

    @property
    def attack(self) -> float:
        return read(self._game, self.order, ATTACK)

    @property
    def defense(self) -> float:
        return read(self._game, self.order, DEFENSE)

    @property
    def agility(self) -> float:
        return read(self._game, self.order, AGILITY)

    @property
    def turns(self) -> int:
        """Its own, in this battle."""
        return self._game.fighters[self.order].turns

    @property
    def alive(self) -> bool:
        return self._game.fighters[self.order].alive

    @property
    def is_hero(self) -> bool:
        return is_hero(self._game, self.order)

    def has(self, status: StatusId) -> bool:
        return self._game.bearings[self.order, row_of(self._game, IdKind.STATUS, hash_of(status))].active


@handle
@dataclass
class Fighters:
    """Those to choose from, in order; never none."""

    _game: Game
    _start: int  # in `Game.living`
    _size: int
    _choice: StrategyCall
    _chooser: int

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: int) -> Fighter:
        return Fighter(self._game, self._game.living[self._start + checked_index(at, self._size)])

    def __iter__(self) -> Iterator[Fighter]:
        return (self[at] for at in range(self._size))

    def random(self) -> Fighter:
        """Any one, by the run's own dice."""
        return Fighter(self._game, self._game.living[self._start + below(self._game, self._size)])

    def chance(self, share: float) -> bool:
        return fraction(self._game) < share

    def uniform(self) -> float:
        """From 0 up to, but without, 1."""
        return fraction(self._game)

    def score(self, fighter: Fighter) -> float:
        """Rolls the formula after the colon in the strategy's setting, with `fighter` as its target."""
        return evaluate(self._game, self._choice.score, self._chooser, fighter.order)


@handle
@dataclass
class Notes:
    """A number for each fighter, which the battle strategy keeps."""

    _game: Game
    _note: int

    def __getitem__(self, fighter: Fighter) -> float:
        return self._game.notes[self._note, fighter.order]

    def __setitem__(self, fighter: Fighter, value: float) -> None:
        self._game.notes[self._note, fighter.order] = value


@handle
@dataclass
class Turn:
    """The turn that is about to be given to someone."""

    _game: Game

    @property
    def number(self) -> int:
        """From 1 in each battle, so a strategy sets its clocks at 1."""
        return self._game.run.turn

    @property
    def foes_first(self) -> bool:
        return self._game.run.foes_first

    @property
    def last(self) -> Fighter | None:
        """Whoever acted last in this battle."""
        return _fighter(self._game, self._game.run.last_actor)

    def last_of(self, heroes: bool) -> Fighter | None:
        """The same, among the heroes or the foes."""
        return _fighter(self._game, self._game.last_of_side[int(heroes)])

    @property
    def clocks(self) -> Notes:
        """Each is minus infinity at first, and after a revival."""
        return Notes(self._game, Note.CLOCK)

    @property
    def gauges(self) -> Notes:
        """Each is 0 at first, and after a revival."""
        return Notes(self._game, Note.GAUGE)

    @property
    def ranks(self) -> Notes:
        """Each is NaN at first, and outlasts a death."""
        return Notes(self._game, Note.RANK)

    @property
    def time(self) -> float:
        """One more number to keep, for the whole battle. It is 0 at first."""
        return self._game.run.time

    @time.setter
    def time(self, value: float) -> None:
        self._game.run.time = value

    def initiative(self, fighter: Fighter) -> float:
        """Rolls the setting of that name, as `speed` and `head_start` do."""
        return evaluate(self._game, self._game.rules.initiative, fighter.order, fighter.order)

    def speed(self, fighter: Fighter) -> float:
        return evaluate(self._game, self._game.rules.speed, fighter.order, fighter.order)

    def head_start(self, fighter: Fighter) -> float:
        return evaluate(self._game, self._game.rules.head_start, fighter.order, fighter.order)


@inlined
def _fighter(game: Game, order: int) -> Fighter | None:
    return None if order == NONE else Fighter(game, order)
