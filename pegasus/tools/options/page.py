"""The page of `options`, with a chart of how the expert does without each."""

from pegasus.reporting import html, palette, study
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.parts import error_bars, label_rows
from pegasus.reporting.charts.pictures import Picture
from pegasus.tools.options import screen, weighing
from pegasus.tools.options.weighing import OptionsData
from pegasus.tools.study import Page

_MAX_ROWS = 30
_COLOURS = {weighing.ESSENTIAL: palette.VERMILION, weighing.DOMINANT: palette.PURPLE, weighing.USEFUL: palette.BLUE}


def render(data: OptionsData) -> Page:
    with canvas.style([option.name for option in data.options]):
        charts = [_draw(data)] if data.options else []
    page = html.render(
        "tools/options/page.html",
        world=data.sample.world,
        subtitle=study.describe_sample(data.sample),
        headline=screen.headline(data),
        rows=screen.table(data, by_name=True),
        meanings=list(screen.meanings(data)),
        notes=data.notes,
        pictures=charts,
    )
    return page, charts


def _draw(data: OptionsData) -> Picture:
    options, what = data.options[:_MAX_ROWS], "Victory" if data.measure.name == "victory" else "The aim"
    which = f", for the {_MAX_ROWS} that matter most" if len(data.options) > _MAX_ROWS else ""
    subtitle, height = f"The line is the expert with every option{which}", max(1.7 + 0.27 * len(options), 2.6)
    figure, axes = canvas.new_chart(f"{what} without each option", subtitle, height)
    axes.axvline(data.with_all.value or 0, color=palette.MUTED, linestyle="--", clip_on=False)
    for at, verdict in enumerate(dict.fromkeys(option.verdict for option in options)):
        rows = [row for row, option in enumerate(options) if option.verdict == verdict]
        values, errors = error_bars([options[row].without for row in rows])
        colour = _COLOURS.get(verdict, palette.MUTED if verdict == weighing.REPLACEABLE else palette.GREY)
        axes.hlines(rows, values, data.with_all.value or 0, color=colour, alpha=0.35)
        axes.errorbar(values, rows, xerr=errors, fmt=palette.marker(at), color=colour, label=verdict, clip_on=False)
    if data.measure.is_share:
        axes.set_xlim(0, 1)
        canvas.format_as_percent(axes.xaxis)
    label_rows(
        axes,
        [option.name.removeprefix("the way from ").removeprefix("the ") for option in options],
        room=2.4,
        spines=True,
    )
    axes.tick_params(axis="y", pad=8)
    figure.legend(loc="outside lower center", ncols=3, handletextpad=0)
    spoken = "; ".join(f"{it.name}: {study.format_value(data.measure, it.without.value)}" for it in options)
    return canvas.to_picture(figure, "options", f"{what} without each option. {spoken}.")
