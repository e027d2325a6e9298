"""The built-in players."""

from pegasus.engine.rules.choice_views import Choice, Option, Options
from pegasus.strategies.registry import player


@player
def script(choice: Choice, options: Options) -> Option | None:
    """By the world's habits: the order of its lists, its prefer conditions, its targeting and its movement."""
    return None


@player
def random(choice: Choice, options: Options) -> Option | None:
    """Any option that the rules allow."""
    return options.random()


@player
def expert(choice: Choice, options: Options) -> Option | None:
    """By a policy that Pegasus learns for this world. It knows the design and the present state, but no future roll."""
    # Few jobs need the expert, so it is compiled apart, from `players/expert.py`, and then takes this function's place.
    raise LookupError("the expert has no policy for this world")
