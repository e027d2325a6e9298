"""What `tune` says."""

from collections.abc import Iterator

from pegasus.reporting.study import INTERVAL, figure, heading, interval, paragraph, section
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import number, plural
from pegasus.tools.tune.design import Target, Tuned, Turned


def screen(found: Tuned) -> Iterator[str]:
    yield heading(found.played, runs="")
    yield from paragraph(headline(found), *notes(found))
    yield from section(targets(found), names=(0, 5))
    if changed := [turned for turned in found.design if turned.changed]:
        yield from section(design(changed))
    yield from paragraph(method(found))
    if found.written:
        yield from paragraph(*(f"Wrote {edit}" for edit in found.written))
    elif changed:
        yield from paragraph(*found.scenario.splitlines())


def headline(found: Tuned) -> str:
    changed = sum(turned.changed for turned in found.design)
    if found.reached:
        return f"Reached, by changing {plural(changed, 'value')}." if changed else "Reached already: nothing to change."
    return "Not reached. " + ("This is the closest design." if changed else "No design came closer than this one.")


def notes(found: Tuned) -> Iterator[str]:
    yield from found.obstacles
    for target in found.targets if found.reached else ():
        if not target.is_surely_met(found.summary.metrics[target.measure.name]):
            yield f"The interval of {target.measure.name} reaches past its target, so the true figure may lie outside."


def targets(found: Tuned) -> list[Row]:
    rows: list[Row] = [("Metric", "Target", "Before", "After", INTERVAL, "")]
    for target, before in zip(found.targets, found.before, strict=True):
        measure, after = target.measure, found.summary.metrics[target.measure.name]
        figures = figure(measure, before.value), figure(measure, after.value), interval(measure, after)
        rows.append((measure.name, band(target), *figures, "met" if target.is_met(after) else "missed"))
    return rows


def band(target: Target) -> str:
    low, high = target.value - target.tolerance, target.value + target.tolerance
    if target.measure.is_share:
        return f"{number(round(max(low, 0) * 100, 9))}% to {number(round(min(high, 1) * 100, 9))}%"
    return f"{number(low)} to {number(high)}"


def design(turns: list[Turned]) -> list[Row]:
    return [("Path", "Before", "After"), *((it.path, it.was or "-", _setting(it)) for it in turns)]


def _setting(turned: Turned) -> str:
    step = f"{turned.operator}= {turned.text}"
    return f"{turned.becomes} ({step})" if turned.becomes else step if turned.operator else turned.text


def method(found: Tuned) -> str:
    search = f"{plural(len(found.tried), 'design')} in {plural(sum(each.runs for each in found.tried), 'run')}"
    fresh = f"After is from {plural(found.summary.runs, 'fresh run')}, with seed {found.summary.seed}."
    rejected = f" Before it, {plural(found.rejected, 'design')} failed on fresh dice." * bool(found.rejected)
    return f"Tried {search}. {fresh}{rejected}"
