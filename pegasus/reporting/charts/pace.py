"""The charts of a long game's pace: an attribute against time, time by place, attempts, and gold by source."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from pegasus.reporting import danger, pacing, palette
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.heroes import NEVER_A_VALUE, heroes_to_draw
from pegasus.reporting.charts.parts import Drawing, NothingToDraw
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import average, number, rough_percent
from pegasus.world.effects import Restore

_MAX_ROWS, _MAX_SOURCES = 16, 12
_ATTEMPTS = {"1": 1, "2": 2, "3 to 4": 3, "5 to 9": 5, "10 or more": 10}  # each group, and the fewest that it holds
_ATTEMPT_COLOURS = (palette.GREY, "#f6d58a", *palette.LETHALITY[1:])


def draw_timeline(result: ResultReader, attribute: str) -> Drawing:
    _require_time(result)
    line, unit = pacing.timeline(result), pacing.unit(result)
    if not line.moments[-1]:
        raise NothingToDraw(f"nine in ten recorded runs take no {unit}")
    heroes, note = heroes_to_draw(result, attribute)
    bands = pacing.attribute_over_time(result, attribute, list(heroes))
    if np.isnan(bands).all():
        raise NothingToDraw(NEVER_A_VALUE)
    name = result.labels.attributes[attribute]
    subtitle = f"{result.first(pacing.TIMELINE_RUNS).sample_label}{note}; the median, in a band of 80% of runs"
    figure, axes = canvas.new_chart(f"{name[:1].upper()}{name[1:]} against {unit}", subtitle, 4.1)
    half, spoken = float(np.median(line.lengths)), []
    for at, (hero, (low, median, high)) in enumerate(zip(heroes.values(), bands, strict=True)):
        colour = palette.colour(at)
        axes.plot(line.moments, median, color=colour, linewidth=1.8, label="median")
        axes.fill_between(line.moments, low, high, color=colour, alpha=0.2, linewidth=0, label="band")
        if len(known := median[~np.isnan(median)]):
            spoken.append(f"{hero} from {number(known[0])} to {number(known[-1])}")
    axes.axvspan(half, line.moments[-1], color=palette.FAINT, linewidth=0, zorder=0)
    axes.update_datalim([(0, 0)])
    axes.autoscale_view()
    axes.set(xlim=(0, line.moments[-1]), xlabel=unit.capitalize(), ylabel=canvas.fit_text(name, 1.8, parts.LABEL_SIZE))
    parts.format_as_amounts(axes.xaxis, whole=unit == "turns", ticks=7)
    parts.format_as_amounts(axes.yaxis, whole=bool((np.nan_to_num(bands) % 1 == 0).all()))
    axes.grid(axis="y")
    _mark_arrivals(result, axes, line)
    legend = [(hero, palette.colour(at), "s") for at, hero in enumerate(heroes.values())]
    parts.add_legend(figure, [*legend, ("most runs have ended", palette.FAINT, "s")])
    alt = f"Line chart of the median {name} over {average(line.moments[-1], 0)} {unit}: {'; '.join(spoken)}."
    caption = "Winners stay as they ended, and failed runs drop out. Places mark the median time of first entry."
    return Drawing(figure, alt, caption)


def _mark_arrivals(result: ResultReader, axes: Axes, line: pacing.Timeline) -> None:
    """Names places along the top, in two rows. The dangerous ones come first, and one with no room left is left out."""
    inches, end = canvas.WIDTH - 1.2, line.moments[-1]
    taken: tuple[list[tuple[float, float]], ...] = ([], [])
    for id in dict.fromkeys([*danger.by_place(result), *line.arrivals]):
        if not 0 < (time := line.arrivals.get(id, 0)) <= end:
            continue
        name = canvas.fit_text(result.place_names[id], 1.4, parts.LABEL_SIZE)
        width, x = canvas.text_width(name, parts.LABEL_SIZE), time / end * inches
        left = min(max(0, x - width / 2), inches - width)
        free = (row for row, spans in enumerate(taken) if all(left > to or left + width < start for start, to in spans))
        if (row := next(free, None)) is not None:
            taken[row].append((left - 0.12, left + width + 0.12))
            axes.axvline(time, color=palette.GREY, linewidth=0.7, linestyle=":", zorder=1, label=f"at {id}")
            offset, above = (72 * (left - x), 4 + 12 * row), axes.get_xaxis_transform()
            axes.annotate(name, (time, 1), offset, above, "offset points", size=parts.LABEL_SIZE, color=palette.MUTED)


def draw_time(result: ResultReader) -> Drawing:
    _require_time(result)
    spent, unit = pacing.time_by_place(result), pacing.unit(result)
    total = sum(spent.values())
    longest = set(sorted(spent, key=lambda id: -spent[id])[:_MAX_ROWS])
    ids, subtitle = [id for id in spent if id in longest], result.sample_label
    if len(ids) < len(spent):
        rest = rough_percent(1 - sum(spent[id] for id in ids) / total)
        subtitle += f"; another {rest} is in {len(spent) - len(ids):,} more"
    names, values = [result.place_names[id] for id in ids], [spent[id] for id in ids]
    figure, axes = canvas.new_chart("Where the time goes", subtitle, parts.height_for_rows(len(ids)))
    axes.barh(range(len(ids)), values, 0.68, color=palette.MUTED)
    labels = [f"{average(value, 1)} ({rough_percent(value / total)})" for value in values]
    _label_bars(axes, names, values, labels, f"{unit.capitalize()} in a mean run, of {average(total, 1)} in all")
    alt = ", ".join(f"{name} {label}" for name, label in zip(names, labels, strict=True))
    return Drawing(figure, f"Bar chart of {unit} by place: {alt}.", "All of a run's visits to a place count together.")


def draw_attempts(result: ResultReader) -> Drawing:
    parts.require_sample(result)
    dangerous = list(danger.by_place(result))
    counts = pacing.attempts(result, [id for id in result.place_ids if id in dangerous[: parts.MAX_PLACES]])
    if not counts:
        raise NothingToDraw("no recorded run entered a place that wipes parties out")
    subtitle = result.sample_label
    if len(dangerous) > parts.MAX_PLACES:
        subtitle += f"; the {parts.MAX_PLACES} most dangerous of {len(dangerous):,}"
    height = parts.height_for_rows(len(counts) + 1, 0.36)
    figure, axes = canvas.new_chart("Attempts at each place that wipes parties out", subtitle, height)
    left, legend = np.zeros(len(counts)), []
    groups = pairwise([*_ATTEMPTS.values(), np.inf])
    for words, (least, limit), colour in zip(_ATTEMPTS, groups, _ATTEMPT_COLOURS, strict=True):
        shares = np.array([((least <= tries) & (tries < limit)).mean() for tries in counts.values()])
        if shares.any():
            axes.barh(range(len(counts)), shares, 0.68, left, color=colour, label=words)
            legend.append((words, colour, "s"))
            left = left + shares
    names, labels = [result.place_names[id] for id in counts], []
    for row, tries in enumerate(counts.values()):
        labels.append(f"mean {average(tries.mean(), 1)}, p90 {np.quantile(tries, 0.9, method='inverted_cdf'):,}")
        parts.label_bar(axes, 1, row, labels[-1])
    parts.label_rows(axes, names, room=1.6)
    canvas.format_as_percent(axes.xaxis)
    axes.set(xlim=(0, 1), xlabel="Share of the runs that enter, by their number of attempts")
    parts.add_legend(figure, legend)
    alt = "; ".join(f"{name}, {label}" for name, label in zip(names, labels, strict=True))
    caption = "Only a wipe ends an attempt: fleeing and coming back does not. Nine runs in ten need at most p90."
    return Drawing(figure, f"Bar chart of attempts by place: {alt}.", caption)


def draw_gold(result: ResultReader) -> Drawing:
    if not (currency := pacing.money(result.world)):
        raise NothingToDraw("the world has no money")
    parts.require_sample(result)
    flows, name = pacing.money_flows(result), result.labels.attributes[currency]
    if not any(flows):
        raise NothingToDraw("no recorded run earned or spent anything")
    sides = {"earned": (flows.earned, palette.GREEN), "spent": (flows.spent, palette.PURPLE)}
    shown = {side: _largest(sources) for side, (sources, _) in sides.items()}
    names, values = zip(*(source for sources in shown.values() for source in sources), strict=True)
    title = f"{name[:1].upper()}{name[1:]} earned and spent"
    figure, axes = canvas.new_chart(title, result.sample_label, parts.height_for_rows(len(names) + 1))
    row, legend = 0, []
    for side, (sources, colour) in sides.items():
        amounts = [amount for _, amount in shown[side]]
        axes.barh(range(row, row + len(amounts)), amounts, 0.68, color=colour, label=side)
        legend.append((f"{side}: {average(sum(sources.values()), 1)}", colour, "s"))
        row += len(amounts)
    _label_bars(axes, names, values, [average(value, 1) for value in values], "In a mean run")
    parts.add_legend(figure, legend)
    alt = (
        f"{side.capitalize()}: {', '.join(f'{source} {average(amount, 1)}' for source, amount in sources) or 'none'}."
        for side, sources in shown.items()
    )
    caption = "What is lost counts as spent. Give a <when> a name, and it is listed under that and not under its event."
    if any(isinstance(effect, Restore) for effect in result.world.effects()):
        caption += " Play that a restore undid still counts, so the totals need not add up to the purse."
    return Drawing(figure, f"Bar chart of {name} by source. {' '.join(alt)}", caption)


def _largest(sources: dict[str, float]) -> list[tuple[str, float]]:
    """The first sources, and the rest as one."""
    rows = list(sources.items())
    if len(rows) <= _MAX_SOURCES:
        return rows
    rest = rows[_MAX_SOURCES - 1 :]
    return [*rows[: _MAX_SOURCES - 1], (f"{len(rest):,} others", sum(amount for _, amount in rest))]


def _label_bars(axes: Axes, names: Sequence[str], values: Sequence[float], labels: Sequence[str], axis: str) -> None:
    for row, (value, label) in enumerate(zip(values, labels, strict=True)):
        parts.label_bar(axes, value, row, label)
    parts.label_rows(axes, names)
    parts.format_as_amounts(axes.xaxis)
    axes.set(xlim=(0, max(values) * 1.25), xlabel=axis)


def _require_time(result: ResultReader) -> None:
    parts.require_sample(result)
    if not pacing.time_by_place(result):
        raise NothingToDraw(f"no recorded run took any {pacing.unit(result)}")
