"""The ways that parties go, and how victory goes with a route or an item."""

from collections.abc import Sequence
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pegasus.reporting import causes, pictures
from pegasus.reporting.causes import ROUTES, Wins
from pegasus.reporting.charts import canvas, parts
from pegasus.reporting.charts.parts import Drawn, NothingToDraw
from pegasus.reporting.stored import Stored
from pegasus.reporting.wording import percent, plural, route

_ITEMS, _STEPS, _ROWS, _LINES = 8, 40, 14, 3
_ACROSS = 5.6  # inches
_ASSOCIATION = "; association, not cause"
_VICTORY = "Victory, with its 95% interval"


def commonest(stored: Stored) -> Drawn:
    taken = stored.summary.routes[0]
    places = [id for id in stored.places if len(stored.places) <= _ROWS or id in taken.places]
    row = {place: at for at, place in enumerate(places)}
    share = f"{plural(taken.runs, 'run')} ({percent(taken.runs / stored.summary.runs)})"
    shown = parts.spaced(len(row), _ROWS)
    figure, axes = canvas.chart("The commonest route", f"{stored.all_runs}; taken in {share}", parts.tall(len(shown)))
    steps, marker = range(1, len(taken.places) + 1), "o" if len(taken.places) <= 60 else ""
    axes.plot(steps, [row[place] for place in taken.places], color=pictures.INK, marker=marker, linewidth=1.5)
    parts.rows(axes, [stored.names[place] for place in row], shown)
    parts.amounts(axes.xaxis, whole=True)
    axes.grid(axis="y")
    axes.set(xlabel="Step", xlim=(0.6, len(steps) + 0.4))
    last = taken.places[-1]
    caption = "" if last in stored.goals else f"It ends in {stored.names[last]}, short of a goal."
    caption = _all_differ(stored) or caption
    return Drawn(figure, f"Line chart of the commonest route: {route(taken.places, _STEPS)}.", caption)


def frequencies(stored: Stored) -> Drawn:
    routes = stored.summary.routes[:ROUTES]
    shares = [taken.runs / stored.summary.runs for taken in routes]
    covers = (
        f"{stored.all_runs}; these routes make up {percent(sum(each.runs for each in routes) / stored.summary.runs)}"
    )
    names = [_steps(taken.places) for taken in routes]
    figure, axes, bar = _route_chart("How often each route is taken", covers, names)
    kinds = {True: ("gets to a goal", pictures.MUTED, "s"), False: ("ends short of a goal", "#c5cbd3", "s")}
    arrives = [taken.places[-1] in stored.goals for taken in routes]
    axes.barh(range(len(routes)), shares, bar, color=[kinds[kind][1] for kind in arrives])
    for row, share in enumerate(shares):
        parts.beside(axes, share, row, percent(share))
    _headed(axes, names, max(shares) * 1.12, "Share of runs", bar)
    parts.legend(figure, [entry for kind, entry in kinds.items() if kind in arrives])
    alt = "; ".join(f"{route(each.places, 8)}, {percent(share)}" for each, share in zip(routes, shares, strict=True))
    return Drawn(figure, f"Bar chart of the commonest routes: {alt}.", _all_differ(stored))


def victory_by_route(stored: Stored) -> Drawn:
    _needs_victories(stored)
    routes = causes.by_route(stored)
    if not routes:
        raise NothingToDraw("no two recorded runs took the same route to a goal")
    if len(routes) > 1 and all(wins.won == wins.runs for wins in routes.values()):
        raise NothingToDraw("on the commonest routes to a goal, every party that got there won")
    names = [_steps(places) for places in routes]
    figure, axes, bar = _route_chart("Victory by route", stored.sampled_runs + _ASSOCIATION, names)
    right = _bars(axes, range(len(routes)), list(routes.values()), pictures.BLUE, bar, "")
    _headed(axes, names, right, _VICTORY, bar)
    alt = "; ".join(f"{route(places, 8)}, {percent(wins.share)}" for places, wins in routes.items())
    caption = (
        "The commonest routes that get to a goal. Parties that fell on the way are not in them, so a dangerous route "
        "can look good."
    )
    return Drawn(figure, f"Bar chart of victory by route: {alt}.", caption)


def victory_by_item(stored: Stored) -> Drawn:
    _needs_victories(stored)
    every = causes.by_item(stored)
    if not every:
        raise NothingToDraw("no item was found in some recorded runs and missed in others")
    items = list(every)[:_ITEMS]
    covers = stored.sampled_runs + _ASSOCIATION + f"; {_ITEMS} of {len(every):,} items" * (len(every) > _ITEMS)
    figure, axes = canvas.chart("Victory by item found", covers, parts.tall(len(items) + 0.5, 0.62))
    found, missed = ([every[id][side] for id in items] for side in (0, 1))
    right = max(
        _bars(axes, [row - 0.03 for row in range(len(items))], found, pictures.BLUE, 0.26, "found"),
        _bars(axes, [row + 0.27 for row in range(len(items))], missed, pictures.GREY, 0.26, "not found"),
    )
    _headed(axes, [canvas.fit(stored.labels.items[id], _ACROSS, parts.LABEL) for id in items], right, _VICTORY, 0.38)
    parts.legend(figure, [("runs that found it", pictures.BLUE, "s"), ("runs that did not", pictures.GREY, "s")])
    alt = "; ".join(f"{stored.labels.items[id]}, {' against '.join(map(_of, every[id]))}" for id in items)
    caption = "A party that lives longer finds more, whether or not the item helps. To test an item, take it away."
    return Drawn(figure, f"Bar chart of victory with and without each item: {alt}.", caption)


def _all_differ(stored: Stored) -> str:
    return "No route was taken twice, so none stands out." * (stored.summary.routes[0].runs == 1 < stored.summary.runs)


def _needs_victories(stored: Stored) -> None:
    parts.needs_records(stored)
    if stored.manifest.examples.get("victory", stored.sampled + 1) > stored.sampled:
        raise NothingToDraw("no recorded run was won")


def _bars(axes: Axes, rows: Sequence[float], wins: Sequence[Wins], colour: str, height: float, label: str) -> float:
    """Returns how far the axis has to go to hold the figures beside them."""
    low, high = zip(*(each.interval for each in wins), strict=True)
    axes.barh(rows, [each.share for each in wins], height, color=colour, label=label)
    axes.hlines(rows, low, high, pictures.INK, linewidth=1)
    for row, end, each in zip(rows, high, wins, strict=True):
        parts.beside(axes, end, row, _of(each))
    return float(max(high) * 1.36)


def _of(wins: Wins) -> str:
    return f"{percent(wins.share)} of {wins.runs:,}"


def _steps(places: Sequence[str]) -> str:
    """With repeats counted. Long routes often differ only in the middle, so they get several lines."""
    repeats = ((place, len(list(same))) for place, same in groupby(places))
    steps = [place if count == 1 else f"{place}\N{MULTIPLICATION SIGN}{count}" for place, count in repeats]
    kept = min(len(steps), _STEPS)
    while True:
        text = " → ".join(steps)
        if kept < len(steps):
            text = " → ".join([*steps[: kept - kept // 2], "…", *steps[-(kept // 2) :]]) + f" ({len(places):,} places)"
        lines = canvas.wrap(text, _ACROSS, parts.LABEL, _LINES + 1)
        if len(lines) <= _LINES or kept <= 2:
            return "\n".join(lines)
        kept = max(2, kept * 3 // 4)


def _route_chart(title: str, covers: str, names: Sequence[str]) -> tuple[Figure, Axes, float]:
    """With room over each bar for its route. The last is a bar's thickness, in rows."""
    row = 0.43 + 0.16 * max(name.count("\n") for name in names)
    return *canvas.chart(title, covers, parts.tall(len(names) + 0.5, row)), 0.142 / row


def _headed(axes: Axes, names: Sequence[str], right: float, label: str, bar: float) -> None:
    """Each name stands over its bar, since a route needs the chart's whole width."""
    for row, name in enumerate(names):
        axes.text(0, row - 0.58 * bar, name, size=parts.LABEL, va="bottom")
    canvas.as_percent(axes.xaxis)
    axes.set(yticks=[], ylim=(len(names) - 1 + 1.6 * bar, 0.7 * bar - 1), xlim=(0, right), xlabel=label)
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, right)])
    axes.spines["left"].set_visible(False)
