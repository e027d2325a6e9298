"""Sets people's figures beside those of the player that fits them: victory, each place, and the length of a win."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pegasus import stats
from pegasus.engine.layout.rows import Array
from pegasus.results.summary import SampleInfo
from pegasus.stats import Estimate, MetricKind
from pegasus.tools.playtests.attempts import DEFEAT, QUIT, VICTORY, Attempts, Ending
from pegasus.tools.playtests.fit import STEPS, TO_STEPS, Fit, Freed
from pegasus.tools.playtests.model import PlayedSkills
from pegasus.tools.study.sampler import sample_info
from pegasus.world.model import World

FEWEST_WINS = 5  # whose lengths are worth comparing

Verdict = Literal["more", "less", "perhaps more", "perhaps less", "as expected"]


@dataclass(frozen=True)
class PlaceResult:
    """One way of failing in one place. Both chances are among those who get there."""

    ending: Ending
    attempts: int
    expected: float  # had those who got here fared as the player does
    people: Estimate
    player: Estimate
    verdict: Verdict
    is_off_route: bool  # whether more people ended here than the player would even bring


@dataclass(frozen=True)
class LengthResult:
    """The mean turns or minutes of a win."""

    name: str
    people: Estimate
    player: Estimate  # at the best skill, with the least and the most over the skill's interval
    verdict: Literal["longer", "shorter", "as expected"] | None  # None if the player wins too rarely to say
    skills: tuple[float, float] | None  # the least and the greatest at which wins are as long as people's


@dataclass(frozen=True)
class Rival:
    """Another account that is as good: at this skill, one ending would stand out in place of another."""

    skill: float
    ending: Ending
    is_more: bool
    instead_of: Ending


@dataclass(frozen=True)
class PlaytestData:
    sample: SampleInfo
    world: World
    attempts: Attempts
    skill: Estimate
    shortfall: Array  # at each of `STEPS`, how far the best score there lies below the best of all
    victory: Estimate  # people's
    player_victory: float
    places: tuple[PlaceResult, ...]
    rivals: tuple[Rival, ...]
    lengths: tuple[LengthResult, ...]
    has_retries: bool

    @property
    def tells_skill(self) -> bool:
        return (self.skill.low, self.skill.high) != (0, 1)


def weigh(world: World, attempts: Attempts, played: PlayedSkills) -> PlaytestData:
    fit = Fit(played, attempts)
    rivals = tuple(_rival(fit, freed) for freed in fit.rivals)
    places = (_place(fit, played, world, ending, rivals) for ending in fit.endings[1:])
    order = {id: at for at, id in enumerate(world.places)}
    return PlaytestData(
        sample_info(world),
        world,
        attempts,
        fit.skill,
        fit.shortfall,
        _share(attempts.count(VICTORY), attempts.endings.total() - attempts.count(QUIT)),
        round(float(TO_STEPS[fit.step] @ played.ended()[:, 0]) / played.runs, 12),
        tuple(
            sorted(
                (it for it in places if it.attempts or it.expected >= 1 or it.verdict != "as expected"),
                key=lambda it: order[it.ending.place],
            )
        ),
        rivals,
        tuple(_lengths(fit, attempts, played)),
        played.has_retries,
    )


def _share(hits: float, among: float) -> Estimate:
    if among < 0.5:  # a count that is inferred need not be whole
        return stats.UNKNOWN
    return Estimate(*map(float, stats.wilson(np.array(float(hits)), np.array(float(among)))))


def _rival(fit: Fit, freed: Freed) -> Rival:
    [ending], [instead_of], step = freed - fit.freed, fit.freed - freed, fit.best_step(freed)
    return Rival(float(STEPS[step]), ending, bool(fit.own_risk(ending).is_higher[step]), instead_of)


def _place(fit: Fit, played: PlayedSkills, world: World, ending: Ending, rivals: Sequence[Rival]) -> PlaceResult:
    count, risk = fit.people[ending], fit.own_risk(ending)
    runs = TO_STEPS[fit.step] @ played.ended(through=ending.place)
    ended, reaching = float(runs[played.endings.index(ending)]), float(runs.sum())
    people, player = _share(count, risk.got_there[fit.step]), _share(ended, reaching)
    expected = float(risk.got_there[fit.step]) * (player.value or 0)
    is_off_route = stats.clopper_pearson(count, fit.people.total(), stats.RISK / 2)[0] > reaching / played.runs
    if is_off_route:
        people, expected = stats.UNKNOWN, fit.people.total() * ended / played.runs

    is_more = risk.is_higher[fit.step]
    verdict: Verdict = "as expected"
    if ending in fit.freed:
        metric = f"place.{world.places[ending.place].id}.{'lethality' if ending.outcome == DEFEAT else 'ended'}"
        noise = world.policy.noise.get(metric, 0.0) if world.policy else 0.0
        is_sure = is_off_route or stats.is_clear(stats.widened(stats.unpaired_difference(player, people), noise))
        if is_sure and all(rival.instead_of != ending for rival in rivals):
            verdict = "more" if is_more else "less"
        else:
            verdict = "perhaps more" if is_more else "perhaps less"
    elif rival := next((it for it in rivals if it.ending == ending), None):
        verdict = "perhaps more" if rival.is_more else "perhaps less"
    return PlaceResult(ending, count, expected, people, player, verdict, is_off_route)


def _lengths(fit: Fit, attempts: Attempts, played: PlayedSkills) -> Iterator[LengthResult]:
    """These take no part in the fit, since people may be slow for reasons other than their choices."""
    for name, tallies in played.lengths.items():
        if len(attempts.lengths[name]) < FEWEST_WINS:
            continue
        [people] = stats.estimates(MetricKind.AMOUNT, stats.tallies_of(np.array([attempts.lengths[name]])))
        by_skill = stats.estimates(MetricKind.AMOUNT, tallies)
        known = tallies["runs"] >= stats.MIN_RUNS_FOR_A_MEAN
        figures = np.array([(it.value, stats.margin(it, 0)) for it in by_skill], float)
        means, margins = (TO_STEPS[:, known] @ figures[known]).T
        is_known = TO_STEPS @ ~known == 0
        # People's own spread may be small by luck in a few wins, so the player's stands in for it if it is greater.
        usual = margins * np.sqrt(TO_STEPS @ tallies["runs"] / len(attempts.lengths[name]))
        gaps = (people.value or 0) - means
        alike = is_known & (np.abs(gaps) <= np.hypot(np.maximum(usual, stats.margin(people, 0)), margins) + 1e-9)
        skills = (float(STEPS[alike][0]), float(STEPS[alike][-1])) if alike.any() else None
        if not is_known[fit.step]:
            yield LengthResult(name, people, stats.UNKNOWN, None, skills)
            continue
        fitting = means[is_known & fit.within | (fit.skill.value == STEPS)]
        player = Estimate(float(means[fit.step]), float(fitting.min()), float(fitting.max()))
        if (alike & fit.within).any():
            yield LengthResult(name, people, player, "as expected", skills)
        else:
            yield LengthResult(name, people, player, "longer" if gaps[fit.step] > 0 else "shorter", skills)
