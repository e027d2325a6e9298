"""What `skill` and `options` share: the figure that a player is judged by, and what to call an option."""

from pegasus.results.metrics import Measure
from pegasus.world.formula.tree import Name
from pegasus.world.load import AIM_METRIC, with_aim
from pegasus.world.model import World
from pegasus.world.names import key


def with_measure(world: World) -> tuple[World, Measure]:
    """The measure is `victory`, unless the world has another `aim`. That is then added to it as a metric."""
    if world.settings.aim.term == Name("victory"):
        return world, Measure("victory", True)
    world = with_aim(world)
    return world, Measure(AIM_METRIC, world.metrics[AIM_METRIC].is_share)


def option_name(world: World, option: str) -> str:
    """Words for an option's id that can follow "takes", such as `the way from Hall to Cellar`."""
    kind, *ids = map(key, option.split("."))
    match kind:
        case "action":
            return (
                "the plain attack"
                if ids == ["attack"] and world.actions["attack"].name == "attack"
                else world.actions[ids[0]].name
            )
        case "item":
            return world.items[ids[0]].name
        case "offer":
            return f"the offer of {world.items[ids[0]].name}"
        case "exit":
            return f"the way from {world.places[ids[0]].name} to {world.places[ids[1]].name}"
    return f"the option {option.partition('.')[2]}"
