"""The page of `explain`, with a tornado chart: a pair of bars for each knob, the largest effect on top."""

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from pegasus.reporting import html, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.parts import error_bars, label_rows
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.study import describe_sample, format_signed, format_value
from pegasus.reporting.wording import plural
from pegasus.tools.explain import screen
from pegasus.tools.explain.effects import ExplanationData
from pegasus.tools.study import Page

_MAX_DRAWN = 25  # knobs in the chart
_MAX_NAMED = 20  # paths in one note


def render(explanation: ExplanationData) -> Page:
    measure, effects, places = explanation.measure, explanation.numbers, explanation.places
    with canvas.style([places.beside(measure.name), *(f"{places.beside(it.path)}{it.now}" for it in effects)]):
        charts = [] if all(effect.inert for effect in effects) else [_draw_tornado(explanation)]
    page = html.render(
        "tools/explain/page.html",
        world=explanation.sample.world,
        subtitle=describe_sample(explanation.sample),
        present=format_value(measure, explanation.present.value),
        headline=screen.headline(explanation),
        notes=list(screen.cautions(explanation, _MAX_NAMED)),
        clear=screen.effect_table(explanation, [effect for effect in effects if effect.clear]),
        unclear=screen.effect_table(explanation, [effect for effect in effects if not (effect.clear or effect.inert)]),
        lone_foes=screen.lone_foe_table(explanation, [each for each in explanation.lone_foes if each.clear]),
        unclear_foes=screen.lone_foe_table(
            explanation, [it for it in explanation.lone_foes if not (it.clear or it.inert)]
        ),
        inert=[effect.path for effect in explanation.effects if effect.inert],
        metric=places.instead(measure.name),
        left_out=screen.left_out(explanation),
        skipped=explanation.skipped,
        pictures=charts,
    )
    return page, charts


def _draw_tornado(explanation: ExplanationData) -> Picture:
    measure, places = explanation.measure, explanation.places
    metric = places.instead(measure.name)
    moving = [effect for effect in explanation.numbers if not effect.inert]
    largest = {effect.path for effect in sorted(moving, key=lambda effect: -effect.largest_change)[:_MAX_DRAWN]}
    effects = [effect for effect in moving if effect.path in largest]
    present, runs = format_value(measure, explanation.present.value), plural(explanation.sample.runs, "run")
    subtitle = f"From {present}; {runs} for each nudge"
    if len(effects) < len(explanation.numbers):
        subtitle += f"; the {len(effects)} largest of {len(explanation.numbers)}"
    figure, axes = canvas.new_chart(f"What moves {metric}", subtitle, 1.9 + 0.29 * len(effects), width=9)

    sides = {"Nudged down": palette.ORANGE, "Nudged up": palette.BLUE}
    for is_up, colour in enumerate(sides.values()):
        values, errors = error_bars([(effect.up if is_up else effect.down).change for effect in effects])
        colours = [(colour, 1.0 if effect.clear else 0.3) for effect in effects]
        # Each bar takes half of the row, since both may point the same way.
        rows = np.arange(len(effects)) + (0.19 if is_up else -0.19)
        axes.barh(rows, values, 0.38, xerr=errors, color=colours, error_kw={"ecolor": palette.INK, "lw": 0.8})
    axes.axvline(0, color=palette.INK, lw=0.8)
    axes.use_sticky_edges = False

    unit, scale = (", in points", 100) if measure.is_share else ("", 1)
    axes.set_xlabel(f"Change in {canvas.fit_text(metric, 3, 9)}{unit}, with 95% intervals")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(x * scale, 9):+g}" if x else "0"))
    label_rows(axes, [places.instead(effect.path) for effect in effects], room=2.6, spines=True)
    axes.spines["left"].set_visible(False)
    nudges = axes.secondary_yaxis("right")
    nudges.set_yticks(
        range(len(effects)), [canvas.fit_text(screen.describe_nudges(effect), 2.1, 9) for effect in effects]
    )
    nudges.tick_params(labelcolor=palette.MUTED)
    nudges.spines["right"].set_visible(False)

    legend = [Patch(color=colour, label=label) for label, colour in sides.items()]
    if not all(effect.clear for effect in effects):
        legend.append(Patch(color=palette.BLUE, alpha=0.3, lw=0, label="Pale: may be noise"))
    figure.legend(handles=legend, loc="outside lower center", ncols=3)
    top = ", ".join(f"{effect.path} ({format_signed(measure, effect.change.value)})" for effect in effects[:3])
    return canvas.to_picture(figure, "explain", f"The numbers that move {metric} most: {top}.")
