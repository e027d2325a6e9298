"""Has the expert do without each option in turn, and gives each a verdict. docs/statistics.md has the method."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Array
from pegasus.results.choices import ChoiceTally
from pegasus.results.metrics import Measure, difference_from_values, estimate_from_values, metrics_of
from pegasus.results.summary import SampleInfo
from pegasus.stats import Estimate, widened
from pegasus.tools.study.players import option_name, with_measure
from pegasus.tools.study.sampler import Sampler, sample_info
from pegasus.world.load import AIM_METRIC, with_player
from pegasus.world.model import EXPERT, RANDOM, SCRIPT, World

ESSENTIAL, DOMINANT, USEFUL, REPLACEABLE = "essential", "dominant", "useful", "replaceable"
NEVER_WORTH_TAKING, NOT_TAKEN = "never worth taking", "not taken"

_FIRST_LOOK = 2_000  # runs, which show whether the expert's policy gets by as it is
_SOMETIMES = 0.05  # of the runs in which it can be taken. An option that is taken in fewer counts as not taken.
_NEARLY_ALWAYS = 0.9
_HALF, _NEXT_TO_NOTHING = 0.5, 0.05  # shares of the victory that there is with every option


@dataclass(frozen=True)
class WeighedOption:
    id: str
    name: str
    taken: float | None  # the share of the expert's chances; `None` if it never comes to one
    runs_taken: float | None  # the share of the runs with such a chance
    without: Estimate
    change: Estimate  # its interval allows for the noise of learning
    verdict: str


@dataclass(frozen=True)
class OptionsData:
    sample: SampleInfo
    measure: Measure
    with_all: Estimate
    options: tuple[WeighedOption, ...]  # from the one that matters most
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Variant:
    """The best play that was found without some options."""

    world: World
    figure: Estimate
    change: Estimate

    @property
    def is_worse(self) -> bool:
        return (self.change.high or 0) < 0


def weigh_options(world: World, sampler: Sampler) -> OptionsData:
    measured, measure = with_measure(with_player(world, EXPERT))
    base = sampler.with_policy(measured)
    assert base.policy
    # The expert may never come near some options, which other players do meet.
    tally, *others = sampler.choices([base, with_player(base, SCRIPT), with_player(base, RANDOM)])
    offered = {id for each in (tally, *others) for id in each.options}
    ids = [id for id in Names(world).options if id in offered and id != "done"]
    sampler.expected_runs = (1 + len(ids)) * world.settings.runs

    trials = _Trials(base, measure, sampler)
    variants = dict(zip(ids, trials.without([{id} for id in ids]), strict=True))
    in_good_play = _taken_in_good_play(tally, variants, trials, sampler)

    def verdict(id: str) -> str:
        if variants[id].is_worse:
            return _verdict_on_a_loss(id, tally, variants, trials.figure if measure.is_share else None)
        if id in in_good_play:
            return REPLACEABLE
        return NOT_TAKEN if base.policy and base.policy.is_rough else NEVER_WORTH_TAKING

    weighed = [
        WeighedOption(
            id=id,
            name=option_name(world, id),
            taken=tally.options[id].share,
            runs_taken=tally.options[id].runs_taken / runs if (runs := tally.options[id].runs_offered) else None,
            without=variant.figure,
            change=variant.change,
            verdict=verdict(id),
        )
        for id, variant in variants.items()
    ]
    weighed.sort(
        key=lambda it: (it.verdict in (NEVER_WORTH_TAKING, NOT_TAKEN), it.verdict == REPLACEABLE, it.without.value)
    )
    return OptionsData(sample_info(base), measure, trials.figure, tuple(weighed), base.policy.notes)


class _Trials:
    def __init__(self, base: World, measure: Measure, sampler: Sampler) -> None:
        self._base, self._metric, self._sampler = base, measure.name, sampler
        self._spec = metrics_of(base)[measure.name]
        (self._values,) = self._play([base], base.settings.runs)
        self.figure = estimate_from_values(self._spec, self._values)

    def without(self, bans: Sequence[Iterable[str]]) -> list[_Variant]:
        """Learning is slow, so the expert learns anew only where its policy does worse with the ban than without."""
        base, runs = self._base, self._base.settings.runs
        worlds = [replace(base, banned=frozenset(each)) for each in bans]
        looks = self._play(worlds, min(runs, _FIRST_LOOK))
        slack = self._noise(base) / 2
        worlds = self._sampler.with_policies(
            [
                world
                if look.mean() >= self._values[: len(look)].mean() - slack
                else replace(world, policy=None, base_policy=base.policy)
                for world, look in zip(worlds, looks, strict=True)
            ]
        )
        return [self._judge(world, values) for world, values in zip(worlds, self._play(worlds, runs), strict=True)]

    def _judge(self, world: World, values: Array) -> _Variant:
        change = difference_from_values(self._spec, self._values, values)
        noise = max(self._noise(self._base), self._noise(world))
        return _Variant(world, estimate_from_values(self._spec, values), widened(change, noise))

    def _noise(self, world: World) -> float:
        return world.policy.noise.get(AIM_METRIC, 0.0) if world.policy else 0.0

    def _play(self, worlds: Sequence[World], runs: int) -> list[Array]:
        from pegasus.runner.pool import Sample

        return [values[:, 0] for values in self._sampler.values(Sample(it, (self._metric,), runs) for it in worlds)]


def _taken(tally: ChoiceTally) -> set[str]:
    return {id for id, option in tally.options.items() if option.runs_taken > _SOMETIMES * option.runs_offered}


def _taken_in_good_play(
    tally: ChoiceTally, variants: dict[str, _Variant], trials: _Trials, sampler: Sampler
) -> set[str]:
    """The options that the expert takes, and those that stand in for them at no loss.

    Of three equal doors it takes one, and without that a second. So each stand-in is banned too, to find the next.
    """
    seen = _taken(tally) | {"done"}
    chains = [variant for id, variant in variants.items() if id in seen and not variant.is_worse]
    while chains and not seen.issuperset(variants):
        tallies = sampler.choices([chain.world for chain in chains])
        bans = [
            chain.world.banned | new
            for chain, each in zip(chains, tallies, strict=True)
            if (new := _taken(each) - seen)
        ]
        seen = seen.union(*bans)
        chains = [] if seen.issuperset(variants) else [it for it in trials.without(bans) if not it.is_worse]
    return seen


def _verdict_on_a_loss(id: str, tally: ChoiceTally, variants: dict[str, _Variant], with_all: Estimate | None) -> str:
    """`with_all` is given if the measure is a share, of which it makes sense to ask how much is left."""
    left = (variants[id].figure.value or 0) / with_all.value if with_all and with_all.value else 1.0
    option, rivals = tally.options[id], tally.options[id].rivals - {"done"}
    is_dominant = (option.share or 0) >= _NEARLY_ALWAYS and rivals and not any(variants[it].is_worse for it in rivals)
    if is_dominant and left > _NEXT_TO_NOTHING:
        return DOMINANT
    return ESSENTIAL if left < _HALF else USEFUL
