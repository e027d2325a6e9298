"""Which exits are open, and the shortest open paths through them.

A search marks every shortest path, so it serves the later steps too, until a lock or what it looks for changes.
"""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, PathTarget
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import ExitRow
from pegasus.engine.rules.fighters import leader
from pegasus.engine.rules.formulas import evaluate, holds


@inlined
def is_shut(game: Game, lock: int) -> bool:
    return lock != NONE and game.opened_in[lock] != game.run.number


@inlined
def _can_open(game: Game, lock: int, after: int) -> bool:
    """Whether the party has the keys for `lock`, once it has paid for the lock `after`."""
    return not is_shut(game, lock) or _has_keys(game, lock, after)


@compiled
def _has_keys(game: Game, lock: int, after: int) -> bool:
    for key in game.keys[game.locks[lock].keys]:
        left = game.item_states[key].held
        if is_shut(game, after) and game.locks[after].consumes:
            for spent in game.keys[game.locks[after].keys]:
                left -= spent == key
        if left <= 0:
            return False
    return True


@inlined
def is_open(game: Game, exit: ExitRow) -> bool:
    """Whether the script can take an exit from here: the rules allow it, and so do its habits."""
    return (exit.rule == NONE or game.exit_states[exit.rule].open) and _can_unlock(game, exit)


@inlined
def is_allowed(game: Game, exit: ExitRow) -> bool:
    """Whether any player can take an exit from here."""
    return (exit.rule == NONE or game.exit_states[exit.rule].allowed) and _can_unlock(game, exit)


@inlined
def _can_unlock(game: Game, exit: ExitRow) -> bool:
    """The exit's lock is paid first, and the place's from the rest."""
    return _can_open(game, exit.lock, NONE) and _can_open(game, game.places[exit.to].lock, exit.lock)


@inlined
def looks_open(game: Game, exit: ExitRow) -> bool:
    """Whether a distant exit seems open. Each lock is judged alone, against the bag as it is now."""
    if exit.rule != NONE and game.exit_rules[exit.rule].seen_from_afar and not game.exit_states[exit.rule].looks_open:
        return False
    return _can_open(game, exit.lock, NONE) and _can_open(game, game.places[exit.to].lock, NONE)


@compiled
def roll_exit_rule(game: Game, rule: int) -> None:
    """Rolls an exit's `if`, `prefer` and `weight`, which happens once for each departure."""
    me, state = leader(game), game.exit_states[rule]
    state.allowed = holds(game, game.exit_rules[rule].condition, me, me)
    state.open = state.allowed and holds(game, game.exit_rules[rule].prefer, me, me)
    state.weight = max(evaluate(game, game.exit_rules[rule].weight, me, me), 0.0) if state.open else 0.0


@compiled
def read_distant_exits(game: Game) -> None:
    """Reads the conditions of every exit whose conditions roll no dice. It does so at most once for each move."""
    me = leader(game)
    if game.run.distant_exits_read:
        return
    game.run.distant_exits_read = True
    for rule in range(len(game.exit_rules)):
        row, state = game.exit_rules[rule], game.exit_states[rule]
        passes = row.seen_from_afar and holds(game, row.condition, me, me) and holds(game, row.prefer, me, me)
        if passes != state.looks_open:
            state.looks_open = not state.looks_open
            game.run.lock_changes += 1


@compiled
def plan_paths(game: Game, target: PathTarget, place: int) -> None:
    """Searches if need be, so that `is_first_step` is right. `place` is what `PathTarget.PLACE` looks for."""
    run, latest = game.run, game.path_searches[target]
    mark = game.path_marks[target, run.here]
    if len(game.exit_rules):
        read_distant_exits(game)
    as_it_looks = True  # a search from afar holds here only if every exit here is as open as it looked
    for exit in game.exits[game.places[run.here].exits]:
        as_it_looks = as_it_looks and is_open(game, exit) == looks_open(game, exit)
    same_targets = latest.place == place and (
        target != PathTarget.UNVISITED or not latest.found or latest.entered_places == run.entered_places
    )
    unchanged = same_targets and latest.lock_changes == run.lock_changes
    if as_it_looks and unchanged and mark.search == latest.number and (mark.on_path or not latest.found):
        return
    latest.number, latest.place = latest.number + 1, place
    reached = _search_outwards(game, target)
    _mark_paths(game, target, reached)
    latest.lock_changes, latest.entered_places = run.lock_changes if as_it_looks else NONE, run.entered_places


@inlined
def is_first_step(game: Game, target: PathTarget, exit: ExitRow) -> bool:
    """Whether an exit of the present place begins a shortest path."""
    return _leads_on(game, target, game.run.here, exit)


@inlined
def _leads_on(game: Game, target: PathTarget, place: int, exit: ExitRow) -> bool:
    there = game.path_marks[target, exit.to]
    nearer = there.on_path and there.depth == game.path_marks[target, place].depth + 1
    return nearer and there.search == game.path_searches[target].number


@inlined
def _search_outwards(game: Game, target: PathTarget) -> int:
    """Searches breadth first as far as the nearest targets, and returns how many places `game.queue` then holds."""
    latest, here = game.path_searches[target], game.run.here
    start = game.path_marks[target, here]
    start.search, start.depth, start.on_path = latest.number, 0, False
    game.queue[0], latest.found = here, False
    at, reached, farthest = 0, 1, 0
    while at < reached:
        place = game.queue[at]
        at += 1
        depth = game.path_marks[target, place].depth
        if latest.found and depth == farthest:
            break
        for exit in game.exits[game.places[place].exits]:
            mark, is_goal = game.path_marks[target, exit.to], game.places[exit.to].is_goal
            if mark.search == latest.number or (is_goal and target != PathTarget.GOAL and exit.to != latest.place):
                continue
            if is_open(game, exit) if place == here else looks_open(game, exit):
                wanted = _is_wanted(game, target, exit.to)
                mark.search, mark.depth, mark.on_path = latest.number, depth + 1, wanted
                latest.found, farthest = latest.found or wanted, depth + 1
                game.queue[reached] = exit.to
                reached += 1
    return reached


@inlined
def _is_wanted(game: Game, target: PathTarget, place: int) -> bool:
    if target == PathTarget.PLACE:
        return place == game.path_searches[target].place
    return game.places[place].is_goal if target == PathTarget.GOAL else game.place_states[place].visits == 0


@inlined
def _mark_paths(game: Game, target: PathTarget, reached: int) -> None:
    """Works back from the targets, and marks each place from which a shortest path leads on."""
    for at in range(reached - 1, -1, -1):
        place = game.queue[at]
        for exit in game.exits[game.places[place].exits]:
            if _leads_on(game, target, place, exit) and looks_open(game, exit):
                game.path_marks[target, place].on_path = True
