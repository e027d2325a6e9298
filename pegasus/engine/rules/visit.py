"""One visit to a place, in the paper's three phases: preconflict, conflict and postconflict.

A defeat or a `<go>` can cut a visit short after any step, which is why each step first calls `resolve_wipe`.
"""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Encounter, HaltReason, LogEvent, Stage, TriggerEvent, Use
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.rows import Span
from pegasus.engine.rules.battle import act_out_of_battle, conflict, count_down_statuses
from pegasus.engine.rules.causes import ask_about_items, begin_step, fire_triggers, halt, halt_if_stopped, has_triggers
from pegasus.engine.rules.changes import change_for_now
from pegasus.engine.rules.chooses import offer_choices
from pegasus.engine.rules.clock import pass_time
from pegasus.engine.rules.dice import Stream, combine, use_stream_here
from pegasus.engine.rules.fighters import leader
from pegasus.engine.rules.formulas import evaluate_count
from pegasus.engine.rules.items import find_items, next_stack, use_stack
from pegasus.engine.rules.joining import end_summoning, prepare_hero
from pegasus.engine.rules.recording import (
    record_conflict,
    record_visit,
    tally_metrics,
)
from pegasus.engine.rules.shops import shop
from pegasus.engine.rules.spawning import dismiss_foes, mark_foes_beaten, roll_one_of, roll_presence, spawn_foes
from pegasus.engine.rules.triggers import PartyState, fire_for_each, fire_in_place, resolve_wipe
from pegasus.world.limits import ENCOUNTERS


@inlined
def visit(game: Game) -> None:
    """Plays one visit to the place that the party has just entered."""
    run, place, here = game.run, game.places[game.run.here], game.place_states[game.run.here]
    battles, turns, items, seconds = here.battles, run.turns, run.items, run.seconds
    _arrive(game)
    if resolve_wipe(game) == PartyState.STAYING and here.encounter != Encounter.BEATEN and not place.has_encounters:
        spawn_foes(game)
    battle_ahead = run.alive > run.heroes_alive

    if resolve_wipe(game) == PartyState.STAYING:
        preconflict(game, battle_ahead)

    if place.hazards.start < place.hazards.end:
        use_stream_here(game, Stream.HAZARDS)
        fire_in_place(game, place.hazards)
    if place.has_steps:
        _walk(game)
    fought = battle_ahead and _fight(game)
    record_conflict(game)

    if resolve_wipe(game) != PartyState.DEFEATED and not run.undecided:
        postconflict(game, fought)
    record_visit(game, here.battles > battles, run.turns - turns, run.items - items, run.seconds - seconds)


@inlined
def _fight(game: Game) -> bool:
    """Fights and counts a battle, unless the party has fallen or is leaving. Returns whether it did."""
    if resolve_wipe(game) != PartyState.STAYING:
        end_summoning(game)
        return False
    run, here, retries = game.run, game.place_states[game.run.here], game.run.retries
    turns = conflict(game)
    run.turns += turns
    here.turns += turns
    here.battles += 1
    here.battles_lost += run.retries > retries or run.heroes_alive == 0
    return True


@compiled
def _walk(game: Game) -> None:
    """Walks the place's `steps`, and meets its foes after `every` so many."""
    run, place, key = game.run, game.places[game.run.here], game.run.key
    use_stream_here(game, Stream.WALK)
    walk, left, met = run.dice, evaluate_count(game, place.steps, leader(game), leader(game)), 0
    while resolve_wipe(game) == PartyState.STAYING and not run.undecided:
        halt_if_stopped(game)
        run.key = combine(walk, met)  # all the streams start from this, so each encounter has dice of its own
        use_stream_here(game, Stream.WALK)
        gap = (
            max(evaluate_count(game, place.every, leader(game), leader(game)), 1) if place.has_encounters else left + 1
        )
        pass_time(game, game.rules.step_seconds, NONE, float(min(gap, left)))
        if left and has_triggers(game, TriggerEvent.WALK):
            _fire_for_steps(game, min(gap, left))
        left, met = left - gap, met + 1
        if left < 0 or resolve_wipe(game) != PartyState.STAYING:
            break
        if met > ENCOUNTERS:
            halt(game, HaltReason.TOO_MANY_ENCOUNTERS, place.steps.site, 0, 0)
        _encounter(game)
    run.key = key


@compiled
def _fire_for_steps(game: Game, steps: int) -> None:
    for hero in range(game.rules.heroes):
        if resolve_wipe(game) == PartyState.STAYING and game.fighters[hero].alive:
            begin_step(game)
            fire_triggers(game, TriggerEvent.WALK, hero, hero, float(steps))


@inlined
def _encounter(game: Game) -> None:
    """One battle of a walk, with its own foes, preconflict and drops."""
    run = game.run
    spawn_foes(game)
    battle_ahead = run.alive > run.heroes_alive
    if battle_ahead:
        preconflict(game, True)
    fought = battle_ahead and _fight(game)
    if resolve_wipe(game) != PartyState.DEFEATED and not run.undecided:
        _after_battle(game, fought)
        dismiss_foes(game)
        run.won = False


@inlined
def _arrive(game: Game) -> None:
    """Does what comes before the foes appear: carried items at the start, the clock, metrics and `move` triggers."""
    run, metrics = game.run, game.places[game.run.here].metrics
    if run.at_start and game.rules.prepares_heroes:
        use_stream_here(game, Stream.START)
        for member in range(game.rules.members):
            if not game.party[member].joins:
                prepare_hero(game, game.party[member].fighter)
    if run.at_start and game.rules.item_uses & Use.ON_PICKUP:
        use_stream_here(game, Stream.ARRIVAL)
        use_bag(game, Use.ON_PICKUP)  # what the heroes carry counts as picked up at the start
    if not run.at_start:
        pass_time(game, game.rules.move_seconds, NONE, 1.0)
    if game.place_states[run.here].entries == 1 and metrics.start < metrics.end:
        tally_metrics(game, metrics)
    pass_time(game, game.places[run.here].seconds, NONE, 1.0)
    if not run.at_start and has_triggers(game, TriggerEvent.MOVE):
        use_stream_here(game, Stream.ARRIVAL)
        fire_for_each(game, TriggerEvent.MOVE, game.rules.heroes)


@inlined
def preconflict(game: Game, battle_ahead: bool) -> None:
    """Uses the items and actions that are for entering a place, or for just before a battle."""
    game.run.stage = Stage.BATTLE_AHEAD if battle_ahead else Stage.NO_BATTLE
    occasions = Use.ON_ENTRY + Use.BEFORE_BATTLE * battle_ahead
    items, cans = game.run.bag and game.rules.item_uses & occasions, game.rules.can_uses & occasions
    if items or cans:
        use_stream_here(game, Stream.PRECONFLICT)
    if items:
        use_bag(game, occasions)
    for fighter in range(game.run.fighters if cans else 0):
        act_out_of_battle(game, fighter, occasions)


@compiled
def use_bag(game: Game, occasions: int) -> None:
    """Uses the items for these occasions, oldest first. What comes into the bag meanwhile waits for the next time."""
    newest = game.run.stamp
    if not game.run.scripted:
        ask_about_items(game, 0, newest, occasions)
        return
    stamp = next_stack(game, 0, newest, occasions)
    while stamp != NONE:
        use_stack(game, stamp, occasions)
        stamp = next_stack(game, stamp, newest, occasions) if resolve_wipe(game) == PartyState.STAYING else NONE


@compiled
def postconflict(game: Game, fought: bool) -> None:
    """Changes wear off. If the place was cleared, the party takes its loot, chooses, is rewarded and shops."""
    place, here = game.places[game.run.here], game.place_states[game.run.here]
    if not _after_battle(game, fought):
        return
    if not here.looted and place.loot.start < place.loot.end:
        here.looted = True
        use_stream_here(game, Stream.LOOT)
        _collect_loot(game, place.loot, leader(game))
    if place.chooses.start < place.chooses.end:
        offer_choices(game, place.chooses)
    if place.rewards.start < place.rewards.end:
        use_stream_here(game, Stream.REWARDS)
        fire_in_place(game, place.rewards)
    if place.offers.start < place.offers.end and resolve_wipe(game) == PartyState.STAYING:
        shop(game, place.offers)


@inlined
def _after_battle(game: Game, fought: bool) -> bool:
    """Changes wear off. If the foes are beaten, the party takes their drops, and this returns true."""
    run = game.run
    cleared = run.won or run.destination == NONE
    if fought:
        _count_down_changes(game)
        count_down_statuses(game, True)
    if not (cleared and resolve_wipe(game) != PartyState.DEFEATED):
        return False
    mark_foes_beaten(game)
    use_stream_here(game, Stream.DROPS)
    for foe in range(len(game.party), run.fighters):
        drops = game.characters[game.fighters[foe].character].drops
        if drops.start < drops.end and not game.fighters[foe].gone:
            _collect_loot(game, drops, foe)
    return True


@compiled
def _collect_loot(game: Game, loot: Span, me: int) -> None:
    """`me` is the fighter that the loot's formulas read as `self`."""
    for each in game.counted[loot]:
        if each.entry.picks:
            roll_one_of(game, each.entry.one_of, me)
        if resolve_wipe(game) != PartyState.DEFEATED and roll_presence(game, each.entry, me):
            count = evaluate_count(game, each.number, me, me)
            if count:
                find_items(game, each.ref, count, each.number.site)


@inlined
def _count_down_changes(game: Game) -> None:
    """Counts a battle off each timed change, and takes back those that have run out."""
    run, at, kept = game.run, 0, 0
    while at < run.timed_changes:  # taking one back may kill, and the death's triggers may add more
        timed = game.timed_changes[at]
        at += 1
        timed.battles -= timed.since < run.battles
        if timed.battles > 0:
            game.timed_changes[kept] = timed
            kept += 1
        elif resolve_wipe(game) != PartyState.DEFEATED:  # a defeat ends the run at once
            begin_step(game)
            run.cause.action, run.cause.item = timed.action, timed.item
            change_for_now(game, LogEvent.EXPIRE, NONE, timed.fighter, timed.attribute, -timed.amount, timed.site)
            run.cause.action, run.cause.item = NONE, NONE
    run.timed_changes = kept
