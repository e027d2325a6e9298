"""The three things to ask of a world: all its runs, one run, or the first run of a kind."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from pegasus.engine.tables.codes import OUTCOMES
from pegasus.errors import PegasusError, RunError
from pegasus.execution.chunks import Chunk, Played, Player, split
from pegasus.execution.threads import in_order
from pegasus.results import metrics, store
from pegasus.results.records import TABLES
from pegasus.results.summary import ROUTES, Route, Summary
from pegasus.results.totals import Totals
from pegasus.version import VERSION
from pegasus.world import limits
from pegasus.world.model import World

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Simulated:
    summary: Summary
    examples: dict[str, int]


def simulate(world: World, folder: Path, record: int, workers: int | None, progress: Progress | None) -> Simulated:
    """Plays every run, writing the tables into `folder` on the way."""
    player, totals, settings = Player(world), Totals(), world.settings

    def play(chunk: Chunk) -> Played:
        with store.writing(folder, chunk.first) as sink:
            return player.play(chunk, sink, record)

    with in_order(play, split(settings.runs), workers, _of(settings.runs, progress)) as chunks:
        for played in chunks:
            totals.add(played.tallies, played.runs)

    # Routes are counted by their hashes. Playing one run of each again gives its places.
    commonest = totals.commonest_routes(ROUTES)
    with in_order(partial(_route, player), (Chunk(run, 1) for run, _ in commonest), workers, None) as found:
        routes = tuple(Route(places, runs) for places, (_, runs) in zip(found, commonest, strict=True))
    figures = metrics.estimate(player.tables.names, totals)
    origin = world.origin
    summary = Summary(VERSION, origin.file, world.name, origin.scenario, settings.runs, settings.seed, figures, routes)
    return Simulated(summary, {outcome: totals.examples[outcome] for outcome in OUTCOMES if outcome in totals.examples})


def _route(player: Player, chunk: Chunk) -> tuple[str, ...]:
    places: list[str] = []
    player.play(chunk, lambda tables: places.extend(tables["visits"]["place"].to_pylist()), chunk.first)
    return tuple(places)


def play_one(world: World, run: int) -> tuple[dict[str, pa.Table], RunError | None]:
    """The tables of one run, as far as it got, and the error that stopped it, if one did."""
    player, pieces, failure = Player(world), [], None

    def keep(tables: Mapping[str, pa.Table]) -> None:
        pieces.append(tables)
        if sum(len(piece["events"]) for piece in pieces) > limits.REPLAY_EVENTS:
            raise PegasusError(f"run {run} has over {limits.REPLAY_EVENTS:,} events; lower max-turns or max-moves")

    try:
        with in_order(partial(player.play, sink=keep, record_until=run), [Chunk(run, 1)], 1, None) as chunks:
            next(chunks)
    except RunError as error:
        failure = error
    return {table: pa.concat_tables(piece[table] for piece in pieces) for table in TABLES}, failure


def find(world: World, outcome: str, place: str | None, workers: int | None, progress: Progress | None) -> int | None:
    """The first of the world's runs that ends so."""
    player, runs = Player(world), world.settings.runs
    with in_order(player.play, split(runs), workers, _of(runs, progress)) as chunks:
        for played in chunks:
            matches = played.runs["outcome"] == OUTCOMES.index(outcome)
            if place is not None:
                matches &= played.runs["ended_at"] == player.tables.names.place(place)
            if matches.any():
                return int(played.runs["run"][np.argmax(matches)])
    return None


def _of(runs: int, progress: Progress | None) -> Callable[[int], None] | None:
    return (lambda done: progress(done, runs)) if progress else None
