"""The small numbers that stand for names in the tables."""

from enum import IntEnum
from typing import TypeVar

from pegasus.world.schema import ATTRIBUTES

E = TypeVar("E", bound=IntEnum)
NONE = -1  # stands where there is no fighter, item, lock or other row
LIFE, MAX_LIFE, ATTACK, DEFENSE, AGILITY = range(len(ATTRIBUTES))


def words(codes: type[IntEnum]) -> tuple[str, ...]:
    """Returns the names that users see, in the order of their codes."""
    return tuple(code.name.lower().replace("_", "-") for code in codes)


def code_of(codes: type[E], word: str) -> E:
    return codes[word.upper().replace("-", "_")]


class Outcome(IntEnum):
    VICTORY = 0
    DEFEAT = 1
    STUCK = 2
    STALEMATE = 3
    LOST = 4


OUTCOMES = words(Outcome)


class LogEvent(IntEnum):
    """What a recorded event can be. docs/results.md says what each one's columns hold."""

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
    ACT = 16
    PAY = 17
    SKIP = 18
    APPLY = 19
    CURE = 20
    LAPSE = 21
    REVIVE = 22
    WEAR = 23
    REMOVE = 24
    LOSE = 25
    BUY = 26
    GO = 27
    WIPE = 28
    RETRY = 29
    OFFER = 30
    CHOOSE = 31
    SAVE = 32
    RESTORE = 33
    ABSORB = 34
    RESIST = 35
    ROUND = 36
    FORFEIT = 37
    LEAVE = 38
    RETURN = 39
    REDIRECT = 40
    SWAP = 41


class TriggerEvent(IntEnum):
    """What a trigger waits for."""

    BATTLE_START = 0
    TURN = 1
    HIT = 2
    HURT = 3
    KILL = 4
    DEATH = 5
    BATTLE_WON = 6
    MOVE = 7
    WIPED = 8
    ENTER = 9
    CLEARED = 10
    BEFORE_HURT = 11
    TURN_END = 12
    ROUND_START = 13
    ROUND_END = 14
    WALK = 15
    START = 16


class EffectKind(IntEnum):
    DAMAGE = 0
    HEAL = 1
    CHANGE = 2
    TIMED_CHANGE = 3
    SET = 4
    LET = 5
    APPLY = 6
    CURE = 7
    REVIVE = 8
    GIVE = 9
    GO = 10
    SAVE_ARRIVAL = 11
    SAVE_ON_LEAVING = 12
    RESTORE = 13
    MULTIPLY = 14
    ABSORB = 15
    SUMMON = 16
    JOIN = 17
    LEAVE = 18
    STOP = 19  # those from here on change whom the later effects are for
    REDIRECT = 20
    SWAP = 21


class Aim(IntEnum):
    """The `target` of an action or an item."""

    ENEMY = 0
    ALL_ENEMIES = 1
    ALLY = 2
    ALL_ALLIES = 3
    DEAD_ALLY = 4
    SELF = 5
    RANDOM_ENEMY = 6
    RANDOM_ALLY = 7
    ALL_DEAD_ALLIES = 8
    ANY_ALLY = 9
    WHOLE_SIDE = 10
    EVERYONE = 11


class Duration(IntEnum):
    """What a status counts down, as bits. Each has just one of the last two."""

    TURNS = 1
    ROUNDS = 2
    THIS_BATTLE = 4
    BATTLES = 8


class Stage(IntEnum):
    """Where the party stands with the foes here."""

    NO_BATTLE = 0
    BATTLE_AHEAD = 1
    FIGHTING = 2


class Who(IntEnum):
    TARGET = 0
    SELF = 1
    ALLIES = 2
    ENEMIES = 3


class Encounter(IntEnum):
    """How things stand with a place's foes."""

    UNROLLED = 0
    WAITING = 1
    BEATEN = 2


class Use(IntEnum):
    """The occasions for an item or an action, as bits."""

    BEFORE_BATTLE = 1
    ON_PICKUP = 2
    ON_ENTRY = 4
    IN_BATTLE = 8
    # A declared battle splits the turn, so a `<can>` for battle also has one or two of these.
    DECLARED = 16
    FREE = 32
    FORCED_BY_STATUS = 64


class ChoiceKind(IntEnum):
    """What the party is choosing."""

    TURN = 0  # what a hero does with its turn
    TARGET = 1  # whom an action with `times` or `targets` goes for next
    ACTION = 2  # what a hero does out of battle
    ITEM = 3  # which item to use or wear out of battle
    PURCHASE = 4
    EXIT = 5
    OPTION = 6  # in a `<choose>`


class OptionKind(IntEnum):
    DONE = 0  # waiting, keeping the rest of the bag, or leaving the shop
    ACTION = 1
    ITEM = 2
    OFFER = 3
    EXIT = 4
    OPTION = 5


class Op(IntEnum):
    """The instructions of formulas. Each reads two operands, a and b, and writes one register or jumps.

    The order matters: `rules/formulas.py` tells arithmetic, dice and look-ups apart by range.
    """

    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    DIVIDE = 3
    FLOOR_DIVIDE = 4
    EQUAL = 5
    UNEQUAL = 6
    LESS = 7
    LESS_OR_EQUAL = 8
    MIN = 9
    MAX = 10
    COPY = 11
    ROLL = 12  # a: one end of a valid range; b: how many whole numbers it holds, negative to count down
    CHANCE = 13
    ROLL_SEVERAL = 14  # a: a small, valid number of dice; b: their sides
    LIVE = 15  # a: a `Who`; b: a live attribute
    JUMP = 16
    JUMP_IF_EQUAL = 17
    JUMP_UNLESS_EQUAL = 18
    JUMP_IF_LESS = 19
    JUMP_UNLESS_LESS = 20
    JUMP_INTO = 21  # to the a-th of the b jumps that follow
    PICK = 22  # the a-th of the b constants in the cells that follow b's own
    MOD = 23
    POWER = 24
    FLOOR = 25
    CEIL = 26
    ROUND = 27
    ABS = 28
    SQRT = 29
    ROW_NUMBER = 30  # where a falls among the b constants in the cells that follow b's own
    RAND = 31
    UNIFORM = 32
    DICE = 33
    POOL = 34  # a: its row in `Level.pools`
    SUM = 35  # a: a `Group`; b: the attribute
    ALIVE = 36
    HAS = 37
    VISITS = 38
    TURN = 39
    OWN_TURNS = 40
    TARGET_TURNS = 41
    BEARS = 42  # a: a `Who`; b: the status
    RUN = 43  # a: a `RunMeasure`
    ENDED = 44  # a: an `Outcome`
    BATTLE_ROUND = 45
    OVERKILL = 46
    PRIORITY = 47
    BLOW_IS = 48  # a: the bit of a type of damage


class Whose(IntEnum):
    """Whether an operand's cell is counted from the start of the array, or from a fighter's first attribute."""

    NO_ONES = 0
    SELF = 1
    TARGET = 2


class Group(IntEnum):
    PARTY = 0
    ALLIES = 1
    ENEMIES = 2


class HaltReason(IntEnum):
    """Why the rules gave up a run. `game.describe_failure` puts it into words."""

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
    TOO_MANY_EFFECTS = 10
    TRIGGERS_TOO_DEEP = 11
    TOO_MANY_PURCHASES = 12
    TOO_MANY_WAITING = 13
    PAUSED = 14  # for a person to choose
    TOO_MANY_ENCOUNTERS = 15
    TOO_MANY_SUMMONED = 16
    TOO_MANY_REPEATS = 17


class RunMeasure(IntEnum):
    TURNS = 0
    PLACES = 1
    ITEMS = 2
    DEATHS = 3
    RETRIES = 4
    TURNS_PER_PLACE = 5
    MINUTES = 6


class PlaceMeasure(IntEnum):
    REACHED = 0
    ENDED = 1
    LETHALITY = 2
    TURNS = 3
    BATTLES = 4
    BATTLES_LOST = 5  # this and the next are tallied only by the runs that lost one
    LOST_TIMES_FOUGHT = 6  # the interval of `danger` needs to know how the two go together


class HeroMeasure(IntEnum):
    SURVIVED = 0
    DEALT = 1
    TAKEN = 2


class ItemMeasure(IntEnum):
    FOUND = 0
    USED = 1


class OptionMeasure(IntEnum):
    OFFERED = 0
    TAKEN = 1


class StatusMeasure(IntEnum):
    APPLIED = 0
    TURNS = 1


class PathTarget(IntEnum):
    """What a path search looks for."""

    GOAL = 0
    UNVISITED = 1
    PLACE = 2


class BattleNote(IntEnum):
    """What a battle strategy may keep for each fighter."""

    CLOCK = 0
    GAUGE = 1
    RANK = 2
    PRIORITY = 3  # of the action that it declared
    LOT = 4  # which settles ties
    PERIOD = 5  # how long its gauge takes to fill
