"""Enemies, with how they choose their actions and what they leave behind, and troops."""

from collections.abc import Iterator
from typing import Any

from pegasus.world.importers.rpg_maker import actors, encounters, skills
from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.selection import drops_of
from pegasus.world.importers.rpg_maker.traits import PARAMETERS
from pegasus.world.importers.rpg_maker.writing import (
    ALWAYS,
    NEVER,
    Text,
    all_of,
    change,
    either,
    figure,
    none_of,
    number,
    tag,
    when,
)
from pegasus.world.nodes import Node

_RATING_RANGE = 3  # an action this far below the best usable one is never chosen


def _behaviour(battle: Battle, enemy: Entry) -> Iterator[Node | None]:
    """The tags inside an enemy."""
    yield from _action_patterns(battle, enemy)
    for at, kind, drop in drops_of(enemy):
        if goods := battle.used.get(kind, drop["dataId"]):
            source = enemy.figure(f"Drop Items > {at + 1} > Probability 1 in", "dropItems", at, "denominator")
            one_in = battle.out.figure(enemy.param(f"drop_{at + 1}"), drop["denominator"], source)
            odds = f"{either(battle.party_has('drop_double'), '2', '1')} / max({one_in}, 1)"
            yield tag("loot", ref=goods.id, if_=none_of(encounters.has_escaped(battle)), chance=odds)
    scaled = actors.maximums(battle, enemy)
    fills = (change(actors.FIRST_VALUES[name], to=battle.parameter("self", name)) for name in scaled)
    yield when("battle-start", *fills, name="full strength", quiet="true")


def _action_patterns(battle: Battle, enemy: Entry) -> Iterator[Node]:
    patterns = []
    for at, action in enumerate(enemy["actions"]):
        skill, condition = battle.used.get("skill", action["skillId"]), _condition(battle, action)
        if skill and skills.is_for_battle(skill) and condition != NEVER:
            label = f"Action Patterns > {at + 1} {skill.name}".rstrip()
            source = enemy.figure(f"{label} > Rating", "actions", at, "rating")
            rating = battle.out.figure(enemy.param(f"rating_{at + 1}"), action["rating"], source)
            usable = all_of(condition, skills.can_pay(battle, skill), skills.is_unsealed(battle, skill))
            patterns.append((skill, condition, rating, usable))
    sure = [rating for _, _, rating, usable in patterns if usable == ALWAYS]
    for skill, condition, rating, _ in patterns:
        floor = f"max({rating}, {', '.join(sure)})" if sure else rating
        # Ratings are constants, so the tests for those that cannot be the best cost nothing in play.
        rivals = [
            f"if({other} > {floor}, if({usable}, {other}, 0), 0)"
            for _, _, other, usable in patterns
            if usable != ALWAYS and other != rating
        ]
        best = f"max({floor}, {', '.join(rivals)})" if rivals else floor
        weight = f"{rating} + {_RATING_RANGE} - {best}" if len(patterns) > 1 else None
        yield tag("can", action=skill.id, prefer=condition, weight=weight)
    if not sure:
        battle.define(tag("action", id="idle", name="Wait", target="self", priority=battle.speed()))
        yield tag("can", action="idle")


def _condition(battle: Battle, action: Any) -> str:
    first, second = action["conditionParam1"], action["conditionParam2"]
    low, high = number(first), number(second)
    match action["conditionType"]:
        case 1:
            turn = battle.clock("self") if battle.project.is_mz else f"({battle.clock('self')} - 1)"
            if second == 0:
                return f"{turn} = {low}"
            return f"{turn} >= {number(max(first, 1))} and mod({turn}, {high}) = {number(first % second)}"
        case 2 | 3:
            pool = "life" if action["conditionType"] == 2 else "mp"
            share = f"self.{pool} / max({battle.parameter('self', f'max_{pool}')}, 1)"
            return all_of(f"{share} >= {low}" if first > 0 else ALWAYS, f"{share} <= {high}" if second < 1 else ALWAYS)
        case 4:
            return battle.has_state("self", first)
        case 5:
            return f"party.{battle.counter('highest_level', shared=True)} >= {low}"
        case 6:
            return battle.switch(abs(int(first)))
    return ALWAYS


def define_enemy(battle: Battle, enemy: Entry) -> None:
    values: dict[str, Text] = {
        actors.FIRST_VALUES.get(name, name): figure(enemy["params"][at], enemy.figure(label, "params", at))
        for at, (name, label) in enumerate(PARAMETERS.items())
    }
    values |= {key: figure(enemy[key], enemy.figure(label, key)) for key, label in (("exp", "EXP"), ("gold", "Gold"))}
    values["enemy_id"] = str(enemy.number) if battle.out.has("attribute", "enemy_id") else None
    values |= actors.maximums(battle, enemy)
    battle.traits.give_to(battle.out.define(enemy, "character", *_behaviour(battle, enemy), **values), enemy)


def define_troop(battle: Battle, troop: Entry) -> None:
    """A hidden member takes no part, since only an event can make it appear."""
    members = (battle.used.get("enemy", it["enemyId"]) for it in troop["members"] if not it["hidden"])
    battle.out.define(troop, "team", *(tag("member", ref=enemy.id) for enemy in members if enemy))
