"""The page of `tune`, with a chart for each target that shows every design tried."""

import numpy as np

from pegasus.reporting import html, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.study import describe_sample, format_value
from pegasus.reporting.wording import plural
from pegasus.tools.study import Page
from pegasus.tools.tune import screen
from pegasus.tools.tune.answer import TuningData


def render(tuning: TuningData) -> Page:
    names = [*(setting.path for setting in tuning.settings), *(target.measure.name for target in tuning.targets)]
    with canvas.style(names):
        charts = [_draw_designs(tuning, at) for at in range(len(tuning.targets))]
    measure = tuning.targets[0].measure
    page = html.render(
        "tools/tune/page.html",
        tuning=tuning,
        subtitle=describe_sample(tuning.sample, with_runs=False),
        after=format_value(measure, tuning.summary.metrics[measure.name].value),
        headline=screen.headline(tuning),
        notes=list(screen.notes(tuning)),
        targets=screen.target_table(tuning),
        design=screen.design_table(tuning),
        search=screen.describe_search(tuning),
        pictures=charts,
    )
    return page, charts


def _draw_designs(tuning: TuningData, at: int) -> Picture:
    """Plots one target's metric against the knob's value if there is one knob, and otherwise against the change."""
    target, one_knob = tuning.targets[at], len(tuning.settings) == 1
    name = target.measure.name
    before, after = tuning.before[at].value, tuning.summary.metrics[name].value
    figure, axes = canvas.new_chart(
        f"{name} of each design tried", "Each grey dot is a design; larger ones had more runs"
    )
    low, high = target.value - target.tolerance, target.value + target.tolerance
    axes.axhspan(low, high, color=palette.GREEN, alpha=0.25, lw=0)
    axes.axhline(target.value, color=palette.GREEN, lw=1, label=f"Target: {screen.format_band(target)}")

    positions = [candidate.design[0] if one_knob else candidate.change_size for candidate in tuning.tried]
    values = np.array([candidate.estimates[at].value for candidate in tuning.tried], float)
    sizes = [6 * (max(candidate.runs, 250) / 250) ** 0.4 for candidate in tuning.tried]
    axes.scatter(positions, values, sizes, palette.MUTED, alpha=0.55, linewidths=0)

    def mark(position: float, value: float | None, marker: str, colour: str, label: str) -> None:
        axes.plot(position, np.array(value, float), marker, color=colour, mec="white", ms=8, label=label)

    if tuning.present and tuning.present != tuning.chosen.design:
        now = f"Now: {format_value(target.measure, before)}"
        mark(tuning.present[0] if one_knob else 0, before, "o", palette.INK, now)
    chosen = f"{'Chosen' if tuning.reached else 'Closest'}, on fresh dice: {format_value(target.measure, after)}"
    mark(tuning.chosen.design[0] if one_knob else tuning.chosen.change_size, after, "D", palette.VERMILION, chosen)

    first = tuning.settings[0]
    knob_label = canvas.fit_text(f"{first.path} {first.operator}=" if first.operator else first.path, 5, 9)
    axes.set_xlabel(knob_label if one_knob else "Size of the change, added up over the paths")
    if not one_knob or first.text.endswith("%"):
        canvas.format_as_percent(axes.xaxis)
    if target.measure.is_share:
        canvas.format_as_percent(axes.yaxis)
    axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1)
    alt = f"{name} of {plural(len(tuning.tried), 'design')}. {chosen}."
    return canvas.to_picture(figure, f"tune-{at + 1}" if at else "tune", alt)
