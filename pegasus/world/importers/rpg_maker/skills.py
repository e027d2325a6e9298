"""Skills and items: whom they are for, who may use them and when, what they cost, and how early they come."""

from collections.abc import Iterator

from pegasus.world.importers.rpg_maker import encounters, states
from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.hits import FOR_THE_DEAD, HP_RECOVERY, MP_RECOVERY, Hit
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.selection import ATTACK, GUARD, class_of
from pegasus.world.importers.rpg_maker.writing import (
    ALWAYS,
    NEVER,
    Text,
    all_of,
    any_of,
    either,
    none_of,
    number,
    product,
    tag,
    total,
)
from pegasus.world.nodes import Node

_TARGETS = {
    1: "enemy",
    2: "all-enemies",
    **dict.fromkeys((3, 4, 5, 6), "random-enemy"),
    7: "ally",
    8: "all-allies",
    9: "dead-ally",
    10: "all-dead-allies",
    11: "self",
    12: "any-ally",
    13: "whole-side",
    14: "everyone",
}
_EVEN_WITH_NONE_DEAD = {"dead-ally": "any-ally", "all-dead-allies": "whole-side"}
_ANY_TIME, _IN_BATTLE, _IN_MENU = 0, 1, 2  # occasions


def is_for_battle(entry: Entry) -> bool:
    return entry["occasion"] in (_ANY_TIME, _IN_BATTLE)


def occasions(entry: Entry) -> str:
    """When a hero may use it, as the `use` of an item or a `<can>`. It is empty if that is never."""
    is_for_menu = entry["occasion"] in (_ANY_TIME, _IN_MENU) and 7 <= entry["scope"] <= 13
    return " ".join(["in-battle"] * is_for_battle(entry) + ["before-battle"] * is_for_menu)


def define_skill(battle: Battle, skill: Entry) -> None:
    is_for_heroes = all_of(_is_known(battle, skill), has_weapon_for(battle, skill))
    test = all_of(any_of("self.actor_id = 0", is_for_heroes), is_unsealed(battle, skill))
    _define_action(battle, skill, skill.id, test)
    if skill in battle.attack_skills:
        for side in states.confusion_sides(battle):
            is_armed = any_of("self.actor_id = 0", has_weapon_for(battle, skill))
            usable = all_of(is_armed, is_unsealed(battle, skill))
            _define_action(battle, skill, states.confused_attack(skill, side), usable, f"random-{side}")
    if skill.number == ATTACK:
        _define_action(battle, skill, "attack", all_of(test, battle.attacks_with("self", skill)))


def learners(battle: Battle, skill: Entry) -> dict[Entry, float]:
    """The actors whose class teaches the skill, each with the level at which it does."""
    found = {}
    for actor in battle.used.all("actor"):
        learnings = class_of(battle.project, actor)["learnings"]
        if levels := [learning["level"] for learning in learnings if learning["skillId"] == skill.number]:
            found[actor] = min(levels)
    return found


def knows(battle: Battle, skill: Entry) -> str:
    learnt = (
        all_of(f"self.actor_id = {actor.number}", f"self.level >= {number(level)}" if level > 1 else ALWAYS)
        for actor, level in learners(battle, skill).items()
    )
    return any_of(*learnt, battle.traits.sum("self", f"has_skill_{skill.number}"))


def _is_known(battle: Battle, skill: Entry) -> str:
    """Whether an actor finds the skill among its commands."""
    if skill.number in (ATTACK, GUARD):
        return ALWAYS
    has_menu = battle.traits.sum("self", f"has_skill_type_{skill['stypeId']:.0f}")
    is_offered = any_of(has_menu, battle.traits.sum("self", "auto_battle"))
    return any_of(all_of(knows(battle, skill), is_offered), battle.attacks_with("self", skill))


def has_weapon_for(battle: Battle, skill: Entry) -> str:
    types = [skill[key] for key in ("requiredWtypeId1", "requiredWtypeId2") if skill[key] > 0]
    return any_of(*(battle.traits.sum("self", f"wields_{each:.0f}") for each in types)) if types else ALWAYS


def is_unsealed(battle: Battle, skill: Entry) -> str:
    seals = f"sealed_skill_{skill.number}", f"sealed_skill_type_{skill['stypeId']:.0f}"
    return none_of(*(battle.traits.sum("self", seal) for seal in seals))


def costs(battle: Battle, skill: Entry) -> dict[str, str]:
    hit, due = Hit(battle, skill), {}
    if skill["mpCost"]:
        cost, rate = hit.figure("mp_cost", "MP Cost", "mpCost"), battle.traits.factor("self", "mp_cost_rate")
        due["mp"] = cost if rate == "1" else f"{cost} * {rate} // 1"
    if skill["tpCost"]:
        due["tp"] = hit.figure("tp_cost", "TP Cost", "tpCost")
    return due


def can_pay(battle: Battle, skill: Entry) -> str:
    return all_of(*(f"self.{pool} >= {cost}" for pool, cost in costs(battle, skill).items()))


def repeats(battle: Battle, entry: Entry) -> str:
    more = battle.traits.sum("self", "attack_times") if entry in battle.attack_skills else "0"
    extra = "0" if more == "0" else either(battle.attacks_with("self", entry), f"max({more}, 0)", "0")
    return total(Hit(battle, entry).figure("repeats", "Repeat", "repeats", usual=1), extra)


def at_random(battle: Battle) -> str:
    """How the game draws a target."""
    return f"weighted:{battle.traits.factor('target', 'target_rate')}" if "target_rate" in battle.traits else "random"


def _define_action(battle: Battle, entry: Entry, id: str, test: str, aim: str = "", *first: Node) -> None:
    """`aim` takes the place of the entry's own scope, and the `first` effects come before its own."""
    target, values = aim or _TARGETS.get(entry["scope"], "self"), dict[str, Text]()
    is_for_enemies = any(it["skillId"] == entry.number for foe in battle.used.all("enemy") for it in foe["actions"])
    if target in _EVEN_WITH_NONE_DEAD and entry.kind == "skill" and is_for_enemies:  # an enemy wastes its turn on it
        target, test = _EVEN_WITH_NONE_DEAD[target], all_of(test, "self.actor_id = 0 or target.life = 0")
        values["targeting"] = "lowest:life" if target == "any-ally" else None
    if target.startswith("random-") and (targeting := at_random(battle)) != "random":
        values["targeting"] = targeting
    if not aim and entry["scope"] in (4, 5, 6):
        values |= {"times": number(entry["scope"] - 2), "blind": "true"}
    due = costs(battle, entry) if entry.kind == "skill" else {}
    battle.out.define(
        entry,
        "action",
        *(tag("cost", attribute=pool, amount=amount) for pool, amount in due.items()),
        *first,
        *_effects(battle, entry, target),
        id=id,
        target=target,
        if_=all_of(test, _is_timely(battle, entry)),
        hits=repeats(battle, entry),
        priority=_priority(battle, entry),
        **values,
    )


def _effects(battle: Battle, entry: Entry, target: str) -> Iterator[Node]:
    if entry["scope"] in _TARGETS:
        sides = ("allies", "enemies") if target == "everyone" else ("enemies",) if "enem" in target else ("allies",)
        yield from Hit(battle, entry).effects(sides)


def _priority(battle: Battle, entry: Entry) -> str:
    own = Hit(battle, entry).figure("speed", "Speed", "speed") if entry["speed"] else "0"
    quickness = battle.traits.sum("self", "attack_speed") if entry in battle.attack_skills else "0"
    return total(battle.speed(), own, product(battle.attacks_with("self", entry), quickness))


def _is_timely(battle: Battle, entry: Entry) -> str:
    """Whether it may be used now. The menu allows only what would do its target some good."""
    uses, flees = occasions(entry), any(effect["code"] == 41 for effect in entry["effects"])
    in_battle = any_of("self.actor_id = 0", encounters.may_escape(battle)) if flees else ALWAYS
    if "before-battle" not in uses:
        return in_battle if uses else NEVER
    return either("battle_round", in_battle if is_for_battle(entry) else NEVER, any_of(*_benefits(battle, entry)))


def _benefits(battle: Battle, entry: Entry) -> Iterator[str]:
    """A test for each thing that it may do for its target out of battle. Buffs are for battles only."""
    codes = {effect["code"] for effect in entry["effects"]}
    if entry["scope"] in FOR_THE_DEAD:
        yield "target.life = 0"
        return
    for pool, kind, code in ("life", HP_RECOVERY, 11), ("mp", MP_RECOVERY, 12):
        if entry["damage"]["type"] == kind or code in codes:
            yield f"target.{pool} < {battle.parameter('target', f'max_{pool}')}"
    for effect in entry["effects"]:
        if effect["code"] == 22:
            yield battle.has_state("target", effect["dataId"])
        elif effect["code"] == 21 and battle.used.get("state", effect["dataId"]):
            yield none_of(battle.has_state("target", effect["dataId"]))
    if codes & {42, 43} and entry.kind == "item":
        yield ALWAYS


def needs_action(item: Entry) -> bool:
    """Whether using the item takes more than an `<item>` can say, so that each hero has an action for it."""
    is_plain = item["consumable"] and item["repeats"] == 1 and item["scope"] not in (3, 4, 5, 6)
    return bool(occasions(item)) and item["scope"] in _TARGETS and not is_plain


def define_item(battle: Battle, item: Entry) -> None:
    if needs_action(item):
        held = f"has('{item.id}')"
        spend = [
            tag("let", name="stock", value=held, once="true"),
            tag("give", item=item.id, count="-1", if_=f"{held} = stock"),
        ]
        _define_action(battle, item, item.id, held, "", *(spend if item["consumable"] else ()))
    if needs_action(item) or not occasions(item) or item["scope"] not in _TARGETS:
        battle.out.define(item, "item")
        return
    target = _TARGETS[item["scope"]]
    battle.out.define(
        item,
        "item",
        *_effects(battle, item, target),
        # An item that only heals would be kept for the wounded, but in battle the game lets it go to waste.
        tag("stop") if is_for_battle(item) else None,
        use=occasions(item),
        target=target,
        if_=_is_timely(battle, item),
        prefer="false",
        targeting="lowest:target.life / target.max_life" if target in ("ally", "any-ally") else None,
        priority=_priority(battle, item),
    )
