"""Finds what a world names of the project, and all that those entries lead to. Nothing else is imported."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pegasus.world.importers.rpg_maker.project import Entry, Project, missing
from pegasus.world.importers.rpg_maker.traits import ADD_SKILL, ATTACK_SKILL, ATTACK_STATE
from pegasus.world.importers.rpg_maker.writing import Definitions
from pegasus.world.names import key
from pegasus.world.nodes import Node

ATTACK, GUARD = 1, 2  # the skills of these two commands
KNOCKOUT = 1  # the state of the dead
ADD_STATE, LEARN_SKILL = 21, 43  # codes of effects
GOODS = ("item", "weapon", "armor")
STARTING_PARTY, PARTY_SIZE = "starting-party", 4
NAMED = re.compile(r"(?<![\w-])(actor|skill|item|weapon|armor|enemy|troop|state)[-_]([1-9][0-9]{0,5})(?![^\W_])")
_MAP = re.compile(r"map-([1-9][0-9]{0,5})")
_NAMES_NO_ENTRY = ("name", "note", "to", "at", "file", "ignore")
_LED_TO = {ATTACK_STATE: "state", ATTACK_SKILL: "skill", ADD_SKILL: "skill"}  # by the code of a trait


@dataclass(frozen=True)
class Wishes:
    """What a world's own tags and its overrides ask of the project."""

    text: str  # all that they say, in lower case
    words: frozenset[str]
    places: dict[Node, int]  # each place that is like a map, with that map's number

    @classmethod
    def of(cls, content: Sequence[Node], overrides: Sequence[str]) -> "Wishes":
        texts = list(overrides)
        for node in (node for top in content for node in top.walk()):
            skipped = _NAMES_NO_ENTRY if "extends" in node.values else (*_NAMES_NO_ENTRY, "id")
            texts += [f"{name} {value.text}" for name, value in node.values.items() if name not in skipped]
        text, places = key(" ".join(texts)), [node for node in content if node.tag == "place"]
        own = {key(place.text("id")): place for place in places if "extends" not in place.values}
        maps = {
            place: int(found[1])
            for place in places
            if (found := _MAP.fullmatch(like := key(place.text("like"))))
            and (like not in own or key(own[like].text("like")) == like)
        }
        words = {*re.findall(r"\w+", text), *re.findall(r"\w+", text.replace("-", "_"))}
        return cls(text, frozenset(words), maps)


class Selection:
    def __init__(self, project: Project, wishes: Wishes, out: Definitions) -> None:
        self.project, self.out = project, out
        self._entries: dict[tuple[str, int], Entry] = {}
        self.starting_party = starting_party(project) if STARTING_PARTY in wishes.text else []
        waiting = [project.need("skill", ATTACK, project.source), project.get("skill", GUARD), *self.starting_party]
        waiting += [project.get(kind, int(digits)) for kind, digits in dict.fromkeys(NAMED.findall(wishes.text))]
        waiting += [project.need("map", number, place["like"].source) for place, number in wishes.places.items()]
        while waiting:
            if (entry := waiting.pop()) and (entry.kind, entry.number) not in self._entries:
                self._entries[entry.kind, entry.number] = entry
                waiting += self._led_to(entry)
        self._entries.pop(("state", KNOCKOUT), None)  # being dead is no status
        self._entries = dict(sorted(self._entries.items()))

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def all(self, *kinds: str) -> list[Entry]:
        return [entry for entry in self if entry.kind in kinds]

    def get(self, kind: str, number: float) -> Entry | None:
        return self._entries.get((kind, int(number)))

    def effects(self, *codes: int) -> list[Any]:
        """The effects of these kinds that any skill or item has."""
        return [effect for entry in self.all("skill", "item") for effect in entry["effects"] if effect["code"] in codes]

    def _led_to(self, entry: Entry) -> Iterator[Entry | None]:
        if entry.kind == "actor":
            yield class_of(self.project, entry)
            yield from starting_gear(self.project, entry).values()
        for kind, number, field in _references(entry):
            if (found := self.project.get(kind, number)) is None and number:
                self.out.warn(entry.id, entry.at(field), f"{missing(kind, number)}, so this is left out")
            yield found


def _references(entry: Entry) -> Iterator[tuple[str, float, str]]:
    """The kind and the number of each entry that this one brings into play, and the field that names it."""
    if entry.kind in ("skill", "item"):
        kinds = {ADD_STATE: "state", LEARN_SKILL: "skill"}
        yield from ((kinds[it["code"]], it["dataId"], "Effects") for it in entry["effects"] if it["code"] in kinds)
    elif entry.kind == "troop":
        yield from (("enemy", member["enemyId"], "Members") for member in entry["members"] if not member["hidden"])
    elif entry.kind == "map":
        yield from (("troop", encounter["troopId"], "Encounters") for encounter in entry["encounterList"])
    else:
        yield from ((_LED_TO[it["code"]], it["dataId"], "Traits") for it in entry["traits"] if it["code"] in _LED_TO)
    if entry.kind == "class":
        yield from (("skill", learning["skillId"], "Skills to Learn") for learning in entry["learnings"])
    elif entry.kind == "enemy":
        yield from (("skill", action["skillId"], "Action Patterns") for action in entry["actions"])
        yield from ((kind, drop["dataId"], "Drop Items") for _, kind, drop in drops_of(entry))


def drops_of(enemy: Entry) -> Iterator[tuple[int, str, Any]]:
    """Each drop's position, its kind and the drop itself."""
    return ((at, GOODS[int(it["kind"]) - 1], it) for at, it in enumerate(enemy["dropItems"]) if it["kind"] in (1, 2, 3))


def starting_party(project: Project) -> list[Entry]:
    """Those of the first members who fight. The game passes over a number that has no actor."""
    actors = (project.get("actor", number) for number in dict.fromkeys(project.system["partyMembers"]))
    return [actor for actor in actors if actor][:PARTY_SIZE]


def class_of(project: Project, actor: Entry) -> Entry:
    return project.need("class", actor["classId"], actor.at("Class"))


def starting_gear(project: Project, actor: Entry) -> dict[int, Entry]:
    """What the actor has on at first, by slot. A piece that it may not wear is gone, as in the game."""
    innate = [actor, class_of(project, actor)]
    types = project.system.get("equipTypes")
    slots = len(types) - 1 if isinstance(types, list) else 5
    gear = {}
    for slot, number in enumerate(actor["equips"][:slots], 1):
        kind = "weapon" if _type_of_slot(slot, innate) == 1 else "armor"
        if isinstance(number, int) and (piece := project.get(kind, number)):
            gear[slot] = piece
    while unfit := next((slot for slot in gear if not _fits(gear[slot], slot, [*innate, *gear.values()])), None):
        del gear[unfit]
    return gear


def _has_trait(holders: Iterable[Entry], code: int, about: float) -> bool:
    return any((trait["code"], trait["dataId"]) == (code, about) for holder in holders for trait in holder["traits"])


def _type_of_slot(slot: int, holders: list[Entry]) -> int:
    """One who wields two weapons holds the second in place of a shield."""
    return 1 if slot == 2 and _has_trait(holders, 55, 1) else slot


def _fits(piece: Entry, slot: int, holders: list[Entry]) -> bool:
    may_wear = (51, piece["wtypeId"]) if piece.kind == "weapon" else (52, piece["atypeId"])
    is_sealed = _has_trait(holders, 54, piece["etypeId"])
    return _has_trait(holders, *may_wear) and not is_sealed and piece["etypeId"] == _type_of_slot(slot, holders)
