"""`pegasus play`: the designer plays one run in the terminal.

After each answer the run is played again from its start, as far as the next choice. That takes microseconds, and needs
nothing from the engine but a list of answers. `scene.py` shows a choice, and `playtests.py` keeps the attempt.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

import pyarrow as pa

from pegasus.reporting import log
from pegasus.reporting.reader import RowCursor, iter_rows
from pegasus.reporting.wording import Labels
from pegasus.tools.play.scene import Scene
from pegasus.world.load import with_player
from pegasus.world.model import EXPERT, RANDOM, World

Ask = Callable[[int, int | None], int]  # takes how many options there are and the hinted one, and returns one, from 1


def play(world: World, run: int, hints: bool, show: Callable[[str], None], ask: Ask) -> Any:
    """Returns the run's row, as the table `runs` has it."""
    from pegasus.players.secrets import hidden_attributes
    from pegasus.runner.chunks import Simulator
    from pegasus.runner.pool import WorkerPool

    with WorkerPool() as pool:
        simulator = Simulator(pool.with_policy(with_player(world, EXPERT if hints else RANDOM)), lists_options=True)
    hidden = hidden_attributes(world)
    labels = Labels(replace(world, quiet_attributes=world.quiet_attributes | hidden))
    answers: list[int] = []
    shown: list[str] = []
    while True:
        batches: list[Mapping[str, pa.Table]] = []
        tables, game = simulator.play_until_asked(run, answers, batches.append)
        row = next(iter_rows(batch["runs"] for batch in batches), None)
        lines = list(_log(labels, run, row, batches, hidden))
        # The last line shown may read differently once the rest of its action is known, and is then shown again.
        alike = sum(takewhile(bool, map(operator.eq, shown, lines)))
        for line in lines[alike:]:
            show(line)
        shown = lines
        if row:
            return row
        scene = Scene(labels, tables, game)
        if len(scene.options) > 1:
            show("\n".join(["", *scene.lines(hints), ""]))
        answers.append(
            scene.position(ask(len(scene.options), scene.hint if hints else None) if len(scene.options) > 1 else 1)
        )


def _log(
    labels: Labels, run: int, row: Any, batches: list[Mapping[str, pa.Table]], hidden: frozenset[str]
) -> Iterator[str]:
    # A change to a secret is made quiet, not dropped, or the log would say that the deed behind it had no effect.
    events = (
        event._replace(quiet=True) if event.attribute in hidden else event
        for event in iter_rows(batch["events"] for batch in batches)
        if not (event.attribute in hidden and event.event == "pay")
    )
    return log.detailed(labels, run, row, events, RowCursor(batch["heroes"] for batch in batches), abridged=False)
