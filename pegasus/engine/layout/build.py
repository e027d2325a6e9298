"""Turns a world into the tables of `level.py`. `effects.py` writes the rows that hold effects."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np

from pegasus.engine.layout import cans, effects, level
from pegasus.engine.layout.capacity import Capacity, initial_capacity, room_for_summoned
from pegasus.engine.layout.codes import NONE, Op, TriggerEvent
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Array, Span, columns
from pegasus.engine.layout.writer import Writer, stream_key
from pegasus.world import definitions, limits, model
from pegasus.world.definitions import Can
from pegasus.world.effects import ALWAYS, Go, Join, Let, Restore, Save, Summon
from pegasus.world.formula.tree import Call, Formula, Number
from pegasus.world.model import SCRIPT, STRIKE
from pegasus.world.names import key


@dataclass(frozen=True, eq=False)
class Tables:
    """A world as the engine sees it, with what it takes to turn the engine's numbers back into words."""

    names: Names
    level: dict[str, Array]
    capacity: Capacity
    cells: Array  # `State.cells` as a chunk starts, with the formulas' constants in place
    sites: tuple[Formula, ...]  # the formulas that an error can point at
    strategies: tuple[tuple[str, str], ...]  # the kind and name of each strategy that a `StrategyCall` refers to
    widths: Counter[str]  # how many columns each table with a row for each fighter needs


def build(world: model.World, capacity: Capacity | None = None, lists_options: bool = False) -> Tables:
    """Without a `capacity`, the state is sized from what the world holds.

    `lists_options` has them listed even for a script that would go straight to its choice, so that they can be studied.
    """
    capacity, settings = capacity or initial_capacity(world), world.settings
    lists_options = lists_options or settings.player != SCRIPT or settings.skill < 1 or bool(world.banned)
    out = Writer(world, capacity.fighters)
    out.add("trigger_lists", [Span(0, 0)] * len(TriggerEvent))
    live = [name for name in world.attributes if name in out.worked_out]
    out.add("attributes", (_attribute_row(out, name, live) for name in world.attributes))
    lists_all = bool(settings.actions_per_turn) or any(cans.needs_listing(it.cans) for it in world.items.values())
    out.add("characters", [_character_row(out, key, it, live, lists_all) for key, it in world.characters.items()])
    out.add("party", _member_rows(out))
    places = _PlaceWriter(out, metrics := _write_metrics(out), lists_options)
    out.add("places", [places.place(key, place) for key, place in world.places.items()])
    out.add("items", effects.item_rows(out))
    out.add("actions", [effects.action_row(out, action) for action in world.actions.values()])
    out.add("statuses", [effects.status_row(out, name, status) for name, status in world.statuses.items()])
    out.add("can_statuses", (row for row, status in enumerate(world.statuses.values()) if status.cans))
    out.add("banned", (id in world.banned for id in out.names.options))
    out.add("rules", [_rules_row(out, metrics.get(None, Span(0, 0)))])
    arrays = {name: np.array(out.rows[name], layout) for name, (layout, _) in columns(level.Level).items()}
    cells, sites = np.array(out.assembler.cells), tuple(out.assembler.sites)
    return Tables(out.names, arrays, capacity, cells, sites, tuple(out.strategies), out.widths)


def _attribute_row(out: Writer, name: str, live: list[str]) -> level.AttributeRow:
    world, bounds = out.world, out.world.bounds.get(name, definitions.Bounds(None, None))
    far = (Formula(Number(sign * sys.float_info.max), world.source, "no bound") for sign in (-1, 1))
    low, high = (written or default for written, default in zip((bounds.low, bounds.high), far, strict=True))
    return level.AttributeRow(
        live=live.index(name) if name in live else NONE,
        shared=name in world.shared,
        modified=name in out.modified,
        bounded=name in world.bounds and name not in world.live,
        rolls=name in out.rolling,
        has_fixed_bounds=low.constant is not None and high.constant is not None,
        low=out.code(low if name in out.modified else None),
        high=out.code(high if name in out.modified else None),
        key=stream_key(key(name)),
    )


def _character_row(
    out: Writer, key: str, character: definitions.Character, live: list[str], lists_all: bool
) -> level.CharacterRow:
    stats = []
    for name, value in sorted(character.values, key=lambda each: each[0] not in character.live):
        code = out.code(None if name in character.live else value)  # a live attribute's cell holds the changes to it
        stats.append(level.StatRow(out.attribute(name), code, code.end > code.start))
    entries, values = _EntryWriter(out, key), dict(character.values)
    return level.CharacterRow(
        stats=out.add("stats", stats),
        live=out.add("formulas", (out.code(values[name] if name in character.live else None) for name in live)).start,
        carries=entries.counted(character.carries, out.names.item),
        drops=entries.counted(character.drops, out.names.item),
        cans=cans.write_cans(out, character.cans),
        triggers=effects.write_trigger_lists(out, character.triggers),
        resists=effects.write_resists(out, character.resists),
        fights=character.fights,
        has_listed_cans=lists_all or cans.needs_listing(character.cans),
    )


def _member_rows(out: Writer) -> Iterator[level.MemberRow]:
    """The members who fight come first among the fighters, so that the heroes are a plain range."""
    fighting_first = sorted(out.world.party, key=lambda hero: not hero.fights)
    fighters = {hero: row for row, hero in enumerate(fighting_first)}
    repeats: Counter[int] = Counter()
    for hero in out.world.party:
        character = out.names.character(hero.character)
        key = stream_key("hero", hero.character, repeats[character])
        yield level.MemberRow(
            character, fighters[hero], character * limits.FIGHTERS + repeats[character], key, hero.joins
        )
        repeats[character] += 1
    yield from [level.MemberRow(NONE, NONE, NONE, np.uint64(0), False)] * room_for_summoned(out.world)


def _write_metrics(out: Writer) -> dict[str | None, Span]:
    """Returns the rows of the metrics that are read at each place, and under `None` those read as a run ends."""
    rows: dict[str | None, list[level.MetricRow]] = {}
    for tally, (name, metric) in enumerate(out.world.metrics.items()):
        row = level.MetricRow(
            tally, out.code(metric.value), out.condition(metric.condition), stream_key("metric", name)
        )
        rows.setdefault(metric.at, []).append(row)
        out.add("ranked", [tally] if metric.needs_values else [])
    return {at: out.add("metrics", metrics) for at, metrics in rows.items()}


def _rules_row(out: Writer, end_metrics: Span) -> level.Rules:
    world, settings = out.world, out.world.settings
    heroes, foes = ([it for it in world.triggers if it.side in (None, side)] for side in ("heroes", "foes"))
    hero_triggers, foe_triggers = effects.write_trigger_lists(out, heroes), effects.write_trigger_lists(out, foes)
    strike = cans.can_row(out, Can(STRIKE, ALWAYS, False, frozenset()))
    events = {trigger.event for trigger in world.every_trigger()}
    resisted_types = _bits(resist.types for resist in out.rows["resists"])
    rules = level.Rules(
        attributes=len(world.attributes),
        heroes=len(world.heroes),
        members=len(world.party),
        start=out.names.place(world.start),
        max_turns=settings.max_turns,
        max_moves=settings.max_moves,
        strike=strike,
        strike_row=out.add("cans", [strike]).start,
        plain_strike=effects.plain_strike_row(out, strike),
        player=out.strategy_call("player", definitions.StrategyChoice(settings.player)),
        is_script=settings.player == SCRIPT,
        skill=settings.skill,
        aim=out.code(settings.aim),
        lists_options=not all(place.scripted for place in out.rows["places"]),
        initiative=out.code(settings.initiative),
        speed=out.code(settings.speed),
        head_start=out.code(settings.head_start),
        damage_taken=out.code(settings.damage_taken),
        sets_damage_taken=settings.damage_taken is not None,
        resisted_types=resisted_types,
        defends=bool(settings.damage_taken or resisted_types or "before-hurt" in events),
        incoming=out.assembler.incoming,
        locals=out.assembler.locals,
        most_locals=1 + max((effect.slot for effect in world.effects() if isinstance(effect, Let)), default=0),
        currency=out.attribute(settings.currency) if settings.currency else NONE,
        option_ids=len(out.names.option_ids),
        slots=out.widths["worn"],
        events=_bits(1 << trigger.event for trigger in out.rows["triggers"]),
        hero_triggers=hero_triggers,
        foe_triggers=foe_triggers,
        item_uses=_bits(item.use for item in out.rows["items"]),
        can_uses=_bits(can.use for can in out.rows["cans"]),
        eventful_turns=any(item.cans for item in world.items.values())
        or "turn" in events
        or bool(settings.actions_per_turn),
        has_luck=any(can.lucky for can in out.rows["cans"]),
        has_clock=world.has_clock,
        turn_seconds=out.code(settings.turn_seconds),
        move_seconds=out.code(settings.move_seconds),
        step_seconds=out.code(settings.step_seconds),
        can_restore=any(isinstance(effect, Restore) for effect in world.effects()),
        saves_arrivals=any(isinstance(effect, Save) and not effect.on_leaving for effect in world.effects()),
        party_changes=out.names.party_changes,
        has_item_cans=any(can.item for can in world.every_can()),
        modified=bool(out.modified),
        counts_rounds=False,
        ends_turns="turn-end" in events or world.has_clock,
        random_ties=settings.random_ties,
        reorders=settings.reorder,
        actions_per_turn=out.code(settings.actions_per_turn, default_one=True),
        sets_actions_per_turn=settings.actions_per_turn is not None,
        prepares_heroes="start" in events or any(counted.worn for counted in out.rows["counted"]),
        foes_aim_late=settings.foes_aim_late,
        has_order_rules=settings.random_ties or settings.reorder,
        puts_off_blows=any(action.simultaneous for action in world.actions.values()),
        can_go=any(isinstance(effect, Go) for effect in world.effects()),
        end_metrics=end_metrics,
        no_rows=Span(0, 0),
    )
    # This comes last, since it looks through the code of every formula.
    return rules._replace(counts_rounds=True, eventful_turns=True, ends_turns=True) if _needs_rounds(out) else rules


def _needs_rounds(out: Writer) -> bool:
    world, places = out.world, out.rows["places"]
    has_newcomers = any(isinstance(effect, Summon | Join) for effect in world.effects())
    return (
        any(place.declared or (place.in_phases and has_newcomers) for place in places)
        or any(trigger.event in ("round-start", "round-end") for trigger in world.every_trigger())
        or any(status.rounds for status in world.statuses.values())
        or any(step.op == Op.BATTLE_ROUND for step in out.assembler.code)
    )


def _bits(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


class _EntryWriter:
    """Writes the foes and loot of one place or character. A `<one-of>` is rolled at the first of its entries."""

    def __init__(self, out: Writer, holder: str) -> None:
        self.out, self.holder = out, holder
        self._one_ofs: dict[definitions.OneOf, int] = {}

    def counted(self, entries: Iterable[definitions.Counted], row: Callable[[str], int]) -> Span:
        out = self.out
        rows = (level.CountedRow(row(it.ref), out.code(it.count), self.entry(it), it.worn) for it in entries)
        return out.add("counted", rows)

    def entry(self, entry: definitions.Entry) -> level.EntryRow:
        one_of, odds = entry.one_of, self.out.odds(entry.odds)
        if one_of is None:
            return level.EntryRow(odds, NONE, 0, False)
        picks = one_of not in self._one_ofs
        if picks:
            self._one_ofs[one_of] = self._one_of(one_of)
        return level.EntryRow(odds, self._one_ofs[one_of], entry.option, picks)

    def _one_of(self, one_of: definitions.OneOf) -> int:
        out = self.out
        weights = (
            replace(weight, term=Call("if", (condition, weight, Number(0)))) if condition else weight
            for weight, condition in zip(one_of.weights, one_of.conditions, strict=True)
        )
        options, key = out.add("formulas", map(out.code, weights)), stream_key(self.holder, "?", len(self._one_ofs))
        return out.add("one_ofs", [level.OneOfRow(out.odds(one_of.odds), options, key)]).start


class _PlaceWriter:
    """Writes places, with their foes, loot, exits, shops and choices."""

    def __init__(self, out: Writer, metrics: dict[str | None, Span], lists_options: bool) -> None:
        self.out, self.metrics, self.lists_options, settings = out, metrics, lists_options, out.world.settings
        self._locks: dict[int, int] = {}  # by identity: equal locks on two doors are still two locks
        self._battle, self._movement = (
            out.strategy_call("battle", settings.battle),
            out.strategy_call("movement", settings.movement),
        )
        self._foes_first = out.condition(settings.foes_first)

    def place(self, key: str, place: definitions.Place) -> level.PlaceRow:
        out, entries, repeats = self.out, _EntryWriter(self.out, key), Counter[str]()
        foes, battle = [], place.battle or out.world.settings.battle
        for each in place.foes:
            repeats[each.ref] += 1
            members, dice = entries.counted(each.members, out.names.character), (key, each.ref, repeats[each.ref])
            foes.append(level.FoesRow(members, out.code(each.count), entries.entry(each), stream_key(*dice)))
        return level.PlaceRow(
            foes=out.add("foes", foes),
            loot=entries.counted(place.loot, out.names.item),
            exits=out.add("exits", (self._exit(key, exit) for exit in place.exits)),
            offers=out.add("offers", map(self._offer, place.offers)),
            chooses=out.add("chooses", map(self._choose, place.chooses)),
            metrics=self.metrics.get(key, Span(0, 0)),
            hazards=effects.write_triggers(out, place.triggers, "enter"),
            rewards=effects.write_triggers(out, place.triggers, "cleared"),
            lock=self._lock(place.lock),
            is_goal=key in out.world.goals,
            respawn=place.respawn,
            scripted=place.forced or not self.lists_options,
            battle=out.strategy_call("battle", place.battle) if place.battle else self._battle,
            movement=out.strategy_call("movement", place.movement) if place.movement else self._movement,
            declared=battle.is_declared,
            in_phases=battle.strategy == "phases",
            foes_first=out.condition(place.foes_first) if place.foes_first else self._foes_first,
            seconds=out.code(place.seconds),
            steps=out.code(place.steps),
            every=out.code(place.every),
            has_steps=place.steps is not None,
            has_encounters=place.every is not None,
            key=stream_key(key),
        )

    def _exit(self, here: str, exit: definitions.Exit) -> level.ExitRow:
        out, rule = self.out, NONE
        conditions = [condition for condition in (exit.condition, exit.prefer) if condition]
        if conditions or exit.weight:
            row = level.ExitRule(
                condition=out.condition(exit.condition),
                prefer=out.condition(exit.prefer),
                weight=out.code(exit.weight, default_one=True),
                seen_from_afar=bool(conditions) and not any(map(out.rolls, conditions)),
            )
            rule = out.add("exit_rules", [row]).start
        option = out.names.option("exit", here, exit.to)
        return level.ExitRow(out.names.place(exit.to), self._lock(exit.lock), rule, option)

    def _offer(self, offer: definitions.Offer) -> level.OfferRow:
        out = self.out
        return level.OfferRow(
            item=out.names.item(offer.item),
            price=out.code(offer.price),
            stock=out.code(offer.count),
            condition=out.condition(offer.condition),
            prefer=out.condition(offer.prefer),
            option=out.names.option("offer", offer.item),
        )

    def _choose(self, choose: definitions.Choose) -> level.ChooseRow:
        out = self.out
        return level.ChooseRow(
            options=out.add("choose_options", map(self._option, choose.options)),
            draw=out.code(choose.draw or replace(choose.take, term=Number(len(choose.options)))),
            take=out.code(choose.take),
            optional=choose.optional,
            once=NONE if choose.repeat else out.reserve_columns("fired"),
        )

    def _option(self, option: definitions.Option) -> level.OptionRow:
        out = self.out
        return level.OptionRow(
            ref=out.names.option_id(option.id),
            option=out.names.option("option", option.id),
            label=out.names.trigger(option.trigger.name, False),
            condition=out.condition(option.condition),
            prefer=out.condition(option.prefer),
            weight=out.code(option.weight),
            effects=effects.write_effects(out, option.trigger.effects),
        )

    def _lock(self, lock: definitions.Lock | None) -> int:
        if lock is None:
            return NONE
        if id(lock) not in self._locks:
            keys = self.out.add("keys", map(self.out.names.item, lock.items))
            self._locks[id(lock)] = self.out.add("locks", [level.LockRow(keys, lock.consumes)]).start
        return self._locks[id(lock)]
