"""The page of `compare`, with charts of victory by variant and of lethality or danger by place."""

import numpy as np

from pegasus.reporting import html, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.parts import error_bars, label_rows
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.wording import percent, plural
from pegasus.stats import UNKNOWN
from pegasus.tools.compare import screen
from pegasus.tools.compare.variants import ComparisonData
from pegasus.tools.study import Page

_MAX_PLACES, _MAX_CHANGED_VALUES = 8, 20  # in each variant's tables
_VICTORY_BARS, _LETHALITY_SERIES, _LETHALITY_ROWS = 40, 8, 12  # the most that the charts draw
_MEANINGS = {
    "lethality": "Of the runs that entered it, the share wiped out there",
    "danger": "Of the battles fought there, the share that wiped the party out",
}
_VERDICT_COLOURS = {"easier": palette.BLUE, "harder": palette.VERMILION}


def render(comparison: ComparisonData) -> Page:
    first, *others = comparison.variants
    with canvas.style([*(variant.label for variant in comparison.variants), *comparison.place_names.values()]):
        charts = [_draw_victory(comparison)]
        if metrics := _deadliest_places(comparison):
            charts.append(_draw_lethality(comparison, metrics))
    sections = [
        (
            variant,
            [screen.CHANGED_VALUES_HEADER, *screen.changed_value_rows(comparison, variant, _MAX_CHANGED_VALUES)],
            screen.metric_table(comparison, variant, _MAX_PLACES),
        )
        for variant in others
    ]
    page = html.render(
        "tools/compare/page.html",
        world=screen.title(comparison),
        subtitle=screen.subtitle(comparison),
        first=first.label,
        verdicts=screen.verdict_table(comparison),
        verdict_text_columns=screen.VERDICT_TEXT_COLUMNS,
        notes=list(screen.notes(comparison)),
        sections=sections,
        pictures=charts,
    )
    return page, charts


def _draw_victory(comparison: ComparisonData) -> Picture:
    variants = comparison.variants[:_VICTORY_BARS]
    subtitle = f"With 95% intervals; each verdict is against {variants[0].label}"
    figure, axes = canvas.new_chart("Victory by variant", subtitle, max(1.3 + 0.4 * len(variants), 2.4))
    values, errors = error_bars([variant.summary.metrics["victory"] for variant in variants])
    verdicts = ["", *(variant.verdict for variant in variants[1:])]
    colours = [_VERDICT_COLOURS.get(verdict, palette.GREY) for verdict in verdicts]
    bars = axes.barh(range(len(values)), values, 0.6, xerr=errors, color=colours, ecolor=palette.INK)
    labels = [", ".join(filter(None, parts)) for parts in zip(map(percent, values), verdicts, strict=True)]
    axes.bar_label(bars, labels, padding=5, size=9)
    axes.set_xlim(0, min(max(np.add(values, errors[1])) * 1.35, 1))
    canvas.format_as_percent(axes.xaxis)
    label_rows(axes, [variant.label for variant in variants], room=2.2, spines=True)
    alt = "; ".join(f"{variant.label}: {label}" for variant, label in zip(variants, labels, strict=True))
    return canvas.to_picture(figure, "compare", f"Victory by variant. {alt}.")


def _deadliest_places(comparison: ComparisonData) -> list[str]:
    """The places' lethalities or dangers that are highest in any drawn variant, leaving out those that are always 0."""
    worst: dict[str, float] = {}
    ending = f".{screen.ranking_metric(comparison)}"
    for summary in (variant.summary for variant in comparison.variants[:_LETHALITY_SERIES]):
        for name in summary.metrics:
            if name.startswith("place.") and name.endswith(ending) and name.count(".") == 2 and summary.value(name):
                worst[name] = max(worst.get(name, 0), summary.value(name))
    chosen = set(sorted(worst, key=lambda name: -worst[name])[:_LETHALITY_ROWS])
    return [name for name in worst if name in chosen]


def _draw_lethality(comparison: ComparisonData, metrics: list[str]) -> Picture:
    variants = comparison.variants[:_LETHALITY_SERIES]
    height = max(1.7 + len(metrics) * (0.14 + 0.1 * len(variants)), 2.6)
    measure = screen.ranking_metric(comparison)
    figure, axes = canvas.new_chart(f"{measure.capitalize()} by place", _MEANINGS[measure], height)
    for at, variant in enumerate(variants):
        values, errors = error_bars([variant.summary.metrics.get(name, UNKNOWN) for name in metrics])
        rows = np.arange(len(metrics)) + (at - (len(variants) - 1) / 2) * 0.7 / len(variants)
        colour = palette.colour(at - 1) if at else palette.MUTED
        # The space is there because matplotlib leaves out of the legend any label that starts with `_`.
        label = " " + canvas.fit_text(variant.label, 1.5, 9)
        marker = palette.marker(at)
        axes.errorbar(values, rows, xerr=errors, fmt=marker, color=colour, ms=5, label=label, clip_on=False)
    for row in range(1, len(metrics), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=palette.FAINT, lw=0, zorder=0)
    axes.set_xlim(0, min(axes.get_xlim()[1], 1))
    canvas.format_as_percent(axes.xaxis)
    label_rows(
        axes,
        [comparison.place_names.get(id, id) for id in (name.split(".")[1] for name in metrics)],
        room=2.0,
        spines=True,
    )
    axes.tick_params(axis="y", pad=8)
    figure.legend(loc="outside lower center", ncols=4 if len(variants) == 4 else 3, handletextpad=0)
    return canvas.to_picture(figure, "lethality", f"The {measure} of {plural(len(metrics), 'place')} in each variant.")
