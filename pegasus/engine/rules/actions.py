"""Takes an action if it is usable: its cooldown, chance, costs and conditions, then its targets and its effects.

Two shortcuts cover most turns, the plain strike and the simple `<can>`. Each rolls the same dice as the general way.
"""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import ATTACK, DEFENSE, NONE, ChoiceKind, LogEvent, OptionKind
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import ActionRow, Bonus, CanRow, Code
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.causes import begin_use, count_effect, new_stamp
from pegasus.engine.rules.changes import change_attribute
from pegasus.engine.rules.decisions import (
    add_for_each_listed,
    add_option,
    begin_choice,
    choose_target,
    decide,
    mark_scripts,
)
from pegasus.engine.rules.dice import below
from pegasus.engine.rules.effects import (
    affect_listed,
    apply_effects,
    apply_effects_inline,
    is_candidate,
    is_random,
    is_unchosen,
    list_candidates,
)
from pegasus.engine.rules.fighters import is_hero, list_start, side_size, side_start, value_of
from pegasus.engine.rules.formulas import evaluate, evaluate_count, holds, read
from pegasus.engine.rules.life import UNTYPED, damage, resolve_landed_blows
from pegasus.engine.rules.recording import record
from pegasus.world.limits import EPSILON


@inlined
def try_strike(game: Game, actor: int) -> bool:
    """Takes the action `attack` if it is usable, and returns whether it did. Some enemy must be alive."""
    strike = game.rules.plain_strike
    if not strike.plain:
        return try_action(game, game.rules.strike, actor)
    if value_of(game, actor, ATTACK) <= 0:
        return False
    strike_plainly(game, actor, _choose_enemy(game, strike.targeting, actor))
    return True


@inlined
def strike_plainly(game: Game, actor: int, target: int) -> None:
    strike = game.rules.plain_strike
    _count_use(game, game.rules.strike.action)
    game.run.effects += 1
    amount = (
        value_of(game, actor, ATTACK)
        + _roll_bonus(game, strike.attack_bonus)
        - value_of(game, target, DEFENSE)
        - _roll_bonus(game, strike.defense_bonus)
    )
    if not math.isfinite(amount):
        amount = evaluate(game, strike.amount, actor, target)  # the bytecode reports the error, with its line
    damage(game, actor, target, amount, UNTYPED, strike.amount.site)
    game.run.cause.action = NONE


@inlined
def _roll_bonus(game: Game, bonus: Bonus) -> float:
    return bonus.least + below(game, bonus.sides) if bonus.sides else bonus.least


@compiled
def try_action(game: Game, can: CanRow, actor: int) -> bool:
    """Takes the action if it is usable, and returns whether it did."""
    if not can.simple:
        return _try_general_action(game, can, actor)
    action = game.actions[can.action]
    if side_size(game, not is_hero(game, actor)) == 0 or not holds(game, action.condition, actor, actor):
        return False
    target = _choose_enemy(game, action.targeting, actor)
    _begin_action(game, can.action, actor, target)
    apply_effects_inline(game, action.effects, actor, target)
    game.run.cause.action = NONE
    return True


@inlined
def _choose_enemy(game: Game, targeting: int, actor: int) -> int:
    hero = is_hero(game, actor)
    choice = game.strategy_calls[targeting + hero]
    return choose_target(game, choice, actor, side_start(game, not hero), side_size(game, not hero))


@inlined
def _count_use(game: Game, action: int) -> None:
    run = game.run
    if game.action_uses[action] == 0:
        game.used_actions[run.used_actions] = action
        run.used_actions += 1
    game.action_uses[action] += 1
    run.cause.action = action


@inlined
def _begin_action(game: Game, action: int, actor: int, target: int) -> None:
    _count_use(game, action)
    begin_use(game)
    if game.run.recording and game.actions[action].announced:
        record(game, LogEvent.ACT, actor, target)


@compiled
def _try_general_action(game: Game, can: CanRow, actor: int) -> bool:
    action = game.actions[can.action]
    if is_on_cooldown(game, action, actor) or not holds(game, can.chance, actor, actor):
        return False
    size = list_valid_targets(game, can, actor, True) if roll_and_check_costs(game, action, actor) else 0
    if size:
        take_action(game, can, actor, choose_listed(game, action, actor, size), size, False)
    return size > 0


@compiled
def take_action(game: Game, can: CanRow, actor: int, target: int, size: int, asks: bool) -> None:
    """Pays the costs as they were just rolled, and runs the effects on the target, or on the `size` who are listed.

    With `asks` the player chooses any further targets, and otherwise the script does.
    """
    run, action, state = game.run, game.actions[can.action], game.fighters[actor]
    candidates = size
    if action.picks:
        size = _pick_targets(game, action, actor, target, size, asks)
        target = game.living[list_start(game)] if size == 1 else NONE
    _begin_action(game, can.action, actor, target)
    if action.cooldown_column != NONE and run.in_turn:
        cooldown, turns = (
            game.cooldowns[actor, action.cooldown_column],
            evaluate_count(game, action.cooldown, actor, actor),
        )
        cooldown.battle, cooldown.until = run.battles + 1, state.turns + turns if turns else 0
    times = evaluate_count(game, action.times, actor, actor)
    for row in range(action.costs.start, action.costs.end):
        cost = game.costs[row]
        change_attribute(game, LogEvent.PAY, actor, actor, cost.attribute, -game.amounts[row], cost.amount.site)
    if times == 0:
        count_effect(game, action.site)
    run.puts_off_blows = action.simultaneous
    for time in range(times):
        if time > 0 and action.blind and state.alive:  # picking only reorders the list, so the fallen are still in it
            count_effect(game, action.site)
            size, target = _pick_targets(game, action, actor, NONE, candidates, False), NONE
            run.cause.round = new_stamp(game)
        elif time > 0:
            habits = not asks or (action.picks and game.choice.by_script)
            size = list_valid_targets(game, can, actor, habits) if state.alive else 0
            if size == 0:
                break
            if action.picks:
                size, target = _pick_targets(game, action, actor, NONE, size, asks), NONE
            elif asks and not is_unchosen(action.aim):
                target = _ask_for_target(game, can, actor, size)
                if target == NONE:
                    break
            else:
                target = choose_listed(game, action, actor, size)
            run.cause.round = new_stamp(game)
        _make_hits(game, action, actor, target, size)
    if action.simultaneous:
        resolve_landed_blows(game)
    run.cause.action = NONE


@inlined
def _make_hits(game: Game, action: ActionRow, actor: int, target: int, size: int) -> None:
    """Runs the effects once for each of the action's `hits`, while the actor stands and anyone is left to hit."""
    run, before = game.run, game.run.effects
    for hit in range(evaluate_count(game, action.hits, actor, actor)):
        earlier = run.effects
        if target == NONE:
            affect_listed(game, action.effects, action.aim, actor, size)
        elif hit == 0 or is_candidate(game, action.aim, target):
            apply_effects(game, action.effects, actor, target)
        if run.effects == earlier or not game.fighters[actor].alive:
            break
        run.cause.round = new_stamp(game)
    if run.effects == before:
        count_effect(game, action.site)  # counted, or a huge `times` with no effect would never stop


@compiled
def _pick_targets(game: Game, action: ActionRow, actor: int, first: int, size: int, asks: bool) -> int:
    """Moves the action's `targets` to the front of the list, and returns how many. `first` is chosen, or `NONE`."""
    start, wanted = list_start(game), min(evaluate_count(game, action.targets, actor, actor), size)
    for at in range(start, start + wanted):
        left = start + size - at
        if at == start and first != NONE:
            target = first
        else:
            target = choose_target(game, game.strategy_calls[action.targeting + is_hero(game, actor)], actor, at, left)
            if asks and not is_random(action.aim):
                begin_choice(game, ChoiceKind.TARGET, actor)
                for slot in range(at, at + left):
                    add_option(game, OptionKind.ACTION, action.option, NONE, game.living[slot])
                mark_scripts(game, 0, target)
                target = game.options[decide(game)].target
        moved = target
        for slot in range(at, at + left):  # the others keep their order, which some ways of targeting go by
            moved, game.living[slot] = game.living[slot], moved
            if moved == target:
                break
    return wanted


@compiled
def _ask_for_target(game: Game, can: CanRow, actor: int, size: int) -> int:
    """Lets the player choose one of the listed. Returns `NONE` if the script chooses, and prefers none of them."""
    action = game.actions[can.action]
    begin_choice(game, ChoiceKind.TARGET, actor)
    add_for_each_listed(game, OptionKind.ACTION, action.option, NONE, size)
    preferred = keep_preferred(game, can, actor, size)
    if preferred:
        mark_scripts(game, 0, choose_listed(game, action, actor, preferred))
    chosen = decide(game)
    return NONE if chosen == NONE else game.options[chosen].target


@inlined
def is_on_cooldown(game: Game, action: ActionRow, actor: int) -> bool:
    if action.cooldown_column == NONE or not game.run.in_turn:
        return False
    cooldown = game.cooldowns[actor, action.cooldown_column]
    return cooldown.battle == game.run.battles + 1 and game.fighters[actor].turns <= cooldown.until


@inlined
def roll_and_check_costs(game: Game, action: ActionRow, actor: int) -> bool:
    """Rolls each cost into `game.amounts`, and returns whether the actor can pay. Two in one attribute add up."""
    for row in range(action.costs.start, action.costs.end):
        cost, due = game.costs[row], 0.0
        game.amounts[row] = max(evaluate(game, cost.amount, actor, actor), 0.0)
        for each in range(action.costs.start, row + 1):
            due += game.amounts[each] if game.costs[each].attribute == cost.attribute else 0.0
        if read(game, actor, cost.attribute) < due - EPSILON:
            return False
    return True


@compiled
def list_valid_targets(game: Game, can: CanRow, actor: int, habits: bool) -> int:
    """Lists the candidates who pass each `if`, and with `habits` the `prefer`, from `list_start`. Returns how many."""
    action = game.actions[can.action]
    start, size, kept = list_start(game), list_candidates(game, action.aim, actor), 0
    for at in range(start, start + size):
        fighter = game.living[at]
        passes = holds(game, can.condition, actor, fighter) and (not habits or holds(game, can.prefer, actor, fighter))
        if passes and holds(game, action.condition, actor, fighter):
            game.living[start + kept] = fighter
            kept += 1
        if can.same_for_all:  # then the first candidate answers for all of them
            return size if kept else 0
    return kept


@inlined
def keep_preferred(game: Game, can: CanRow, actor: int, size: int) -> int:
    return keep_passing(game, can.prefer, can.same_for_all, actor, size)


@compiled
def keep_passing(game: Game, condition: Code, same_for_all: bool, actor: int, size: int) -> int:
    """Shortens the list of targets to those who pass, and returns how many do. If none does, the list is unchanged."""
    start, kept = list_start(game), 0
    for at in range(start, start + size):
        if holds(game, condition, actor, game.living[at]):
            game.living[start + kept] = game.living[at]
            kept += 1
        if same_for_all:
            return size if kept else 0
    return kept


@compiled
def choose_listed(game: Game, action: ActionRow, actor: int, size: int) -> int:
    """Returns one of the listed targets, or `NONE` if nobody chooses one."""
    if is_unchosen(action.aim):
        return NONE
    targeting = game.strategy_calls[action.targeting + is_hero(game, actor)]
    return choose_target(game, targeting, actor, list_start(game), size)


@inlined
def cans_of(game: Game, fighter: int, source: int) -> Span:
    """Returns one of a fighter's lists of `<can>`s: source 0 is its character, and the others are its slots."""
    if source == 0:
        return game.characters[game.fighters[fighter].character].cans
    item = game.worn[fighter, source - 1]
    return game.rules.no_rows if item == NONE else game.items[item].cans


@inlined
def can_keep_fighting(game: Game, actor: int) -> bool:
    run = game.run
    return game.fighters[actor].alive and 0 < run.heroes_alive < run.alive and run.destination == NONE
