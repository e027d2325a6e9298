"""The charts of the routes that parties take, and of how victory goes with a route or an item."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pegasus.reporting import analysis, palette
from pegasus.reporting.analysis import MAX_ROUTES, Wins
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.parts import Drawing, NothingToDraw
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import percent, plural, route
from pegasus.results.summary import Route

_MAX_ITEMS, _MAX_STEPS, _MAX_ROWS, _MAX_LINES = 8, 40, 14, 3
_MAX_ZIGZAGS, _STRETCHES = 60, 60  # a line that turns more often than this fills its chart
_NAME_WIDTH = 5.6  # inches, for the name over a bar
_ASSOCIATION = "; association, not cause"
_VICTORY_AXIS = "Victory, with its 95% interval"


def draw_route(result: ResultReader) -> Drawing:
    """Draws the commonest route as a line, with a row for each place."""
    taken = result.summary.routes[0]
    places = [id for id in result.place_ids if len(result.place_ids) <= _MAX_ROWS or id in taken.places]
    row = {place: at for at, place in enumerate(places)}
    share = f"{plural(taken.runs, 'run')} ({percent(taken.runs / result.summary.runs)})"
    shown = parts.evenly_spaced(len(row), _MAX_ROWS)
    subtitle = f"{result.all_runs_label}; taken in {share}"
    if taken.length > len(taken.places):
        subtitle += f"; the first {len(taken.places):,} of its {taken.length:,} steps"
    figure, axes = canvas.new_chart("The commonest route", subtitle, parts.height_for_rows(len(shown)))
    steps, rows = range(1, len(taken.places) + 1), [row[place] for place in taken.places]
    directions = np.sign(np.diff(rows))
    is_line = np.count_nonzero(np.diff(directions[directions != 0])) <= _MAX_ZIGZAGS
    if is_line:
        axes.plot(steps, rows, color=palette.INK, marker="o" if len(steps) <= 60 else "", linewidth=1.5)
    else:
        _shade_route(axes, rows, len(row))
    parts.label_rows(axes, [result.place_names[place] for place in row], shown)
    parts.format_as_amounts(axes.xaxis, whole=True)
    axes.grid(axis="y")
    axes.set(xlabel="Step", xlim=(0.6, len(steps) + 0.4))
    last = taken.last
    caption = "" if last in result.goal_ids else f"It ends in {result.place_names[last]}, short of a goal."
    caption = _caption_if_all_differ(result) or caption
    if not is_line:
        caption = f"It doubles back too often for a line, so a place is darker where more steps are in it. {caption}"
    alt = f"{'Line chart' if is_line else 'Heat map'} of the commonest route: {route(taken, _MAX_STEPS)}."
    return Drawing(figure, alt, caption.strip())


def _shade_route(axes: Axes, rows: Sequence[int], places: int) -> None:
    """Cuts the route into stretches, and shades each place by its share of the steps in each."""
    edges = np.linspace(0, len(rows), _STRETCHES + 1).round() + 0.5
    counts, _, _ = np.histogram2d(rows, np.arange(1, len(rows) + 1), [np.arange(places + 1), edges])
    shares = np.ma.masked_equal(counts / counts.sum(axis=0), 0)
    # The scale starts below 0, so that a single step in a stretch still shows against the page.
    axes.pcolormesh(edges, np.arange(places + 1) - 0.5, shares, cmap="Blues", vmin=-0.25, vmax=1)


def draw_routes(result: ResultReader) -> Drawing:
    """Draws a bar for each of the commonest routes."""
    routes = (analysis.repeated_routes(result.summary) or result.summary.routes)[:MAX_ROUTES]
    shares = [taken.runs / result.summary.runs for taken in routes]
    together = sum(taken.runs for taken in routes) / result.summary.runs
    subtitle = f"{result.all_runs_label}; these routes make up {percent(together)}"
    names = [_route_name(taken) for taken in routes]
    figure, axes, bar = _new_route_chart("How often each route is taken", subtitle, names)
    kinds = {True: ("gets to a goal", palette.MUTED, "s"), False: ("ends short of a goal", "#c5cbd3", "s")}
    arrives = [taken.last in result.goal_ids for taken in routes]
    axes.barh(range(len(routes)), shares, bar, color=[kinds[kind][1] for kind in arrives])
    for row, share in enumerate(shares):
        parts.label_bar(axes, share, row, percent(share))
    _name_bars(axes, names, max(shares) * 1.12, "Share of runs", bar)
    parts.add_legend(figure, [entry for kind, entry in kinds.items() if kind in arrives])
    alt = "; ".join(f"{route(each, 8)}, {percent(share)}" for each, share in zip(routes, shares, strict=True))
    return Drawing(figure, f"Bar chart of the commonest routes: {alt}.", _caption_if_all_differ(result))


def draw_victory_by_route(result: ResultReader) -> Drawing:
    _require_victories(result)
    routes = analysis.wins_by_route(result)
    if not routes:
        raise NothingToDraw("no two recorded runs took the same route to a goal")
    if len(routes) > 1 and all(wins.won == wins.runs for wins in routes.values()):
        raise NothingToDraw("on the commonest routes to a goal, every party that got there won")
    names = [_route_name(places) for places in routes]
    figure, axes, bar = _new_route_chart("Victory by route", result.sample_label + _ASSOCIATION, names)
    right = _draw_win_bars(axes, range(len(routes)), list(routes.values()), palette.BLUE, bar, "")
    _name_bars(axes, names, right, _VICTORY_AXIS, bar)
    alt = "; ".join(f"{route(places, 8)}, {percent(wins.share)}" for places, wins in routes.items())
    caption = (
        "The commonest routes that get to a goal. Parties that fell on the way are not in them, so a dangerous route "
        "can look good."
    )
    return Drawing(figure, f"Bar chart of victory by route: {alt}.", caption)


def draw_victory_by_item(result: ResultReader) -> Drawing:
    _require_victories(result)
    wins = analysis.wins_by_item(result)
    if not wins:
        raise NothingToDraw("no item was found in some recorded runs and missed in others")
    items = list(wins)[:_MAX_ITEMS]
    subtitle = result.sample_label + _ASSOCIATION
    if len(wins) > _MAX_ITEMS:
        subtitle += f"; {_MAX_ITEMS} of {len(wins):,} items"
    figure, axes = canvas.new_chart("Victory by item found", subtitle, parts.height_for_rows(len(items) + 0.5, 0.62))
    found, missed = ([wins[id][side] for id in items] for side in (0, 1))
    right = max(
        _draw_win_bars(axes, [row - 0.03 for row in range(len(items))], found, palette.BLUE, 0.26, "found"),
        _draw_win_bars(axes, [row + 0.27 for row in range(len(items))], missed, palette.GREY, 0.26, "not found"),
    )
    names = [canvas.fit_text(result.labels.items[id], _NAME_WIDTH, parts.LABEL_SIZE) for id in items]
    _name_bars(axes, names, right, _VICTORY_AXIS, 0.38)
    parts.add_legend(figure, [("runs that found it", palette.BLUE, "s"), ("runs that did not", palette.GREY, "s")])
    alt = "; ".join(f"{result.labels.items[id]}, {' against '.join(map(_wins_label, wins[id]))}" for id in items)
    caption = "A party that lives longer finds more, whether or not the item helps. To test an item, take it away."
    return Drawing(figure, f"Bar chart of victory with and without each item: {alt}.", caption)


def _caption_if_all_differ(result: ResultReader) -> str:
    all_differ = result.summary.runs > 1 and result.summary.routes[0].runs == 1
    return "No route was taken twice, so none stands out." if all_differ else ""


def _require_victories(result: ResultReader) -> None:
    parts.require_sample(result)
    first_victory = result.manifest.examples.get("victory")
    if first_victory is None or first_victory > result.sample_size:
        raise NothingToDraw("no recorded run was won")


def _draw_win_bars(
    axes: Axes, rows: Sequence[float], wins: Sequence[Wins], colour: str, height: float, label: str
) -> float:
    """Draws a bar with its interval and figure for each group. Returns how far the axis must go to hold them."""
    low, high = zip(*(each.interval for each in wins), strict=True)
    axes.barh(rows, [each.share for each in wins], height, color=colour, label=label)
    axes.hlines(rows, low, high, palette.INK, linewidth=1)
    for row, end, each in zip(rows, high, wins, strict=True):
        parts.label_bar(axes, end, row, _wins_label(each))
    return float(max(high) * 1.36)


def _wins_label(wins: Wins) -> str:
    return f"{percent(wins.share)} of {wins.runs:,}"


def _route_name(taken: Route | Sequence[str]) -> str:
    """A route's name, with repeats counted. It may take several lines, as long routes often differ only mid-way."""
    steps = _MAX_STEPS
    while True:
        text = re.sub(r" x(?=\d)", "\N{MULTIPLICATION SIGN}", route(taken, steps)).replace(" > ", " → ")
        lines = canvas.wrap_text(text, _NAME_WIDTH, parts.LABEL_SIZE, _MAX_LINES + 1)
        if len(lines) <= _MAX_LINES or steps <= 4:
            return "\n".join(lines)
        steps = steps * 3 // 4


def _new_route_chart(title: str, subtitle: str, names: Sequence[str]) -> tuple[Figure, Axes, float]:
    """A bar chart with room over each bar for its route. Also returns a bar's thickness, as a share of a row."""
    row_height = 0.43 + 0.16 * max(name.count("\n") for name in names)
    return *canvas.new_chart(title, subtitle, parts.height_for_rows(len(names) + 0.5, row_height)), 0.142 / row_height


def _name_bars(axes: Axes, names: Sequence[str], right: float, label: str, bar: float) -> None:
    """Writes each name over its bar, since a route needs the chart's whole width, and sets up the axes to suit."""
    for row, name in enumerate(names):
        axes.text(0, row - 0.58 * bar, name, size=parts.LABEL_SIZE, va="bottom")
    canvas.format_as_percent(axes.xaxis)
    axes.set(yticks=[], ylim=(len(names) - 1 + 1.6 * bar, 0.7 * bar - 1), xlim=(0, right), xlabel=label)
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, right)])
    axes.spines["left"].set_visible(False)
