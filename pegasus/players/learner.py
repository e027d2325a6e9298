"""Learns one policy, from nothing or from an earlier one, by following a schedule of practice.

One set of settings serves every world. What is learnt depends only on the world, the dice and the start, since the
budget is counted in choices and work, and never in seconds.
"""

import math
from contextlib import ExitStack

import numpy as np

from pegasus.engine.layout.build import Tables, build
from pegasus.engine.layout.game import allocate, capacity_of, describe_failure, halt_reason
from pegasus.engine.layout.rows import LANES, Array, new_tables
from pegasus.engine.rules.causes import HaltError
from pegasus.errors import WorldError
from pegasus.players import practice
from pegasus.players.brain import MANNERS, ROWS_PER_NUMBER, Brain, new_vectors
from pegasus.players.scales import curve_of, widen_scales
from pegasus.players.senses import Senses
from pegasus.strategies.compiler import LinkedEngine
from pegasus.world.model import World
from pegasus.world.policy import Policy
from pegasus.world.readers.settings import is_condition

# The budget is this many choices for each choice in a run, within these bounds, unless the work runs out first.
_CHOICES_PER_CHOICE = 50_000
_FEWEST_CHOICES, _MOST_CHOICES = 800_000, 4_000_000
_MOST_WORK = 200_000_000
_FEWEST_BATCHES = 200
_ENOUGH_RUNS = 5_000  # a world whose runs are so long that the budget holds fewer is too large to learn well

# The rate, the curiosity and the impatience all fade to nothing as the budget is spent.
_RATE = 0.004
# What to buy or where to go is chosen seldom and matters for long, so it needs much more trying out than a turn does.
_CURIOSITY, _CURIOSITY_IN_BATTLE = 0.3, 0.02
_IMPATIENCE = 0.1  # how much of a win is discounted over a run, which stops the expert from dawdling
_CRITIC_ALONE = 0.03  # the share of the budget in which the actor waits for the critic to make sense
_BAN_ODDS, _BANS_FADE, _BANS_END = 0.9, 0.5, 0.7
_CONSOLATION, _CONSOLATION_ENDS, _RARE = 0.3, 0.67, 0.05  # getting far earns something only while wins are that rare
_EAGERNESS_FROM_A_START = 0.7  # the share of the rate and the curiosity with which it goes on from an earlier policy

_STEPS, _FEATURES = 2**17, 2**23  # room for one batch. What a longer run does beyond that is not learnt from.
_SHORTEST_STALL = 100  # turns, after which practice gives a battle up


class Learner:
    """`request` is the row through which another thread may watch and stop it. Its `finished` counts up to `runs`."""

    def __init__(self, world: World, tables: Tables, linked: LinkedEngine, request: Array, dice: int) -> None:
        self._world, self._tables, self._linked, self._request = world, tables, linked, request
        self._senses, self._max_turns = Senses(world, tables), world.settings.max_turns
        self._rng = np.random.Generator(np.random.PCG64([world.settings.seed, dice]))
        request["seed"], request["record_until"] = self._rng.integers(2**63), 0

        # These tables last through all its learning. The others are made anew if the game has to grow.
        self._lasting = self._senses.knowledge(None, learns=True)
        self._weights, self._scales = self._lasting["weights"], self._lasting["scales"]
        rows, bans = len(self._weights), 2 * len(tables.names.options)
        self._lasting |= {name: new_vectors(rows) for name in ("slopes", "means", "squares")}
        self._lasting |= new_tables(
            Brain, lesson=1, order=_STEPS, used_in=bans, ban_gains=bans, touched_in=rows, touched=rows
        )
        (self._lesson,) = self._lasting["lesson"]
        self._open = ExitStack()

    def learn(self, start: Policy | None, effort: float) -> Policy:
        """`effort` is the share of the full budget to spend."""
        with self._open:
            self._allocate()
            self._start_from(start)
            length = self._look_around()
            if length == 0:
                return Policy(has_choices=False)
            self._practise(length, effort, _EAGERNESS_FROM_A_START if start else 1.0)
        return self._policy(effort)

    def _allocate(self) -> None:
        self._open.close()
        brain, program = (
            self._senses.working_space(self._tables, _STEPS, _FEATURES) | self._lasting,
            self._linked.program,
        )
        (self._mind,) = brain["mind"]
        self._mind["learns"] = True
        self._request["player"] = self._open.enter_context(program.bundle(Brain, brain))
        own = {"request": self._request, "rules": self._tables.level["rules"].copy()}
        self._game = allocate(self._tables, 1, ()) | self._linked.tables | own
        self._play, self._improve = (program.bind(it, self._game) for it in (practice.play_batch, practice.improve))

    def _play_batch(self, temperature: float = 1.0) -> None:
        while True:
            self._mind["temperature"], self._game["rules"]["max_turns"] = temperature, self._max_turns
            try:
                self._play()
            except HaltError:
                self._make_room_or_raise()
            else:
                self._lesson["next_run"] += self._lesson["runs"]
                return

    def _make_room_or_raise(self) -> None:
        if self._request["stop"][0]:
            raise HaltError
        larger = capacity_of(self._game).enlarged(halt_reason(self._game))
        if larger is None:
            raise WorldError(self._world.secrets.conceal([describe_failure(self._tables, self._game)])) from None
        self._tables = build(self._world, larger)
        self._lasting["used_in"].fill(0)
        self._allocate()

    def _start_from(self, start: Policy | None) -> None:
        """The weights start small and random, but for a leaning towards what the script would do."""
        layout, weights, scales = self._senses.layout, self._weights, self._scales
        deviations = np.zeros(len(weights))  # the knots start at 0, so that each number starts as a straight line
        for net in (0, layout.critic):
            deviations[net : net + layout.number_rows] = 0.2
            deviations[net + layout.number_rows : net + layout.outputs : ROWS_PER_NUMBER] = 0.4
        deviations[layout.outputs : layout.critic], deviations[layout.critic_output] = 0.01, 0.1
        weights[:] = self._rng.standard_normal((len(weights), LANES)) * deviations[:, None]
        manners = layout.outputs + layout.flags.manner
        weights[manners : manners + MANNERS, 0] = np.arange(MANNERS) % 3
        scales["least_seen"], scales["most_seen"] = math.inf, -math.inf
        if start:
            self._senses.load(start, weights, scales)
            weights[layout.number_rows + ROWS_PER_NUMBER * np.flatnonzero(scales["knots"])] = 0
            weights[layout.outputs : layout.critic] /= 2  # a policy that is sure of itself would try nothing new

    def _look_around(self) -> float:
        """Plays a few batches to size things up. Returns how many choices a run has, which is 0 if none had any."""
        lesson, lengths, worst, deviation = self._lesson, [], math.inf, 0.0
        lesson["next_run"], lesson["most_work"] = 1, _MOST_WORK // _FEWEST_BATCHES
        lesson["aim_is_share"], lesson["aim_unit"] = is_condition(self._world.settings.aim), 1.0
        for temperature in (100.0, 1.0, 0.3):  # from nearly at random, to nearly as the script or the start does
            self._play_batch(temperature)
            lengths.append(float(self._mind["steps"] / lesson["runs"]))
            variance = lesson["total_square"] / lesson["runs"] - (lesson["total_aim"] / lesson["runs"]) ** 2
            worst, deviation = min(worst, lesson["least_aim"]), math.sqrt(max(variance, 0)) or deviation
        if not lesson["aim_is_share"]:
            lesson["worst_aim"], lesson["aim_unit"] = worst, deviation or 1.0
        self._max_turns = min(self._max_turns, max(_SHORTEST_STALL, 3 * int(lesson["turns"] // lesson["runs"])))
        widen_scales(self._senses, self._scales, self._weights)
        return lengths[-1] or max(lengths)

    def _practise(self, length: float, effort: float, eagerness: float) -> None:
        lesson, choices, work, spent, success = self._lesson, 0, 0, 0.0, 0.0
        budget = min(max(_CHOICES_PER_CHOICE * length, _FEWEST_CHOICES), _MOST_CHOICES)
        while spent < 1:
            left = (1 - spent) * eagerness
            lesson["rate"] = _RATE * max(left, 0.02)
            lesson["curiosity"], lesson["curiosity_in_battle"] = _CURIOSITY * left**2, _CURIOSITY_IN_BATTLE * left
            lesson["discount"] = 1 - _IMPATIENCE * left / max(length, 20)
            lesson["ban_odds"] = _BAN_ODDS * _fading(spent, _BANS_FADE, _BANS_END)
            lesson["consolation"] = _CONSOLATION * _fading(success, 0, _RARE) * _fading(spent, 0, _CONSOLATION_ENDS)
            lesson["trains_actor"] = spent >= _CRITIC_ALONE
            self._play_batch()
            self._improve()
            widen_scales(self._senses, self._scales, self._weights)
            success += (lesson["total_aim"] / lesson["runs"] - success) / 5
            choices, work = choices + int(self._mind["steps"]), work + int(lesson["work"])
            spent = max(choices / budget, work / _MOST_WORK) / effort
            self._request["finished"] = int(min(spent, 1) * self._request["runs"][0])

    def _policy(self, effort: float) -> Policy:
        """Leaves out the flags that practice never met, whose weights are still only noise."""
        senses, scales, weights = self._senses, self._scales, self._weights.copy()
        is_met, numbers = self._lasting["touched_in"] > 0, np.flatnonzero(scales["knots"]).tolist()
        for number in numbers:
            rows = senses.knot_rows(number, scales["knots"][number])
            weights[rows], is_met[rows] = curve_of(self._weights, rows), True
        kept, runs = (
            {name: row for name, row in senses.named_rows(scales) if is_met[row]},
            int(self._lesson["next_run"]),
        )
        return Policy(
            rows=tuple(kept),
            weights=weights[list(kept.values())].astype(np.float16),
            scales={senses.numbers[number]: scales[number].tolist()[:3] for number in numbers},
            practice_runs=runs,
            is_rough=runs < effort * _ENOUGH_RUNS,
        )


def _fading(at: float, start: float, end: float) -> float:
    """Is 1 up to `start`, and falls to 0 at `end`."""
    return min(max((end - at) / (end - start), 0.0), 1.0)
