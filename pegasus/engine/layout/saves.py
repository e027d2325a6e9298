"""The tables behind `<save/>` and `<restore/>`, and which parts of the state a restore puts back.

In a world that can restore, the state's tables lie end to end, so that the rules copy them all in one loop.
"""

from itertools import accumulate

import numpy as np

from pegasus.engine.layout.build import Tables
from pegasus.engine.layout.rows import Array, Table, Table2, new_tables

# Of the run's own row, only these go back. The rest are its totals, its stamps and its dice: with those put back, a
# player could play the same dice again.
_RUN_GOES_BACK = (
    *("here", "previous", "destination", "at_start", "scripted"),
    *("fighters", "heroes_alive", "absent", "alive", "items_held", "bag", "timed_changes", "waiting_foes"),
)
# The metrics count all that happened, even in an attempt that was given up.
_TABLES_THAT_COUNT_ON = (
    "touched_items",
    "action_uses",
    "used_actions",
    "option_counts",
    "status_counts",
    "entered_places",
)
_COLUMNS_THAT_COUNT_ON = {
    "fighters": ("dealt", "taken"),
    "item_states": ("found", "used", "touched"),
    "place_states": ("entries", "turns", "battles", "battles_lost", "wiped"),
}


class Saves:
    state_words: Table[int]  # all of `State`, as raw words
    restorable: Table[int]  # for each word, the bits that a restore puts back
    saves: Table2[int]  # two copies: the latest save, and room for the party as it last arrived


def with_saves(state: dict[str, Array], tables: Tables) -> dict[str, Array]:
    """Returns the tables of `State`, with those of `Saves`."""
    if not tables.level["rules"]["can_restore"][0]:
        return state | new_tables(Saves, state_words=0, restorable=0, saves=(2, 0))
    words = np.concatenate([table.reshape(-1).view(np.int64) for table in state.values()])
    restorable = np.full_like(words, -1)
    _clear_what_counts_on(_as_tables(restorable, state), tables)
    saves = {"state_words": words, "restorable": restorable} | new_tables(Saves, saves=(2, len(words)))
    return _as_tables(words, state) | saves


def _as_tables(words: Array, like: dict[str, Array]) -> dict[str, Array]:
    parts = np.split(words, list(accumulate(table.nbytes // words.itemsize for table in like.values())))
    return {
        name: part.view(table.dtype).reshape(table.shape)
        for (name, table), part in zip(like.items(), parts, strict=False)
    }


def _clear_what_counts_on(mask: dict[str, Array], tables: Tables) -> None:
    for column in set(mask["run"].dtype.names or ()).difference(_RUN_GOES_BACK):
        mask["run"][column] = 0
    for table in _TABLES_THAT_COUNT_ON:
        mask[table][...] = 0
    for table, columns in _COLUMNS_THAT_COUNT_ON.items():
        for column in columns:
            mask[table][column] = 0
    mask["fired"][:, tables.level["lasting_onces"]] = 0
