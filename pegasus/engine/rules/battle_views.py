"""What targeting and battle strategies see. Nothing here lets one reach past a table, or change a fighter."""

from collections.abc import Iterator
from dataclasses import dataclass

from pegasus.engine.jit.marks import handle, hash_of, inlined
from pegasus.engine.layout.codes import AGILITY, ATTACK, DEFENSE, LIFE, MAX_LIFE, NONE, BattleNote
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import Code, StrategyCall
from pegasus.engine.layout.names import AttributeId, IdKind, StatusId
from pegasus.engine.rules.dice import below, fraction
from pegasus.engine.rules.fighters import is_hero, value_of
from pegasus.engine.rules.formulas import evaluate, read


@inlined
def row_of(game: Game, kind: IdKind, hash: int) -> int:
    """Returns the row of the id with this hash. `layout/names.py` makes the table."""
    last = len(game.ids) - 1
    at = hash & last
    while game.ids[at].hash != hash or game.ids[at].kind != kind:
        if game.ids[at].kind == NONE:
            raise LookupError("this world has nothing of that name")
        at = (at + 1) & last
    return game.ids[at].row


@inlined
def checked_index(at: int, size: int) -> int:
    """Takes an index as a Python list does: a negative one counts from the end, and one outside raises."""
    if not -size <= at < size:
        raise IndexError("that index is out of range")
    return at if at >= 0 else at + size


@handle
@dataclass(eq=False)
class Fighter:
    """A hero or a foe, as a strategy sees it. Any attribute goes by its name: `foe.mana`, or `foe["mana"]`.

    Attributes:
        order: Its position in the battle, from 0: the heroes first and then the foes, each as listed.

    Example:
        >>> @pegasus.targeting
        ... def most_wounded(me, candidates):
        ...     best = candidates[0]
        ...     for foe in candidates:
        ...         if foe.life / foe.max_life < best.life / best.max_life:
        ...             best = foe
        ...     return best
    """

    _game: Game
    order: int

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
        return read(self._game, self.order, MAX_LIFE)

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
        """How many turns it has had in this battle."""
        return self._game.fighters[self.order].turns

    @property
    def alive(self) -> bool:
        return self._game.fighters[self.order].alive

    @property
    def is_hero(self) -> bool:
        return is_hero(self._game, self.order)

    def has(self, status: StatusId) -> bool:
        """Whether it has that status."""
        return self._game.status_states[self.order, row_of(self._game, IdKind.STATUS, hash_of(status))].stacks > 0


@handle
@dataclass
class Fighters:
    """The fighters that a strategy may choose from, in order. The list is never empty.

    Example:
        >>> @pegasus.targeting
        ... def mostly_the_last(me, candidates):
        ...     return candidates[-1] if candidates.chance(0.8) else candidates.random()
    """

    _game: Game
    _start: int  # in `State.living`
    _size: int
    _call: StrategyCall
    _chooser: int

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: int) -> Fighter:
        return Fighter(self._game, self._game.living[self._start + checked_index(at, self._size)])

    def __iter__(self) -> Iterator[Fighter]:
        return (self[at] for at in range(self._size))

    def random(self) -> Fighter:
        """Returns any one of them, by the run's own dice."""
        return Fighter(self._game, self._game.living[self._start + below(self._game, self._size)])

    def chance(self, share: float) -> bool:
        """Returns true with these odds, such as 0.3, by the run's own dice."""
        return fraction(self._game) < share

    def uniform(self) -> float:
        """Returns a number that is at least 0 and less than 1, by the run's own dice."""
        return fraction(self._game)

    def score(self, fighter: Fighter) -> float:
        """Rolls the formula after the colon in the strategy's setting, with `fighter` as its target."""
        return evaluate(self._game, self._call.score, self._chooser, fighter.order)


@handle
@dataclass
class Notes:
    """A number for each fighter, in which a battle strategy keeps what it likes from turn to turn."""

    _game: Game
    _note: int

    def __getitem__(self, fighter: Fighter) -> float:
        return self._game.notes[self._note, fighter.order]

    def __setitem__(self, fighter: Fighter, value: float) -> None:
        self._game.notes[self._note, fighter.order] = value


@handle
@dataclass
class Turn:
    """The turn that a battle strategy is about to give to someone.

    Example:
        >>> @pegasus.battle
        ... def longest_waiting(turn, fighters):
        ...     actor = fighters[0]
        ...     for fighter in fighters:
        ...         if turn.clocks[fighter] < turn.clocks[actor]:
        ...             actor = fighter
        ...     turn.clocks[actor] = turn.number
        ...     return actor
    """

    _game: Game

    @property
    def number(self) -> int:
        """Counts from 1 in each battle, so a strategy can set itself up when it is 1."""
        return self._game.run.turn

    @property
    def foes_first(self) -> bool:
        """Whether the setting `foes-first` holds in this battle."""
        return self._game.run.foes_first

    @property
    def last(self) -> Fighter | None:
        """The fighter who acted last in this battle, or `None`."""
        return _fighter(self._game, self._game.run.last_actor)

    def last_of(self, heroes: bool) -> Fighter | None:
        """Returns the hero, or else the foe, who acted last in this battle, or `None`."""
        return _fighter(self._game, self._game.last_of_side[int(heroes)])

    @property
    def clocks(self) -> Notes:
        """A number for each fighter, which is minus infinity at first and after a revival."""
        return Notes(self._game, BattleNote.CLOCK)

    @property
    def gauges(self) -> Notes:
        """A number for each fighter, which is 0 at first and after a revival."""
        return Notes(self._game, BattleNote.GAUGE)

    @property
    def ranks(self) -> Notes:
        """A number for each fighter, which is NaN at first and is kept through a death."""
        return Notes(self._game, BattleNote.RANK)

    @property
    def time(self) -> float:
        """One more number to keep, for the battle as a whole. It is 0 at first."""
        return self._game.run.time

    @time.setter
    def time(self, value: float) -> None:
        self._game.run.time = value

    def initiative(self, fighter: Fighter) -> float:
        """Rolls the setting `initiative` for this fighter."""
        return evaluate(self._game, self._game.rules.initiative, fighter.order, fighter.order)

    def speed(self, fighter: Fighter) -> float:
        """Rolls the setting `speed` for this fighter."""
        return evaluate(self._game, self._game.rules.speed, fighter.order, fighter.order)

    def head_start(self, fighter: Fighter) -> float:
        """Rolls the setting `head-start` for this fighter."""
        return evaluate(self._game, self._game.rules.head_start, fighter.order, fighter.order)


@inlined
def _fighter(game: Game, order: int) -> Fighter | None:
    return None if order == NONE else Fighter(game, order)


# The rest is for the built-in battle strategies alone.


@inlined
def has_order_rules(turn: Turn) -> bool:
    """Whether the world sets `ties` or `reorder`."""
    return turn._game.rules.has_order_rules


@inlined
def has_random_ties(turn: Turn) -> bool:
    return turn._game.rules.random_ties


@inlined
def reorders(turn: Turn) -> bool:
    return turn._game.rules.reorders


@inlined
def counts_rounds(turn: Turn) -> bool:
    return turn._game.rules.counts_rounds


@inlined
def is_due(turn: Turn, fighter: Fighter) -> bool:
    """Whether it has yet to act in this round, in a world that counts rounds."""
    return turn._game.fighters[fighter.order].due


@inlined
def priorities_of(turn: Turn) -> Notes:
    return Notes(turn._game, BattleNote.PRIORITY)


@inlined
def lots_of(turn: Turn) -> Notes:
    return Notes(turn._game, BattleNote.LOT)


@inlined
def periods_of(turn: Turn) -> Notes:
    return Notes(turn._game, BattleNote.PERIOD)


@inlined
def keep_dice_for(turn: Turn, fighter: Fighter) -> None:
    """Call this just before rolling its initiative or speed, so that it can be read again."""
    turn._game.fighters[fighter.order].pace_dice = turn._game.run.dice


@inlined
def initiative_again(turn: Turn, fighter: Fighter) -> float:
    return _read_again(turn._game, turn._game.rules.initiative, fighter.order)


@inlined
def speed_again(turn: Turn, fighter: Fighter) -> float:
    return _read_again(turn._game, turn._game.rules.speed, fighter.order)


@inlined
def _read_again(game: Game, pace: Code, fighter: int) -> float:
    """Reads it on the dice that it last rolled, so that only a change in the fighter changes the order."""
    dice, game.run.dice = game.run.dice, game.fighters[fighter].pace_dice
    value = evaluate(game, pace, fighter, fighter)
    game.run.dice = dice
    return value
