"""The small numbers that stand for names in the tables."""

from enum import IntEnum

from pegasus.world.schema import ATTRIBUTES

NONE = -1  # no fighter, item, lock, ...
LIFE, MAX_LIFE, ATTACK, DEFENSE, AGILITY = range(len(ATTRIBUTES))


def words(codes: type[IntEnum]) -> tuple[str, ...]:
    """The names that users see, in the order of their codes."""
    return tuple(code.name.lower().replace("_", "-") for code in codes)


class Outcome(IntEnum):
    VICTORY = 0
    DEFEAT = 1
    STUCK = 2
    STALEMATE = 3
    LOST = 4


OUTCOMES = words(Outcome)


class Happening(IntEnum):
    """The kinds of event. docs/results.md says what each one's columns hold."""

    JOIN = 0
    ROLL = 1
    CARRY = 2
    ENTER = 3
    USE = 4
    HEAL = 5
    CHANGE = 6
    BATTLE = 7
    DAMAGE = 8
    WAIT = 9
    DEATH = 10
    WON = 11
    EXPIRE = 12
    FIND = 13
    UNLOCK = 14
    END = 15


class EffectKind(IntEnum):
    DAMAGE = 0
    HEAL = 1
    CHANGE = 2
    TIMED_CHANGE = 3


class Op(IntEnum):
    """The instructions of formulas. Each reads two operands and writes one register, or jumps."""

    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    DIVIDE = 3
    FLOOR_DIVIDE = 4
    MOD = 5
    POWER = 6
    EQUAL = 7
    UNEQUAL = 8
    LESS = 9
    LESS_OR_EQUAL = 10
    MIN = 11
    MAX = 12
    FLOOR = 13
    CEIL = 14
    ROUND = 15
    ABS = 16
    SQRT = 17
    COPY = 18
    ROLL = 19  # a range known to be sound: one end, and how many numbers it holds (negative to count down)
    RAND = 20
    UNIFORM = 21
    DICE = 22
    CHANCE = 23
    SUM = 24  # over a group: the group, the attribute
    ALIVE = 25
    HAS = 26
    VISITS = 27
    TURN = 28
    OWN_TURNS = 29
    TARGET_TURNS = 30
    JUMP_UNLESS = 31
    JUMP_INTO = 32  # into the table of jumps that follows: n, the table's length


class Group(IntEnum):
    PARTY = 0
    ALLIES = 1
    ENEMIES = 2


class Fault(IntEnum):
    """Why the engine gave up. `faults.py` has the words."""

    STOPPED = 0
    NOT_FINITE = 1
    DIVISION_BY_ZERO = 2
    REVERSED_RANGE = 3
    EMPTY_RANGE = 4
    BAD_DICE = 5
    TOO_MANY_FIGHTERS = 6
    TOO_MANY_ITEMS = 7
    TOO_MANY_CHANGES = 8
    NOT_OFFERED = 9


class RunMeasure(IntEnum):
    TURNS = 0
    PLACES = 1
    ITEMS = 2
    DEATHS = 3
    RETRIES = 4
    TURNS_PER_PLACE = 5


class PlaceMeasure(IntEnum):
    REACHED = 0
    ENDED = 1
    LETHALITY = 2
    TURNS = 3


class HeroMeasure(IntEnum):
    SURVIVED = 0
    DEALT = 1
    TAKEN = 2


class ItemMeasure(IntEnum):
    FOUND = 0
    USED = 1


class Search(IntEnum):
    """What a path search looks for."""

    GOAL = 0
    UNVISITED = 1
