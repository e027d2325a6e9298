"""Cuts a job into chunks, and plays one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from pegasus.engine.layout.build import Tables, build
from pegasus.engine.layout.capacity import Capacity
from pegasus.engine.layout.choices import Choices
from pegasus.engine.layout.codes import HaltReason
from pegasus.engine.layout.game import Request, allocate, capacity_of, describe_failure, halt_reason
from pegasus.engine.layout.output import take_records
from pegasus.engine.layout.rows import Array, dtype, new_tables
from pegasus.engine.rules.causes import HaltError
from pegasus.errors import Problem, RunError
from pegasus.players.compiler import Expert
from pegasus.results.summary import ROUTE_PLACES, Route
from pegasus.results.totals import RUN_COLUMNS
from pegasus.strategies import compiler, plugins, snapshot
from pegasus.strategies.compiler import LinkedEngine, link
from pegasus.world.load import with_player
from pegasus.world.model import EXPERT, SCRIPT, World

if TYPE_CHECKING:  # a job that stores nothing needs no Arrow
    from pegasus.results.store import RecordConverter, Sink

# Pairs of how many runs come before a chunk, and its size. Chunks start small to keep every core busy, and grow to keep
# the files few. Sums of floats depend on where chunks end, so the sizes must depend on nothing but the run numbers.
_SIZES = ((200_000, 20_000), (20_000, 5_000), (2_000, 1_000), (0, 250))
_RETRACED = 5_000  # `_retrace` is not tried on a run of this many turns and moves, which take a millisecond each

_Keep = Callable[[dict[str, Array]], None]
_NewGame = Callable[[Tables], dict[str, Array]]


class Chunk:
    """Consecutive runs, which another thread may watch and stop."""

    def __init__(self, first: int, runs: int) -> None:
        self.first, self.runs = first, runs
        self.request = np.zeros(1, dtype(Request))
        self.request["first"], self.request["runs"] = first, runs
        self._finished_before = 0

    @property
    def finished(self) -> int:
        return max(int(self.request["finished"][0]), self._finished_before)

    def rewind(self) -> None:
        """Makes ready to play from the first run, without setting back the progress that was shown."""
        self._finished_before = self.finished
        self.request["finished"] = 0

    def stop(self) -> None:
        self.request["stop"] = True


def split(runs: int, first: int = 1) -> Iterator[Chunk]:
    done = 0
    while done < runs:
        size = min(next(size for start, size in _SIZES if done >= start), runs - done)
        yield Chunk(first + done, size)
        done += size


@dataclass(frozen=True)
class ChunkResult:
    tallies: Array
    runs: Array  # only what `Totals` reads of each, since on a cluster this crosses the network
    observations: Array  # by run and watched tally
    ranked: Array  # by run and percentile metric


class Simulator:
    """One world and seed, ready for any number of threads to play. An expert's world must have its policy.

    With `lists_options`, even the script chooses from a list, as `choices` needs.
    """

    def __init__(self, world: World, lists_options: bool = False) -> None:
        self.world, self._played, self._lists_options = world, world, lists_options
        if world.settings.player == EXPERT and world.policy and world.policy.is_script:
            self._played = with_player(world, SCRIPT, world.settings.skill)
        self.tables = self._build(None)
        self._linked: LinkedEngine | None = None
        self._expert: Expert | None = None

    def _build(self, capacity: Capacity | None) -> Tables:
        return build(self._played, capacity, self._lists_options)

    def compile(self) -> LinkedEngine:
        """Loads the engine and links this world's strategies to it. A cluster's client never needs to."""
        if self._linked is None:
            strategies = [
                snapshot.frozen_copy(plugins.find_strategy(self.world, *each)) for each in self.tables.strategies
            ]
            linked = link(compiler.compiled_engine(), strategies, self.tables.names)
            if self._played.settings.player == EXPERT:
                self._expert = Expert(self.world, self.tables)
                linked = self._expert.link(linked)
            self._linked = linked
        return self._linked

    def _call(self, linked: LinkedEngine, tables: Tables, game: dict[str, Array], chunk: Chunk) -> None:
        with self._expert.brain(linked.program, tables) if self._expert else nullcontext(0) as chunk.request["player"]:
            linked.program.run(game | linked.tables | {"request": chunk.request})

    @cached_property
    def _converter(self) -> "RecordConverter":
        from pegasus.results.store import RecordConverter

        return RecordConverter(self.tables.names)

    def play(
        self, chunk: Chunk, sink: "Sink | None" = None, record_until: int = 0, watched: Sequence[int] = ()
    ) -> ChunkResult:
        """`sink` gets the records as they come. `watched` are the tallies whose value in each run is wanted."""
        finished = []

        def keep(records: dict[str, Array]) -> None:
            finished.append(records["runs"][list(RUN_COLUMNS)].astype(list(RUN_COLUMNS.items())))
            if sink:
                sink(self._converter.tables(records))

        _, game = self._run(lambda tables: allocate(tables, chunk.runs, watched), chunk, record_until, keep)
        return ChunkResult(game["tallies"], np.concatenate(finished), game["observations"], game["ranked_values"])

    def routes(self, chunk: Chunk, counts: Sequence[tuple[int, int]]) -> list[Route]:
        """Traces routes, given a run that took each and how many did. `chunk`, of one run, is moved to each in turn."""
        names = self.tables.names.places
        new_game, routes = cache(lambda tables: allocate(tables, 1, ())), []
        entered: list[int] = []
        for run, runs in counts:
            chunk.request["first"] = run
            self._run(new_game, chunk, run, lambda records: entered.extend(records["visits"]["place"].tolist()))
            places = tuple(names[place] for place in entered[:ROUTE_PLACES])
            routes.append(Route(places, runs, len(entered), names[entered[-1]]))
            entered.clear()
        return routes

    def choices(self, chunk: Chunk, most: int) -> Array:
        """Returns an `OptionRecord` for each option of each choice, in as many whole runs as fit in `most` rows."""

        def new_game(tables: Tables) -> dict[str, Array]:
            return allocate(tables, chunk.runs, ()) | new_tables(Choices, option_records=most)

        _, game = self._run(new_game, chunk, 0, lambda records: None)
        records: Array = game["option_records"][game["option_records"]["run"] > 0]
        is_cut = game["choice"]["recorded"][0] == most and records["run"][0] != records["run"][-1]
        return records[records["run"] != records["run"][-1]] if is_cut else records

    def play_until_asked(self, run: int, answers: Sequence[int], sink: "Sink") -> tuple[Tables, dict[str, Array]]:
        """Plays one run with these answers to its first choices, and stops at the next choice if there is one.

        Returns the game as it then stands. `game["failure"]` is `PAUSED` at a choice, with the player's own as its `a`.
        """
        chunk = Chunk(run, 1)
        chunk.request["pauses"] = True

        def new_game(tables: Tables) -> dict[str, Array]:
            game = allocate(tables, 1, ())
            return game | {"given": np.array(answers, np.int64), "readings": np.zeros_like(game["cells"])}

        return self._run(new_game, chunk, run, lambda records: sink(self._converter.tables(records)))

    def _run(self, new_game: _NewGame, chunk: Chunk, record_until: int, keep: _Keep) -> tuple[Tables, dict[str, Array]]:
        """Plays the chunk in a new game, or again in a larger one if a run outgrows it. Returns the last game."""
        tables = self.tables
        linked, flusher = self.compile(), _Flusher(chunk, keep)
        chunk.request["seed"], chunk.request["record_until"] = self.world.settings.seed, record_until
        while True:
            chunk.rewind()
            game = new_game(tables)
            try:
                with linked.program.callback(flusher.callback_for(game)) as chunk.request["flush"]:
                    self._call(linked, tables, game, chunk)
            except Exception as error:
                if flusher.error:
                    raise flusher.error from None
                halted, (run,) = isinstance(error, HaltError), game["run"]
                if chunk.request["stop"][0] or (not halted and linked.strategies[run["last_strategy"]].built_in):
                    raise
                if halted and (larger := capacity_of(game).enlarged(halt_reason(game))):
                    # Later chunks start with this much room. Another thread may overwrite it with less, which
                    # costs only a replay, since each chunk has a game of its own.
                    tables = self.tables = self._build(larger)
                    continue
                keep(take_records(game))
                if halted and halt_reason(game) == HaltReason.PAUSED:
                    return tables, game
                problem, number = self._problem(game, error), int(run["number"])
                raise RunError(problem, number, self.world.replay_command(number)) from None
            keep(take_records(game))
            return tables, game

    def _problem(self, game: dict[str, Array], error: Exception) -> Problem:
        (run,) = game["run"]
        strategy = self.compile().strategies[run["last_strategy"]]
        code = strategy.function.__code__
        if not isinstance(error, HaltError):
            line = plugins.line_in(code.co_filename, error)
            if line is None and run["turns"] + run["turn"] + run["places"] < _RETRACED:
                line = self._retrace(self._build(capacity_of(game)), int(run["number"]), code.co_filename)
            cause = f"'{strategy.name}' raised {type(error).__name__}: {error}"
            return Problem(code.co_filename, line or code.co_firstlineno, "plugin-raised", cause)
        if halt_reason(game) == HaltReason.NOT_OFFERED:
            cause = f"'{strategy.name}' returned a fighter that it was not offered"
            return Problem(code.co_filename, code.co_firstlineno, "not-offered", cause)
        return self.world.secrets.conceal([describe_failure(self.tables, game)])[0]

    def _retrace(self, tables: Tables, run: int, file: str) -> int | None:
        """Finds the line at which a plugin raised, by playing the run in plain Python, which keeps a traceback."""
        strategies, chunk = self.compile().strategies, Chunk(run, 1)
        linked = link(compiler.uncompiled_engine(), strategies, tables.names)
        chunk.request["seed"] = self.world.settings.seed
        try:
            self._call(self._expert.link(linked) if self._expert else linked, tables, allocate(tables, 1, ()), chunk)
        except Exception as error:
            return plugins.line_in(file, error)
        return None


class _Flusher:
    """Passes on the records whenever the engine's buffers fill, and each only once if the chunk is played again."""

    def __init__(self, chunk: Chunk, keep: _Keep) -> None:
        self._chunk, self._keep, self._kept = chunk, keep, 0
        self.error: BaseException | None = None

    def callback_for(self, game: dict[str, Array]) -> Callable[[], None]:
        flushes = count(1)

        def flush() -> None:
            try:
                records = take_records(game)
                if next(flushes) > self._kept:  # the buffers fill at the same points each time
                    self._kept += 1
                    self._keep(records)
            except BaseException as error:  # an exception cannot pass through compiled code
                self.error = error
                self._chunk.stop()

        return flush
