"""Turns traits into attributes. Characters have them as values, and equipment and states change them.

An attribute is declared only if someone in the world has the trait and some rule reads it.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.writing import Definitions, change, figure, number, percent, place, tag
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Source

# Each table is in the order of the editor's lists. The first three give an attribute's id and the editor's word for it.
PARAMETERS = {
    "max_life": "Max HP",
    "max_mp": "Max MP",
    "attack": "Attack",
    "defense": "Defense",
    "magic_attack": "M.Attack",
    "magic_defense": "M.Defense",
    "agility": "Agility",
    "luck": "Luck",
}
EX_PARAMETERS = {
    "hit_rate": "Hit Rate",
    "evasion": "Evasion Rate",
    "critical": "Critical Rate",
    "critical_evasion": "Critical Evasion",
    "magic_evasion": "Magic Evasion",
    "reflection": "Magic Reflection",
    "counter": "Counter Attack",
    "hp_regeneration": "HP Regeneration",
    "mp_regeneration": "MP Regeneration",
    "tp_regeneration": "TP Regeneration",
}
SP_PARAMETERS = {
    "target_rate": "Target Rate",
    "guard_effect": "Guard Effect",
    "recovery": "Recovery Effect",
    "pharmacology": "Pharmacology",
    "mp_cost_rate": "MP Cost Rate",
    "tp_charge": "TP Charge Rate",
    "physical_damage": "Physical Damage",
    "magical_damage": "Magical Damage",
    "floor_damage": "Floor Damage",
    "exp_rate": "Experience",
}
_FLAGS = ("auto_battle", "guards", "substitutes", "preserves_tp")
_ABILITIES = ("encounter_half", "encounter_none", "cancels_surprise", "raises_preemptive", "gold_double", "drop_double")

ATTACK_STATE, ATTACK_SKILL, ADD_SKILL = 32, 35, 43
# By the trait's code. An attribute of these counts how many of the fighter's traits say so.
_COUNTED = {
    14: "resists_state_{}",
    31: "attack_element_{}",
    ATTACK_SKILL: "attack_skill_{}",
    41: "has_skill_type_{}",
    42: "sealed_skill_type_{}",
    ADD_SKILL: "has_skill_{}",
    44: "sealed_skill_{}",
    51: "has_weapon_type_{}",
    52: "has_armor_type_{}",
    53: "locked_slot_{}",
    54: "sealed_slot_{}",
    55: "slot_type_{}",
}
CANNOT_MOVE = 4  # a state's restriction; those from 1 to 3 are kinds of confusion


class Trait(NamedTuple):
    attribute: str
    value: float
    is_factor: bool = False
    source: Source | None = None  # if the editor shows the value


def nth(names: Iterable[str], position: float) -> str | None:
    return next((name for at, name in enumerate(names) if at == position), None)


def traits_of(entry: Entry) -> Iterator[Trait]:
    """An entry's traits, and what else the rules must know of its bearer. Those that change nothing are left out."""
    for at, written in enumerate(entry.data.get("traits", ()) if entry.kind in _HOLDERS else ()):
        if (trait := _trait(entry, at, written["code"], int(written["dataId"]), written["value"])) and (
            trait.value != trait.is_factor
        ):
            yield trait
    if entry.kind == "state" and entry["restriction"] > 0:
        yield Trait("restricted", 1)
        yield Trait("immobile" if entry["restriction"] >= CANNOT_MOVE else f"confusion_{entry['restriction']:.0f}", 1)
    if entry.kind == "weapon":
        yield from (Trait("armed", 1), Trait(f"wields_{entry['wtypeId']:.0f}", 1))
    if entry.kind == "armor":
        yield Trait(f"filled_slot_{entry['etypeId']:.0f}", 1)


_HOLDERS = ("actor", "class", "enemy", "weapon", "armor", "state")


def _trait(entry: Entry, at: int, code: int, about: int, value: float) -> Trait | None:
    def shown(attribute: str, label: str, is_factor: bool = False, whole: bool = False) -> Trait:
        source = entry.figure(f"Traits > {label}", "traits", at, "value", whole=whole)
        return Trait(attribute, value, is_factor, source)

    if about < 0:
        return None
    parameter = nth(PARAMETERS, about)
    match code:
        case 11:
            return shown(f"element_{about}_rate", f"Element Rate {about:02}", True)
        case 12 if parameter:
            return shown(f"{parameter}_debuff_rate", f"Debuff Rate {PARAMETERS[parameter]}", True)
        case 13:
            return shown(f"state_{about}_rate", f"State Rate {about:04}", True)
        case 21 if parameter:
            is_innate = entry.kind in ("actor", "class", "enemy")
            return shown(f"{parameter}_rate" if is_innate else parameter, PARAMETERS[parameter], True)
        case 22 if name := nth(EX_PARAMETERS, about):
            return shown(name, EX_PARAMETERS[name])
        case 23 if name := nth(SP_PARAMETERS, about):
            return shown(name, SP_PARAMETERS[name], True)
        case 32:
            return shown(f"attack_state_{about}", f"Attack State {about:04}")
        case 33:
            return shown("attack_speed", "Attack Speed", whole=True)
        case 34:
            return shown("attack_times", "Attack Times +", whole=True)
        case 61 if value > 0:  # each is rolled by itself, so those with different odds cannot be added up
            return Trait(f"extra_actions_{min(round(value * 100), 100)}", 1)
        case 62 | 64 if name := nth(_FLAGS if code == 62 else _ABILITIES, about):
            return Trait(name, 1)
    return Trait(_COUNTED[code].format(about), 1) if code in _COUNTED else None


class Traits:
    """The traits of all that the world uses."""

    def __init__(self, entries: Iterable[Entry], asked_for: Iterable[str]) -> None:
        self._of = {entry: list(traits_of(entry)) for entry in entries}
        self.holders: dict[str, list[Entry]] = defaultdict(list)  # by attribute, once for each trait
        for entry, traits in self._of.items():
            for trait in traits:
                self.holders[trait.attribute].append(entry)
        named = {name: name in SP_PARAMETERS for name in asked_for if name in EX_PARAMETERS | SP_PARAMETERS}
        self._read: dict[str, bool] = dict.fromkeys(("hit_rate", "evasion", "critical"), False) | named
        self._bearers: dict[Node, tuple[Entry, ...]] = {}
        self._present = {*self.holders, *self._read}

    def __contains__(self, attribute: str) -> bool:
        return attribute in self._present

    def grant(self, attribute: str) -> None:
        """Notes that an effect gives this, even if no trait does."""
        self._present.add(attribute)

    def numbered(self, prefix: str, suffix: str = "") -> list[int]:
        """Each N for which someone has the attribute that is called so around N."""
        middles = (it.removeprefix(prefix).removesuffix(suffix) for it in self._present if it.startswith(prefix))
        return sorted(int(middle) for middle in middles if middle.isdecimal())

    def sum(self, whose: str, attribute: str) -> str:
        """A formula for traits that add up, or that are counted."""
        return self._formula(whose, attribute, False)

    def factor(self, whose: str, attribute: str) -> str:
        """A formula for traits that multiply."""
        return self._formula(whose, attribute, True)

    def _formula(self, whose: str, attribute: str, is_factor: bool) -> str:
        if attribute not in self._present:
            return str(int(is_factor))
        self._read[attribute] = is_factor
        return f"{whose}.{attribute}"

    def give_to(self, node: Node, *entries: Entry) -> None:
        """Notes that a character, a piece or a status has the traits of these entries."""
        self._bearers[node] = entries

    def write(self, out: Definitions, source: Source) -> None:
        """Declares the attributes that some rule has read, and gives each bearer its values or its changes."""
        for name, is_factor in self._read.items():  # a character of the world's own making never misses
            out.attribute(name, source, quiet="true", default="1" if is_factor or name == "hit_rate" else None)
        for node, entries in self._bearers.items():
            combined = list(self._combined(entries))
            if node.tag == "character":
                values = tag("character", **{"hit_rate": "0"} | {name: text for name, text, _ in combined})
                node.values |= place(values, node.source).values
                if any(name in node.values for name in ("max-life", "max-mp")):  # they read the rates, so go last
                    node.values = dict(sorted(node.values.items(), key=lambda it: it[0] in ("max-life", "max-mp")))
            else:
                changes = (
                    change(name, **{"multiply" if is_factor else "by": text}) for name, text, is_factor in combined
                )
                node.children += [place(each, node.source) for each in changes]

    def _combined(self, entries: Iterable[Entry]) -> Iterator[tuple[str, str | Value, bool]]:
        alike = defaultdict(list)
        for trait in (trait for entry in entries for trait in self._of[entry]):
            if trait.attribute in self._read or trait.attribute in PARAMETERS:
                alike[trait.attribute].append(trait)
        for name, (first, *others) in alike.items():
            values = [it.value for it in (first, *others)]
            if first.source and not others:
                yield name, figure(first.value, first.source), first.is_factor
            else:
                yield name, percent(math.prod(values)) if first.is_factor else number(sum(values)), first.is_factor
