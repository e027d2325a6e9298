"""The screen of `tune`. The page shows the same sentences and tables."""

from collections.abc import Iterator

from pegasus.reporting.study import INTERVAL, format_interval, format_value, heading, paragraph, section, shorten
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import number, plural
from pegasus.tools.tune.answer import TargetResult, TuningData
from pegasus.tools.tune.design import ChangedValue
from pegasus.tools.tune.targets import Target
from pegasus.world.names import join_some
from pegasus.world.values import parse_number

TEXT_COLUMNS = (0, 5, 6)  # of the table of targets

_MAX_CHANGES = 40
_MAX_MOVERS = 3  # paths named beside one target
_FORMULA_WIDTH = 40


def lines(tuning: TuningData) -> Iterator[str]:
    yield heading(tuning.sample, with_runs=False)
    yield from paragraph(headline(tuning), *notes(tuning))
    yield from section(target_table(tuning), names=TEXT_COLUMNS)
    if tuning.changes:
        rows = change_table(tuning)[: _MAX_CHANGES + 1]
        yield from section([[row[0], *(shorten(cell, _FORMULA_WIDTH) for cell in row[1:])] for row in rows])
    if len(tuning.changes) > _MAX_CHANGES:
        yield f"The page has {len(tuning.changes) - _MAX_CHANGES:,} more."
    yield from paragraph(*fraction_notes(tuning))
    yield from paragraph(describe_search(tuning))
    if tuning.edits:
        yield from paragraph(*(f"Wrote {edit}" for edit in tuning.edits))
    elif tuning.changes:
        yield from paragraph(*tuning.scenario.splitlines())


def headline(tuning: TuningData) -> str:
    changed = len(tuning.changes)
    if tuning.reached:
        return f"Reached, by changing {plural(changed, 'value')}." if changed else "Reached already: nothing to change."
    return "Not reached. " + ("This is the closest design." if changed else "No design came closer than this one.")


def notes(tuning: TuningData) -> Iterator[str]:
    yield from tuning.obstacles
    for target, _, after, _ in tuning.results:
        if target.direction:
            best = f"The {'highest' if target.direction > 0 else 'lowest'} {target.name} that the search found"
            beside = ", beside the other targets," if len(tuning.results) > 1 else ""
            yield f"{best}{beside} was {format_value(target.measure, target.value)}."
        if tuning.reached and not target.is_surely_met(after):
            yield f"The interval of {target.name} reaches past its target, so the true figure may lie outside."
    yield from tuning.notes


def fraction_notes(tuning: TuningData) -> list[str]:
    fractional = sum(change.made_fractional for change in tuning.changes)
    if not fractional:
        return []
    numbers = "1 whole number has" if fractional == 1 else f"{fractional:,} whole numbers have"
    return [f"{numbers} become fractional. Rounding afterwards would change the figures; --whole rounds as it tunes."]


def target_table(tuning: TuningData) -> list[Row]:
    """With several paths and targets, a last column says which paths move each target."""

    def row(result: TargetResult) -> Row:
        target, before, after, moved_by = result
        values = format_value(target.measure, before.value), format_value(target.measure, after.value)
        verdict = "met" if target.is_met(after) else "missed"
        movers = join_some([tuning.knobs[at].path for at in moved_by], _MAX_MOVERS) or "-"
        name, interval = tuning.places.beside(target.name), format_interval(target.measure, after)
        return name, format_band(target), *values, interval, verdict, movers

    rows = [("Metric", "Target", "Before", "After", INTERVAL, "", "Moved by"), *map(row, tuning.results)]
    has_movers = min(len(tuning.knobs), len(tuning.results)) > 1 and any(each.moved_by for each in tuning.results)
    return rows if has_movers else [each[:-1] for each in rows]


def format_band(target: Target) -> str:
    if target.direction:
        return "max" if target.direction > 0 else "min"
    low, high = target.band
    if target.measure.is_share:
        return f"{number(round(max(low, 0) * 100, 9))}% to {number(round(min(high, 1) * 100, 9))}%"
    return f"{number(low)} to {number(high)}"


def change_table(tuning: TuningData) -> list[Row]:
    """A header, and a row for each value that the design changes."""
    rows = ((tuning.places.beside(each.path), each.before or "-", _format_after(each)) for each in tuning.changes)
    return [("Path", "Before", "After"), *rows]


def _format_after(change: ChangedValue) -> str:
    """`10`, or `10 (*= 2)` if an operator led to it. A formula shows its operation by itself."""
    is_worked_out = change.operation and parse_number(change.after) is not None
    return f"{change.after} ({change.operation})" if is_worked_out else change.after


def describe_search(tuning: TuningData) -> str:
    scenarios = len({result.target.scenario for result in tuning.results})
    runs = sum(candidate.runs for candidate in tuning.tried) * scenarios
    search = f"Tried {plural(len(tuning.tried), 'design')} in {plural(runs, 'run')}."
    each = " of each scenario" if scenarios > 1 else ""
    fresh = f"After is from {plural(tuning.summary.runs, 'fresh run')}{each}, with seed {tuning.summary.seed}."
    rejected = f" Before it, {plural(tuning.rejected, 'design')} failed on fresh dice." if tuning.rejected else ""
    return f"{search} {fresh}{rejected}"
