"""The screen of `compare`. The page shows the same tables and notes, at greater length."""

from collections.abc import Iterator

from pegasus.reporting import danger
from pegasus.reporting.escaping import printable
from pegasus.reporting.study import (
    INTERVAL,
    format_change,
    format_change_interval,
    format_interval,
    format_value,
    paragraph,
    section,
    shorten,
)
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import percent, player_name, plural
from pegasus.results.metrics import Measure
from pegasus.stats import RISK, Estimate, is_clear
from pegasus.tools.compare.variants import ComparisonData, VariantResult
from pegasus.tools.study.players import expert_notes

CHANGED_VALUES_HEADER = ("Differs in", "Before", "After")
VERDICT_TEXT_COLUMNS = (0, 5, 6)
_VICTORY = Measure("victory", True)
_ALWAYS_SHOWN = ("turns", "places", "items")
_UNFINISHED = ("stuck", "stalemate", "lost")
_MAX_PLACES, _MAX_CHANGED_VALUES, _FORMULA_WIDTH = 3, 6, 30


def lines(comparison: ComparisonData) -> Iterator[str]:
    yield printable(f"{title(comparison)} ({subtitle(comparison)})")
    yield from section(verdict_table(comparison), names=VERDICT_TEXT_COLUMNS)
    if rows := [
        ("" if at else variant.label, path, shorten(before, _FORMULA_WIDTH), shorten(after, _FORMULA_WIDTH))
        for variant in comparison.variants
        for at, (path, before, after) in enumerate(changed_value_rows(comparison, variant, _MAX_CHANGED_VALUES))
    ]:
        yield from section([("Variant", *CHANGED_VALUES_HEADER), *rows], names=range(4))
    for variant in comparison.variants[1:]:
        yield from section(metric_table(comparison, variant, _MAX_PLACES))
    yield from paragraph(*notes(comparison))


def title(comparison: ComparisonData) -> str:
    return ", ".join(dict.fromkeys(variant.summary.world for variant in comparison.variants))


def subtitle(comparison: ComparisonData) -> str:
    """What was played. The file is named only if all the variants share it."""
    summaries = [variant.summary for variant in comparison.variants]
    files = {summary.file for summary in summaries}
    runs = " or ".join(dict.fromkeys(plural(summary.runs, "run") for summary in summaries))
    seeds = " or ".join(dict.fromkeys(str(summary.seed) for summary in summaries))
    players = set(_players(comparison))
    shared = [*(files if len(files) == 1 else ()), *comparison.overrides]
    shared += [f"player {player}" for player in players if len(players) == 1]
    return ", ".join([*shared, f"{runs} each", f"seed {seeds}"])


def _players(comparison: ComparisonData) -> list[str]:
    return [player_name(variant.summary.player, variant.summary.skill) for variant in comparison.variants]


def verdict_table(comparison: ComparisonData) -> list[Row]:
    def row(variant: VariantResult) -> Row:
        victory, change = variant.summary.metrics["victory"], variant.differences.get("victory")
        own = variant.label, percent(victory.value), format_interval(_VICTORY, victory)
        if change is None:
            return *own, "", "", ""
        return *own, format_change(_VICTORY, change.value), format_change_interval(_VICTORY, change), variant.verdict

    rows = [("Variant", "Victory", INTERVAL, "Change", INTERVAL, "Verdict"), *map(row, comparison.variants)]
    players = _players(comparison)
    if len(set(players)) == 1:
        return rows
    return [(*cells, player) for cells, player in zip(rows, ["Player", *players], strict=True)]


def changed_value_rows(comparison: ComparisonData, variant: VariantResult, at_most: int) -> list[Row]:
    changes: list[Row] = [(comparison.places.beside(path), *values) for path, *values in variant.changed_values]
    if len(changes) <= at_most:
        return changes
    return [*changes[: at_most - 1], (f"and {len(changes) - at_most + 1:,} more", "", "")]


def metric_table(comparison: ComparisonData, variant: VariantResult, max_places: int) -> list[Row]:
    def row(name: str) -> Row:
        measure, difference = comparison.measure(name), variant.differences[name]
        sides = (format_value(measure, side.summary.metrics[name].value) for side in (comparison.variants[0], variant))
        # An interval of "0 to 0" would promise that no run ever differs, when only these runs did not.
        unmoved = difference == (0, 0, 0) and name not in comparison.percentiles
        interval = "no run differed" if unmoved else format_change_interval(measure, difference)
        return comparison.places.beside(name), *sides, format_change(measure, difference.value), interval

    header = variant.label, "Before", "After", "Change", INTERVAL
    return [header, *map(row, _metrics_to_show(comparison, variant.differences, max_places))]


def ranking_metric(comparison: ComparisonData) -> str:
    """Places are compared by danger if some variant is a campaign, unless another was stored without that metric."""
    summaries = [variant.summary for variant in comparison.variants]
    all_have_it = all(any(name.endswith(".danger") for name in summary.metrics) for summary in summaries)
    return "danger" if all_have_it and "danger" in map(danger.ranking_metric, summaries) else "lethality"


def _metrics_to_show(comparison: ComparisonData, differences: dict[str, Estimate], max_places: int) -> list[str]:
    """The requested metrics, the usual ones, and those that clearly moved. Of places, only those that moved most."""
    endings = f".{ranking_metric(comparison)}", ".reached"
    tested = [
        name for name in differences if _is_headline(name) or (name.endswith(endings) and name in comparison.shares)
    ]
    moved = [name for name in tested if _stands_out(differences[name], len(tested))]
    shown = [*comparison.requested, *_ALWAYS_SHOWN, *filter(_is_headline, moved)]
    moved.sort(key=lambda name: -abs(differences[name].value or 0))
    for ending in endings:
        shown += [name for name in moved if name.endswith(ending)][:max_places]
    return [name for name in dict.fromkeys(shown) if name in differences]


def _is_headline(name: str) -> bool:
    """Whether a metric is about the whole run, as the designer's own are, and says more than `victory` and `turns`."""
    return "." not in name and name not in ("victory", "defeat", "turns-per-place")


def _stands_out(difference: Estimate, among: int) -> bool:
    """Whether a difference stays clear once the 5% risk is divided among so many tests.

    Without that, luck alone would pick out one place in twenty.
    """
    return is_clear(difference, RISK / among)


def notes(comparison: ComparisonData) -> Iterator[str]:
    first, *others = comparison.variants
    if comparison.overrides:
        but = ", but to no stored result" if comparison.has_stored else ""
        yield (
            f"{', '.join(comparison.overrides)} applies to every world{but}. "
            "To compare that change alone, give one world and --scenario base."
        )
    yield from expert_notes(comparison.policy, [_VICTORY], "The intervals of the changes allow for that.")
    if comparison.percentiles and not all(variant.identical or variant.why_unpaired for variant in others):
        yield f"Percentiles and deviations are not paired, so are less sure: {', '.join(comparison.percentiles)}."
    for variant in comparison.variants:
        if variant.identical:
            yield f"{variant.label} plays exactly as {first.label} does."
        retries = variant.differences.get("retries")
        if retries and is_clear(retries) and variant.verdict == "no clear change":
            how = f"clearly {'more' if (retries.value or 0) > 0 else 'less'} often"
            yield f"The verdict goes by victory alone. With {variant.label}, parties are wiped out and retry {how}."
        if variant.why_unpaired:
            yield f"{variant.label} is not paired with the first, so its intervals are wider: {variant.why_unpaired}."
        if ends := [f"{percent(share)} {name}" for name in _UNFINISHED if (share := variant.summary.value(name))]:
            yield f"{variant.label} has runs that neither win nor lose: {', '.join(ends)}."
