"""Writes down what the expert notices of a choice, as features: rows of weights, each with a strength.

It reads only the present state. It rolls none of the world's dice, so it cannot learn of a roll that is to come.
"""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.choices import OptionState
from pegasus.engine.layout.codes import (
    LIFE,
    MAX_LIFE,
    NONE,
    ChoiceKind,
    Duration,
    Encounter,
    OptionKind,
    PathTarget,
    Use,
)
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import ExitRow
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.fighters import is_hero, side_size, side_start, value_of
from pegasus.engine.rules.paths import is_first_step, is_shut, plan_paths
from pegasus.engine.rules.recording import read_for_output
from pegasus.players.bans import forbids
from pegasus.players.brain import ROWS_PER_NUMBER, Brain, Step

PLACES_RECALLED = 48  # the latest of those visited; a long campaign would otherwise slow every choice down
TURNS_TOLD_APART = 12  # so that it can time a foe who acts on every second, third, fourth or sixth turn


@inlined
def _note(brain: Brain, row: int, strength: float) -> None:
    feature = brain.features[brain.mind.features]
    feature.row, feature.strength = row, strength
    brain.mind.features += 1


@inlined
def _flag(brain: Brain, row: int, is_so: bool) -> None:
    if is_so:
        _note(brain, row, 1.0)


@inlined
def _number(brain: Brain, number: int, value: float) -> None:
    """Shares the number between the two knots that it lies between.

    In learning it is also noted as it is, so that what holds for one value carries over to the others. A policy has
    that row folded into its knots.
    """
    scale, row = brain.scales[number], brain.layout.number_rows + ROWS_PER_NUMBER * number
    if brain.mind.learns:
        scale.least_seen, scale.most_seen = min(scale.least_seen, value), max(scale.most_seen, value)
    if scale.knots == 0:
        return
    share = min(max((value - scale.low) / (scale.high - scale.low), 0.0), 1.0)
    if brain.mind.learns:
        _note(brain, row, share - 0.5)
    position = share * (scale.knots - 1)
    knot = int(position)
    _note(brain, row + 1 + knot, 1 - (position - knot))
    if position > knot:
        _note(brain, row + 2 + knot, position - knot)


@inlined
def _attributes(game: Game, brain: Brain, watched: Span, fighter: int) -> None:
    """Live attributes are slow to work out, and follow from the others. So it notes only what has been done to them."""
    for each in brain.watched[watched]:
        value = value_of(game, fighter, each.attribute)
        if game.attributes[each.attribute].modified:
            modifiers = game.modifiers[fighter, each.attribute]
            if modifiers.factors or modifiers.zeros:  # the 1 lets a factor show on a cell that holds 0
                value = (value + 1) * (0.0 if modifiers.zeros else modifiers.product) - 1
        _number(brain, each.number, value)


@inlined
def _statuses(game: Game, brain: Brain, first_row: int, fighter: int) -> None:
    for status in range(len(game.statuses) if game.fighters[fighter].statuses else 0):
        if game.status_states[fighter, status].stacks:
            _status(game, brain, first_row, fighter, status)


@compiled
def _status(game: Game, brain: Brain, first_row: int, fighter: int, status: int) -> None:
    kind, state, numbers = game.statuses[status], game.status_states[fighter, status], brain.layout.numbers
    column = status + len(game.statuses) * is_hero(game, fighter)
    _note(brain, first_row + status, 1.0)
    if kind.stacks > 1:
        _number(brain, numbers.stacks + column, state.stacks)
    elif kind.durations & (Duration.TURNS | Duration.ROUNDS):
        stack = game.stack_states[fighter, kind.first_stack]
        _number(brain, numbers.lasts + column, stack.turns if kind.durations & Duration.TURNS else stack.rounds)


@inlined
def _cooldowns(game: Game, brain: Brain, fighter: int) -> None:
    first = brain.layout.numbers.cooldown + brain.layout.cooldowns * is_hero(game, fighter)
    for column in range(brain.layout.cooldowns if game.run.in_turn else 0):
        cooldown = game.cooldowns[fighter, column]
        if cooldown.battle == game.run.battles + 1 and cooldown.until > game.fighters[fighter].turns:
            _number(brain, first + column, cooldown.until - game.fighters[fighter].turns)


@inlined
def notice_state(game: Game, brain: Brain) -> None:
    run, flags, numbers = game.run, brain.layout.flags, brain.layout.numbers
    _note(brain, flags.choice + game.choice.kind, 1.0)
    _note(brain, flags.actor + game.choice.actor, 1.0)
    _note(brain, flags.place + run.here, 1.0)
    _flag(brain, flags.own_turn + game.fighters[game.choice.actor].turns % TURNS_TOLD_APART, run.in_turn)
    for at in range(max(run.entered_places - PLACES_RECALLED, 0), run.entered_places):
        _note(brain, flags.visited + game.entered_places[at], 1.0)
    _number(brain, numbers.visits, game.place_states[run.here].visits)
    _number(brain, numbers.places, run.places)
    _number(brain, numbers.retries, run.retries)
    if run.seconds:
        _number(brain, numbers.seconds, run.seconds)
    if run.battle_round:
        _number(brain, numbers.round, run.battle_round)
    if run.in_turn:
        _number(brain, numbers.turn, run.turn)
    else:
        _number(brain, numbers.idle, run.places - run.last_news)
    for at in range(run.touched_items):
        item = game.touched_items[at]
        if game.item_states[item].held:
            _number(brain, numbers.held + item, game.item_states[item].held)
    _notice_heroes(game, brain)
    if run.party_end > game.rules.members:
        _notice_summoned(game, brain)
    if run.alive > run.heroes_alive:
        _notice_foes(game, brain)


@inlined
def _notice_heroes(game: Game, brain: Brain) -> None:
    flags = brain.layout.flags
    for hero in range(game.rules.heroes):
        if game.fighters[hero].gone:
            _note(brain, flags.gone + hero, 1.0)
            continue
        _flag(brain, flags.dead + hero, not game.fighters[hero].alive)
        _flag(brain, flags.due + hero, game.run.battle_round > 0 and game.fighters[hero].due)
        if _has_declared(game, hero):
            _note(brain, flags.planned + game.cans[game.plans[hero].wanted].option, 1.0)
        _attributes(game, brain, brain.of_hero[hero], hero)
        _statuses(game, brain, flags.hero_status + hero * len(game.statuses), hero)
        _cooldowns(game, brain, hero)
        for slot in range(game.rules.slots):
            _flag(brain, flags.worn + hero * len(game.items) + game.worn[hero, slot], game.worn[hero, slot] != NONE)


@inlined
def _has_declared(game: Game, hero: int) -> bool:
    """Whether the hero has chosen for this round, before the one who is now doing so."""
    is_declaring = game.run.in_turn and game.run.battle_round > 0 and game.progress.occasions == Use.DECLARED
    is_earlier = is_declaring and hero < game.choice.actor
    return is_earlier and game.fighters[hero].alive and game.plans[hero].wanted != NONE


@inlined
def _notice_summoned(game: Game, brain: Brain) -> None:
    count, life = 0, 0.0
    for fighter in range(game.rules.members, game.run.party_end):
        if game.fighters[fighter].alive:
            count, life = count + 1, life + value_of(game, fighter, LIFE)
    if count:
        _number(brain, brain.layout.numbers.summoned, count)
        _number(brain, brain.layout.numbers.summoned_life, life)


@inlined
def _notice_foes(game: Game, brain: Brain) -> None:
    """Foes of one kind are summed up: how many they are, their life together, and the first one's other attributes."""
    run, numbers, life = game.run, brain.layout.numbers, 0.0
    for slot in range(run.heroes_alive, run.alive):
        foe = game.living[slot]
        kind = game.fighters[foe].character
        brain.kind_counts[kind] += 1
        brain.kind_lives[kind] += value_of(game, foe, LIFE)
        life += value_of(game, foe, LIFE)
        _statuses(game, brain, brain.layout.flags.foe_status, foe)
        _cooldowns(game, brain, foe)
    if run.alive - run.heroes_alive > 1:
        _number(brain, numbers.foes, run.alive - run.heroes_alive)
    _number(brain, numbers.foes_life, life)
    for slot in range(run.heroes_alive, run.alive):
        foe = game.living[slot]
        kind = game.fighters[foe].character
        if brain.kind_counts[kind]:
            _number(brain, numbers.kind_count + kind, brain.kind_counts[kind])
            _number(brain, numbers.kind_life + kind, brain.kind_lives[kind])
            _attributes(game, brain, brain.of_foe[kind], foe)
            brain.kind_counts[kind], brain.kind_lives[kind] = 0.0, 0.0


@inlined
def notice_options(game: Game, brain: Brain, step: Step) -> None:
    choice, mind, flags = game.choice, brain.mind, brain.layout.flags
    scripts = choice.scripts if brain.layout.heeds_script else NONE
    if choice.kind == ChoiceKind.EXIT and brain.layout.heeds_script:
        plan_paths(game, PathTarget.GOAL, NONE)
        plan_paths(game, PathTarget.UNVISITED, NONE)
    for at in range(choice.size):
        option, candidate = game.options[at], brain.candidates[mind.candidates + at]
        is_alike = scripts != NONE and option.row == game.options[scripts].row and option.id == game.options[scripts].id
        candidate.option, candidate.is_banned = flags.option + option.id, forbids(step.ban, option.id)
        candidate.manner = flags.manner + 3 * option.free + int(is_alike) + int(at == scripts)
        candidate.part = _part_for(game, brain, step, option)
    mind.candidates += choice.size


@inlined
def _part_for(game: Game, brain: Brain, step: Step, option: OptionState) -> int:
    mind = brain.mind
    if option.kind != OptionKind.EXIT and option.kind != OptionKind.OFFER:
        for earlier in range(step.first_part, mind.parts):
            if brain.parts[earlier].target == option.target:
                return earlier
    part = brain.parts[mind.parts]
    part.start, part.target = mind.features, option.target
    if option.kind == OptionKind.EXIT:
        _notice_exit(game, brain, game.exits[option.row])
    elif option.kind == OptionKind.OFFER:
        part.target = NONE - 1  # leaving the shop has no target either, but must not share this price
        _number(brain, brain.layout.numbers.price, option.price)
    elif option.target != NONE:
        _notice_target(game, brain, option.target)
    part.end = mind.features
    mind.parts += 1
    return mind.parts - 1


@inlined
def _notice_target(game: Game, brain: Brain, target: int) -> None:
    flags, character, life = brain.layout.flags, game.fighters[target].character, value_of(game, target, LIFE)
    is_weakest, start, size = True, side_start(game, is_hero(game, target)), side_size(game, is_hero(game, target))
    _note(brain, flags.target + character, 1.0)
    aimed_at = 0
    for hero in range(game.choice.actor if game.run.battle_round else 0):
        aimed_at += _has_declared(game, hero) and game.plans[hero].wanted_target == target
    if aimed_at:
        _number(brain, brain.layout.numbers.aimed_at, aimed_at)
    if size == 1:  # the state has told all about it already
        return
    for slot in range(start, start + size):
        is_weakest = is_weakest and life <= value_of(game, game.living[slot], LIFE)
    _flag(brain, flags.target_is_me, target == game.choice.actor)
    _flag(brain, flags.target_is_weakest, is_weakest)
    if brain.layout.sees_max_life:
        most = read_for_output(game, target, MAX_LIFE)
        _number(brain, brain.layout.numbers.target_health, life / most if most > max(life, 0) else 1.0)
    _attributes(game, brain, brain.of_target[character], target)
    _statuses(game, brain, flags.target_status, target)


@inlined
def _notice_exit(game: Game, brain: Brain, exit: ExitRow) -> None:
    flags, there, state = brain.layout.flags, game.places[exit.to], game.place_states[exit.to]
    _flag(brain, flags.to_foes, there.foes.start < there.foes.end and state.encounter != Encounter.BEATEN)
    _flag(brain, flags.to_previous, exit.to == game.run.previous)
    _flag(brain, flags.to_unvisited, state.visits == 0)
    _flag(brain, flags.to_lock, is_shut(game, exit.lock) or is_shut(game, there.lock))
    _flag(brain, flags.nearer_goal, brain.goal_distances[exit.to] < brain.goal_distances[game.run.here])
    if brain.layout.heeds_script:
        _flag(brain, flags.towards_goal, is_first_step(game, PathTarget.GOAL, exit))
        _flag(brain, flags.towards_unvisited, is_first_step(game, PathTarget.UNVISITED, exit))
    _number(brain, brain.layout.numbers.to_visits, state.visits)
