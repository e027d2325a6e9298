"""What `compare` says."""

from collections.abc import Iterator
from statistics import NormalDist

from pegasus.reporting.escaping import printable
from pegasus.reporting.study import INTERVAL, change, change_interval, figure, interval, paragraph, section, shortened
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import percent, plural
from pegasus.results.metrics import Measure
from pegasus.stats import Estimate, is_clear
from pegasus.tools.compare.variants import Compared, Variant

VICTORY = Measure("victory", True)
ALTERED = ("Differs in", "Before", "After")
_ALWAYS = ("turns", "places", "items")
_UNFINISHED = ("stuck", "stalemate", "lost")
_OF_PLACES = (".lethality", ".reached")
_MOVED, _ALTERED, _FORMULA = 3, 6, 30  # on the screen


def screen(found: Compared) -> Iterator[str]:
    yield printable(f"{title(found)} ({how_played(found)})")
    yield from section(verdicts(found), names=(0, 5))
    if rows := [
        ("" if at else variant.label, path, shortened(before, _FORMULA), shortened(after, _FORMULA))
        for variant in found.variants
        for at, (path, before, after) in enumerate(altered(variant, _ALTERED))
    ]:
        yield from section([("Variant", *ALTERED), *rows], names=range(4))
    for variant in found.variants[1:]:
        yield from section(changes(found, variant, _MOVED))
    yield from paragraph(*notes(found))


def title(found: Compared) -> str:
    return ", ".join(dict.fromkeys(variant.summary.world for variant in found.variants))


def how_played(found: Compared) -> str:
    summaries = [variant.summary for variant in found.variants]
    files = {summary.file for summary in summaries}
    runs = " or ".join(dict.fromkeys(plural(summary.runs, "run") for summary in summaries))
    seeds = " or ".join(dict.fromkeys(str(summary.seed) for summary in summaries))
    return ", ".join([*(files if len(files) == 1 else ()), *found.overrides, f"{runs} each", f"seed {seeds}"])


def verdicts(found: Compared) -> list[Row]:
    def row(variant: Variant) -> Row:
        victory, difference = variant.summary.metrics["victory"], variant.differences.get("victory")
        own = variant.label, percent(victory.value), interval(VICTORY, victory)
        if difference is None:
            return *own, "", "", ""
        return *own, change(VICTORY, difference.value), change_interval(VICTORY, difference), variant.verdict

    return [("Variant", "Victory", INTERVAL, "Change", INTERVAL, "Verdict"), *map(row, found.variants)]


def altered(variant: Variant, how_many: int) -> list[Row]:
    if len(variant.altered) <= how_many:
        return list(variant.altered)
    return [*variant.altered[: how_many - 1], (f"and {len(variant.altered) - how_many + 1:,} more", "", "")]


def changes(found: Compared, variant: Variant, how_many: int) -> list[Row]:
    """The usual metrics, those asked for, and what clearly moved: of the places, those that moved most."""
    differences, first = variant.differences, found.variants[0]
    watched = [
        name for name in differences if _is_headline(name) or (name.endswith(_OF_PLACES) and name in found.shares)
    ]
    moved = [name for name in watched if _stands_out(differences[name], len(watched))]
    moved.sort(key=lambda name: -abs(differences[name].value or 0))
    shown = [*found.asked, *_ALWAYS, *(name for name in differences if name in moved and _is_headline(name))]
    for ending in _OF_PLACES:
        shown += [name for name in moved if name.endswith(ending)][:how_many]

    def row(name: str) -> Row:
        measure, difference = found.measure(name), differences[name]
        sides = (figure(measure, each.summary.metrics[name].value) for each in (first, variant))
        # "0 to 0" would promise that no run ever differs.
        level = difference == (0, 0, 0) and name not in found.percentiles
        return (
            name,
            *sides,
            change(measure, difference.value),
            "no run differed" if level else change_interval(measure, difference),
        )

    header = variant.label, "Before", "After", "Change", INTERVAL
    return [header, *(row(name) for name in dict.fromkeys(shown) if name in differences)]


def _stands_out(difference: Estimate, among: int) -> bool:
    """Clear even when the 5% risk is shared among so many, or one place in twenty would be picked by luck."""
    value, low, high = difference
    if value is None or low is None or high is None:
        return False
    widening = NormalDist().inv_cdf(0.025 / among) / NormalDist().inv_cdf(0.025)
    return is_clear(Estimate(value, value - (value - low) * widening, value + (high - value) * widening))


def _is_headline(name: str) -> bool:
    """Of the whole run, such as the designer's own, and more than the verdict says."""
    return "." not in name and name not in ("victory", "defeat", "turns-per-place")


def notes(found: Compared) -> Iterator[str]:
    first, *others = found.variants
    if found.overrides:
        yield (
            f"{', '.join(found.overrides)} applies to every world, but to no stored result. "
            "To compare that change alone, give one world and --scenario base."
        )
    if found.percentiles and not all(variant.same or variant.unpaired for variant in others):
        yield f"Percentiles are not paired, so their intervals are wider: {', '.join(found.percentiles)}."
    for variant in found.variants:
        if variant.same:
            yield f"{variant.label} plays exactly as {first.label} does."
        if variant.unpaired:
            yield f"{variant.label} is not paired with the first, so its intervals are wider: {variant.unpaired}."
        if ends := [f"{percent(share)} {name}" for name in _UNFINISHED if (share := variant.summary.value(name))]:
            yield f"{variant.label} has runs that neither win nor lose: {', '.join(ends)}."
