"""One `<can>`, whether it is for an action or for an item: whether it is usable, on whom, and carrying it out.

An `in-battle` item in the bag has a `<can>` of its own too, so a turn needs to know of nothing else.
"""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.choices import Plan
from pegasus.engine.layout.codes import NONE, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import CanRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.actions import (
    cans_of,
    choose_listed,
    is_on_cooldown,
    keep_passing,
    keep_preferred,
    list_valid_targets,
    roll_and_check_costs,
    strike_plainly,
    take_action,
)
from pegasus.engine.rules.effects import is_unchosen, list_candidates
from pegasus.engine.rules.fighters import follows_script, is_hero, list_start
from pegasus.engine.rules.item_choices import keep_preferred_recipients
from pegasus.engine.rules.items import choose_recipient, list_eligible, oldest_stack, use_item


@inlined
def count_sources(game: Game) -> int:
    """A fighter's `<can>`s come from these, in order: its statuses' forced ones, the bag, its statuses' others, its
    character, and each slot.
    """
    return 2 * len(game.can_statuses) + 2 + game.rules.slots


@inlined
def is_bag(game: Game, source: int) -> bool:
    return source == len(game.can_statuses)


@inlined
def cans_from(game: Game, fighter: int, source: int) -> Span:
    """The bag's are in no span, since they go by the age of its stacks."""
    statuses = len(game.can_statuses)
    if source > 2 * statuses:
        return cans_of(game, fighter, source - 2 * statuses - 1)
    if source == statuses:
        return game.rules.no_rows
    status = game.can_statuses[source % (statuses + 1)]
    if game.status_states[fighter, status].stacks == 0:
        return game.rules.no_rows
    return game.statuses[status].forced_cans if source < statuses else game.statuses[status].cans


@inlined
def order_of(game: Game, source: int, row: int) -> int:
    """Returns a number that rises along all of a fighter's lists."""
    return source * len(game.cans) + row


@inlined
def source_of(game: Game, order: int) -> int:
    return order // len(game.cans)


@inlined
def _can_afford(game: Game, can: CanRow, fighter: int) -> bool:
    """Whether the item is in a bag that the fighter can reach, or else the action is ready and it can pay."""
    if can.item != NONE:
        return fighter < game.rules.heroes and oldest_stack(game, can.item) != NONE
    action = game.actions[can.action]
    return not is_on_cooldown(game, action, fighter) and roll_and_check_costs(game, action, fighter)


@compiled
def list_usable(game: Game, can: CanRow, fighter: int) -> int:
    """Lists the targets that the rules allow, from `list_start`, and returns how many. A forced `prefer` is a rule."""
    if not _can_afford(game, can, fighter):
        return 0
    if can.item == NONE:
        size = list_valid_targets(game, can, fighter, False)
    else:
        size = keep_passing(game, can.condition, False, fighter, list_eligible(game, can.item, fighter, False))
    return keep_habitual(game, can, fighter, size) if can.forced else size


@inlined
def keep_habitual(game: Game, can: CanRow, fighter: int, size: int) -> int:
    """Shortens the list of targets to those whom the script would consider, and returns how many are left."""
    if can.item != NONE:
        size = keep_preferred_recipients(game, can.item, fighter, size)
    return keep_preferred(game, can, fighter, size)


@inlined
def scripts_target(game: Game, can: CanRow, fighter: int, size: int) -> int:
    if game.progress.occasions == Use.DECLARED and aims_late(game, fighter) and not is_unchosen(can.aim):
        return game.living[list_start(game)]  # it only stands in for the one that `carry_out` will choose
    if can.item == NONE:
        return choose_listed(game, game.actions[can.action], fighter, size)
    return choose_recipient(game, oldest_stack(game, can.item), fighter, size)


@inlined
def aims_late(game: Game, fighter: int) -> bool:
    return game.rules.foes_aim_late and not is_hero(game, fighter)


@inlined
def is_listed(game: Game, fighter: int, size: int) -> bool:
    at, end = list_start(game), list_start(game) + size
    while at < end and game.living[at] != fighter:
        at += 1
    return at < end


@compiled
def carry_out(game: Game, plan: Plan, fighter: int, is_late: bool) -> bool:
    """Takes what was chosen, with its costs and targets rolled on the same dice as then, and returns whether it could.

    A plan `is_late` if others may have acted since it was made, so that it must be tested again.
    """
    run, can, target, size = game.run, game.cans[plan.can], plan.target, 0
    dice, run.dice = run.dice, plan.dice
    if is_late or target == NONE or game.actions[can.action].picks:
        if is_late and target != NONE and can.rolls:  # it has passed its dice, and must not have to do so twice
            size = list_candidates(game, can.aim, fighter) if _can_afford(game, can, fighter) else 0
        else:
            size = list_usable(game, can, fighter)
        if size == 0:
            run.dice = dice
            return False
        if target != NONE and not is_listed(game, target, size):
            target = game.living[list_start(game)]
        if plan.by_script and not can.forced:
            preferred = keep_habitual(game, can, fighter, size)
            size = preferred if preferred else size
        if is_late and aims_late(game, fighter):
            run.dice = dice
            target = choose_listed(game, game.actions[can.action], fighter, size)
            dice = run.dice
    elif can.item == NONE:
        roll_and_check_costs(game, game.actions[can.action], fighter)
    run.dice, game.choice.by_script = dice, plan.by_script
    if can.item != NONE:
        use_item(game, oldest_stack(game, can.item), fighter, target, size)
    elif plan.can == game.rules.strike_row and game.rules.plain_strike.plain:
        strike_plainly(game, fighter, target)
    else:
        take_action(game, can, fighter, target, size, not (can.forced or follows_script(game, fighter)))
    return True
