"""The page of a comparison with playtests, with charts of how well each skill fits, and of where people fail."""

import numpy as np

from pegasus.reporting import html, palette
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.parts import add_legend, error_bars, height_for_rows, label_rows
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.wording import percent
from pegasus.tools.playtests import screen
from pegasus.tools.playtests.findings import PlaceResult, PlaytestData
from pegasus.tools.playtests.fit import STEPS
from pegasus.tools.study import Page

_MAX_PLACES = 12
_COLOURS = {"more": palette.VERMILION, "less": palette.BLUE, "as expected": palette.INK}


def render(data: PlaytestData) -> Page:
    with canvas.style([place.name for place in data.world.places.values()]):
        charts = [_draw_fit(data)] if data.tells_skill else []
        if places := [it for it in screen.chief_places(data, _MAX_PLACES) if it.people.value is not None]:
            charts.append(_draw_places(data, places))
    page = html.render(
        "tools/playtests/page.html",
        world=data.sample.world,
        subtitle=screen.subtitle(data),
        findings=list(screen.findings(data)),
        pictures=charts,
        notes=list(screen.notes(data)),
        places=data.places and screen.place_table(data, list(data.places)),
        place_text_columns=screen.PLACE_TEXT_COLUMNS,
        lengths=data.lengths and screen.length_table(data),
        length_text_columns=screen.LENGTH_TEXT_COLUMNS,
    )
    return page, charts


def _draw_fit(data: PlaytestData) -> Picture:
    best, low, high = (it or 0 for it in data.skill)
    subtitle = f"The best is {screen.skill_text(best)}; the band is its 95% interval, {screen.skill_range(low, high)}"
    figure, axes = canvas.new_chart("How well each skill fits people", subtitle, 3.2)
    axes.axvspan(low, high, color=palette.FAINT, lw=0)
    axes.plot(STEPS, np.exp(-data.shortfall / 2), color=palette.BLUE, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1.03), xlabel="Skill", ylabel="Likelihood, against the best")
    canvas.format_as_percent(axes.xaxis)
    canvas.format_as_percent(axes.yaxis)
    return canvas.to_picture(figure, "playtests", f"How well each skill fits people. {subtitle}.")


def _draw_places(data: PlaytestData, places: list[PlaceResult]) -> Picture:
    subtitle = "Of those who get there, the share who fail there, with 95% intervals"
    figure, axes = canvas.new_chart("Risk by place", subtitle, height_for_rows(len(places) + 1, 0.34))
    kinds = [it.verdict if it.verdict in _COLOURS else "in doubt" for it in places]
    colours = _COLOURS | {"in doubt": palette.ORANGE}
    axes.barh(range(len(places)), [it.player.value or 0 for it in places], 0.6, color=palette.GREY, alpha=0.6)
    for row, (place, kind) in enumerate(zip(places, kinds, strict=True)):
        values, errors = error_bars([place.people])
        axes.errorbar(values, [row], xerr=errors, fmt="o", color=colours[kind], ms=5, clip_on=False)
    axes.set_xlim(0, min(axes.get_xlim()[1], 1))
    canvas.format_as_percent(axes.xaxis)
    names = {id: place.name for id, place in data.world.places.items()}
    labels = [screen.place_label(it.ending, names) for it in places]
    label_rows(axes, labels, spines=True)
    axes.tick_params(axis="y", pad=8)
    people = [(f"people, {kind}", colour, "o") for kind, colour in colours.items() if kind in kinds]
    add_legend(figure, [("the player", palette.GREY, "s"), *people])
    spoken = "; ".join(
        f"{label}: people {percent(it.people.value)}, the player {percent(it.player.value)}, {it.verdict}"
        for label, it in zip(labels, places, strict=True)
    )
    return canvas.to_picture(figure, "places", f"Risk by place. {spoken}.")
