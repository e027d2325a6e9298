"""Actors, with their classes, what they can do, and their equipment."""

from collections.abc import Iterator

from pegasus.world.importers.rpg_maker import encounters, skills
from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.selection import ATTACK, GUARD, LEARN_SKILL, class_of, starting_gear
from pegasus.world.importers.rpg_maker.traits import PARAMETERS
from pegasus.world.importers.rpg_maker.writing import (
    Text,
    all_of,
    change,
    figure,
    let,
    none_of,
    number,
    product,
    tag,
    when,
)
from pegasus.world.nodes import Node, Value

FIRST_VALUES = {"max_life": "life", "max_mp": "mp"}  # a maximum follows from these, as `max_life` does in any world
_SHIELD_HAND = 2


def commands(battle: Battle, actor: Entry) -> Iterator[Node]:
    """All that the actor may ever be told to do, apart from attacking. The script does none of it."""
    own = (actor, class_of(battle.project, actor))
    taught = {effect["dataId"] for effect in battle.used.effects(LEARN_SKILL)}
    for skill in battle.used.all("skill"):
        givers = battle.traits.holders.get(f"has_skill_{skill.number}", ())
        is_given = skill.number in taught or any(it in own or it.kind in ("weapon", "armor", "state") for it in givers)
        may_know = skill.number == GUARD or is_given or actor in skills.learners(battle, skill)
        if may_know and skill.number != ATTACK and skills.occasions(skill):
            yield _offered(skill)
    yield from (_offered(item) for item in battle.used.all("item") if skills.needs_action(item))
    if battle.has_encounters:
        yield tag("can", action=encounters.ESCAPE, prefer="false")


def _offered(entry: Entry) -> Node:
    uses = skills.occasions(entry)
    return tag("can", action=entry.id, prefer="false", use=None if uses == "in-battle" else uses)


def other_attacks(battle: Battle) -> Iterator[Node]:
    """The skills that a trait may put in the place of Attack. They belong at the very end of an actor's list."""
    return (tag("can", action=it.id, if_=battle.attacks_with("self", it)) for it in battle.attack_skills[1:])


def maximums(battle: Battle, *entries: Entry) -> dict[str, Text]:
    """The values of a character whose own traits scale its Max HP or Max MP."""
    return {
        name: product(f"self.{first}", battle.traits.factor("self", f"{name}_rate"))
        for name, first in FIRST_VALUES.items()
        if any(entry in entries for entry in battle.traits.holders.get(f"{name}_rate", ()))
    }


def define_actor(battle: Battle, actor: Entry, cans: list[Node]) -> None:
    job = class_of(battle.project, actor)
    curves = {name: _curve(battle, job, at, name) for at, name in enumerate(PARAMETERS)}
    carried = (
        tag("carry", ref=_in_slot(battle, piece, slot), worn="true")
        for slot, piece in starting_gear(battle.project, actor).items()
    )
    character = battle.out.define(
        actor,
        "character",
        *carried,
        *cans,
        _levelling(battle, actor, job, curves),
        level=figure(actor["initialLevel"], actor.figure("Initial Level", "initialLevel")),
        actor_id=str(actor.number),
        exp=battle.out.param(job.param("exp"), _exp_for(job, "self.level"), job.at("EXP Curve")),
        **{FIRST_VALUES.get(name, name): curve for name, curve in curves.items()},
        **maximums(battle, actor, job),
    )
    battle.traits.give_to(character, actor, job)


def _curve(battle: Battle, job: Entry, at: int, name: str) -> str:
    source = job.figure(f"Parameter Curves > {PARAMETERS[name]}")
    by_level = ", ".join(map(number, job["params"][at][1:1000] or [1]))
    return battle.out.param(job.param(name), Value("", f"pick(self.level, {by_level})", source), job.source)


def _exp_for(job: Entry, level: str) -> str:
    """The experience at which a level begins, by the editor's curve."""
    base, extra, early, late = job["expParams"][:4]
    power, damping = number(0.9 + early / 250), number(50 * max(late, 1))
    growth = f"max({level} - 1, 0) ^ {power} * {level} * ({level} + 1) / (6 + {level} ^ 2 / {damping})"
    return f"round({number(base)} * {growth} + ({level} - 1) * {number(extra)})"


def _levelling(battle: Battle, actor: Entry, job: Entry, curves: dict[str, str]) -> Node | None:
    """Parameters rise by what their curves do, so that whatever else was added to them stays."""
    gains = (
        change(name, by=product(f"{curve} - old_{name}", innate_rate(battle, name))) for name, curve in curves.items()
    )
    return when(
        "battle-won",
        *(let(f"old_{name}", curve) for name, curve in curves.items()),
        change("level", by="1"),
        *gains,
        note_level(battle),
        if_=f"self.level < {number(actor['maxLevel'])} and self.exp >= {_exp_for(job, '(self.level + 1)')}",
        repeat="true",
        name="level up",
    )


def innate_rate(battle: Battle, parameter: str) -> str:
    """What a gain must be scaled by, since a maximum has its owner's own rate worked in."""
    holders = battle.traits.holders.get(f"{parameter}_rate", ())
    is_scaled = parameter in FIRST_VALUES and any(holder.kind != "enemy" for holder in holders)
    return battle.traits.factor("self", f"{parameter}_rate") if is_scaled else "1"


def note_level(battle: Battle) -> Node | None:
    """Keeps the party's highest level, if any enemy's action waits for it."""
    if any(action["conditionType"] == 5 for enemy in battle.used.all("enemy") for action in enemy["actions"]):
        return change(battle.counter("highest_level", shared=True), to="max(party.highest_level, self.level)")
    return None


def _in_slot(battle: Battle, piece: Entry, slot: int) -> str:
    """The id of the piece as it is worn there. An item has one slot, so a second weapon is an item of its own."""
    if slot == piece["etypeId"]:
        return piece.id
    twin = tag(
        "item", id=f"{piece.id}-second", name=piece.name or None, like=piece.id, slot=f"slot-{slot}", if_="false"
    )
    battle.out.add(twin, piece.source)
    return twin.text("id")


def _may_equip(battle: Battle, piece: Entry) -> str:
    traits, slot = battle.traits, int(piece["etypeId"])
    kind = f"weapon_type_{piece['wtypeId']:.0f}" if piece.kind == "weapon" else f"armor_type_{piece['atypeId']:.0f}"
    bars = [f"locked_slot_{slot}", f"sealed_slot_{slot}", *["slot_type_1"] * (slot == _SHIELD_HAND)]
    # The game would take off what is in a slot that this piece seals. Here the piece waits until that slot is free.
    bars += [f"filled_slot_{trait['dataId']:.0f}" for trait in piece["traits"] if trait["code"] == 54]
    return all_of(traits.sum("target", f"has_{kind}"), none_of(*(traits.sum("target", bar) for bar in bars)))


def define_equipment(battle: Battle, piece: Entry) -> None:
    """The script ranks pieces as the game's Optimize does, by the sum of their parameters."""
    bonuses = []
    for at, (name, label) in enumerate(PARAMETERS.items()):
        if bonus := piece["params"][at]:
            source, rate = piece.figure(label, "params", at), innate_rate(battle, name)
            scaled = rate != "1" and product(battle.out.figure(piece.param(name), bonus, source), rate)
            bonuses.append(change(name, by=scaled or figure(bonus, source)))
    item = battle.out.define(
        piece,
        "item",
        *bonuses,
        slot=f"slot-{piece['etypeId']:.0f}",
        rank=number(sum(piece["params"][: len(PARAMETERS)])),
        use="on-pickup",
        if_=_may_equip(battle, piece),
    )
    battle.traits.give_to(item, piece)
