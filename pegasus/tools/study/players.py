"""What the studies say of players: the figure that one is judged by, an option's name, and the expert's limits."""

from collections.abc import Iterable

from pegasus.reporting.study import format_change
from pegasus.results.metrics import Measure
from pegasus.world.formula.tree import Name
from pegasus.world.load import AIM_METRIC, with_aim
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.policy import Policy


def with_measure(world: World) -> tuple[World, Measure]:
    """The measure is `victory`, unless the world has another `aim`. That is then added to it as a metric."""
    if world.settings.aim.term == Name("victory"):
        return world, Measure("victory", True)
    world = with_aim(world)
    return world, Measure(AIM_METRIC, world.metrics[AIM_METRIC].is_share)


def expert_notes(policy: Policy | None, measures: Iterable[Measure], consequence: str) -> list[str]:
    """What to tell the reader of a study whose variants the expert learnt, starting from this policy."""
    if policy is None:
        return []
    margins = [
        f"{measure.name} by {format_change(measure, policy.noise[measure.name]).lstrip('+')}"
        for measure in measures
        if measure.name in policy.noise
    ]
    noise = [f"Learning on other dice could move {', '.join(margins)}. {consequence}"] if margins else []
    return [*policy.notes, *noise]


def option_name(world: World, option: str) -> str:
    """Words for an option's id that can follow "takes", such as `the way from Hall to Cellar`."""
    kind, *ids = map(key, option.split("."))
    match kind:
        case "action":
            name = world.actions[ids[0]].name
            return "the plain attack" if ids == ["attack"] and name == "attack" else name
        case "item":
            return world.items[ids[0]].name
        case "offer":
            return f"the offer of {world.items[ids[0]].name}"
        case "exit":
            return f"the way from {world.places[ids[0]].name} to {world.places[ids[1]].name}"
    return next(each.trigger.name for each in world.options() if key(each.id) == ids[0])
