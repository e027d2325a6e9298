import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from pegasus.reporting import html, pictures
from pegasus.reporting.charts import canvas
from pegasus.reporting.pictures import Picture
from pegasus.reporting.study import figure, how_played, signed
from pegasus.reporting.study import figure as written
from pegasus.reporting.wording import plural
from pegasus.tools.explain import screen
from pegasus.tools.explain.knobs import Explained
from pegasus.tools.study.page import Page, label_rows, whiskers

_KNOBS = 25  # drawn at most
_NAMED = 20


def of_explanation(found: Explained) -> Page:
    with canvas.style([found.measure.name, *(f"{effect.path}{effect.now}" for effect in found.effects)]):
        pictures = [tornado(found)] if any(not effect.inert for effect in found.effects) else []
    page = html.render(
        "tools/explain/page.html",
        world=found.played.world,
        played=how_played(found.played),
        big=figure(found.measure, found.figure.value),
        headline=screen.headline(found),
        notes=list(screen.cautions(found, _NAMED)),
        clear=screen.table(found, [it for it in found.effects if it.clear]),
        unclear=screen.table(found, [it for it in found.effects if not (it.clear or it.inert)]),
        inert=[it.path for it in found.effects if it.inert],
        metric=found.measure.name,
        skipped=found.skipped,
        pictures=pictures,
    )
    return page, pictures


def tornado(found: Explained) -> Picture:
    largest = {effect.path for effect in sorted(found.effects, key=lambda it: (it.inert, -it.reach))[:_KNOBS]}
    effects, measure = [it for it in found.effects if it.path in largest and not it.inert], found.measure
    covers = f"From {written(measure, found.figure.value)}; {plural(found.played.runs, 'run')} for each nudge"
    covers += f"; the {len(effects)} largest of {len(found.effects)}" * (len(effects) < len(found.effects))
    figure, axes = canvas.chart(f"What moves {measure.name}", covers, 1.9 + 0.29 * len(effects), width=9)
    sides = {"Nudged down": pictures.ORANGE, "Nudged up": pictures.BLUE}
    for up, colour in enumerate(sides.values()):
        values, reach = whiskers([(effect.up if up else effect.down).change for effect in effects])
        colours = [(colour, 1.0 if effect.clear else 0.3) for effect in effects]
        # Half a row each, since both may point the same way.
        rows = np.arange(len(effects)) + (0.19 if up else -0.19)
        axes.barh(rows, values, 0.38, xerr=reach, color=colours, error_kw={"ecolor": pictures.INK, "lw": 0.8})
    axes.axvline(0, color=pictures.INK, lw=0.8)
    axes.use_sticky_edges = False
    axes.set_xlabel(f"Change in {canvas.fit(measure.name, 3, 9)}{', in points' * measure.is_share}, with 95% intervals")
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{round(x * (100 if measure.is_share else 1), 9):+g}" if x else "0")
    )
    label_rows(axes, [effect.path for effect in effects], 2.6)
    axes.spines["left"].set_visible(False)
    nudges = axes.secondary_yaxis("right")
    nudges.set_yticks(range(len(effects)), [canvas.fit(screen.settings(it), 2.1, 9) for it in effects])
    nudges.tick_params(labelcolor=pictures.MUTED)
    nudges.spines["right"].set_visible(False)
    keys = [Patch(color=colour, label=label) for label, colour in sides.items()]
    keys += [Patch(color=pictures.BLUE, alpha=0.3, lw=0, label="Pale: may be noise")] * any(
        not it.clear for it in effects
    )
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    top = ", ".join(f"{effect.path} ({signed(measure, effect.change.value)})" for effect in effects[:3])
    return canvas.finish(figure, "explain", f"The numbers that move {measure.name} most: {top}.")
