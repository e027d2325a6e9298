"""Lists all that a fighter could do next, and has one of them chosen as its plan.

The player may take the `<can>`s in any order, but cannot get past one that is `forced`. One with a `chance` is luck: it
is never an option, but is rolled when the choice lies below it in the list, and then replaces that choice.

The script comes this way too for weights, repeats, items in the list, a status's `<can>`s and declared battles. Where
no player is asked, the list ends at the script's choice.
"""

import numpy as np

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.choices import Plan
from pegasus.engine.layout.codes import NONE, ChoiceKind, OptionKind, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import CanRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.actions import is_on_cooldown
from pegasus.engine.rules.cans import (
    cans_from,
    count_sources,
    is_bag,
    is_listed,
    keep_habitual,
    list_usable,
    order_of,
    scripts_target,
)
from pegasus.engine.rules.causes import new_stamp
from pegasus.engine.rules.decisions import add_done, add_for_each_listed, add_option, begin_choice, decide, mark_scripts
from pegasus.engine.rules.dice import fraction, new_occasion, option_dice
from pegasus.engine.rules.effects import is_unchosen
from pegasus.engine.rules.fighters import follows_script
from pegasus.engine.rules.formulas import evaluate, holds

LAST = 2**62  # the order of the strike and of doing nothing, which come after every `<can>`
_WHOLE_TURN = Use.IN_BATTLE.value | Use.DECLARED.value  # only these occasions have the bag and the strike


@inlined
def begin_choosing(game: Game, occasions: int, until: int) -> None:
    """Starts a turn, or an occasion out of battle. The script takes no `<can>` from the order `until` on."""
    progress = game.progress
    progress.occasions, progress.dice, progress.stamp = occasions, new_occasion(game), new_stamp(game)
    progress.reached, progress.until, progress.barrier, progress.taken = 0, until, LAST, 0


@compiled
def choose_action(game: Game, plan: Plan, fighter: int) -> None:
    """Fills in the plan. Its `can` is `NONE` if the fighter does nothing more."""
    progress, choice = game.progress, game.choice
    begin_choice(game, ChoiceKind.TURN if game.run.in_turn else ChoiceKind.ACTION, fighter)
    plan.barrier = LAST
    if _list_sources(game, fighter):
        may_strike = progress.occasions & _WHOLE_TURN != 0
        if not (may_strike and _list_can(game, game.rules.strike_row, LAST, fighter, True)):
            add_done(game, progress.until)
    else:
        plan.barrier = game.options[choice.size - 1].order
    chosen = decide(game)
    option = game.options[chosen]
    plan.can, plan.order, plan.target = option.row, option.order, option.target
    plan.wanted, plan.wanted_target = option.row, option.target
    plan.by_script, plan.is_scripts = choice.by_script, chosen == choice.scripts
    if plan.can != NONE:
        plan.dice = _dice_of(game, plan.can)
    if game.rules.has_luck:
        _roll_luck(game, plan, fighter)


@inlined
def _is_open(game: Game, row: int) -> bool:
    return game.cans[row].use & game.progress.occasions != 0 and game.spent_in[row] != game.progress.stamp


@inlined
def _has_enough(game: Game, fighter: int) -> bool:
    return game.choice.scripts != NONE and follows_script(game, fighter)


@inlined
def _list_sources(game: Game, fighter: int) -> bool:
    """Lists the fighter's `<can>`s as far as the first forced one that is usable, and returns whether to go on."""
    progress = game.progress
    for source in range(count_sources(game)):
        if is_bag(game, source) and game.rules.item_uses & Use.IN_BATTLE:
            if progress.occasions & _WHOLE_TURN and progress.taken == 0 and fighter < game.rules.heroes:
                _list_bag(game, fighter, source)
            if _has_enough(game, fighter):
                return False
        cans, drawn = cans_from(game, fighter, source), NONE
        for row in range(cans.start, cans.end):
            can, order = game.cans[row], order_of(game, source, row)
            if can.forced and order < progress.reached:  # it was not usable when the fighter went past it
                continue
            is_ahead = progress.reached <= order < progress.until
            if can.draw.start < can.draw.end:
                if row == can.draw.start:
                    drawn = _draw(game, can.draw, fighter, game.choice.scripts == NONE and (is_ahead or can.forced))
                if can.forced and row != drawn:
                    continue
                is_ahead = row == drawn
            is_barred = order >= progress.barrier and not can.forced
            if can.lucky or is_barred or (can.shunned and follows_script(game, fighter)):
                continue
            is_usable = _is_open(game, row) and _list_can(game, row, order, fighter, is_ahead)
            if is_usable and (can.forced or _has_enough(game, fighter)):
                return False
    return True


@compiled
def _list_bag(game: Game, hero: int, source: int) -> None:
    """Lists each kind of `in-battle` item, oldest first, but for those that have a place in the hero's own lists."""
    choice = game.choice
    for other in range(count_sources(game) if game.rules.has_item_cans else 0):
        for can in game.cans[cans_from(game, hero, other)]:
            if can.item != NONE:
                game.listed_in[can.option] = choice.stamp
    for at in range(game.run.bag):
        item = game.items[game.bag[at].item]
        if item.use & Use.IN_BATTLE and game.listed_in[item.option] != choice.stamp and not _has_enough(game, hero):
            game.listed_in[item.option] = choice.stamp
            _list_can(game, item.in_bag, order_of(game, source, item.in_bag), hero, True)


@compiled
def _list_can(game: Game, row: int, order: int, fighter: int, is_ahead: bool) -> bool:
    """Lists one `<can>` for each of its targets, and returns whether it has any."""
    run, can, first = game.run, game.cans[row], game.choice.size
    is_due = game.choice.scripts == NONE and (is_ahead or can.forced)
    if _is_banned(game, can, fighter) or (follows_script(game, fighter) and not is_due):
        return False
    dice, run.dice = run.dice, _dice_of(game, row)
    size = list_usable(game, can, fighter)
    kind = OptionKind.ACTION if can.item == NONE else OptionKind.ITEM
    if size and not can.forced:
        if is_unchosen(can.aim):
            add_option(game, kind, can.option, row, NONE)
        else:
            add_for_each_listed(game, kind, can.option, row, size)
        size = keep_habitual(game, can, fighter, size) if is_due else 0
    if is_due:  # only the script's own choice rolls the world's dice, as it would with no list
        run.dice = dice
    if size:
        target = scripts_target(game, can, fighter, size)
        if can.forced:
            add_option(game, kind, can.option, row, target)
        if is_due:
            mark_scripts(game, first, target)
    if not is_due:
        run.dice = dice
    for at in range(first, game.choice.size):
        game.options[at].order, game.options[at].free = order, can.free and run.in_turn
    return game.choice.size > first


@inlined
def _is_banned(game: Game, can: CanRow, fighter: int) -> bool:
    return game.banned[can.option] and not can.forced and fighter < game.rules.heroes


@compiled
def _draw(game: Game, cans: Span, fighter: int, is_due: bool) -> int:
    """Draws by weight among the `<can>`s that the script could take, or returns `NONE`.

    Unless it `is_due` as the script's own choice, only a forced draw matters, and it leaves the world's dice alone.
    """
    run, drawn, total = game.run, NONE, 0.0
    for row in range(cans.start, cans.end):
        can = game.cans[row]
        if (is_due or can.forced) and _is_open(game, row) and not _is_banned(game, can, fighter):
            dice, run.dice = run.dice, _dice_of(game, row)
            size = list_usable(game, can, fighter)
            size = size if can.forced else keep_habitual(game, can, fighter, size)
            weight = max(evaluate(game, can.weight, fighter, fighter), 0.0) if size else 0.0
            if is_due:
                run.dice = dice
            total += weight
            if weight > 0 and fraction(game) * total < weight:
                drawn = row
            if not is_due:
                run.dice = dice
    return drawn


@inlined
def _dice_of(game: Game, row: int) -> np.uint64:
    can = game.cans[row]
    taken = game.action_uses[can.action] if can.item == NONE else game.item_states[can.item].used
    return option_dice(game.progress.dice, row, taken)


@compiled
def _roll_luck(game: Game, plan: Plan, fighter: int) -> None:
    """Rolls each `<can>` with a `chance` that lies above the plan. The first that comes up takes its place."""
    for source in range(count_sources(game)):
        cans = cans_from(game, fighter, source)
        for row in range(cans.start, cans.end):
            order = order_of(game, source, row)
            if game.cans[row].lucky and _is_open(game, row) and order < plan.order:
                game.spent_in[row] = game.progress.stamp
                if _try_luck(game, plan, game.cans[row], fighter):
                    plan.can, plan.order, plan.barrier = row, order, order
                    return


@inlined
def _try_luck(game: Game, plan: Plan, can: CanRow, fighter: int) -> bool:
    """If the `<can>` comes up and is usable, aims the plan for it: at the target that the player wanted, if it can."""
    is_ready = can.item != NONE or not is_on_cooldown(game, game.actions[can.action], fighter)
    if not (is_ready and holds(game, can.chance, fighter, fighter)):
        return False
    dice, size = game.run.dice, list_usable(game, can, fighter)
    if plan.by_script and not can.forced:
        size = keep_habitual(game, can, fighter, size)
    if size == 0:
        return False
    target = scripts_target(game, can, fighter, size)
    if plan.by_script or can.forced or target == NONE or not is_listed(game, plan.target, size):
        plan.target = target
    plan.dice = dice
    return True
