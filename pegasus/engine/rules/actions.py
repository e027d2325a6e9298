"""Whether an action is usable, and taking it."""

import math

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import ATTACK, DEFENSE, NONE, LogEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import Action, Bonus, Can
from pegasus.engine.rules.causes import begin_use, count_effect, new_stamp
from pegasus.engine.rules.decisions import choose_target
from pegasus.engine.rules.dice import below
from pegasus.engine.rules.effects import affect_listed, apply_effects, apply_effects_inline, is_area, list_candidates
from pegasus.engine.rules.fighters import is_hero, list_start, side_size, side_start, value_of
from pegasus.engine.rules.formulas import evaluate, evaluate_count, holds, read
from pegasus.engine.rules.life import change_attribute, damage
from pegasus.engine.rules.recording import record
from pegasus.world.limits import EPSILON


@inlined
def try_strike(game: Game, actor: int) -> bool:
    """Takes the action `attack` if it is usable. Some enemy lives."""
    blow, attack = game.rules.blow, value_of(game, actor, ATTACK)
    if not blow.plain:
        return try_action(game, game.rules.strike, actor)
    if attack <= 0:
        return False
    target = _choose_enemy(game, blow.targeting, actor)
    _count_use(game, game.rules.strike.action)
    game.run.effects += 1
    amount = (
        attack
        + _roll_bonus(game, blow.attack_bonus)
        - value_of(game, target, DEFENSE)
        - _roll_bonus(game, blow.defense_bonus)
    )
    if not math.isfinite(amount):
        amount = evaluate(game, blow.amount, actor, target)  # which reports it
    damage(game, actor, target, amount, blow.amount.site)
    game.run.cause.action = NONE
    return True


@inlined
def _roll_bonus(game: Game, bonus: Bonus) -> float:
    return bonus.least + below(game, bonus.sides) if bonus.sides else bonus.least


@compiled
def try_action(game: Game, can: Can, actor: int) -> bool:
    """Takes the action if it is usable."""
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
    choice = game.choices[targeting + hero]
    return choose_target(game, choice, actor, side_start(game, not hero), side_size(game, not hero))


@inlined
def _count_use(game: Game, action: int) -> None:
    run = game.run
    if game.action_uses[action] == 0:
        game.performed[run.performed] = action
        run.performed += 1
    game.action_uses[action] += 1
    run.cause.action = action


@inlined
def _begin_action(game: Game, action: int, actor: int, target: int) -> None:
    _count_use(game, action)
    begin_use(game)
    if game.run.recording and game.actions[action].announced:
        record(game, LogEvent.ACT, actor, target)


@compiled
def _try_general_action(game: Game, can: Can, actor: int) -> bool:
    run, action, state = game.run, game.actions[can.action], game.fighters[actor]
    if _is_on_cooldown(game, action, actor) or not holds(game, can.chance, actor, actor):
        return False
    size = _list_valid_targets(game, can, actor) if _roll_and_check_costs(game, action, actor) else 0
    if size == 0:
        return False
    target = _choose_listed(game, action, actor, size)
    _begin_action(game, can.action, actor, target)
    if action.clock != NONE and run.in_turn:
        cooldown, turns = game.cooldowns[actor, action.clock], evaluate_count(game, action.cooldown, actor, actor)
        cooldown.battle, cooldown.until = run.battles + 1, state.turns + turns if turns else 0
    times = evaluate_count(game, action.times, actor, actor)
    for row in range(action.costs.start, action.costs.end):
        cost = game.costs[row]
        change_attribute(game, LogEvent.PAY, actor, actor, cost.attribute, -game.scratch[row], cost.amount.site)
    if times == 0:
        count_effect(game, action.site)
    for time in range(times):
        if time > 0:
            size = _list_valid_targets(game, can, actor) if state.alive else 0
            if size == 0:
                break
            target, run.cause.round = _choose_listed(game, action, actor, size), new_stamp(game)
        before = run.effects
        if target == NONE:
            affect_listed(game, action.effects, actor, size)
        else:
            apply_effects(game, action.effects, actor, target)
        if run.effects == before:
            count_effect(game, action.site)  # or doing nothing could go on for ever
    run.cause.action = NONE
    return True


@inlined
def _is_on_cooldown(game: Game, action: Action, actor: int) -> bool:
    if action.clock == NONE or not game.run.in_turn:
        return False
    cooldown = game.cooldowns[actor, action.clock]
    return cooldown.battle == game.run.battles + 1 and game.fighters[actor].turns <= cooldown.until


@inlined
def _roll_and_check_costs(game: Game, action: Action, actor: int) -> bool:
    """Rolls each cost into `game.scratch`. Two in the same attribute add up."""
    for row in range(action.costs.start, action.costs.end):
        cost, due = game.costs[row], 0.0
        game.scratch[row] = max(evaluate(game, cost.amount, actor, actor), 0.0)
        for each in range(action.costs.start, row + 1):
            due += game.scratch[each] if game.costs[each].attribute == cost.attribute else 0.0
        if read(game, actor, cost.attribute) < due - EPSILON:
            return False
    return True


@compiled
def _list_valid_targets(game: Game, can: Can, actor: int) -> int:
    action = game.actions[can.action]
    start, size, kept = list_start(game), list_candidates(game, action.aim, actor), 0
    for at in range(start, start + size):
        fighter = game.living[at]
        if holds(game, can.condition, actor, fighter) and holds(game, action.condition, actor, fighter):
            game.living[start + kept] = fighter
            kept += 1
        if can.alike:
            return size if kept else 0
    return kept


@compiled
def _choose_listed(game: Game, action: Action, actor: int, size: int) -> int:
    """`NONE` for all who are listed."""
    if is_area(action.aim):
        return NONE
    targeting = game.choices[action.targeting + is_hero(game, actor)]
    return choose_target(game, targeting, actor, list_start(game), size)
