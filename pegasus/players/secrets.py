"""What `secret` hides from the expert: the attribute itself, and whatever would give it away."""

from collections.abc import Iterator

from pegasus.strategies.plugins import plugin_strategies
from pegasus.world.formula.tree import Formula, Read, walk_terms
from pegasus.world.model import World


def hidden_attributes(world: World) -> frozenset[str]:
    """The secret attributes, and the live ones that are worked out from them."""
    values = [value for character in world.characters.values() for value in character.values]
    hidden = world.secret_attributes
    while more := {name for name, value in values if name in world.live - hidden and _reads(value, hidden)}:
        hidden |= more
    return hidden


def script_knows_secrets(world: World) -> bool:
    """Whether the script's choices may depend on a secret. The expert is then neither told them nor replaced by them.

    There is no telling what a plugin reads, so one that the world uses for targets or exits counts as knowing.
    """
    hidden = hidden_attributes(world)
    if not hidden:
        return False
    has_plugin = any(strategy.kind in ("movement", "targeting") for strategy in plugin_strategies(world))
    return has_plugin or any(_reads(habit, hidden) for habit in _habits(world) if habit)


def _reads(formula: Formula, attributes: frozenset[str]) -> bool:
    return any(isinstance(term, Read) and term.attribute in attributes for term in walk_terms(formula))


def _habits(world: World) -> Iterator[Formula | None]:
    """The formulas that shape the script's choices. An exit's `if` is one, since path-finding reads it from afar."""
    settings, items = world.settings, world.items.values()
    cans = [can for hero in world.heroes for can in world.characters[hero.character].cans]
    cans += [can for holders in (world.items, world.statuses) for holder in holders.values() for can in holder.cans]
    strategies = [settings.hero_targeting, settings.item_recipient, *(item.targeting for item in items)]
    strategies += [world.actions[action].targeting for action in ("attack", *(can.action for can in cans))]
    yield from (strategy.score for strategy in strategies if strategy)
    yield from (habit for can in cans if not can.forced for habit in (can.prefer, can.weight))
    yield from (item.prefer for item in items)
    yield from (option.prefer for option in world.options())
    for place in world.places.values():
        yield from (offer.prefer for offer in place.offers)
        yield from (formula for exit in place.exits for formula in (exit.condition, exit.prefer, exit.weight))
