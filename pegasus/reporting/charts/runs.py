"""How runs end, and where.

How long places and whole runs take.
"""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from pegasus.engine.layout.codes import OUTCOMES
from pegasus.engine.layout.rows import Array
from pegasus.reporting import pictures
from pegasus.reporting import stored as measures
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.parts import Drawn
from pegasus.reporting.stored import Stored, lengths
from pegasus.reporting.wording import average, number, percent, plural

_SLICES = 7


def outcomes(stored: Stored) -> Drawn:
    counts = {name: count for name in OUTCOMES if (count := stored.summary.count(name))}
    figure, axes = canvas.chart("How runs end", stored.all_runs, 3.2)
    _pie(axes, list(counts), list(counts.values()), [pictures.OUTCOMES[name] for name in counts])
    return Drawn(figure, f"Pie chart of outcomes: {_shares(list(counts), list(counts.values()), stored)}.")


def bars(stored: Stored) -> Drawn:
    names, counts = _commonest(stored, parts.PLACES)
    covers = stored.all_runs
    if stored.endings.any(axis=1).sum() > parts.PLACES:  # a bar for the rest could dwarf the others
        covers += f"; another {percent(counts[-1].sum() / stored.summary.runs)} end in {names[-1]}"
        names, counts = names[:-1], counts[:-1]
    figure, axes = canvas.chart("Where runs end", covers, parts.tall(len(names) + 1))
    seen = [name for name, column in zip(OUTCOMES, counts.T, strict=True) if column.any()]
    totals = np.zeros(len(names), int)
    for name in seen:
        column = counts[:, OUTCOMES.index(name)]
        axes.barh(range(len(names)), column, 0.68, totals, color=pictures.OUTCOMES[name], label=name)
        totals = totals + column
    for row, total in enumerate(totals.tolist()):
        parts.beside(axes, total, row, percent(total / stored.summary.runs))
    parts.rows(axes, names)
    parts.amounts(axes.xaxis, whole=True)
    axes.set(xlim=(0, totals.max() * 1.14), xlabel="Runs")
    parts.legend(figure, [(name, pictures.OUTCOMES[name], "s") for name in seen])
    return Drawn(figure, f"Bar chart of where runs end: {_shares(names, totals.tolist(), stored)}.")


def pie(stored: Stored) -> Drawn:
    names, counts = _commonest(stored, _SLICES)
    totals = counts.sum(axis=1).tolist()
    colours = [pictures.colour(at) for at in range(len(names))]
    if stored.endings.any(axis=1).sum() > _SLICES:
        colours[-1] = pictures.GREY
    figure, axes = canvas.chart("Where runs end, as shares", f"{stored.all_runs}, whatever their outcome", 3.2)
    _pie(axes, names, totals, colours)
    return Drawn(figure, f"Pie chart of where runs end: {_shares(names, totals, stored)}.")


def _commonest(stored: Stored, most: int) -> tuple[list[str], Array]:
    """The places where most runs end, with a last row for the rest."""
    totals = stored.endings.sum(axis=1)
    order = [at for at in np.argsort(-totals, kind="stable") if totals[at]]
    names, counts = [stored.names[stored.places[at]] for at in order], stored.endings[order]
    if len(order) <= most:
        return names, counts
    kept = most - 1
    return [*names[:kept], f"{len(order) - kept:,} other places"], np.vstack([counts[:kept], counts[kept:].sum(axis=0)])


def _pie(axes: Axes, names: Sequence[str], counts: Sequence[int], colours: Sequence[str]) -> None:
    """The names stand in a list beside it, where thin slices cannot make them collide."""
    ring = {"width": 0.45, "edgecolor": "white", "linewidth": len(counts) > 1}
    axes.pie(counts, colors=colours, startangle=90, counterclock=False, wedgeprops=ring)
    axes.set(xlim=(-1.15, 4.2), ylim=(-1.08, 1.08))
    heights = [0.27 * ((len(names) - 1) / 2 - row) for row in range(len(names))]
    axes.scatter([1.45] * len(names), heights, 70, list(colours), marker="s", linewidths=0)
    for y, name, count in zip(heights, names, counts, strict=True):
        axes.text(2.15, y, percent(count / sum(counts)), ha="right", va="center", weight="bold")
        axes.text(2.27, y, canvas.fit(name, 2.15), va="center")


def _shares(names: Sequence[str], counts: Sequence[int], stored: Stored) -> str:
    shares = (percent(count / stored.summary.runs) for count in counts)
    return ", ".join(f"{name} {share}" for name, share in zip(names, shares, strict=True))


_BINS = 45
_CUT_OFF = ("stalemate", "lost")  # these last until a limit, far off the scale that the others share


def turns(stored: Stored) -> Drawn:
    parts.needs_records(stored)
    places, note = parts.telling_places(stored)
    values = measures.turns(stored, places)
    at = np.flatnonzero(~np.isnan(values).all(axis=0))
    if not len(at):
        raise parts.NothingToDraw("no recorded run entered the hardest places; record more runs")
    figure, axes = canvas.chart("Turns at each place", stored.sampled_runs + note)
    parts.dots(axes, values[:, at], at, 5 / len(places), [pictures.GREY] * len(at))
    means = np.nanmean(values[:, at], axis=0)
    axes.plot(at, means, linestyle="", marker="D", markersize=4.5, color=pictures.INK)
    names = [stored.names[place] for place in places]
    parts.columns(figure, axes, names)
    parts.amounts(axes.yaxis, whole=True)
    axes.set_ylabel("Turns")
    parts.legend(figure, [("runs: the larger, the more", pictures.GREY, "o"), ("mean", pictures.INK, "D")])
    alt = ", ".join(f"{names[column]} {average(mean, 1)}" for column, mean in zip(at, means, strict=True))
    caption = "All of a run's visits count together. A lost battle counts as far as it went."
    return Drawn(figure, f"Scatter plot of turns by place. The means are: {alt}.", caption)


def length(stored: Stored) -> Drawn:
    """Each outcome has a panel of its own, so that neither a common nor a rare one can flatten the others."""
    counts = lengths(stored)
    outcome, turns = (counts.index.get_level_values(level).to_numpy() for level in ("outcome", "turns"))
    seen = [name for name in pictures.OUTCOMES if name in outcome]
    title, height = "Length of a run, for winners and losers", max(3.8, 1.2 + 0.95 * len(seen))
    figure, said = canvas.sheet(title, stored.all_runs, height), []
    for axes, name in zip(figure.subplots(len(seen), squeeze=False).flat, seen, strict=True):
        own, colour = outcome == name, pictures.OUTCOMES[name]
        runs, edges = counts.to_numpy()[own], _edges(turns[own if name in _CUT_OFF else ~np.isin(outcome, _CUT_OFF)])
        axes.stairs(np.histogram(turns[own], edges, weights=runs)[0], edges, fill=True, color=colour, label=name)
        middle = np.searchsorted(runs.cumsum(), [(runs.sum() + 1) // 2, runs.sum() // 2 + 1])
        said.append(f"{name}: {plural(runs.sum(), 'run')}, median {number(turns[own][middle].mean())} turns")
        axes.set_title(said[-1], size=parts.LABEL, pad=4)
        parts.amounts(axes.xaxis, whole=True)
        parts.amounts(axes.yaxis, whole=True, ticks=3)
        spare = 4 if len(edges) < 10 else 0.5
        axes.set(xlim=(max(-0.5, edges[0] - spare), edges[-1] + spare), ylabel="Runs")
        axes.grid(axis="y")
    axes.set_xlabel("Turns")
    return Drawn(
        figure,
        f"Histograms of turns in a run. {'; '.join(said)}.",
        "Each panel has its own scale of runs." * (len(seen) > 1),
    )


def _edges(turns: Array) -> Array:
    """Whole turns to a bin, or some bins would hold one more value than their neighbours."""
    step = math.ceil((np.ptp(turns) + 1) / _BINS)
    edges: Array = np.arange(turns.min(), turns.max() + step + 1, step) - 0.5
    return edges
