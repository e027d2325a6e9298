"""Keys, locks, and the conditions of exits.

Shortest open paths. A search marks all of them, and serves every later step until a lock or its target changes.
"""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, Search
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import Exit
from pegasus.engine.rules.fighters import leader
from pegasus.engine.rules.formulas import evaluate, holds


@inlined
def is_shut(game: Game, lock: int) -> bool:
    return lock != NONE and game.opened_in[lock] != game.run.number


@inlined
def _can_open(game: Game, lock: int, after: int) -> bool:
    """Whether the bag opens `lock`, once the lock `after` has been paid."""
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
def is_open(game: Game, exit: Exit) -> bool:
    """The exit's lock is paid first, the place's from what remains."""
    if exit.toll != NONE and not game.toll_states[exit.toll].open:
        return False
    return _can_open(game, exit.lock, NONE) and _can_open(game, game.places[exit.to].lock, exit.lock)


@inlined
def looks_open(game: Game, exit: Exit) -> bool:
    """From afar, each lock is judged alone against the present bag."""
    if exit.toll != NONE and game.tolls[exit.toll].foreseen and not game.toll_states[exit.toll].looks_open:
        return False
    return _can_open(game, exit.lock, NONE) and _can_open(game, game.places[exit.to].lock, NONE)


@compiled
def roll_exit_rule(game: Game, toll: int) -> None:
    """An exit's `if` and `weight`, once for each departure."""
    me, state = leader(game), game.toll_states[toll]
    state.open = holds(game, game.tolls[toll].condition, me, me)
    state.weight = max(evaluate(game, game.tolls[toll].weight, me, me), 0.0) if state.open else 0.0


@compiled
def read_distant_exits(game: Game) -> None:
    """Reads each `if` that rolls no dice, as it stands now: once for each move."""
    me = leader(game)
    if game.run.foreseen:
        return
    game.run.foreseen = True
    for toll in range(len(game.tolls)):
        state = game.toll_states[toll]
        if game.tolls[toll].foreseen and holds(game, game.tolls[toll].condition, me, me) != state.looks_open:
            state.looks_open = not state.looks_open
            game.run.lock_changes += 1


@compiled
def plan_paths(game: Game, search: Search, place: int) -> None:
    """Makes `is_first_step` hold for the present place. `place` is what `Search.PLACE` looks for."""
    run, plan = game.run, game.plans[search]
    mark = game.marks[search, run.here]
    if len(game.tolls):
        read_distant_exits(game)
    plain = True  # whether every exit here is as open as it looks
    for exit in game.exits[game.places[run.here].exits]:
        plain = plain and is_open(game, exit) == looks_open(game, exit)
    same_targets = plan.place == place and (search != Search.UNVISITED or not plan.found or plan.entered == run.entered)
    unchanged = same_targets and plan.lock_changes == run.lock_changes
    if plain and unchanged and mark.search == plan.search and (mark.on_path or not plan.found):
        return
    plan.search, plan.place = plan.search + 1, place
    reached = _spread(game, search)
    _mark_paths(game, search, reached)
    plan.lock_changes, plan.entered = run.lock_changes if plain else NONE, run.entered


@inlined
def is_first_step(game: Game, search: Search, exit: Exit) -> bool:
    return _leads_on(game, search, game.run.here, exit)


@inlined
def _leads_on(game: Game, search: Search, place: int, exit: Exit) -> bool:
    there = game.marks[search, exit.to]
    nearer = there.on_path and there.depth == game.marks[search, place].depth + 1
    return nearer and there.search == game.plans[search].search


@inlined
def _spread(game: Game, search: Search) -> int:
    """Breadth first, as far as the nearest targets. Returns how many places `game.queue` then holds."""
    plan, here = game.plans[search], game.run.here
    start = game.marks[search, here]
    start.search, start.depth, start.on_path = plan.search, 0, False
    game.queue[0], plan.found = here, False
    at, reached, farthest = 0, 1, 0
    while at < reached:
        place = game.queue[at]
        at += 1
        depth = game.marks[search, place].depth
        if plan.found and depth == farthest:
            break
        for exit in game.exits[game.places[place].exits]:
            mark, is_goal = game.marks[search, exit.to], game.places[exit.to].is_goal
            if mark.search == plan.search or (is_goal and search != Search.GOAL and exit.to != plan.place):
                continue
            if is_open(game, exit) if place == here else looks_open(game, exit):
                wanted = _is_wanted(game, search, exit.to)
                mark.search, mark.depth, mark.on_path = plan.search, depth + 1, wanted
                plan.found, farthest = plan.found or wanted, depth + 1
                game.queue[reached] = exit.to
                reached += 1
    return reached


@inlined
def _is_wanted(game: Game, search: Search, place: int) -> bool:
    if search == Search.PLACE:
        return place == game.plans[search].place
    return game.places[place].is_goal if search == Search.GOAL else game.place_states[place].visits == 0


@inlined
def _mark_paths(game: Game, search: Search, reached: int) -> None:
    for at in range(reached - 1, -1, -1):
        place = game.queue[at]
        for exit in game.exits[game.places[place].exits]:
            if _leads_on(game, search, place, exit) and looks_open(game, exit):
                game.marks[search, place].on_path = True
