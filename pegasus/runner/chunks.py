"""Cuts a job into chunks, and plays one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pegasus.engine.layout.build import build
from pegasus.engine.layout.codes import Fault
from pegasus.engine.layout.game import Request, allocate, describe_failure
from pegasus.engine.layout.output import take_records
from pegasus.engine.layout.rows import Array, dtype
from pegasus.engine.rules.causes import HaltError
from pegasus.errors import Problem, RunError
from pegasus.results.store import Sink, Translator
from pegasus.results.totals import RUN
from pegasus.strategies import compiler, plugins, snapshot
from pegasus.strategies.compiler import Linked, link
from pegasus.strategies.registry import Strategy
from pegasus.world.model import World

# (runs before it, its size). Small at first to keep every core busy, larger later to keep the files few. Floats add up
# by chunk, so the sizes depend on nothing but position.
_SIZES = ((200_000, 20_000), (20_000, 5_000), (2_000, 1_000), (0, 250))
_RETRACED = 5_000  # turns and moves; plain Python takes about a millisecond for each


class Chunk:
    """Consecutive runs, which another thread may watch and stop."""

    def __init__(self, first: int, runs: int) -> None:
        self.first, self.runs = first, runs
        self.job = np.zeros(1, dtype(Request))
        self.job["first"], self.job["runs"] = first, runs

    @property
    def finished(self) -> int:
        return int(self.job["finished"][0])

    def stop(self) -> None:
        self.job["stop"] = True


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
    """One world and seed, ready for any number of threads to play."""

    def __init__(self, world: World) -> None:
        self.world, self.tables = world, build(world)
        self._linked: Linked | None = None

    def compile(self) -> Linked:
        """The engine and this world's strategies. A cluster's client never needs them."""
        if self._linked is None:
            strategies = [snapshot.frozen(plugins.chosen(self.world, *each)) for each in self.tables.strategies]
            self._linked = link(compiler.program(), strategies, self.tables.names)
        return self._linked

    @cached_property
    def _translator(self) -> Translator:
        return Translator(self.tables.names)

    def play(
        self, chunk: Chunk, sink: Sink | None = None, record_until: int = 0, watched: Sequence[int] = ()
    ) -> ChunkResult:
        game, finished = allocate(self.tables, chunk.runs, watched), []

        def keep(records: dict[str, Array]) -> None:
            finished.append(records["runs"][list(RUN)].astype(list(RUN.items())))
            if sink:
                sink(self._translator.tables(records))

        self._run(game, chunk, record_until, keep)
        return ChunkResult(game["tallies"], np.concatenate(finished), game["observations"], game["ranked_values"])

    def routes(self, chunk: Chunk, runs: Sequence[int]) -> list[tuple[str, ...]]:
        """The places that each of these runs enters. `chunk`, of one run, is moved to each in turn."""
        game, routes = allocate(self.tables, 1, ()), []
        entered: list[int] = []
        for run in runs:
            chunk.job["first"], chunk.job["finished"] = run, 0
            self._run(game, chunk, run, lambda records: entered.extend(records["visits"]["place"].tolist()))
            routes.append(tuple(self.tables.names.places[place] for place in entered))
            entered.clear()
        return routes

    def _run(
        self, game: dict[str, Array], chunk: Chunk, record_until: int, keep: Callable[[dict[str, Array]], None]
    ) -> None:
        job, linked = chunk.job, self.compile()
        job["seed"], job["record_until"] = self.world.settings.seed, record_until
        failures: list[BaseException] = []

        def flush_from_engine() -> None:
            try:
                keep(take_records(game))
            except BaseException as error:  # an exception cannot pass through compiled code
                failures.append(error)
                chunk.stop()

        try:
            with linked.program.callback(flush_from_engine) as job["flush"]:
                linked.program.run(game | linked.tables | {"job": job})
        except Exception as error:
            if failures:
                raise failures[0] from None
            asked, (state,) = linked.strategies[game["run"]["asked"][0]], game["run"]
            if job["stop"][0] or (asked.built_in and not isinstance(error, HaltError)):
                raise
            keep(take_records(game))
            problem = self._problem(game, asked, error)
            raise RunError(problem, int(state["number"]), self.world.replay_command(int(state["number"]))) from None
        keep(take_records(game))

    def _problem(self, game: dict[str, Array], asked: Strategy, error: Exception) -> Problem:
        code, (run,) = asked.function.__code__, game["run"]
        if not isinstance(error, HaltError):
            line = plugins.line_in(code.co_filename, error)
            if line is None and run["turns"] + run["turn"] + run["places"] < _RETRACED:
                line = self._retrace(int(run["number"]), code.co_filename)
            cause = f"'{asked.name}' raised {type(error).__name__}: {error}"
            return Problem(code.co_filename, line or code.co_firstlineno, "plugin-raised", cause)
        if game["failure"]["fault"][0] == Fault.NOT_OFFERED:
            cause = f"'{asked.name}' returned a fighter that it was not offered"
            return Problem(code.co_filename, code.co_firstlineno, "not-offered", cause)
        return describe_failure(self.tables, game["failure"])

    def _retrace(self, run: int, file: str) -> int | None:
        """Compiled code keeps no traceback, but the same run in plain Python does."""
        strategies, chunk = self.compile().strategies, Chunk(run, 1)
        linked = link(compiler.uncompiled(), strategies, self.tables.names)
        chunk.job["seed"] = self.world.settings.seed
        try:
            linked.program.run(allocate(self.tables, 1, ()) | linked.tables | {"job": chunk.job})
        except Exception as error:
            return plugins.line_in(file, error)
        return None
