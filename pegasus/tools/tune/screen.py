"""The screen of `tune`. The page shows the same sentences and tables."""

from collections.abc import Iterator

from pegasus.reporting.study import INTERVAL, format_interval, format_value, heading, paragraph, section
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import number, plural
from pegasus.tools.tune.answer import TuningData
from pegasus.tools.tune.design import KnobSetting, Target


def lines(tuning: TuningData) -> Iterator[str]:
    yield heading(tuning.sample, with_runs=False)
    yield from paragraph(headline(tuning), *notes(tuning))
    yield from section(target_table(tuning), names=(0, 5))
    changed = any(setting.changed for setting in tuning.settings)
    if changed:
        yield from section(design_table(tuning))
    yield from paragraph(describe_search(tuning))
    if tuning.edits:
        yield from paragraph(*(f"Wrote {edit}" for edit in tuning.edits))
    elif changed:
        yield from paragraph(*tuning.scenario.splitlines())


def headline(tuning: TuningData) -> str:
    changed = sum(setting.changed for setting in tuning.settings)
    if tuning.reached:
        return f"Reached, by changing {plural(changed, 'value')}." if changed else "Reached already: nothing to change."
    return "Not reached. " + ("This is the closest design." if changed else "No design came closer than this one.")


def notes(tuning: TuningData) -> Iterator[str]:
    yield from tuning.obstacles
    for target in tuning.targets:
        if tuning.reached and not target.is_surely_met(tuning.summary.metrics[target.measure.name]):
            yield f"The interval of {target.measure.name} reaches past its target, so the true figure may lie outside."


def target_table(tuning: TuningData) -> list[Row]:
    rows: list[Row] = [("Metric", "Target", "Before", "After", INTERVAL, "")]
    for target, before in zip(tuning.targets, tuning.before, strict=True):
        measure, after = target.measure, tuning.summary.metrics[target.measure.name]
        values = format_value(measure, before.value), format_value(measure, after.value)
        verdict = "met" if target.is_met(after) else "missed"
        rows.append((measure.name, format_band(target), *values, format_interval(measure, after), verdict))
    return rows


def format_band(target: Target) -> str:
    low, high = target.value - target.tolerance, target.value + target.tolerance
    if target.measure.is_share:
        return f"{number(round(max(low, 0) * 100, 9))}% to {number(round(min(high, 1) * 100, 9))}%"
    return f"{number(low)} to {number(high)}"


def design_table(tuning: TuningData) -> list[Row]:
    """A header, and a row for each path that the design changes."""
    changed = (setting for setting in tuning.settings if setting.changed)
    rows = ((setting.path, setting.was or "-", _format_setting(setting)) for setting in changed)
    return [("Path", "Before", "After"), *rows]


def _format_setting(setting: KnobSetting) -> str:
    """`10`, or with an operator `*= 2`, or `10 (*= 2)` if the outcome is a plain number."""
    if not setting.operator:
        return setting.text
    operation = f"{setting.operator}= {setting.text}"
    return f"{setting.becomes} ({operation})" if setting.becomes else operation


def describe_search(tuning: TuningData) -> str:
    runs = sum(candidate.runs for candidate in tuning.tried)
    search = f"Tried {plural(len(tuning.tried), 'design')} in {plural(runs, 'run')}."
    fresh = f"After is from {plural(tuning.summary.runs, 'fresh run')}, with seed {tuning.summary.seed}."
    rejected = f" Before it, {plural(tuning.rejected, 'design')} failed on fresh dice." if tuning.rejected else ""
    return f"{search} {fresh}{rejected}"
