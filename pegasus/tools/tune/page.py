import numpy as np

from pegasus.reporting import html, pictures
from pegasus.reporting.charts import canvas
from pegasus.reporting.pictures import Picture
from pegasus.reporting.study import figure, how_played
from pegasus.reporting.study import figure as written
from pegasus.reporting.wording import plural
from pegasus.tools.study.page import Page
from pegasus.tools.tune import screen
from pegasus.tools.tune.design import Tuned


def of_tuning(found: Tuned) -> Page:
    with canvas.style([*(it.path for it in found.design), *(it.measure.name for it in found.targets)]):
        pictures = [search(found, at) for at in range(len(found.targets))]
    measure = found.targets[0].measure
    page = html.render(
        "tools/tune/page.html",
        found=found,
        played=how_played(found.played, runs=""),
        big=figure(measure, found.summary.metrics[measure.name].value),
        headline=screen.headline(found),
        notes=list(screen.notes(found)),
        targets=screen.targets(found),
        design=screen.design([turned for turned in found.design if turned.changed]),
        method=screen.method(found),
        pictures=pictures,
    )
    return page, pictures


def search(found: Tuned, at: int) -> Picture:
    """Against the setting if there is one dial, and else against the size of the change."""
    target, alone = found.targets[at], len(found.design) == 1
    name, after = target.measure.name, found.summary.metrics[target.measure.name]
    figure, axes = canvas.chart(f"{name} of each design tried", "Each grey dot is a design; larger ones had more runs")
    axes.axhspan(
        target.value - target.tolerance, target.value + target.tolerance, color=pictures.GREEN, alpha=0.25, lw=0
    )
    axes.axhline(target.value, color=pictures.GREEN, lw=1, label=f"Target: {screen.band(target)}")
    places = [each.settings[0] if alone else each.change for each in found.tried]
    values = np.array([each.figures[at].value for each in found.tried], float)
    sizes = [6 * (max(each.runs, 250) / 250) ** 0.4 for each in found.tried]
    axes.scatter(places, values, sizes, pictures.MUTED, alpha=0.55, linewidths=0)
    if found.present and found.present != found.chosen.settings:
        before = found.before[at].value
        label = f"Now: {written(target.measure, before)}"
        axes.plot(
            found.present[0] if alone else 0,
            np.array(before, float),
            "o",
            color=pictures.INK,
            mec="white",
            ms=8,
            label=label,
        )
    chosen = found.chosen.settings[0] if alone else found.chosen.change
    label = f"{'Chosen' if found.reached else 'Closest'}, on fresh dice: {written(target.measure, after.value)}"
    axes.plot(chosen, np.array(after.value, float), "D", color=pictures.VERMILION, mec="white", ms=8, label=label)
    turned = found.design[0]
    setting = canvas.fit(turned.path + f" {turned.operator}=" * bool(turned.operator), 5, 9)
    axes.set_xlabel(setting if alone else "Size of the change, added up over the paths")
    if not alone or turned.text.endswith("%"):
        canvas.as_percent(axes.xaxis)
    if target.measure.is_share:
        canvas.as_percent(axes.yaxis)
    axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1)
    alt = f"{name} of {plural(len(found.tried), 'design')}. {label}."
    return canvas.finish(figure, f"tune-{at + 1}" if at else "tune", alt)
