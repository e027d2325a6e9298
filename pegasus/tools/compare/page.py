from collections.abc import Iterator

import numpy as np

from pegasus.reporting import html, pictures
from pegasus.reporting.charts import canvas
from pegasus.reporting.pictures import Picture
from pegasus.reporting.wording import percent, plural
from pegasus.stats import UNKNOWN
from pegasus.tools.compare import screen
from pegasus.tools.compare.variants import Compared
from pegasus.tools.study.page import Page, label_rows, whiskers

_MOVED, _ALTERED = 8, 20

_VERDICTS = {"easier": pictures.BLUE, "harder": pictures.VERMILION}
_VARIANTS, _SERIES, _PLACES = 40, 8, 12  # drawn at most


def of_comparison(found: Compared) -> Page:
    first, *others = found.variants
    with canvas.style([*(variant.label for variant in found.variants), *found.places.values()]):
        pictures = [victories(found), *lethality(found)]
    page = html.render(
        "tools/compare/page.html",
        world=screen.title(found),
        played=screen.how_played(found),
        first=first.label,
        verdicts=screen.verdicts(found),
        notes=list(screen.notes(found)),
        changes=[
            (it, [screen.ALTERED, *screen.altered(it, _ALTERED)], screen.changes(found, it, _MOVED)) for it in others
        ],
        pictures=pictures,
    )
    return page, pictures


def victories(found: Compared) -> Picture:
    variants = found.variants[:_VARIANTS]
    covers = f"With 95% intervals; each verdict is against {variants[0].label}"
    figure, axes = canvas.chart("Victory by variant", covers, max(1.3 + 0.4 * len(variants), 2.4))
    values, reach = whiskers([variant.summary.metrics["victory"] for variant in variants])
    verdicts = ["", *(variant.verdict for variant in variants[1:])]
    colours = [_VERDICTS.get(verdict, pictures.GREY) for verdict in verdicts]
    bars = axes.barh(range(len(values)), values, 0.6, xerr=reach, color=colours, ecolor=pictures.INK)
    labels = [", ".join(filter(None, (percent(it), verdict))) for it, verdict in zip(values, verdicts, strict=True)]
    axes.bar_label(bars, labels, padding=5, size=9)
    axes.set_xlim(0, min(max(np.add(values, reach[1])) * 1.35, 1))
    canvas.as_percent(axes.xaxis)
    label_rows(axes, [variant.label for variant in variants], 2.2)
    alt = "; ".join(f"{variant.label}: {label}" for variant, label in zip(variants, labels, strict=True))
    return canvas.finish(figure, "compare", f"Victory by variant. {alt}.")


def lethality(found: Compared) -> Iterator[Picture]:
    """Nothing, if no place is deadly."""
    variants = found.variants[:_SERIES]
    worst: dict[str, float] = {}
    for summary in (variant.summary for variant in variants):
        for name in summary.metrics:
            if name.endswith(".lethality") and name.count(".") == 2 and summary.value(name):
                worst[name] = max(worst.get(name, 0), summary.value(name))
    chosen = set(sorted(worst, key=lambda name: -worst[name])[:_PLACES])
    if not (names := [name for name in worst if name in chosen]):
        return
    height = max(1.7 + len(names) * (0.14 + 0.1 * len(variants)), 2.6)
    figure, axes = canvas.chart("Lethality by place", "Of the runs that entered it, the share wiped out there", height)
    for at, variant in enumerate(variants):
        values, reach = whiskers([variant.summary.metrics.get(name, UNKNOWN) for name in names])
        rows = np.arange(len(names)) + (at - (len(variants) - 1) / 2) * 0.7 / len(variants)
        colour, label = pictures.colour(at - 1) if at else pictures.MUTED, " " + canvas.fit(variant.label, 1.5, 9)
        axes.errorbar(values, rows, xerr=reach, fmt=pictures.marker(at), color=colour, ms=5, label=label, clip_on=False)
    for row in range(1, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=pictures.FAINT, alpha=0.5, lw=0, zorder=0)
    axes.set_xlim(0, min(axes.get_xlim()[1], 1))
    canvas.as_percent(axes.xaxis)
    label_rows(axes, [found.places.get(id, id) for id in (name.split(".")[1] for name in names)], 2.0)
    axes.tick_params(axis="y", pad=8)
    figure.legend(loc="outside lower center", ncols=4 if len(variants) == 4 else 3, handletextpad=0)
    yield canvas.finish(figure, "lethality", f"The lethality of {plural(len(names), 'place')} in each variant.")
