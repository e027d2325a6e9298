"""States and buffs: their statuses, how they wear off, and the effects that add and remove them."""

from collections.abc import Iterator

from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.selection import KNOCKOUT
from pegasus.world.importers.rpg_maker.traits import CANNOT_MOVE, PARAMETERS, traits_of
from pegasus.world.importers.rpg_maker.writing import (
    ALWAYS,
    NEVER,
    all_of,
    any_of,
    chance,
    change,
    either,
    let,
    none_of,
    tag,
    when,
)
from pegasus.world.nodes import Node

ACTION_END, TURN_END = 1, 2  # when a state whose turns have run out is removed
INTERRUPTED = "interrupted"  # the status of one who has lost this round's action
LAST_BREATH = "0.001"  # the life of one who is at 0 HP, but immune to being knocked out
_SIDES = {1: ("enemy",), 2: ("enemy", "ally"), 3: ("ally",)}  # whom each kind of confusion attacks


def define_state(battle: Battle, state: Entry) -> None:
    counted, turns = counts_turns(state), _turns(battle, state) if state["autoRemovalTiming"] else None
    duration = {"turns" if battle.has_gauges else "rounds": f"max({turns}, 1)"} if turns and not counted else {}
    # Whatever an earlier spell of the state has left in a counter, these bring it to its full value.
    counters = [change(name, by=f"{full} - self.{name}") for name, full in _counters(battle, state).items()]
    status = battle.out.define(
        state,
        "status",
        *counters,
        *_confusion(battle, state),
        *(_wearing_off(battle, state) if counted else ()),
        _removal_by_damage(battle, state) if state["removeByDamage"] else None,
        lasts=None if state["removeAtBattleEnd"] else "run",
        skips_turn="true" if state["restriction"] >= CANNOT_MOVE else None,
        **duration,
    )
    battle.traits.give_to(status, state)


def counts_turns(state: Entry) -> bool:
    """Whether its turns need a counter, since they end otherwise than a status's `rounds` do."""
    timing = state["autoRemovalTiming"]
    return bool(timing == ACTION_END or (timing == TURN_END and not state["removeAtBattleEnd"]))


def counts_steps(state: Entry) -> bool:
    return bool(state["removeByWalking"] and state["stepsToRemove"] > 0 and not state["removeAtBattleEnd"])


def _turns(battle: Battle, state: Entry) -> str:
    least, most = (
        battle.out.figure(state.param(f"{end}_turns"), state[key], state.figure(f"Duration in Turns ({end})", key))
        for end, key in (("min", "minTurns"), ("max", "maxTurns"))
    )
    return f"rand({least}, max({least}, {most}))"


def _counters(battle: Battle, state: Entry) -> dict[str, str]:
    """The attributes that count the state down, each with what it starts from."""
    counters = {battle.counter(state.param("turns_left")): _turns(battle, state)} if counts_turns(state) else {}
    if counts_steps(state):
        source = state.figure("Remove by Walking", "stepsToRemove")
        counters[battle.counter(state.param("steps_left"))] = battle.out.figure(
            state.param("steps"), state["stepsToRemove"], source
        )
    return counters


def _wearing_off(battle: Battle, state: Entry) -> Iterator[Node | None]:
    left, cure = state.param("turns_left"), [tag("cure", status=state.id), *within_limits(battle, "self", state)]
    yield when(battle.end_of_turn, change(left, by="-1"), name="countdown", quiet="true")
    if state["autoRemovalTiming"] == TURN_END:
        yield when(battle.end_of_turn, *cure, if_=f"self.{left} <= 0")
    else:
        yield from _after_its_action(battle, f"self.{left} <= 0", cure)


def _after_its_action(battle: Battle, test: str, effects: list[Node]) -> Iterator[Node | None]:
    """One who cannot move has no action to be slow with, so its turn is over before anyone else's begins."""
    yield when("turn-end", *effects, if_=test)
    if not battle.has_gauges and "immobile" in battle.traits:
        is_idle = f"self.has('{interrupted(battle)}')"
        yield when("round-start", *(effect.copy() for effect in effects), if_=all_of(is_idle, test))


def _removal_by_damage(battle: Battle, state: Entry) -> Node | None:
    source = state.figure("Remove by Damage", "chanceByDamage")
    odds = battle.out.figure(state.param("damage_removal"), state["chanceByDamage"], source)
    return when("hurt", tag("cure", status=state.id), chance=f"{odds} / 100")


def interrupted(battle: Battle) -> str:
    battle.define(tag("status", id=INTERRUPTED, rounds="1", skips_turn="true", quiet="true"))
    return INTERRUPTED


def confused_attack(skill: Entry, side: str) -> str:
    return f"{skill.id}-at-any-{side}"


def _confusion(battle: Battle, state: Entry) -> Iterator[Node | None]:
    level = int(state["restriction"])
    if level not in _SIDES:
        return
    is_worst = none_of(*(battle.traits.sum("self", f"confusion_{worse}") for worse in _SIDES if worse > level))
    yield from _forced_attacks(battle, _SIDES[level], is_worst)
    if not battle.has_gauges:
        yield when("round-start", tag("apply", status="dazed"), if_="self.actor_id", name="daze", quiet="true")


def _forced_attacks(battle: Battle, sides: tuple[str, ...], test: str) -> Iterator[Node]:
    for skill in battle.attack_skills:
        usable, weight = all_of(test, battle.attacks_with("self", skill)), "1" if len(sides) > 1 else None
        for side in sides:
            yield tag("can", action=confused_attack(skill, side), forced="true", weight=weight, if_=usable)


def confusion_sides(battle: Battle) -> list[str]:
    """The sides that someone may attack in confusion."""
    levels = battle.traits.numbered("confusion_")
    return sorted({side for level in levels for side in ("enemy", *_SIDES.get(level, ()))})


def define_daze(battle: Battle) -> None:
    """An actor who comes to its senses within a round was given no order, and attacks any enemy."""
    if confusion_sides(battle) and not battle.has_gauges:
        attacks = _forced_attacks(battle, ("enemy",), ALWAYS)
        battle.define(tag("status", *attacks, id="dazed", rounds="1", quiet="true"))


def add_state(battle: Battle, number: float, odds: str, possible: str = ALWAYS) -> Iterator[Node]:
    """The effects that give the target a state."""
    traits = battle.traits
    possible = all_of(possible, none_of(traits.sum("target", f"resists_state_{number:.0f}")))
    if number == KNOCKOUT:
        yield change("life", to="0", if_=all_of(possible, chance(odds)))
    if (state := battle.used.get("state", number)) is None:
        return
    is_restricted = traits.sum("target", "restricted")
    takes = all_of(possible, none_of(is_restricted if state["removeByRestriction"] else NEVER), chance(odds))
    renewals = [
        change(name, to=full, if_=all_of("takes", battle.has_state("target", number)))
        for name, full in _counters(battle, state).items()
    ]
    resisted = {trait.attribute for trait in traits_of(state)}
    ended = [
        tag("cure", status=other.id, if_="takes")
        for other in battle.used.all("state")
        if f"resists_state_{other.number}" in resisted or (state["restriction"] > 0 and other["removeByRestriction"])
    ]
    if state["restriction"] > 0 and not battle.has_gauges:
        loses_action = all_of("takes", none_of(is_restricted), "battle_round")
        renewals.append(tag("apply", status=interrupted(battle), if_=loses_action))
    if renewals or ended:
        yield from (let("takes", takes), *renewals, tag("apply", status=state.id, if_="takes"), *ended)
    else:
        yield tag("apply", status=state.id, if_=takes)


def remove_state(battle: Battle, number: float, odds: str) -> Iterator[Node]:
    if number == KNOCKOUT:
        yield tag("revive", share="1 / target.max_life", chance=odds)
    elif state := battle.used.get("state", number):
        yield tag("cure", status=state.id, chance=odds)


def _buff_statuses(parameter: str) -> tuple[str, str]:
    stem = parameter.replace("_", "-")
    return f"{stem}-buff", f"{stem}-debuff"


def has_buff(whose: str, parameter: str, step: int) -> str:
    return f"{whose}.has('{_buff_statuses(parameter)[step < 0]}')"


def define_buffs(battle: Battle) -> None:
    """A parameter has a level from -2 to 2, and a status that holds that level's factor while it is not 0."""
    for parameter in battle.buffed:
        level, until = battle.counter(f"{parameter}_buff"), battle.counter(f"{parameter}_buff_until")
        for status, word in zip(_buff_statuses(parameter), ("up", "down"), strict=True):
            ends = [tag("cure", status=status), *within_limits(battle, "self", parameter)]
            is_over = f"{battle.clock('self')} >= self.{until}"
            battle.define(
                tag(
                    "status",
                    change(parameter, multiply=f"1 + self.{level} / 4"),
                    *_after_its_action(battle, is_over, ends),
                    id=status,
                    name=f"{PARAMETERS[parameter]} {word}",
                )
            )
    forget = (change(f"{parameter}_buff_until", to="0") for parameter in battle.buffed)
    battle.define(when("battle-start", *forget, side="heroes", name="buffs", quiet="true"))


def add_buff(battle: Battle, parameter: str, step: int, turns: str, odds: str) -> Iterator[Node]:
    """The effects that move the target's buff one level up or down."""
    level, until = f"{parameter}_buff", f"{parameter}_buff_until"
    is_buffed = any_of(has_buff("target", parameter, 1), has_buff("target", parameter, -1))
    takes = ALWAYS if odds == ALWAYS else "takes"
    if odds != ALWAYS:
        yield let("takes", chance(odds))
    yield let("before", either(is_buffed, f"target.{level}", "0"))
    yield let("after", either(takes, f"clamp(before + {step}, -2, 2)", "before"))
    yield change(level, to="after")
    ends = f"max(target.{until}, {battle.clock('target')} + {turns})"
    yield change(until, to=ends, if_=all_of(takes, f"after * {step} > 0"))
    for status in _buff_statuses(parameter):
        yield tag("cure", status=status, if_="after != before")
    for status, sign in zip(_buff_statuses(parameter), "><", strict=True):
        yield tag("apply", status=status, if_=f"after != before and after {sign} 0")


def remove_buff(battle: Battle, parameter: str, step: int) -> Iterator[Node]:
    if parameter in battle.buffed:
        yield change(f"{parameter}_buff_until", to="0", if_=has_buff("target", parameter, step))
        yield tag("cure", status=_buff_statuses(parameter)[step < 0])


def within_limits(battle: Battle, whose: str, ended: Entry | str | None = None) -> list[Node]:
    """The effects that cut HP and MP down to maximums that may have fallen, or only to those that `ended` held up."""

    def may_fall(name: str) -> bool:
        holders = [it for it in battle.traits.holders.get(name, ()) if it.kind == "state"]
        return (ended in holders or ended == name) if ended else bool(holders or name in battle.buffed)

    effects = [
        change(now, to=most, if_=f"{whose}.{now} > {most}")
        for now, name in (("life", "max_life"), ("mp", "max_mp"))
        if may_fall(name) and (most := battle.parameter(whose, name))
    ]
    if may_fall(immunity := f"resists_state_{KNOCKOUT}"):
        is_spent = all_of(f"{whose}.life < 1", none_of(battle.traits.sum(whose, immunity)))
        effects.append(change("life", to="0", if_=is_spent))
    return effects


def define_limits(battle: Battle) -> None:
    """The rules for statuses that end by themselves, and for those whom a state keeps alive at 0 HP."""
    battle.define(when("round-start", *within_limits(battle, "self"), name="limits"))
    if limits := within_limits(battle, "self"):
        passing = [state.id for state in battle.used.all("state") if state["removeAtBattleEnd"]]
        passing += [status for parameter in battle.buffed for status in _buff_statuses(parameter)]
        battle.define(when("battle-won", *(tag("cure", status=it) for it in passing), *limits, name="battle's end"))
    is_immortal = battle.traits.sum("self", f"resists_state_{KNOCKOUT}")
    shield = tag("absorb", amount=f"amount - self.life + {LAST_BREATH}")
    battle.define(when("before-hurt", shield, if_=all_of(is_immortal, "amount >= self.life"), name="immortal"))
    if not battle.has_gauges and "immobile" in battle.traits:
        stays_idle = tag("apply", status=interrupted(battle))
        battle.define(
            when("round-start", stays_idle, if_=battle.traits.sum("self", "immobile"), name="idle", quiet="true")
        )
