"""Every question that the rules put to a player or a strategy. No other file calls one.

Each of the party's choices goes the same way: the rules `begin_choice`, `add_option` for all that they allow, and mark
the one that the script would take. Then `decide` gets one chosen, and the rules carry it out.

Where only the script chooses, the rules stop at the first option that suits it, and list no others. Foes always do.
"""

import math

from pegasus.engine.jit.marks import by_address, compiled, inlined
from pegasus.engine.layout.codes import LIFE, MAX_LIFE, NONE, ChoiceKind, HaltReason, OptionKind
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.level import StrategyCall
from pegasus.engine.rules.battle_views import Fighter, Fighters, Turn
from pegasus.engine.rules.causes import ANYWHERE, halt, halt_if_stopped, new_stamp
from pegasus.engine.rules.choice_views import Choice, Option, Options
from pegasus.engine.rules.dice import player_fraction
from pegasus.engine.rules.fighters import cell, follows_script, list_start, value_of
from pegasus.engine.rules.map_views import Exit, Exits, Place, exits_listed_since
from pegasus.engine.rules.recording import read_for_output

_DONE = 0  # in `Names.options`


@by_address
def ask_player(address: int, choice: Choice, options: Options) -> Option | None:
    raise NotImplementedError


@by_address
def ask_targeting(address: int, me: Fighter, candidates: Fighters) -> Fighter:
    raise NotImplementedError


@by_address
def ask_battle(address: int, turn: Turn, fighters: Fighters) -> Fighter | None:
    raise NotImplementedError


@by_address
def ask_movement(address: int, here: Place, exits: Exits) -> Exit | None:
    raise NotImplementedError


@inlined
def _address_of(game: Game, call: StrategyCall) -> int:
    game.run.last_strategy = call.strategy
    return game.strategies[call.strategy]


@inlined
def begin_choice(game: Game, kind: ChoiceKind, actor: int) -> None:
    choice = game.choice
    choice.kind, choice.actor, choice.size, choice.scripts, choice.stamp = kind, actor, 0, NONE, new_stamp(game)


@inlined
def add_option(game: Game, kind: OptionKind, id: int, row: int, target: int) -> int:
    """Lists an option, and returns its position. `OptionState` says what the arguments are."""
    at = game.choice.size
    game.choice.size += 1
    option = game.options[at]
    option.kind, option.id, option.row, option.target = kind, id, row, target
    option.order, option.free, option.price = row, False, 0.0
    return at


@inlined
def add_done(game: Game, order: int) -> None:
    """Lists doing nothing more, which is what the script does when no other option suits it."""
    at = add_option(game, OptionKind.DONE, _DONE, NONE, NONE)
    game.options[at].order = order
    if game.choice.scripts == NONE:
        game.choice.scripts = at


@inlined
def add_for_each_listed(game: Game, kind: OptionKind, id: int, row: int, size: int) -> None:
    """Lists an option for each of the `size` targets that are in `game.living` from `list_start`."""
    start = list_start(game)
    for at in range(start, start + size):
        add_option(game, kind, id, row, game.living[at])


@inlined
def mark_scripts(game: Game, since: int, target: int) -> None:
    """Marks as the script's the option with that target, among those listed from position `since`."""
    for at in range(since, game.choice.size):
        if game.options[at].target == target:
            game.choice.scripts = at


@compiled
def decide(game: Game) -> int:
    """Returns the position of the chosen option. It is `NONE` if there are none, or the script takes none."""
    run, rules, choice = game.run, game.rules, game.choice
    if follows_script(game, choice.actor):
        choice.by_script = True
        return choice.scripts
    choice.by_script = rules.is_script
    if choice.size == 0:
        return NONE
    if choice.size == 1 and (choice.scripts == 0 or not rules.is_script):
        return 0
    halt_if_stopped(game)
    if run.choices < len(game.given):
        chosen, choice.by_script = game.given[run.choices], False
    elif rules.skill < 1 and player_fraction(game) >= rules.skill:
        chosen, choice.by_script = int(player_fraction(game) * choice.size), False
    else:
        answer = ask_player(_address_of(game, rules.player), Choice(game), Options(game))
        chosen, choice.by_script = choice.scripts if answer is None else answer._at, answer is None
    if game.request.pauses and run.choices >= len(game.given):
        _pause(game, chosen)
    if len(game.option_records):
        _record_options(game, chosen)
    run.choices += 1
    return chosen


@compiled
def _pause(game: Game, hint: int) -> None:
    """Stops the run so that a person can be asked. An attribute that is rolled at each reading has no value to show."""
    for fighter in range(game.run.fighters):
        for attribute in range(game.rules.attributes if game.fighters[fighter].alive else 0):
            value = math.nan if game.attributes[attribute].rolls else read_for_output(game, fighter, attribute)
            game.readings[cell(game, fighter, attribute)] = value
    halt(game, HaltReason.PAUSED, ANYWHERE, hint, 0)


@inlined
def _record_options(game: Game, chosen: int) -> None:
    """Keeps the choice for study, unless the table is full, in which case it keeps no later one either."""
    run, choice = game.run, game.choice
    if choice.recorded + choice.size > len(game.option_records):
        choice.recorded = len(game.option_records)
        return
    for at in range(choice.size):
        option, row = game.options[at], game.option_records[choice.recorded + at]
        row.run, row.choice, row.kind, row.place = run.number, run.choices, choice.kind, run.here
        row.option, row.taken, row.character, row.health = option.id, at == chosen, NONE, math.nan
        if option.target != NONE:
            row.character = game.fighters[option.target].character
            row.health = value_of(game, option.target, LIFE) / read_for_output(game, option.target, MAX_LIFE)
    choice.recorded += choice.size


@inlined
def choose_target(game: Game, call: StrategyCall, me: int, start: int, size: int) -> int:
    """Returns one of the `size` fighters that are listed in `game.living` from `start`."""
    candidates = Fighters(game, start, size, call, me)
    if call.at_random:
        return candidates.random().order
    chosen = ask_targeting(_address_of(game, call), Fighter(game, me), candidates).order
    state = game.fighters[chosen]
    # When the list is a part of the living, the fighter's own slot shows that it is there, and saves a search.
    if not (state.alive and start <= state.slot < start + size):
        _check_listed(game, chosen, start, size)
    return chosen


@inlined
def choose_actor(game: Game, call: StrategyCall, address: int) -> int:
    """Returns the fighter who acts next, or `NONE` if no one will ever act again. `address` is the strategy's."""
    game.run.last_strategy = call.strategy
    chosen = ask_battle(address, Turn(game), Fighters(game, 0, game.run.alive, call, 0))
    if chosen is None:
        return NONE
    if not chosen.alive:
        halt(game, HaltReason.NOT_OFFERED, ANYWHERE, 0, 0)
    return chosen.order


@compiled
def _check_listed(game: Game, fighter: int, start: int, size: int) -> None:
    """Halts if a strategy returned a fighter that it was not offered."""
    for slot in range(start, start + size):
        if game.living[slot] == fighter:
            return
    halt(game, HaltReason.NOT_OFFERED, ANYWHERE, 0, 0)


@inlined
def choose_exit(game: Game) -> int:
    """Returns the row of one of the exits listed for this move, or `NONE` if the party takes none."""
    strategy = _address_of(game, game.places[game.run.here].movement)
    chosen = ask_movement(strategy, Place(game, game.run.here), exits_listed_since(game, 0))
    return NONE if chosen is None else chosen._row
