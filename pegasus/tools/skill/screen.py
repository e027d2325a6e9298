"""The screen of `skill`. The page shows the same table and sentences."""

from collections.abc import Iterator
from itertools import pairwise

from pegasus.reporting import study
from pegasus.reporting.study import INTERVAL, format_interval, format_value
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import average, percent, player_name, rough_percent, share_interval
from pegasus.results.summary import Summary
from pegasus.stats import is_clear
from pegasus.tools.skill.curve import SkillData
from pegasus.world.names import key

_UNFINISHED = ("stuck", "lost", "stalemate")
_SLIGHT = 0.1  # a gain in victory, below which skill is said to matter little
# Shares of the expert's lead over random play, which slipping on one choice in ten may cost.
_FORGIVING, _HARSH = 0.2, 0.5


def lines(data: SkillData) -> Iterator[str]:
    yield study.heading(data.sample, with_player=False)
    rows = table(data)
    yield from study.section(rows, names=(0, len(rows[0]) - 1))
    yield from study.wrapped_paragraph(*findings(data))
    if data.differences:
        yield from study.wrapped_paragraph("What the expert does differently:", *(f"- {it}" for it in data.differences))
    if example := data.example:
        commands = (f"  {command}" for command in example.commands.values())
        yield from study.paragraph(f"In run {example.run} the expert wins, and the script loses:", *commands)
    yield from study.wrapped_paragraph(*notes(data))


def table(data: SkillData) -> list[Row]:
    aims = data.measure.name != "victory"

    def row(summary: Summary) -> Row:
        victory, aim = summary.metrics["victory"], data.figure(summary)
        figures = [percent(victory.value), share_interval(victory)]
        figures += [format_value(data.measure, aim.value), format_interval(data.measure, aim)] * aims
        name = player_name(summary.player, summary.skill)
        return name, *figures, average(summary.value("turns"), 1), _downfall(data, summary)

    header = "Player", "Victory", INTERVAL, *(("Aim", INTERVAL) * aims), "Turns", "Falls most at"
    shown = data.results if data.has_choices else [data.script]
    return [header, *map(row, shown)]


def failures(data: SkillData, summary: Summary) -> dict[str, float]:
    """The share of all runs that end without victory in each place, by its id. Winners are taken from the goals."""
    ended = {place.id: summary.value(f"place.{place.id}.ended") for place in data.world.places.values()}
    goals = [id for id in ended if key(id) in data.world.goals and ended[id]]
    at_goals = max(sum(ended[id] for id in goals) - summary.value("victory"), 0)
    wipes = {id: summary.value(f"place.{id}.lethality") * summary.value(f"place.{id}.reached") for id in goals}
    ended |= {
        id: at_goals * (wipes[id] / sum(wipes.values()) if any(wipes.values()) else 1 / len(goals)) for id in goals
    }
    return {id: share for id, share in ended.items() if share * summary.runs > 0.5}


def _downfall(data: SkillData, summary: Summary) -> str:
    places = failures(data, summary)
    if not places:
        return "-"
    worst = max(places, key=lambda id: places[id])
    how = max(("defeat", *_UNFINISHED), key=summary.value)
    remark = "" if how == "defeat" else f"; most failures are '{how}'"
    return f"{data.world.places[key(worst)].name} ({rough_percent(places[worst])} of runs{remark})"


def findings(data: SkillData) -> Iterator[str]:
    """Whether skill matters, how forgiving the level is, and where the script stands."""
    if not data.has_choices:
        yield from data.expert.notes
        return
    worst, best = (format_value(data.measure, data.figure(it).value) for it in (data.random, data.expert))
    what = "victory goes" if data.measure.name == "victory" else "the aim goes"
    if not data.matters:
        yield f"Skill makes no clear difference here: {what} from {worst} for random play to {best} for the expert."
        return
    lead = data.gain(data.random, data.expert).value or 0
    how_much = "little" if data.measure.is_share and lead < _SLIGHT else "here"
    yield f"Skill matters {how_much}: {what} from {worst} for random play to {best} for the expert."

    slipping = next(summary for summary in data.curve if summary.skill == 0.9)
    cost = (data.gain(slipping, data.expert).value or 0) / lead
    mood = "forgiving" if cost < _FORGIVING else "unforgiving" if cost > _HARSH else "fairly demanding"
    figure = format_value(data.measure, data.figure(slipping).value)
    yield f"The level is {mood}: an expert who slips on one choice in ten gets {figure}."
    yield _standing_of_the_script(data)


def _standing_of_the_script(data: SkillData) -> str:
    if not is_clear(data.gain(data.script, data.expert)):
        return "The script does as well as the expert."
    figure = data.figure(data.script).value or 0
    points = [(it.skill, data.figure(it).value or 0) for it in data.curve]
    points.append((0.0, data.figure(data.random).value or 0))
    if is_clear(data.gain(data.random, data.script)):
        if figure > points[0][1]:
            return "The script does better than the expert, since its habits read a secret."
        for (skill, high), (less, low) in pairwise(points):
            if low < figure <= high:
                alike = less + (skill - less) * (figure - low) / (high - low)
                return f"The script does about as well as the expert at {alike:.0%} skill."
    return "The script does no better than random play."


def notes(data: SkillData) -> list[str]:
    return list(data.expert.notes) if data.has_choices else []
