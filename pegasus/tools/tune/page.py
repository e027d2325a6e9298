"""The page of `tune`: a chart of the targets against the results, and one for each target with every design tried."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pegasus.reporting import html, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.parts import add_legend, error_bars, format_as_amounts, label_rows
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.study import describe_sample, format_value
from pegasus.reporting.wording import plural
from pegasus.tools.study import Page
from pegasus.tools.tune import screen
from pegasus.tools.tune.answer import TargetResult, TuningData

_BAND = "#b3e2d5"  # a pale green, which the marks stand out against


def render(tuning: TuningData) -> Page:
    results = tuning.results
    names = [*(knob.path for knob in tuning.knobs), *(result.target.name for result in results)]
    with canvas.style(map(tuning.places.beside, names)):
        overview, charts = _draw_targets(tuning), [_draw_designs(tuning, at) for at in range(len(results))]
    if len(results) == 1:
        [(target, _, after, _)] = results
        verdict = format_value(target.measure, after.value), tuning.places.instead(target.name)
    else:
        verdict = f"{sum(each.target.is_met(each.after) for each in results)} of {len(results)}", "targets met"
    page = html.render(
        "tools/tune/page.html",
        tuning=tuning,
        subtitle=describe_sample(tuning.sample, with_runs=False),
        verdict=verdict,
        headline=screen.headline(tuning),
        notes=list(screen.notes(tuning)),
        targets=screen.target_table(tuning),
        text_columns=screen.TEXT_COLUMNS,
        design=screen.change_table(tuning),
        fraction_notes=screen.fraction_notes(tuning),
        search=screen.describe_search(tuning),
        overview=overview,
        pictures=charts,
    )
    return page, [overview, *charts]


def _draw_targets(tuning: TuningData) -> Picture:
    """A row for each target. Those in the same unit share a panel: all the shares, or the same mean in any place."""
    panels: dict[str, list[TargetResult]] = {}
    for result in tuning.results:
        name, is_share = result.target.measure
        panels.setdefault("" if is_share else name.rpartition(".")[2], []).append(result)
    subtitle = f"After is from {plural(tuning.summary.runs, 'fresh run')}, with its 95% interval"
    figure = canvas.new_figure("Target and result", subtitle, 1.15 + 0.3 * len(tuning.results) + 0.4 * len(panels))
    grid = figure.add_gridspec(len(panels), height_ratios=[len(results) + 0.2 for results in panels.values()])
    for row, results in enumerate(panels.values()):
        _draw_panel(figure.add_subplot(grid[row]), tuning, results)
    legend = [("Target", _BAND, "s"), ("Before", palette.MUTED, "o")]
    verdicts = {result.target.is_met(result.after) for result in tuning.results}
    legend += [_after_mark(met) for met in (True, False) if met in verdicts]
    add_legend(figure, legend)
    rows = screen.target_table(tuning)[1:]
    return canvas.to_picture(figure, "tune-targets", " ".join(f"{it[0]}: {it[3]}, for {it[1]}." for it in rows))


def _after_mark(met: bool) -> tuple[str, str, str]:
    return ("After", palette.BLUE, "D") if met else ("After, missed", palette.VERMILION, "X")


def _draw_panel(axes: Axes, tuning: TuningData, results: list[TargetResult]) -> None:
    for row, result in enumerate(results):
        low, high = _drawn_band(result)
        _, colour, marker = _after_mark(result.target.is_met(result.after))
        [after], errors = error_bars([result.after])
        axes.barh(row, high - low, 0.7, low, color=_BAND)
        axes.plot(np.array(result.before.value, float), row, "o", color=palette.MUTED, ms=5)
        axes.errorbar(after, row, xerr=errors, marker=marker, color=colour, ms=5.5, lw=1.5)
    axes.use_sticky_edges = False
    label_rows(axes, [tuning.places.instead(result.target.name) for result in results], room=2.3)
    if results[0].target.measure.is_share:
        canvas.format_as_percent(axes.xaxis)
    else:
        format_as_amounts(axes.xaxis)


def _drawn_band(result: TargetResult) -> tuple[float, float]:
    """The figures that a target accepts. The open end of a `max` or `min` is drawn only as far as it needs to be."""
    target = result.target
    value, after = target.value or 0, result.after.value
    seen = [value - target.tolerance, value + target.tolerance, *([] if after is None else [after])]
    low, high = max(target.band[0], min(seen)), min(target.band[1], max(seen))
    return (max(low, 0), min(high, 1)) if target.measure.is_share else (low, high)


def _draw_designs(tuning: TuningData, at: int) -> Picture:
    """Plots one target's metric against the only knob that moves it, or else against the size of the change."""
    target, before, after, moved_by = result = tuning.results[at]
    only = 0 if len(tuning.knobs) == 1 else moved_by[0] if len(moved_by) == 1 else None
    name = tuning.places.instead(target.name)
    subtitle = "Each grey dot is a design; larger ones had more runs"
    figure, axes = canvas.new_chart(f"{name} of each design tried", subtitle)
    axes.axhspan(*_drawn_band(result), color=_BAND, zorder=0, label=f"Target: {screen.format_band(target)}")

    designs = [*tuning.tried, tuning.chosen]
    *positions, chosen_at = (each.change_size if only is None else each.design[only] for each in designs)
    values = np.array([candidate.estimates[at].value for candidate in tuning.tried], float)
    sizes = [6 * (max(candidate.runs, 250) / 250) ** 0.4 for candidate in tuning.tried]
    axes.scatter(positions, values, sizes, palette.MUTED, alpha=0.55, linewidths=0)

    def mark(position: float, value: float | None, marker: str, colour: str, label: str) -> str:
        label = f"{label}: {format_value(target.measure, value)}"
        axes.plot(position, np.array(value, float), marker, color=colour, mec="white", ms=8, label=label)
        return label

    present = 0 if only is None else tuning.knobs[only].present
    if present is not None and present != chosen_at:
        mark(present, before.value, "o", palette.INK, "Before")
    _, colour, marker = _after_mark(target.is_met(after))
    chosen = mark(chosen_at, after.value, marker, colour, "After")

    knob = None if only is None else tuning.knobs[only]
    if knob:
        label = tuning.places.instead(knob.path) + (f" {knob.operator}=" if knob.operator else "")
        axes.xaxis.set_major_locator(MaxNLocator(integer=knob.step % 1 == 0, steps=[1, 2, 5, 10]))
    else:
        label = "Size of the change, added up over the paths"
    axes.set_xlabel(canvas.fit_text(label, 5, 9))
    if not knob or knob.percent:
        canvas.format_as_percent(axes.xaxis)
    if target.measure.is_share:
        canvas.format_as_percent(axes.yaxis)
    axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1)
    alt = f"{name} of {plural(len(tuning.tried), 'design')}. {chosen}."
    return canvas.to_picture(figure, f"tune-{at + 1}" if at else "tune", alt)
