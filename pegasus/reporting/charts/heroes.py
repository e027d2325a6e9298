"""The heroes' attributes from place to place, and the damage that they deal and take."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from pegasus.engine.layout.rows import Array
from pegasus.reporting import pictures
from pegasus.reporting import stored as measures
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.parts import Drawn
from pegasus.reporting.stored import Stored
from pegasus.reporting.wording import average
from pegasus.world.schema import ATTRIBUTES

_HEROES, _CROWD, _WIDE = 8, 48, 11.0
_WHEN = "As the first conflict in each place ends, in the runs that got there."
_NO_VALUE = "the attribute never had a value that could be worked out"
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


def varying(stored: Stored) -> list[str]:
    """The attributes that differ for some hero between places, or between runs."""

    def varies(hero: str, attribute: str) -> bool:
        figures = {figure for place in stored.reached for figure in stored.place(place, f"{hero}.{attribute}")}
        return len(figures - {None}) > 1

    # The designer's own tell more than the built-in ones, but a live one is often only a roll.
    ranked = sorted(stored.world.attributes, key=lambda name: (name in stored.world.live, name in ATTRIBUTES))
    return [name for name in ranked if any(varies(hero, name) for hero in stored.heroes)]


def means(stored: Stored, attribute: str) -> Drawn:
    places, (heroes, note) = stored.reached, _shown(stored, attribute)
    figure, axes = canvas.chart(f"Mean {attribute} at each place", stored.all_runs + note)
    ranges = []
    for at, hero in enumerate(heroes):
        value, low, high = np.array([stored.place(place, f"{hero}.{attribute}") for place in places], float).T
        colour, size = pictures.colour(at), 5 if len(places) <= 40 else 0
        axes.plot(value, color=colour, marker=pictures.marker(at), markersize=size, linewidth=1.6 if size else 1)
        axes.fill_between(range(len(places)), low, high, color=colour, alpha=0.15, linewidth=0)
        if not np.isnan(value).all():
            ranges.append((heroes[hero], np.nanmin(value), np.nanmax(value)))
    if not ranges:
        raise parts.NothingToDraw(_NO_VALUE)
    # A place that two runs reached has a huge interval, which must not flatten the lines.
    bottom, top = min(0, *(low for _, low, _ in ranges)), max(0, *(high for _, _, high in ranges))
    margin = (top - bottom or 1) * 0.05
    axes.set_ylim(bottom - margin, top + margin)
    _frame(stored, figure, axes, places, heroes, attribute, marked=True)
    alt = "; ".join(f"{name} from {average(low, 1)} to {average(high, 1)}" for name, low, high in ranges)
    return Drawn(figure, f"Line chart of each hero's mean {attribute} by place: {alt}.", _caption(attribute))


class _Spread(NamedTuple):
    figure: Figure
    axes: Axes
    values: Array  # by run and column; a column is one hero at one place
    at: Array
    colours: list[str]
    step: float  # from one column to the next
    alt: str


def _spread(stored: Stored, attribute: str, title: str) -> _Spread:
    parts.needs_records(stored)
    (places, some_places), (heroes, some_heroes) = parts.telling_places(stored), _shown(stored, attribute)
    values = measures.attribute(stored, attribute, places, list(heroes)).reshape(stored.sampled, -1)
    seen = ~np.isnan(values).all(axis=0)
    if not seen.any():
        missed = "no recorded run entered the hardest places; record more runs"
        raise parts.NothingToDraw(_NO_VALUE if stored.sampled == stored.summary.runs else missed)
    width = canvas.WIDTH if values.shape[1] <= _CROWD else _WIDE
    figure, axes = canvas.chart(
        title, stored.sampled_runs + some_places + some_heroes, 3.8 if width < _WIDE else 4.4, width
    )
    _frame(stored, figure, axes, places, heroes, attribute, marked=False)
    step = min(0.8 / len(heroes), len(places) / 14)
    at = np.add.outer(np.arange(len(places)), (np.arange(len(heroes)) - (len(heroes) - 1) / 2) * step).ravel()
    colours = [pictures.colour(column % len(heroes)) for column in np.flatnonzero(seen).tolist()]
    alt = f"each hero's {attribute} by place, from {average(np.nanmin(values), 1)} to {average(np.nanmax(values), 1)}."
    return _Spread(figure, axes, values[:, seen], at[seen], colours, step, alt)


def box(stored: Stored, attribute: str) -> Drawn:
    figure, axes, values, at, colours, step, alt = _spread(stored, attribute, f"Spread of {attribute} at each place")
    least, low, median, high, most = np.array([np.nanquantile(column, _QUANTILES) for column in values.T]).T
    left, right = at - 0.38 * step, at + 0.38 * step
    corners = np.array([(left, low), (right, low), (right, high), (left, high)]).transpose(2, 0, 1)
    axes.vlines(at, least, most, colours, linewidth=1, label="whiskers")
    pale = 0.45 * to_rgba_array(colours) + 0.55  # opaque, to hide the whisker behind
    axes.add_collection(PolyCollection(list(corners), facecolors=pale, edgecolors=colours, zorder=3, label="boxes"))
    axes.hlines(median, left, right, colours, linewidth=2.6, zorder=4, label="medians")
    caption = "A box holds the middle half of the runs and its whiskers 90%; the thick line is the median."
    return Drawn(figure, f"Box plot of {alt}", caption)


def scatter(stored: Stored, attribute: str) -> Drawn:
    figure, axes, values, at, colours, step, alt = _spread(stored, attribute, f"Every run's {attribute} at each place")
    parts.dots(axes, values, at, 1.15 * step * (figure.get_figwidth() - 0.9) / np.ptp(axes.get_xlim()), colours)
    return Drawn(figure, f"Scatter plot of {alt}", "The larger a dot, the more of that place's runs had that value.")


def damage(stored: Stored) -> Drawn:
    heroes, note = _shown(stored)
    names, rows = list(heroes.values()), np.arange(len(heroes))
    figure, axes = canvas.chart("Damage dealt and taken", stored.all_runs + note, parts.tall(len(heroes), 0.46))
    colours, figures = [pictures.colour(at) for at in range(len(heroes))], []
    for measure, shift, alpha in (("dealt", -0.2, 1), ("taken", 0.2, 0.35)):
        values = [stored.summary.value(f"hero.{hero}.{measure}") for hero in heroes]
        axes.barh(rows + shift, values, 0.37, color=colours, alpha=alpha, label=measure)
        for row, value in zip(rows.tolist(), values, strict=True):
            parts.beside(axes, value, row + shift, f"{average(value, 1)} {measure}")
        figures.append(values)
    parts.rows(axes, names)
    parts.amounts(axes.xaxis)
    axes.set(xlim=(0, np.max(figures) * 1.3 or 1), xlabel="Life in a mean run, without overkill")
    alt = (f"{name} {average(a, 1)} and {average(b, 1)}" for name, a, b in zip(names, *figures, strict=True))
    return Drawn(figure, f"Bar chart of damage dealt and taken: {'; '.join(alt)}.")


def _shown(stored: Stored, attribute: str | None = None) -> tuple[dict[str, str], str]:
    """The heroes to draw, with their names, and what to say if some are left out."""
    if attribute in stored.world.shared:
        return {stored.heroes[0]: "the party"}, ""
    heroes = {hero: stored.labels.fighter(hero) for hero in stored.heroes[:_HEROES]}
    return heroes, f"; {_HEROES} of {len(stored.heroes):,} heroes" * (len(stored.heroes) > _HEROES)


def _frame(
    stored: Stored, figure: Figure, axes: Axes, places: list[str], heroes: dict[str, str], attribute: str, marked: bool
) -> None:
    parts.columns(figure, axes, [stored.names[place] for place in places])
    parts.amounts(axes.yaxis)
    axes.set_ylabel(canvas.fit(attribute, 1.8, parts.LABEL))
    names = enumerate(heroes.values())
    parts.legend(figure, [(name, pictures.colour(at), pictures.marker(at if marked else 0)) for at, name in names])


def _caption(attribute: str) -> str:
    return _WHEN + " The dead count as 0." * (attribute == "life")
