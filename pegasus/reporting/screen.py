"""What `run` prints: one screen for a result or a table for a batch, and warnings about unfinished runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.text import Text

from pegasus import shell
from pegasus.reporting import danger, pacing, tables
from pegasus.reporting.escaping import printable
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import (
    NO_FIGURE,
    average,
    other_overrides,
    percent,
    player_name,
    plural,
    share_interval,
    the_player,
    title_of,
)
from pegasus.results.manifest import Manifest
from pegasus.results.summary import Summary
from pegasus.world.model import BASE, World

_MAX_PLACES, _MAX_METRICS, _MAX_ROUTES, _MAX_STEPS = 12, 12, 3, 14
_PLACE_WIDTH, _METRIC_WIDTH = 28, 48  # a longer name is cut
_BATCH_HEADER = ("World", "Player", "Runs", "Victory", "95% interval", "Was", "Deadliest place", "Files")
_UNFINISHED = {
    "stuck": "got stuck: movement offered no step. Look for a one-way exit or a lock without its key.",
    "lost": "got lost: {moves} without reaching a goal. Look for a goal out of reach, or raise max-moves.",
    "stalemate": "ended in stalemate: a battle was undecided after {turns}, or no gauge moved. "
    "Look for fighters who cannot hurt each other.",
}


class Earlier(NamedTuple):
    """The result that a new one replaced, whose victory is shown beside the new figure."""

    summary: Summary
    manifest: Manifest

    def victory(self, now: ResultReader) -> str:
        """Its victory, and how it was played if that differs from `now`."""
        was, differences = self.manifest, []
        if (player := (self.summary.player, self.summary.skill)) != (now.summary.player, now.summary.skill):
            differences.append(f"for {the_player(*player)}")
        if was.scenario != now.manifest.scenario:
            differences.append(f"in scenario {was.scenario}")
        if (overrides := other_overrides(was.overrides)) != other_overrides(now.manifest.overrides):
            flags = " ".join(f"--set {override}" for override in overrides)
            differences.append(f"with {flags}" if flags else "without --set")
        return " ".join([percent(self.summary.value("victory")), *differences])


def screen(result: ResultReader, folder: Path, earlier: Earlier | None = None) -> Iterator[Text]:
    """A result's figures, then a command that replays one of its runs, and its files."""
    yield from figures(result, earlier)
    yield from replay_and_files(result.manifest, folder)


def replay_and_files(manifest: Manifest, folder: Path) -> Iterator[Text]:
    yield Text()
    run = manifest.examples.get("defeat", min(manifest.examples.values()))
    yield Text(printable(f"Replay: {replay_command(manifest, folder, run)}"))
    files = [file for file in manifest.files if "/" not in file]
    subfolders = [file.split("/")[0] + "/" for file in manifest.files if "/" in file]
    yield Text(printable(f"Files:  {folder}: {', '.join(dict.fromkeys(files + subfolders))}"))


def figures(result: ResultReader, earlier: Earlier | None = None) -> Iterator[Text]:
    """The heading and the tables."""
    labels, summary, manifest = result.labels, result.summary, result.manifest
    victory = summary.metrics["victory"]
    yield Text.assemble((printable(summary.world), "bold"), printable(f" ({', '.join(how_played(summary, manifest))})"))
    yield Text()
    was = printable(f", was {earlier.victory(result)}") if earlier else ""
    who = printable(f" for {the_player(summary.player, summary.skill)}")
    yield Text.assemble(
        (f"Victory {percent(victory.value)}", "bold"), f"{who} (95% interval: {share_interval(victory)}){was}"
    )
    yield from (Text(note) for note in map(printable, summary.notes))
    if retries := summary.value("retries"):
        yield Text(f"Retries after a wipe: {average(retries)} in a mean run")
    if minutes := pacing.mean_minutes(result):
        yield Text(f"Minutes: {average(minutes)} in a mean run")

    header, *outcomes = tables.outcomes(summary)
    seen = [(*row, str(manifest.examples[row[0]])) for row in outcomes if row[0] in manifest.examples]
    yield from _section(tables.aligned([(*header, "Run to replay"), *seen]))

    shown, which = tables.chief_places(result, _MAX_PLACES)
    yield from _section(tables.aligned(tables.places(result, shown), widest=_PLACE_WIDTH))
    if danger.is_campaign(result) and danger.by_place(result):
        yield Text("A party may fight often in one place, so go by Danger: the share of battles that wipe it out.")
    if len(shown) < len(labels.places):
        file = "summary.txt" if "summary.txt" in manifest.files else "summary.json"
        yield Text(f"These are {which}; {file} has all {len(labels.places):,}.")

    if result.world.metrics:
        header, *own = ((name, *cells) for name, _read_as, *cells in tables.own_metrics(labels, summary))
        yield from _section(tables.aligned([header, *own[:_MAX_METRICS]], widest=_METRIC_WIDTH))
        if len(own) > _MAX_METRICS:
            yield Text(f"summary.json has all {len(own):,} of the world's own metrics.")

    yield from _section(tables.routes(summary, _MAX_ROUTES, _MAX_STEPS))


def _section(lines: Iterator[str]) -> Iterator[Text]:
    yield Text()
    yield Text(printable(next(lines)), "bold")
    yield from (Text(printable(line)) for line in lines)


def how_played(summary: Summary, manifest: Manifest) -> list[str]:
    """The file, scenario, overrides, runs and seed, for a heading."""
    scenario = [f"scenario {summary.scenario}"] if summary.scenario != BASE else []
    return [
        summary.file,
        *scenario,
        *other_overrides(manifest.overrides),
        plural(summary.runs, "run"),
        f"seed {summary.seed}",
    ]


def plugin_files(manifest: Manifest) -> list[str]:
    """The plugins that a command has to name. An installed one loads by itself."""
    return [plugin for plugin in manifest.plugins if plugin.endswith(".py")]


def replay_command(manifest: Manifest, folder: Path, run: int) -> str:
    plugins = [word for plugin in plugin_files(manifest) for word in ("--plugin", plugin)]
    return shell.join(["pegasus", "replay", folder.as_posix(), *plugins, "--run", str(run)])


def warnings(world: World, summary: Summary, manifest: Manifest, folder: Path) -> Iterator[str]:
    for warning, run in unfinished_runs(world, summary, manifest):
        yield f"{summary.file}: {warning}\nTo see one: {replay_command(manifest, folder, run)}"


def unfinished_runs(world: World, summary: Summary, manifest: Manifest) -> Iterator[tuple[str, int]]:
    """Yields a warning for the runs that ended stuck, lost or in stalemate, each with the first such run.

    These runs count as not won, so the victory figure may say more about a mistake than about difficulty.
    """
    limits = {"moves": plural(world.settings.max_moves, "move"), "turns": plural(world.settings.max_turns, "turn")}
    by_design = ["stuck"] if "soft-lock" in world.allowed else []
    for outcome, cause in _UNFINISHED.items():
        if outcome in manifest.examples and outcome not in by_design:
            share = f"{summary.count(outcome):,} of {plural(summary.runs, 'run')} ({percent(summary.value(outcome))})"
            yield f"{share} {cause.format(**limits)}", manifest.examples[outcome]


def batch_table(rows: Sequence[tables.Row]) -> Iterator[str]:
    """The table of a batch. It has the Was column only if some result replaced an earlier one."""
    table, was = [_BATCH_HEADER, *rows], _BATCH_HEADER.index("Was")
    if all(row[was] == NO_FIGURE for row in rows):
        table = [(*row[:was], *row[was + 1 :]) for row in table]
    last = len(table[0]) - 1
    return tables.aligned(table, names=(0, 1, last - 1, last))


def batch_row(result: ResultReader, folder: Path, earlier: Earlier | None = None) -> tables.Row:
    summary, deadliest = result.summary, deadliest_place(result) or NO_FIGURE
    victory, name = summary.metrics["victory"], title_of(summary.file, summary.scenario)
    was = earlier.victory(result) if earlier else NO_FIGURE
    player = player_name(summary.player, summary.skill)
    return (
        name,
        player,
        f"{summary.runs:,}",
        percent(victory.value),
        share_interval(victory),
        was,
        deadliest,
        str(folder),
    )


def broken_row(file: str, scenario: str) -> tables.Row:
    return title_of(file, scenario), NO_FIGURE, NO_FIGURE, "broken", NO_FIGURE, NO_FIGURE, NO_FIGURE, NO_FIGURE


def deadliest_place(result: ResultReader) -> str | None:
    id = danger.deadliest_place(result)
    return id and result.labels.places[id]
