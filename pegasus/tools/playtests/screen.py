"""The screen of a comparison with playtests. The page shows the same tables and sentences."""

import math
from collections.abc import Iterator

from pegasus.reporting import study
from pegasus.reporting.escaping import printable
from pegasus.reporting.study import INTERVAL
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import NO_FIGURE, Labels, average, name_list, percent, plural, share_interval, the_player
from pegasus.tools.playtests.attempts import DEFEAT, QUIT, Ending
from pegasus.tools.playtests.findings import FEWEST_WINS, LengthResult, PlaceResult, PlaytestData
from pegasus.world.names import key

PLACE_TEXT_COLUMNS, LENGTH_TEXT_COLUMNS = (0, 6), (0, 4, 5)
_MAX_PLACES = 15


def lines(data: PlaytestData) -> Iterator[str]:
    yield printable(f"{data.sample.world} ({subtitle(data)})")
    yield from study.wrapped_paragraph(*findings(data))
    if places := chief_places(data, _MAX_PLACES):
        yield from study.section(place_table(data, places), PLACE_TEXT_COLUMNS)
        if len(places) < len(data.places):
            yield f"The page has {len(data.places) - len(places):,} more."
    if data.lengths:
        yield from study.section(length_table(data), LENGTH_TEXT_COLUMNS)
    yield from study.wrapped_paragraph(*notes(data))


def subtitle(data: PlaytestData) -> str:
    played = study.describe_sample(data.sample, with_runs=False, with_player=False)
    attempts = plural(data.attempts.endings.total(), "attempt")
    return f"{attempts} in {data.attempts.file}; {played}, {plural(data.sample.runs, 'run')} at each skill"


def findings(data: PlaytestData) -> Iterator[str]:
    player, skill = the_player(data.sample.player, 1), data.skill
    if data.tells_skill:
        interval = skill_range(skill.low or 0, skill.high or 0)
        yield f"People play like {player} at {skill_text(skill.value or 0)} skill (95% interval: {interval})."
    else:
        yield "How these attempts ended does not tell people's skill: any from 0% to 100% could fit."
        yield f"The player that they are set beside is the closest, {player} at {skill_text(skill.value or 0)} skill."
    yield (
        f"They win {percent(data.victory.value)} of their attempts ({share_interval(data.victory)}), "
        f"and that player wins {percent(data.player_victory)}."
    )
    standing_out = [it for it in data.places if it.verdict != "as expected"]
    alternatives = {rival.ending for rival in data.rivals}
    for place in sorted(standing_out, key=lambda it: -abs(it.attempts - it.expected)):
        if place.ending not in alternatives:
            yield from _standing_out(data, place)
    if not standing_out:
        yield "No place differs for them by more than luck would give."
    for length in data.lengths:
        if length.verdict in ("longer", "shorter"):
            figures = f"{average(length.people.value, 1)} {length.name}, against {average(length.player.value, 1)}"
            yield f"Their wins are {length.verdict} than that player's: {figures}."
        elif not data.tells_skill and length.skills not in (None, (0, 1)):
            yield f"Going by their {length.name}, their wins are those of {_skills_of(length)} skill."


def _standing_out(data: PlaytestData, place: PlaceResult) -> Iterator[str]:
    doubt, _, how = place.verdict.rpartition(" ")
    counts = f"{plural(place.attempts, 'attempt')}, where {average(place.expected, 1)} would be expected"
    yield f"{'Perhaps they' if doubt else 'They'} {_fail(data, place.ending, how)}: {counts}."
    if place.is_off_route:
        yield "- That player goes there less often than that, so people take another way, and their skill is in doubt."
    rivals = [it for it in data.rivals if it.instead_of == place.ending]
    for rival in rivals[:3]:
        instead = _fail(data, rival.ending, "more" if rival.is_more else "less")
        skill = "" if rival.skill == data.skill.value else f"their skill is {skill_text(rival.skill)} and "
        yield f"- Or else {skill}they {instead}, which fits about as well."
    if doubt and not rivals:
        yield "- The player's own figure is unsure enough, from its dice or its learning, to explain that."


def _fail(data: PlaytestData, ending: Ending, how: str) -> str:
    return f"{'die' if ending.outcome == DEFEAT else 'get stuck'} {how} at {data.world.places[ending.place].name}"


def skill_text(skill: float) -> str:
    return f"{round(skill * 100, 1 if skill > 0.9 else 0):g}%"


def skill_range(low: float, high: float) -> str:
    """Rounded outwards, so that it claims no more than was found."""
    below, above = (1000 if it > 0.9 else 100 for it in (low, high))
    low, high = math.floor(round(low * below, 6)) / below, math.ceil(round(high * above, 6)) / above
    return f"{skill_text(low)} to {skill_text(high)}"


def chief_places(data: PlaytestData, most: int) -> list[PlaceResult]:
    """Those that stand out, and then those with most failures, in the world's order."""
    ranked = sorted(data.places, key=lambda it: (it.verdict == "as expected", -max(it.attempts, it.expected)))
    chosen = {it.ending for it in ranked[:most]}
    return [it for it in data.places if it.ending in chosen]


def place_label(ending: Ending, names: dict[str, str]) -> str:
    return names[ending.place] + ("" if ending.outcome == DEFEAT else ", stuck")


def place_table(data: PlaytestData, places: list[PlaceResult]) -> list[Row]:
    names = {key(id): label for id, label in Labels(data.world).places.items()}
    rows = [
        (
            place_label(it.ending, names),
            f"{it.attempts:,}",
            f"{it.expected:,.1f}",
            percent(it.people.value),
            NO_FIGURE if it.people.value is None else share_interval(it.people),
            percent(it.player.value),
            it.verdict,
        )
        for it in places
    ]
    return [("Failed at", "Attempts", "Expected", "Risk for people", INTERVAL, "For the player", "Verdict"), *rows]


def length_table(data: PlaytestData) -> list[Row]:
    rows = [
        (
            it.name,
            average(it.people.value, 1),
            f"{average(it.people.low, 1)} to {average(it.people.high, 1)}",
            f"{average(it.player.low, 1)} to {average(it.player.high, 1)}" if it.verdict else NO_FIGURE,
            it.verdict or NO_FIGURE,
            _skills_of(it),
        )
        for it in data.lengths
    ]
    return [
        ("Length of a win", "People", INTERVAL, "At the skills that fit", "Verdict", "Skills with such wins"),
        *rows,
    ]


def _skills_of(length: LengthResult) -> str:
    return skill_range(*length.skills) if length.skills else "none"


def notes(data: PlaytestData) -> Iterator[str]:
    attempts, world = data.attempts, data.world
    yield from attempts.notes
    if quits := [(it, count) for it, count in attempts.endings.most_common() if it.outcome == QUIT]:
        where = name_list([f"{count:,} at {world.places[it.place].name}" for it, count in quits])
        yield f"Attempts that were given up ({where}) count as having got that far, and as neither won nor failed."
    for name in attempts.lengths:
        if len(attempts.lengths[name]) < FEWEST_WINS:
            yield f"The {name} were not compared, since fewer than {FEWEST_WINS} wins give them."
        elif all(length.name != name for length in data.lengths):
            yield f"The {name} were not compared, since this world has no clock."
    if data.has_retries:
        yield "Here a wiped party can try again. An attempt is the whole game, so a wipe that it outlives is no row."
    if attempts.endings.total() * 4 > data.sample.runs:
        yield "These are few runs for so many attempts. More --runs would narrow the interval."
    yield from world.policy.notes if world.policy else ()
