"""Saves a run between two visits, and restores it. `layout/saves.py` says what goes back."""

from pegasus.engine.jit.marks import compiled, inlined
from pegasus.engine.layout.codes import NONE, EffectKind, LogEvent
from pegasus.engine.layout.game import Game
from pegasus.engine.rules.dice import Stream, combine
from pegasus.engine.rules.recording import record, record_move, record_value


@inlined
def is_save_or_restore(kind: int) -> bool:
    return EffectKind.SAVE_ARRIVAL <= kind <= EffectKind.RESTORE


@compiled
def save_or_restore(game: Game, kind: int) -> None:
    """Carries out the effect. In the middle of a visit nothing is copied, so it only notes what is to be done."""
    run = game.run
    if kind == EffectKind.RESTORE:
        run.restoring, run.destination = True, run.here  # with a destination, the visit ends as it does for a `<go>`
    elif kind == EffectKind.SAVE_ON_LEAVING:
        run.saving = True
    elif run.latest_save != run.arrival_save:
        run.latest_save, run.saved_in = run.arrival_save, run.here
        record_value(game, LogEvent.SAVE, NONE, NONE, NONE, 1)


@compiled
def keep_arrival(game: Game) -> None:
    """Copies the run as the party arrives, in case this visit asks for a save. The run's first arrival is one."""
    run = game.run
    run.arrival_save = 1 - run.latest_save
    _copy_to(game, run.arrival_save)
    if run.places == 0:
        run.latest_save, run.saved_in = run.arrival_save, run.here


@compiled
def save_on_leaving(game: Game) -> None:
    run = game.run
    run.saved_in = run.here
    _copy_to(game, run.latest_save)
    record_value(game, LogEvent.SAVE, NONE, NONE, NONE, 0)


@inlined
def _copy_to(game: Game, save: int) -> None:
    for at in range(len(game.state_words)):
        game.saves[save, at] = game.state_words[at]


@compiled
def restore(game: Game) -> None:
    run = game.run
    record_move(game, LogEvent.RESTORE, NONE, run.saved_in)
    _copy_from(game, run.latest_save)
    if run.defeated:
        run.retries += 1
        record(game, LogEvent.RETRY, NONE, NONE)
    run.defeated, run.last_news = False, run.places
    run.lock_changes += 1
    run.key = combine(combine(run.key, Stream.RESTORE), run.places)  # every stream of dice starts from this


@compiled
def _copy_from(game: Game, save: int) -> None:
    for at in range(len(game.state_words)):
        bits = game.restorable[at]
        game.state_words[at] = game.saves[save, at] & bits | game.state_words[at] & ~bits
