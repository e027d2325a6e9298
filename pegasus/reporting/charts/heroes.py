"""The charts of the heroes' attributes from place to place, and of the damage that the heroes deal and take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from pegasus.engine.layout.rows import Array
from pegasus.reporting import palette
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.parts import Drawing
from pegasus.reporting.reader import NOT_LISTED, ResultReader, positions, to_numpy
from pegasus.reporting.wording import average

_MAX_HEROES = 8
_NARROW_COLUMNS = 48  # more columns than this get a wide chart
_MEANS_CAPTION = "As the first conflict in each place ends, in the runs that got there."
NEVER_A_VALUE = "the attribute never had a value that could be worked out"
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


def draw_means(result: ResultReader, attribute: str) -> Drawing:
    places, (heroes, note) = result.reached_places, heroes_to_draw(result, attribute)
    figure, axes = canvas.new_chart(f"Mean {attribute} at each place", result.all_runs_label + note)
    figures = np.array([[result.place_metric(id, f"{hero}.{attribute}") for id in places] for hero in heroes], float)
    if np.isnan(figures[..., 0]).all():
        raise parts.NothingToDraw(NEVER_A_VALUE)
    # The axis holds every band whole. A seldom reached place's could flatten the lines, so it is not drawn at all.
    span = max(0, np.nanmax(figures[..., 0])) - min(0, np.nanmin(figures[..., 0]))
    too_wide, ranges = figures[..., 2] - figures[..., 1] > (span or np.inf), []
    for at, hero in enumerate(heroes):
        value, low, high = figures[at].T
        colour, size = palette.colour(at), 5 if len(places) <= 40 else 0
        axes.plot(value, color=colour, marker=palette.marker(at), markersize=size, linewidth=1.6 if size else 1)
        axes.fill_between(range(len(places)), low, high, ~too_wide[at], color=colour, alpha=0.15, linewidth=0)
        if not np.isnan(value).all():
            ranges.append((heroes[hero], np.nanmin(value), np.nanmax(value)))
    axes.update_datalim([(0, 0)])
    axes.autoscale_view()
    _label_chart(result, figure, axes, places, heroes, attribute, marked=True)
    alt = "; ".join(f"{name} from {average(low, 1)} to {average(high, 1)}" for name, low, high in ranges)
    caption = f"{_MEANS_CAPTION} The dead count as 0." if attribute == "life" else _MEANS_CAPTION
    if too_wide.any():
        caption += " Where a band is missing, too few runs got there to trust the mean."
    return Drawing(figure, f"Line chart of each hero's mean {attribute} by place: {alt}.", caption)


def draw_box(result: ResultReader, attribute: str) -> Drawing:
    title = f"Spread of {attribute} at each place"
    figure, axes, values, at, colours, step, alt = _start_spread(result, attribute, title)
    least, low, median, high, most = np.array([np.nanquantile(column, _QUANTILES) for column in values.T]).T
    left, right = at - 0.38 * step, at + 0.38 * step
    corners = np.array([(left, low), (right, low), (right, high), (left, high)]).transpose(2, 0, 1)
    axes.vlines(at, least, most, colours, linewidth=1, label="whiskers")
    pale = 0.45 * to_rgba_array(colours) + 0.55  # pale but opaque, so that a box hides the whisker behind it
    axes.add_collection(PolyCollection(list(corners), facecolors=pale, edgecolors=colours, zorder=3, label="boxes"))
    axes.hlines(median, left, right, colours, linewidth=2.6, zorder=4, label="medians")
    caption = "On a first visit. A box holds the middle half of the runs and its whiskers 90%; the line is the median."
    return Drawing(figure, f"Box plot of {alt}", caption)


def draw_scatter(result: ResultReader, attribute: str) -> Drawing:
    title = f"Every run's {attribute} at each place"
    figure, axes, values, at, colours, step, alt = _start_spread(result, attribute, title)
    parts.draw_dots(axes, values, at, 1.15 * step * (figure.get_figwidth() - 0.9) / np.ptp(axes.get_xlim()), colours)
    return Drawing(figure, f"Scatter plot of {alt}", "The larger a dot, the more of that place's runs had that value.")


def draw_damage(result: ResultReader) -> Drawing:
    heroes, note = heroes_to_draw(result)
    names, rows = list(heroes.values()), np.arange(len(heroes))
    height = parts.height_for_rows(len(heroes), 0.46)
    figure, axes = canvas.new_chart("Damage dealt and taken", result.all_runs_label + note, height)
    colours, figures = [palette.colour(at) for at in range(len(heroes))], []
    for measure, shift, alpha in (("dealt", -0.2, 1), ("taken", 0.2, 0.35)):
        values = [result.summary.value(f"hero.{hero}.{measure}") for hero in heroes]
        axes.barh(rows + shift, values, 0.37, color=colours, alpha=alpha, label=measure)
        for row, value in zip(rows.tolist(), values, strict=True):
            parts.label_bar(axes, value, row + shift, f"{average(value, 1)} {measure}")
        figures.append(values)
    parts.label_rows(axes, names)
    parts.format_as_amounts(axes.xaxis)
    axes.set(xlim=(0, np.max(figures) * 1.3 or 1), xlabel="Life in a mean run, without overkill")
    by_hero = zip(names, *figures, strict=True)
    alt = (f"{name} {average(dealt, 1)} and {average(taken, 1)}" for name, dealt, taken in by_hero)
    return Drawing(figure, f"Bar chart of damage dealt and taken: {'; '.join(alt)}.")


class _Spread(NamedTuple):
    """An empty chart of an attribute's spread, with the values that `draw_box` or `draw_scatter` fills it with."""

    figure: Figure
    axes: Axes
    values: Array  # by run and column; a column is one hero at one place
    at: Array  # each column's position on the x axis
    colours: list[str]
    step: float  # the distance between two heroes' columns at one place
    alt: str


def _start_spread(result: ResultReader, attribute: str, title: str) -> _Spread:
    parts.require_sample(result)
    (places, places_note), (heroes, heroes_note) = parts.hardest_places(result), heroes_to_draw(result, attribute)
    values = _attribute_values(result, attribute, places, list(heroes)).reshape(result.sample_size, -1)
    seen = ~np.isnan(values).all(axis=0)
    if not seen.any():
        missed = "no recorded run entered the hardest places; record more runs"
        raise parts.NothingToDraw(NEVER_A_VALUE if result.sample_size == result.summary.runs else missed)
    height, width = (3.8, canvas.WIDTH) if values.shape[1] <= _NARROW_COLUMNS else (4.4, canvas.WIDE)
    figure, axes = canvas.new_chart(title, result.sample_label + places_note + heroes_note, height, width)
    _label_chart(result, figure, axes, places, heroes, attribute, marked=False)
    step = min(0.8 / len(heroes), len(places) / 14)
    at = np.add.outer(np.arange(len(places)), (np.arange(len(heroes)) - (len(heroes) - 1) / 2) * step).ravel()
    colours = [palette.colour(column % len(heroes)) for column in np.flatnonzero(seen).tolist()]
    alt = f"each hero's {attribute} by place, from {average(np.nanmin(values), 1)} to {average(np.nanmax(values), 1)}."
    return _Spread(figure, axes, values[:, seen], at[seen], colours, step, alt)


def _attribute_values(result: ResultReader, name: str, places: Sequence[str], heroes: Sequence[str]) -> Array:
    """An attribute by run of the sample, place and hero, as the first conflict there ends. NaN if never entered."""
    first = np.full((result.sample_size, len(places)), np.iinfo(np.int64).max)
    values = np.full((result.sample_size, len(places), len(heroes)), np.nan)
    for runs, batch in result.read_sample("heroes", "visit", "place", "hero", name):
        place, hero = positions(batch["place"], places), positions(batch["hero"], heroes)
        visit = to_numpy(batch["visit"])
        rows = np.flatnonzero((place != NOT_LISTED) & (hero != NOT_LISTED))
        np.minimum.at(first, (runs[rows], place[rows]), visit[rows].astype(np.int64))
        rows = rows[visit[rows] == first[runs[rows], place[rows]]]
        values[runs[rows], place[rows], hero[rows]] = to_numpy(batch[name])[rows]
    return values


def heroes_to_draw(result: ResultReader, attribute: str | None = None) -> tuple[dict[str, str], str]:
    """The names of the heroes to draw, by id, and a note for the subtitle if some are left out."""
    if attribute in result.world.shared:
        return {result.hero_ids[0]: "the party"}, ""
    heroes = {hero: result.labels.fighter(hero) for hero in result.hero_ids[:_MAX_HEROES]}
    return heroes, f"; {_MAX_HEROES} of {len(result.hero_ids):,} heroes" if len(result.hero_ids) > _MAX_HEROES else ""


def _label_chart(
    result: ResultReader,
    figure: Figure,
    axes: Axes,
    places: list[str],
    heroes: dict[str, str],
    attribute: str,
    marked: bool,
) -> None:
    """Labels both axes and adds the legend, in which each hero has a different marker if `marked`."""
    parts.label_columns(figure, axes, [result.place_names[place] for place in places])
    parts.format_as_amounts(axes.yaxis)
    axes.set_ylabel(canvas.fit_text(attribute, 1.8, parts.LABEL_SIZE))
    names = enumerate(heroes.values())
    parts.add_legend(figure, [(name, palette.colour(at), palette.marker(at if marked else 0)) for at, name in names])
