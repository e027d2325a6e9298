"""Turns a world into tables."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pegasus.engine.tables import level
from pegasus.engine.tables.bytecode import Assembler
from pegasus.engine.tables.codes import LIFE, NONE, EffectKind
from pegasus.engine.tables.names import Names
from pegasus.engine.tables.rows import Array, Span, columns
from pegasus.world import limits, model
from pegasus.world.formula.tree import Call, Formula, Number, Read, Term

_ZERO = Number(0)


@dataclass(frozen=True)
class Tables:
    names: Names
    level: dict[str, Array]
    cells: Array
    sites: tuple[Formula, ...]
    strategies: tuple[tuple[str, str], ...]  # the kind and name of each that `level.Choice` refers to


def build(world: model.World) -> Tables:
    builder = _Builder(world)
    builder.fill()
    arrays = {name: np.array(builder.rows[name], layout) for name, (layout, _) in columns(level.Level).items()}
    assembler = builder.assembler
    return Tables(builder.names, arrays, np.array(assembler.cells), tuple(assembler.sites), tuple(builder.strategies))


def stream_key(*ids: object) -> np.uint64:
    """Streams are keyed by ids, not by position, so an edit elsewhere leaves these dice alone."""
    return np.uint64(int.from_bytes(hashlib.blake2b(" ".join(map(str, ids)).encode(), digest_size=8).digest()))


class _Builder:
    def __init__(self, world: model.World) -> None:
        self.world, self.names = world, Names(world)
        self.assembler = Assembler(self.names)
        self.code, self.condition = self.assembler.assemble, self.assembler.assemble_condition
        self.rows: dict[str, list[Any]] = {name: [] for name in columns(level.Level)}
        self.rows["code"] = self.assembler.code
        self.strategies: list[tuple[str, str]] = []
        self.locks: dict[int, int] = {}  # by identity: equal locks on two doors are still two locks
        self.nothing = self.code(Formula(_ZERO, world.source, "the world"))

    def fill(self) -> None:
        self.add("characters", map(self.character, self.world.characters.values()))
        self.add("party", self.party())
        self.add("places", [self.place(key, place) for key, place in self.world.places.items()])
        keys = set(self.rows["keys"])
        self.add("items", [self.item(item, row in keys) for row, item in enumerate(self.world.items.values())])
        self.add("rules", [self.rules(strike=self.add("actions", [self.strike()]).start)])

    def add(self, table: str, rows: Iterable[Any]) -> Span:
        new = list(rows)
        self.rows[table] += new
        return Span(len(self.rows[table]) - len(new), len(self.rows[table]))

    def counted(self, entries: Iterable[model.Counted], row: Callable[[str], int]) -> Span:
        return self.add("counted", (level.Counted(row(entry.ref), self.code(entry.count)) for entry in entries))

    def character(self, character: model.Character) -> level.Character:
        stats = [
            level.Stat(self.names.attributes.index(name), code := self.code(value), code.end > code.start)
            for name, value in character.values
        ]
        return level.Character(
            stats=self.add("stats", stats),
            carries=self.counted(character.carries, self.names.item),
            drops=self.counted(character.drops, self.names.item),
            fights=character.fights,
        )

    def party(self) -> Iterable[level.Member]:
        fighting_first = sorted(self.world.party, key=lambda hero: not hero.fights)
        fighters = {hero: row for row, hero in enumerate(fighting_first)}
        repeats: Counter[int] = Counter()
        for hero in self.world.party:
            character = self.names.character(hero.character)
            key = stream_key("hero", hero.character, repeats[character])
            yield level.Member(character, fighters[hero], character * limits.FIGHTERS + repeats[character], key)
            repeats[character] += 1

    def item(self, item: model.Item, opens_locks: bool) -> level.Item:
        only_heals = all(isinstance(effect, model.Heal) for effect in item.effects)
        return level.Item(self.add("effects", map(self.effect, item.effects)), only_heals, opens_locks)

    def effect(self, effect: model.Effect) -> level.Effect:
        match effect:
            case model.Heal(amount):
                return level.Effect(EffectKind.HEAL, LIFE, self.code(amount), self.nothing)
            case model.Change(attribute, by, battles):
                kind = EffectKind.TIMED_CHANGE if battles else EffectKind.CHANGE
                lasts = self.code(battles) if battles else self.nothing
                return level.Effect(kind, self.names.attributes.index(attribute), self.code(by), lasts)

    def strike(self) -> level.Action:
        """The built-in action: `<damage amount="self.attack + attack_bonus - target.defense - defense_bonus"/>`."""
        settings, attack = self.world.settings, Read("self", "attack")
        blow: Term = attack
        for sign, term in ("+", settings.attack_bonus), ("-", Read("target", "defense")), ("-", settings.defense_bonus):
            if not (isinstance(term, Formula) and term.constant == 0):
                blow = Call(sign, (blow, term))
        armed, amount = (Formula(term, self.world.source, "the strike") for term in (Call(">", (attack, _ZERO)), blow))
        damage = level.Effect(EffectKind.DAMAGE, LIFE, self.code(amount), self.nothing)
        return level.Action(self.condition(armed), self.add("effects", [damage]))

    def place(self, key: str, place: model.Place) -> level.Place:
        repeats: Counter[str] = Counter()
        foes = []
        for entry in place.foes:
            repeats[entry.ref] += 1
            members = self.counted(entry.members, self.names.character)
            foes.append(level.Foes(members, self.code(entry.count), stream_key(key, entry.ref, repeats[entry.ref])))
        return level.Place(
            foes=self.add("foes", foes),
            loot=self.counted(place.loot, self.names.item),
            exits=self.add("exits", (level.Exit(self.names.place(way.to), self.lock(way.lock)) for way in place.exits)),
            lock=self.lock(place.lock),
            is_goal=key in self.world.goals,
            key=stream_key(key),
        )

    def lock(self, lock: model.Lock | None) -> int:
        if lock is None:
            return NONE
        if id(lock) not in self.locks:
            keys = self.add("keys", map(self.names.item, lock.items))
            self.locks[id(lock)] = self.add("locks", [level.Lock(keys, lock.consumes)]).start
        return self.locks[id(lock)]

    def choice(self, kind: str, choice: model.Choice) -> level.Choice:
        self.strategies.append((kind, choice.strategy))
        return level.Choice(len(self.strategies) - 1, self.code(choice.score) if choice.score else self.nothing)

    def rules(self, strike: int) -> level.Rules:
        settings = self.world.settings
        return level.Rules(
            attributes=len(self.names.attributes),
            heroes=len(self.names.heroes),
            start=self.names.place(self.world.start),
            max_turns=settings.max_turns,
            max_moves=settings.max_moves,
            strike=strike,
            movement=self.choice("movement", settings.movement),
            battle=self.choice("battle", settings.battle),
            hero_targeting=self.choice("targeting", settings.hero_targeting),
            foe_targeting=self.choice("targeting", settings.foe_targeting),
            item_recipient=self.choice("targeting", settings.item_recipient),
            initiative=self.code(settings.initiative),
            speed=self.code(settings.speed),
            head_start=self.code(settings.head_start),
            foes_first=self.condition(settings.foes_first),
        )
