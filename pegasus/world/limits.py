"""The sizes past which a world is refused. docs/limits.md lists them for users."""

from numbers import Integral
from typing import NamedTuple

from pegasus.errors import PegasusError


class TotalLimit(NamedTuple):
    """A limit on a sum over the whole world, since parts that are each within their limits can add up to too much."""

    most: int
    what: str  # completes "a world may have at most 100 ..."


FILE_BYTES = 32 * 2**20
ALL_BYTES = TotalLimit(FILE_BYTES, f"bytes ({FILE_BYTES // 2**20} MB) in all its files")
INCLUDES = TotalLimit(10_000, "includes")
TABLES = TotalLimit(100, "tables")
ALL_TAGS = TotalLimit(300_000, "tags")
ALL_ROWS = TotalLimit(20_000, "rows in its tables")
ALL_CELLS = TotalLimit(500_000, "cells in its tables")
LOOKUP_CELLS = TotalLimit(50_000, "cells in its tables for lookup")
WRITTEN_OUT = TotalLimit(10**6, "tags and values, with what like, teams and each character's attributes bring")
ALL_TERMS = TotalLimit(10**6, "terms in its formulas, with like and params written out")
FROM_ROUTINES = TotalLimit(100_000, "effects that routines bring, counted at each <do>")
PLACES = TotalLimit(50_000, "places")
STATUSES = TotalLimit(1_000, "statuses")
STACKS = TotalLimit(10_000, "stacks in its statuses that stack, counting each again for every <change> of its status")
DAMAGE_TYPES = TotalLimit(60, "types of damage")
SCENARIOS = TotalLimit(1_000, "scenarios")
CHANGE_STEPS = TotalLimit(10**6, "values and tags that its scenarios and overrides go through")
PROBLEMS = 1_000  # loading stops after this many
TAG_VALUES = 500  # XML attributes of one tag
VALUE_LENGTH = 100_000
ID_LENGTH = 200
INCLUDE_DEPTH = 50
TITLE_ROWS = 100  # above a table's header
LAST_ROW, LAST_COLUMN = 2**20, 2**14  # a spreadsheet's own limits; it may save a great many empty cells
WORKBOOK_BYTES = 64 * 2**20  # unpacked
WORKBOOK_TAGS = 10**6  # each cell takes two or three XML tags
PLACE_METRICS = 10**6  # places times party members times attributes
ATTRIBUTES = 200
SLOTS = 100
LETS = 100  # in one action, item or trigger
LIKE_DEPTH = 50
ROUTINE_DEPTH = 32
FORMULA_LENGTH = 10_000
FORMULA_DEPTH = 100
FORMULA_TERMS = 10_000  # with its params written out

RUNS = 10**12
SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps exactly
WORKERS = 1_024
MAX_TURNS = 10**9
MAX_MOVES = 10**6

FIGHTERS = 1_000
SUMMONED = 100  # to the party's side, in one battle
ACTIONS_PER_TURN = 16
FREE_ACTIONS = 1_000  # in one turn
REPEATS = 1_000  # of the choices that a player other than the script makes in one shop or preconflict
BAG = 10_000
DICE = 10_000
POOL_SIDES = 10**6  # of a die with a modifier, as in d6!
EFFECTS = 10_000  # set off by one turn
TRIGGER_DEPTH = 32
ENCOUNTERS = 10_000  # in one walk through a place with `steps`
WAITING_FOES = 100_000  # in the places that the party fled from
TIMED_CHANGES = 100_000  # waiting to be taken back
REPLAY_EVENTS = 10**6  # a replay is held in memory

# Lives, ties and counts this close are the same, whatever the order in which floats were added.
EPSILON = 1e-9


def require_whole(name: str, value: object, least: int, most: int) -> int:
    """Returns a caller's argument as an `int`, or raises `PegasusError` if it is no whole number in the range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise PegasusError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}")
    return int(value)
