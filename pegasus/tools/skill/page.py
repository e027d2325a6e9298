"""The page of `skill`, with charts of victory against skill, and of where each player falls."""

import numpy as np

from pegasus.reporting import html, palette, study
from pegasus.reporting.charts import canvas
from pegasus.reporting.charts.parts import error_bars, label_rows
from pegasus.reporting.charts.pictures import Picture
from pegasus.reporting.wording import percent, player_name
from pegasus.tools.skill import screen
from pegasus.tools.skill.curve import SkillData
from pegasus.tools.study import Page
from pegasus.world.names import key

_MAX_PLACES, _MAX_LOG_LINES = 10, 600


def render(data: SkillData) -> Page:
    with canvas.style([place.name for place in data.world.places.values()]):
        charts = [_draw_curve(data), *_draw_downfalls(data)] if data.has_choices else []
    replays = data.example.replays if data.example else {}
    rows = screen.table(data)
    page = html.render(
        "tools/skill/page.html",
        world=data.sample.world,
        subtitle=study.describe_sample(data.sample, with_player=False),
        findings=list(screen.findings(data)),
        rows=rows,
        names=(0, len(rows[0]) - 1),
        notes=screen.notes(data),
        pictures=charts,
        differences=data.differences,
        example=data.example,
        logs={player: _shortened(str(replay)) for player, replay in replays.items()},
    )
    return page, charts


def _shortened(log: str) -> str:
    lines, half = log.splitlines(), _MAX_LOG_LINES // 2
    if len(lines) > _MAX_LOG_LINES:
        lines = [*lines[:half], f"  ... {len(lines) - _MAX_LOG_LINES:,} more lines ...", *lines[-half:]]
    return "\n".join(lines)


def _draw_curve(data: SkillData) -> Picture:
    what = "Victory" if data.measure.name == "victory" else "The aim"
    figure, axes = canvas.new_chart(f"{what} against skill", "At 0% skill every choice is made at random", 3.6)
    points = [*data.curve, data.random]
    skills = [*(summary.skill for summary in data.curve), 0.0]
    values, errors = error_bars([data.figure(summary) for summary in points])
    axes.errorbar(skills, values, errors, fmt="o-", color=palette.BLUE, ms=5, clip_on=False, label="expert")
    for at, other in enumerate(data.results[1 : -len(data.curve)]):
        colour = palette.colour(at) if at else palette.VERMILION
        label = " " + canvas.fit_text(player_name(other.player, other.skill), 1.5, 9)
        axes.axhline(data.figure(other).value or 0, color=colour, linestyle="--", label=label, clip_on=False)
    axes.set(xlim=(0, 1), xlabel="Skill: the share of choices that the expert makes")
    canvas.format_as_percent(axes.xaxis)
    if data.measure.is_share:
        axes.set_ylim(0, 1)
        canvas.format_as_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=3)
    spoken = ", ".join(
        f"{study.format_value(data.measure, value)} at {skill:.0%}" for skill, value in zip(skills, values, strict=True)
    )
    return canvas.to_picture(figure, "skill", f"{what} against skill: {spoken}.")


def _draw_downfalls(data: SkillData) -> list[Picture]:
    players = [data.random, data.script, next(it for it in data.curve if it.skill == 0.75), data.expert]
    failures = [screen.failures(data, summary) for summary in players]
    worst = {id: max(each.get(id, 0) for each in failures) for each in failures for id in each}
    chosen = set(sorted(worst, key=lambda id: -worst[id])[:_MAX_PLACES])
    places = [place.id for place in data.world.places.values() if place.id in chosen]
    if not places:
        return []
    height = max(1.7 + 0.5 * len(places), 2.6)
    figure, axes = canvas.new_chart("Where each player falls", "The share of all runs that fail in each place", height)
    colours = palette.GREY, palette.VERMILION, palette.SKY, palette.BLUE
    for at, (summary, shares, colour) in enumerate(zip(players, failures, colours, strict=True)):
        rows, name = np.arange(len(places)) + (at - 1.5) * 0.2, player_name(summary.player, summary.skill)
        axes.barh(rows, [shares.get(id, 0) for id in places], 0.19, color=colour, label=name)
    canvas.format_as_percent(axes.xaxis)
    names = [data.world.places[key(id)].name for id in places]
    label_rows(axes, names, spines=True)
    figure.legend(loc="outside lower center", ncols=2)
    spoken = "; ".join(
        f"{name}: random {percent(failures[0].get(id, 0))}, script {percent(failures[1].get(id, 0))}, "
        f"expert {percent(failures[-1].get(id, 0))}"
        for id, name in zip(places, names, strict=True)
    )
    return [canvas.to_picture(figure, "falls", f"The share of runs that fail in each place. {spoken}.")]
