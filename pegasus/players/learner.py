"""Learns one policy, from nothing or from an earlier one: the schedule of practice, and the scales of the numbers.

One set of settings serves every world. What is learnt depends on the world, the dice and the start alone: the
budget is counted in choices and work, never in seconds.
"""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from pegasus.engine.layout.build import Tables, build
from pegasus.engine.layout.game import allocate, capacity_of, describe_failure, halt_reason
from pegasus.engine.layout.rows import LANES, Array, new_tables
from pegasus.engine.rules.causes import HaltError
from pegasus.errors import WorldError
from pegasus.players import practice
from pegasus.players.brain import KNOTS, MANNERS, ROWS_PER_NUMBER, Brain
from pegasus.players.senses import Senses
from pegasus.strategies.compiler import LinkedEngine
from pegasus.world.model import World
from pegasus.world.policy import Policy
from pegasus.world.readers.settings import is_condition

_CHOICES_PER_CHOICE = 50_000  # the budget, for each choice in a run
_FEWEST_CHOICES, _MOST_CHOICES = 1_000_000, 5_000_000
_MOST_WORK = 300_000_000
_FEWEST_BATCHES = 200
_CRITIC_ALONE = 0.03  # the share of the budget in which the actor waits for the critic to make sense
_WARM = 0.7
_LEAN = 1
_BANFADE = 1
_BYPLACE = 0.8
_SPREAD = 1e-6
_GAE = 0.9
_RATE = 0.005
_ENT = 0.03
_CONS = 0.3
_STEPS, _FEATURES = 2**17, 2**23  # room for one batch, however long its last run is
_RARE = 0.05  # a run that is lost earns something for getting far, while wins are rarer than this
_SHORTEST_CUT = 100  # turns


@dataclass(frozen=True)
class Learnt:
    policy: Policy
    is_starved: bool  # whether the budget ran out long before it had the practice that a level of this length needs


class Learner:
    """`request` is the row through which another thread may watch and stop it. Its `finished` counts up to `runs`."""

    def __init__(self, world: World, tables: Tables, linked: LinkedEngine, request: Array, dice: int) -> None:
        self._world, self._linked, self._request = world, linked, request
        self._senses = Senses(world, tables)
        self._rng = np.random.Generator(np.random.PCG64([world.settings.seed, dice]))
        request["seed"], request["record_until"] = self._rng.integers(2**63), 0
        self._open = ExitStack()
        self._brain = self._senses.knowledge(None, learns=True)
        rows = len(self._brain["weights"])
        self._brain |= new_tables(
            Brain,
            lesson=1,
            order=_STEPS,
            used_in=len(tables.names.options),
            **dict.fromkeys(("slopes", "means", "squares", "touched_in", "touched"), rows),
        )
        self._lesson = self._brain["lesson"][0]
        self._max_turns = world.settings.max_turns
        self._tables = tables

    def learn(self, start: Policy | None, effort: float) -> Learnt:
        """`effort` is the share of the full budget to spend."""
        with self._open:
            self._allocate(self._tables)
            self._start_from(start)
            length = self._look_around()
            if length == 0:
                return Learnt(Policy("", has_choices=False), is_starved=False)
            choices = self._practise(length, effort, 1.0 if start is None else _WARM)
            is_starved = choices < effort * max(_CHOICES_PER_CHOICE * length, _FEWEST_CHOICES) / 10
            return Learnt(self._policy(), is_starved)

    def _allocate(self, tables: Tables) -> None:
        self._open.close()
        self._brain = self._senses.working_space(tables, _STEPS, _FEATURES) | self._brain_apart_from_room()
        self._brain["mind"]["learns"], self._brain["mind"]["temperature"] = True, 1.0
        program = self._linked.program
        self._request["player"] = self._open.enter_context(program.bundle(Brain, self._brain))
        rules = tables.level["rules"].copy()
        rules["max_turns"], rules["skill"] = self._max_turns, 1.0
        self._tables = tables
        self._game = allocate(tables, 1, ()) | self._linked.tables | {"request": self._request, "rules": rules}
        self._play: Callable[[], None] = program.bind(practice.play_batch, self._game)
        self._improve: Callable[[], None] = program.bind(practice.improve, self._game)

    def _brain_apart_from_room(self) -> dict[str, Array]:
        room = (
            "steps",
            "features",
            "parts",
            "candidates",
            "part_sums",
            "part_slopes",
            "hidden",
            "scores",
            "odds",
            "mind",
        )
        return {name: table for name, table in self._brain.items() if name not in room}

    def _play_batch(self) -> None:
        while True:
            try:
                self._play()
                break
            except HaltError:
                if self._request["stop"][0]:
                    raise
                larger = capacity_of(self._game).enlarged(halt_reason(self._game))
                if larger is None:
                    raise WorldError(
                        self._world.secrets.conceal([describe_failure(self._tables, self._game)])
                    ) from None
                self._allocate(build(self._world, larger))
        self._lesson["next_run"] += self._lesson["runs"]

    def _start_from(self, start: Policy | None) -> None:
        """The weights start small and random, but for a leaning towards what the script would do."""
        layout, weights, scales = self._senses.layout, self._brain["weights"], self._brain["scales"]
        deviations = np.zeros(len(weights))
        for net in (0, layout.critic):
            deviations[net : net + layout.number_rows] = 0.2
            deviations[net + layout.number_rows : net + layout.outputs : ROWS_PER_NUMBER] = 0.4
        deviations[layout.outputs : layout.critic], deviations[layout.critic_output] = 0.01, 0.1
        weights[:] = self._rng.standard_normal((len(weights), LANES)) * deviations[:, None]
        manners = layout.outputs + layout.flags.manner
        weights[manners : manners + MANNERS, 0] = np.arange(MANNERS) % 3 * _LEAN
        scales["least_seen"], scales["most_seen"] = math.inf, -math.inf
        if start:
            self._senses.load(start, weights, scales)
            weights[layout.number_rows + ROWS_PER_NUMBER * np.flatnonzero(scales["knots"])] = 0
            weights[layout.outputs : layout.critic] *= 0.5  # a policy that is sure of itself would try nothing new

    def _look_around(self) -> float:
        """Plays a few batches, to size things up. Returns how many choices a run has, which is 0 if none had any."""
        lesson = self._lesson
        lesson["next_run"], lesson["most_work"] = 1, _MOST_WORK // _FEWEST_BATCHES
        lesson["aim_is_share"], lesson["aim_unit"] = is_condition(self._world.settings.aim), 1.0
        lengths, turns = [], []
        for temperature in (100.0, 1.0, 0.3):  # from nearly random to nearly the script
            self._brain["mind"]["temperature"] = temperature
            self._play_batch()
            lengths.append(self._brain["mind"]["steps"][0] / lesson["runs"])
            turns.append(lesson["turns"] / lesson["runs"])
            if not lesson["aim_is_share"]:
                mean = lesson["total_aim"] / lesson["runs"]
                deviation = math.sqrt(max(lesson["total_square"] / lesson["runs"] - mean**2, 0))
                lesson["aim_unit"] = deviation or lesson["aim_unit"]
                lesson["worst_aim"] = (
                    lesson["least_aim"] if len(turns) == 1 else min(lesson["least_aim"], lesson["worst_aim"])
                )
        self._brain["mind"]["temperature"] = 1.0
        self._max_turns = min(self._max_turns, max(_SHORTEST_CUT, round(3 * turns[-1])))
        self._game["rules"]["max_turns"] = self._max_turns
        self._widen_scales()
        return float(lengths[-1] or max(lengths))

    def _practise(self, length: float, effort: float, eagerness: float) -> int:
        """Returns how many choices it learnt from. Exploring and the rate of learning fade as the budget is spent."""
        lesson, choices, work, spent, batches, success = self._lesson, 0, 0, 0.0, 0, 0.0
        budget = effort * min(max(_CHOICES_PER_CHOICE * length, _FEWEST_CHOICES), _MOST_CHOICES)
        while spent < 1:
            left = (1 - spent) * eagerness
            lesson["ban_odds"] = 0.5 * (left if _BANFADE else 1)
            lesson["by_place"], lesson["least_spread"] = _BYPLACE, _SPREAD
            lesson["discount"], lesson["reach"] = 1 - 0.1 * left / max(length, 20), _GAE
            lesson["rate"], lesson["curiosity"] = _RATE * max(left, 0.02), _ENT * left
            lesson["consolation"] = _CONS * max(1 - success / _RARE, 0) * max(1 - 1.5 * spent, 0)
            lesson["trains_actor"] = spent >= _CRITIC_ALONE
            self._play_batch()
            self._improve()
            batches += 1
            success += (lesson["total_aim"] / lesson["runs"] - success) * 0.2
            if batches % 8 == 0:
                self._widen_scales()
            choices, work = choices + int(self._brain["mind"]["steps"][0]), work + int(lesson["work"])
            spent = max(choices / budget, work / (effort * _MOST_WORK))
            self._request["finished"] = int(min(spent, 1) * self._request["runs"][0])
        return choices

    def _widen_scales(self) -> None:
        """Stretches the scale of each number that has strayed well beyond it, keeping the curve that it has learnt."""
        layout, weights, scales = self._senses.layout, self._brain["weights"], self._brain["scales"]
        # A count or a sum is noted only while there is something to count, and that it was noted must show.
        counted = self._senses.counted_numbers & (scales["most_seen"] > 0)
        lows, highs = np.where(counted, np.minimum(scales["least_seen"], 0), scales["least_seen"]), scales["most_seen"]
        with np.errstate(over="ignore", invalid="ignore"):
            spans = highs - lows
            has_strayed = (spans > 1.1 * (scales["high"] - scales["low"])) & np.isfinite(spans)
        for number in np.flatnonzero(has_strayed).tolist():
            scale, low, high = scales[number], lows[number], highs[number]
            is_whole = low % 1 == 0 and high % 1 == 0 and not self._senses.is_share(number)
            knots = int(min(KNOTS, high - low + 1)) if is_whole else KNOTS
            if scale["knots"]:
                old = np.linspace(scale["low"], scale["high"], scale["knots"])
                new = np.linspace(low, high, knots)
                for net in (0, layout.critic):
                    rows = self._senses.knot_rows(number, knots)
                    curve = self._curve(net, number)
                    line = np.outer(np.linspace(-0.5, 0.5, knots), weights[net + rows.start - 1])
                    stretched = np.stack([np.interp(new, old, lane) for lane in curve.T], axis=1)
                    weights[net + rows.start : net + rows.stop] = stretched - line
            scale["low"], scale["high"], scale["knots"] = low, high, knots

    def _curve(self, net: int, number: int) -> Array:
        """Returns the weights at each of a number's knots, with its own row folded in."""
        weights, knots = self._brain["weights"], int(self._brain["scales"]["knots"][number])
        rows = self._senses.knot_rows(number, knots)
        line = np.outer(np.linspace(-0.5, 0.5, knots), weights[net + rows.start - 1])
        return np.asarray(weights[net + rows.start : net + rows.stop] + line)

    def _policy(self) -> Policy:
        """Leaves out the flags that practice never met, whose weights are still only noise."""
        senses, scales, weights = self._senses, self._brain["scales"], self._brain["weights"].copy()
        is_met, numbers = self._brain["touched_in"] > 0, np.flatnonzero(scales["knots"]).tolist()
        for number in numbers:
            rows = senses.knot_rows(number, scales["knots"][number])
            weights[rows], is_met[rows] = self._curve(0, number), True
        kept = {name: row for name, row in senses.named_rows(scales) if is_met[row]}
        return Policy(
            world="",
            rows=tuple(kept),
            weights=weights[list(kept.values())].astype(np.float16),
            scales={senses.numbers[number]: scales[number].tolist()[:3] for number in numbers},
            practice_runs=int(self._lesson["next_run"]) - 1,
        )
