"""A fighter's actions, one choice after another: in its turn, declared for a round, or out of battle."""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.choices import Plan
from pegasus.engine.layout.codes import NONE, BattleNote, HaltReason, LogEvent, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.action_choices import LAST, begin_choosing, choose_action
from pegasus.engine.rules.actions import can_keep_fighting
from pegasus.engine.rules.cans import cans_from, carry_out, is_bag, source_of
from pegasus.engine.rules.causes import begin_step, halt
from pegasus.engine.rules.formulas import evaluate, evaluate_count
from pegasus.engine.rules.recording import record
from pegasus.engine.rules.triggers import PartyState, resolve_wipe
from pegasus.world.limits import ACTIONS_PER_TURN, FREE_ACTIONS, REPEATS


@compiled
def ask_for_turn(game: Game, fighter: int) -> None:
    """The fighter uses an item, or takes any free actions and then one other. It waits only if it cannot strike."""
    has_acted = False
    for action in range(_count_actions(game, fighter)):
        if action == 0 or _can_act_again(game, fighter):
            has_acted |= _take_actions(game, fighter, Use.IN_BATTLE, LAST, LAST)
    if not has_acted:
        record(game, LogEvent.WAIT, fighter, NONE)


@compiled
def _take_actions(game: Game, fighter: int, occasions: int, until: int, barrier: int) -> bool:
    """Takes actions until one ends the turn or none is chosen, and returns whether it took any."""
    plan, progress = game.next_plan, game.progress
    begin_choosing(game, occasions, until)
    progress.barrier = barrier
    while True:
        choose_action(game, plan, fighter)
        if plan.can == NONE:
            return progress.taken > 0
        carry_out(game, plan, fighter, False)
        if not (game.cans[plan.can].free and can_keep_fighting(game, fighter)):
            return True
        _pass_free_action(game, plan)


@inlined
def _pass_free_action(game: Game, plan: Plan) -> None:
    """Moves on from a free action, or from the draw that it is part of. One that repeats keeps its place."""
    progress, can = game.progress, game.cans[plan.can]
    progress.taken += 1
    repeats = can.repeat and progress.taken < FREE_ACTIONS
    if can.repeat and not repeats and (plan.by_script or can.forced):
        halt(game, HaltReason.TOO_MANY_REPEATS, can.site, 0, 0)
    game.spent_in[plan.can] = NONE if repeats else progress.stamp
    for row in range(can.draw.start, can.draw.end):
        if can.forced and not repeats:
            game.spent_in[row] = progress.stamp
    if plan.is_scripts:
        is_drawn = can.draw.start < can.draw.end
        place = (can.draw.start if repeats else can.draw.end) if is_drawn else plan.can
        progress.reached = plan.order - plan.can + place


@compiled
def declare(game: Game, fighter: int) -> None:
    """Has the fighter choose its actions for a round of a declared battle. One who is stunned chooses none."""
    state, plan = game.fighters[fighter], game.plans[fighter]
    plan.can, plan.wanted, plan.order, plan.barrier = NONE, NONE, 0, 0
    state.newly_forced, state.later_plans = False, 0
    state.turns += 1  # cooldowns and `self.turns` must read as they will in its turn
    actions = 0 if state.stuns else _count_actions(game, fighter)
    priority = _declare_one(game, plan, fighter) if actions else 0.0
    for later in range(actions - 1):
        priority = min(priority, _declare_one(game, game.later_plans[fighter, later], fighter))
        state.later_plans += 1
    game.notes[BattleNote.PRIORITY, fighter] = priority
    state.turns -= 1


@inlined
def _count_actions(game: Game, fighter: int) -> int:
    return min(evaluate_count(game, game.rules.actions_per_turn, fighter, fighter), ACTIONS_PER_TURN)


@compiled
def _declare_one(game: Game, plan: Plan, fighter: int) -> float:
    """Fills in the plan, and returns its priority."""
    begin_choosing(game, Use.DECLARED, LAST)
    choose_action(game, plan, fighter)
    return 0.0 if plan.can == NONE else evaluate(game, game.cans[plan.can].priority, fighter, fighter)


@inlined
def take_declared_turn(game: Game, fighter: int) -> None:
    _follow_plan(game, fighter)
    for later in range(game.fighters[fighter].later_plans):
        if _can_act_again(game, fighter):
            game.plans[fighter] = game.later_plans[fighter, later]
            _follow_plan(game, fighter)


@inlined
def _can_act_again(game: Game, fighter: int) -> bool:
    return can_keep_fighting(game, fighter) and not game.fighters[fighter].stuns


@compiled
def _follow_plan(game: Game, fighter: int) -> None:
    """Takes any free actions, and then the declared one, unless a status that forces one has since come or gone."""
    plan, has_acted = game.plans[fighter], False
    if plan.can != NONE and game.cans[plan.can].use & Use.FORCED_BY_STATUS and not _still_has(game, fighter, plan):
        _declare_one(game, plan, fighter)
    elif game.fighters[fighter].newly_forced:
        begin_choosing(game, Use.FORCED_BY_STATUS, LAST)
        choose_action(game, game.next_plan, fighter)
        if game.next_plan.can != NONE:
            game.plans[fighter] = game.next_plan
    source = source_of(game, plan.order)
    is_item = plan.can != NONE and is_bag(game, source)
    if game.rules.can_uses & Use.FREE and not is_item:
        has_acted = _take_actions(game, fighter, Use.FREE, plan.order, plan.barrier)
    if not can_keep_fighting(game, fighter):
        return
    if plan.can == NONE:
        if not has_acted:
            record(game, LogEvent.WAIT, fighter, NONE)
    elif not ((is_item or _still_has(game, fighter, plan)) and carry_out(game, plan, fighter, True)):
        cause, can = game.run.cause, game.cans[plan.can]
        cause.action, cause.item = can.action if can.item == NONE else NONE, can.item
        record(game, LogEvent.FORFEIT, fighter, NONE)
        cause.action, cause.item = NONE, NONE


@inlined
def _still_has(game: Game, fighter: int, plan: Plan) -> bool:
    """Whether the fighter has not lost the status or the piece that gave it the `<can>`."""
    if plan.order == LAST:
        return True
    cans = cans_from(game, fighter, source_of(game, plan.order))
    return cans.start <= plan.can < cans.end


@compiled
def ask_for_actions(game: Game, hero: int, occasions: int) -> None:
    """The hero takes actions out of battle until it is done: those with a cost as often as it likes, the rest once."""
    plan, progress = game.next_plan, game.progress
    begin_choosing(game, occasions, LAST)
    for _ in range(REPEATS):
        if not (resolve_wipe(game) == PartyState.STAYING and game.fighters[hero].alive):
            return
        begin_step(game)
        choose_action(game, plan, hero)
        if plan.can == NONE:
            return
        carry_out(game, plan, hero, False)
        costs = game.actions[game.cans[plan.can].action].costs
        game.spent_in[plan.can] = progress.stamp if costs.start == costs.end else NONE
        progress.reached = plan.order if plan.is_scripts else progress.reached
