"""The charts of how and where runs end, and of how long a place or a whole run takes."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting import pacing, palette
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.parts import Drawing
from pegasus.reporting.reader import NOT_LISTED, ResultReader, positions, to_numpy
from pegasus.reporting.wording import average, number, percent, plural

_MAX_SLICES = 7
_MAX_BINS = 45
_STEPS_PER_UNIT = {"turns": 1, "minutes": 60}  # lengths are counted in whole turns or seconds, to bound the memory
_CUT_OFF = ("stalemate", "lost")  # these runs go on until a limit, far off the scale that the others share


def draw_outcomes(result: ResultReader) -> Drawing:
    counts = {name: count for name in OUTCOMES if (count := result.summary.count(name))}
    figure, axes = canvas.new_chart("How runs end", result.all_runs_label, 3.2)
    _draw_pie(axes, list(counts), list(counts.values()), [palette.OUTCOMES[name] for name in counts])
    return Drawing(figure, f"Pie chart of outcomes: {_list_shares(list(counts), list(counts.values()), result)}.")


def draw_endings(result: ResultReader) -> Drawing:
    names, counts = _commonest_endings(result, parts.MAX_PLACES)
    subtitle = result.all_runs_label
    if result.ending_counts.any(axis=1).sum() > parts.MAX_PLACES:  # one bar for all the rest could dwarf the others
        subtitle += f"; another {percent(counts[-1].sum() / result.summary.runs)} end in {names[-1]}"
        names, counts = names[:-1], counts[:-1]
    figure, axes = canvas.new_chart("Where runs end", subtitle, parts.height_for_rows(len(names) + 1))
    seen = [name for name, column in zip(OUTCOMES, counts.T, strict=True) if column.any()]
    totals = np.zeros(len(names), int)
    for name in seen:
        column = counts[:, OUTCOMES.index(name)]
        axes.barh(range(len(names)), column, 0.68, totals, color=palette.OUTCOMES[name], label=name)
        totals = totals + column
    for row, total in enumerate(totals.tolist()):
        parts.label_bar(axes, total, row, percent(total / result.summary.runs))
    parts.label_rows(axes, names)
    parts.format_as_amounts(axes.xaxis, whole=True)
    axes.set(xlim=(0, totals.max() * 1.14), xlabel="Runs")
    parts.add_legend(figure, [(name, palette.OUTCOMES[name], "s") for name in seen])
    return Drawing(figure, f"Bar chart of where runs end: {_list_shares(names, totals.tolist(), result)}.")


def draw_endings_pie(result: ResultReader) -> Drawing:
    names, counts = _commonest_endings(result, _MAX_SLICES)
    totals = counts.sum(axis=1).tolist()
    colours = [palette.colour(at) for at in range(len(names))]
    if result.ending_counts.any(axis=1).sum() > _MAX_SLICES:
        colours[-1] = palette.GREY
    figure, axes = canvas.new_chart(
        "Where runs end, as shares", f"{result.all_runs_label}, whatever their outcome", 3.2
    )
    _draw_pie(axes, names, totals, colours)
    return Drawing(figure, f"Pie chart of where runs end: {_list_shares(names, totals, result)}.")


def _commonest_endings(result: ResultReader, most: int) -> tuple[list[str], Array]:
    """The places where most runs end, and their counts by outcome. Past `most` places, the last row is the rest."""
    totals = result.ending_counts.sum(axis=1)
    order = [at for at in np.argsort(-totals, kind="stable") if totals[at]]
    names, counts = [result.place_names[result.place_ids[at]] for at in order], result.ending_counts[order]
    if len(order) <= most:
        return names, counts
    kept = most - 1
    return [*names[:kept], f"{len(order) - kept:,} other places"], np.vstack([counts[:kept], counts[kept:].sum(axis=0)])


def _draw_pie(axes: Axes, names: Sequence[str], counts: Sequence[int], colours: Sequence[str]) -> None:
    """Draws a ring with the names in a list beside it, where those of thin slices cannot collide."""
    ring = {"width": 0.45, "edgecolor": "white", "linewidth": len(counts) > 1}
    axes.pie(counts, colors=colours, startangle=90, counterclock=False, wedgeprops=ring)
    axes.set(xlim=(-1.15, 4.2), ylim=(-1.08, 1.08))
    heights = [0.27 * ((len(names) - 1) / 2 - row) for row in range(len(names))]
    axes.scatter([1.45] * len(names), heights, 70, list(colours), marker="s", linewidths=0)
    for y, name, count in zip(heights, names, counts, strict=True):
        axes.text(2.15, y, percent(count / sum(counts)), ha="right", va="center", weight="bold")
        axes.text(2.27, y, canvas.fit_text(name, 2.15), va="center")


def _list_shares(names: Sequence[str], counts: Sequence[int], result: ResultReader) -> str:
    shares = (percent(count / result.summary.runs) for count in counts)
    return ", ".join(f"{name} {share}" for name, share in zip(names, shares, strict=True))


def draw_turns(result: ResultReader) -> Drawing:
    parts.require_sample(result)
    places, note = parts.hardest_places(result)
    values = _turns_by_place(result, places)
    at = np.flatnonzero(~np.isnan(values).all(axis=0))
    if not len(at):
        raise parts.NothingToDraw("no recorded run entered the hardest places; record more runs")
    figure, axes = canvas.new_chart("Turns at each place", result.sample_label + note)
    parts.draw_dots(axes, values[:, at], at, 5 / len(places), [palette.GREY] * len(at))
    means = np.nanmean(values[:, at], axis=0)
    axes.plot(at, means, linestyle="", marker="D", markersize=4.5, color=palette.INK)
    names = [result.place_names[place] for place in places]
    parts.label_columns(figure, axes, names)
    parts.format_as_amounts(axes.yaxis, whole=True)
    axes.set_ylabel("Turns")
    parts.add_legend(figure, [("runs: the larger, the more", palette.GREY, "o"), ("mean", palette.INK, "D")])
    alt = ", ".join(f"{names[column]} {average(mean, 1)}" for column, mean in zip(at, means, strict=True))
    caption = "All of a run's visits count together. A lost battle counts as far as it went."
    return Drawing(figure, f"Scatter plot of turns by place. The means are: {alt}.", caption)


def _turns_by_place(result: ResultReader, places: Sequence[str]) -> Array:
    """The turns by run of the sample and by place, summed over the run's visits. NaN where the run did not enter."""
    total, entered = np.zeros((result.sample_size, len(places))), np.zeros((result.sample_size, len(places)), bool)
    for runs, batch in result.read_sample("visits", "place", "turns"):
        place = positions(batch["place"], places)
        shown = place != NOT_LISTED
        np.add.at(total, (runs[shown], place[shown]), to_numpy(batch["turns"])[shown])
        entered[runs[shown], place[shown]] = True
    return np.where(entered, total, np.nan)


def draw_length(result: ResultReader) -> Drawing:
    """Draws a histogram of time for each outcome, in panels of their own so that none can flatten the others."""
    unit = pacing.unit(result)
    (outcome, steps, counts), per_unit = _count_lengths(result), _STEPS_PER_UNIT[unit]
    seen = [name for name in palette.OUTCOMES if name in outcome]
    title = "Length of a run, for winners and losers" if len(seen) > 1 else "Length of a run"
    figure, headings = canvas.new_figure(title, result.all_runs_label, max(3.8, 1.2 + 0.95 * len(seen))), []
    for axes, name in zip(figure.subplots(len(seen), squeeze=False).flat, seen, strict=True):
        own, colour = outcome == name, palette.OUTCOMES[name]
        same_scale = own if name in _CUT_OFF else ~np.isin(outcome, _CUT_OFF)
        runs, edges = counts[own], _bin_edges(steps[same_scale])
        heights = np.histogram(steps[own], edges, weights=runs)[0]
        axes.stairs(heights, edges / per_unit, fill=True, color=colour, label=name)
        middle = np.searchsorted(runs.cumsum(), [(runs.sum() + 1) // 2, runs.sum() // 2 + 1])
        median = round(steps[own][middle].mean() / per_unit, 1)
        headings.append(f"{name}: {plural(runs.sum(), 'run')}, median {number(median)} {unit}")
        axes.set_title(headings[-1], size=parts.LABEL_SIZE, pad=4)
        parts.format_as_amounts(axes.xaxis, whole=per_unit == 1)
        parts.format_as_amounts(axes.yaxis, whole=True, ticks=3)
        spare = 4 if len(edges) < 10 else 0.5
        axes.set(xlim=(max(-0.5, edges[0] - spare) / per_unit, (edges[-1] + spare) / per_unit), ylabel="Runs")
        axes.grid(axis="y")
    axes.set_xlabel(unit.capitalize())
    caption = "Each panel has its own scale of runs." if len(seen) > 1 else ""
    return Drawing(figure, f"Histograms of {unit} in a run. {'; '.join(headings)}.", caption)


def _bin_edges(lengths: Array) -> Array:
    """Makes each bin a whole number of steps wide, or some would hold one more value than their neighbours."""
    width = math.ceil((np.ptp(lengths) + 1) / _MAX_BINS)
    edges: Array = np.arange(lengths.min(), lengths.max() + width + 1, width) - 0.5
    return edges


def _count_lengths(result: ResultReader) -> tuple[Array, Array, Array]:
    """Each outcome and length in whole steps that some run had, the shortest first, and how many runs had it."""
    unit = pacing.unit(result)
    counts: Counter[tuple[float, str]] = Counter()
    for batch in result.read_table("runs", "outcome", unit):
        steps, outcomes = np.round(to_numpy(batch[unit]) * _STEPS_PER_UNIT[unit]), positions(batch["outcome"], OUTCOMES)
        for at, outcome in enumerate(OUTCOMES):
            lengths, runs = np.unique(steps[outcomes == at], return_counts=True)
            counts.update({(length, outcome): n for length, n in zip(lengths.tolist(), runs.tolist(), strict=True)})
    pairs = sorted(counts)
    all_lengths, names = zip(*pairs, strict=True)
    return np.array(names), np.array(all_lengths), np.array([counts[pair] for pair in pairs])
