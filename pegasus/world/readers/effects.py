"""Reads effects, and all that holds them: actions, statuses, items and triggers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from pegasus.world import limits
from pegasus.world.definitions import Action, Cost, Item, Status
from pegasus.world.effects import (
    ALWAYS,
    CHOSEN,
    Absorb,
    Apply,
    Change,
    Cure,
    Damage,
    Effect,
    Give,
    Go,
    Heal,
    Join,
    Leave,
    Let,
    Odds,
    Restore,
    Revive,
    Save,
    Steer,
    Summon,
    Trigger,
)
from pegasus.world.formula.scope import (
    ACTION,
    ACTOR,
    BEFORE_HURT,
    CHOOSER,
    HAZARD,
    HIT,
    ITEM,
    STATUS,
    TRIGGER,
    WALK,
    Scope,
)
from pegasus.world.formula.tree import Call, Formula, Local, Number, Read, Term
from pegasus.world.model import STRIKE, Settings
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node
from pegasus.world.problems import Source
from pegasus.world.readers.cans import read_cans
from pegasus.world.readers.reader import Reader, is_formula_name, name_of, read_optional_strategy
from pegasus.world.readers.resists import read_resists, read_types
from pegasus.world.schema import EFFECTS, FIGHTER_EVENTS, PLACE_EVENTS, USES, WORLD_EVENTS

_ZERO = Number(0)
_SCOPES_WITH_AMOUNT = {"before-hurt": BEFORE_HURT, "hit": HIT, "hurt": HIT, "walk": WALK}
_FOR_THE_OWNER = ("absorb", "summon", "join", "stop", "swap")  # these effects take no `who`


def read_actions(reader: Reader, settings: Settings, world_source: Source) -> dict[str, Action]:
    defined = {name: _action(reader, node) for name, node in reader.definitions["action"].items()}
    return {STRIKE: _strike(settings, world_source)} | defined


def _action(reader: Reader, node: Node) -> Action:
    target = reader.keyword(node, "target") or "enemy"
    if "targets" in node.values and (target == "self" or target.startswith(("all-", "whole-", "everyone"))):
        reader.refuse(node["targets"], "bad-value", f'there is no one to choose among with target="{target}"')
    is_weighted = keyword(node.text("targeting").partition(":")[0]) == "weighted"
    if "targeting" in node.values and target.startswith("random-") and not is_weighted:
        reader.refuse(node["targeting"], "bad-value", f"nobody chooses a {target}")
    if (blind := reader.flag(node["blind"])) and not target.startswith("random-"):
        reader.refuse(node["blind"], "bad-value", "only an action for a random-enemy or a random-ally can be blind")
    return Action(
        id=node.text("id"),
        name=name_of(node),
        source=node.source,
        effects=_read_effects(reader, node, ACTION),
        condition=reader.optional_formula(node, "if", ACTION),
        target=target,
        targeting=read_optional_strategy(reader, node, "targeting", ACTION),
        costs=tuple(
            Cost(reader.attribute(cost["attribute"]), reader.formula(cost["amount"], ACTOR))
            for cost in node.all("cost")
        ),
        cooldown=reader.optional_formula(node, "cooldown", ACTOR),
        times=reader.optional_formula(node, "times", ACTOR),
        targets=reader.optional_formula(node, "targets", CHOOSER),
        hits=reader.optional_formula(node, "hits", CHOOSER),
        blind=blind,
        simultaneous=reader.flag(node["simultaneous"]),
        priority=reader.optional_formula(node, "priority", CHOOSER),
    )


def _strike(settings: Settings, source: Source) -> Action:
    """The built-in action, which a fighter can take if `self.attack > 0`.

    Its damage is `self.attack + attack-bonus - target.defense - defense-bonus`.
    """
    attack = Read("self", "attack")
    blow: Term = attack
    for sign, term in ("+", settings.attack_bonus), ("-", Read("target", "defense")), ("-", settings.defense_bonus):
        if not (isinstance(term, Formula) and term.constant == 0):
            blow = Call(sign, (blow, term))
    armed, amount = (Formula(term, source, "the strike") for term in (Call(">", (attack, Number(0))), blow))
    return Action(STRIKE, STRIKE, source, (Damage(amount, source=source),), armed, built_in=True)


def read_statuses(reader: Reader) -> dict[str, Status]:
    return {name: _status(reader, node) for name, node in reader.definitions["status"].items()}


def _status(reader: Reader, node: Node) -> Status:
    changes, lasts_the_run = (
        _read_held_changes(reader, node, STATUS, "a status"),
        reader.keyword(node, "lasts") == "run",
    )
    if lasts_the_run and "battles" in node.values:
        reader.refuse(node["battles"], "bad-value", 'a status lasts either some battles or, with lasts="run", them all')
    if key(node.text("stacks")) in ("true", "false"):
        reader.refuse(node["stacks"], "bad-value", 'say how many a fighter can bear at once, such as stacks="99"')
    stacks = int(max((reader.constant(node["stacks"]) or 0) + limits.EPSILON, 0))
    if stacks > 1:
        reader.problems.count(limits.STACKS, stacks * (1 + len(changes)), node["stacks"].source)
    return Status(
        id=node.text("id"),
        name=name_of(node),
        turns=reader.optional_formula(node, "turns", STATUS),
        rounds=reader.optional_formula(node, "rounds", STATUS),
        battles=reader.optional_formula(node, "battles", STATUS),
        lasts_the_run=lasts_the_run,
        stacks=stacks,
        skips_turn=reader.flag(node["skips-turn"]),
        credit=reader.flag(node["credit"]),
        quiet=reader.flag(node["quiet"]),
        changes=changes,
        cans=tuple(read_cans(reader, node)),
        triggers=read_triggers(reader, node),
        resists=tuple(read_resists(reader, node)),
    )


def read_items(reader: Reader) -> dict[str, Item]:
    nodes = reader.definitions["item"]
    items = {name: _item(reader, node) for name, node in nodes.items()}
    slots = {item.slot: nodes[name] for name, item in items.items() if item.slot}
    if len(slots) > limits.SLOTS:
        reader.refuse(slots.popitem()[1]["slot"], "limit", f"a world may have at most {limits.SLOTS} slots")
    return items


def _item(reader: Reader, node: Node) -> Item:
    use, slot = reader.keywords(node["use"], USES), key(node.text("slot")) or None
    scope, target = replace(ITEM, in_battle="in-battle" in use), reader.keyword(node, "target") or "ally"
    if slot is None:
        for child in node.all("can") + node.all("when") + node.all("resist"):
            cause = f'only an item that is worn holds <{child.tag}>; give it a slot="..."'
            reader.problems.add(child.source, "unknown-tag", cause)
        if "rank" in node.values:
            reader.refuse(node["rank"], "missing-attribute", 'only a worn item has a rank; give it a slot="..."')
    elif target not in ("ally", "self"):
        reader.refuse(node["target"], "bad-value", "an item that is worn goes to one living hero")
    return Item(
        id=node.text("id"),
        name=name_of(node),
        effects=_read_held_changes(reader, node, scope, "a worn item") if slot else _read_effects(reader, node, scope),
        condition=reader.optional_formula(node, "if", scope),
        prefer=reader.optional_formula(node, "prefer", scope),
        target=target,
        targeting=read_optional_strategy(reader, node, "targeting", scope),
        use=use,
        slot=slot,
        rank=reader.constant(node["rank"]) or 0,
        priority=reader.optional_formula(node, "priority", CHOOSER),
        resists=tuple(read_resists(reader, node)),
        cans=tuple(read_cans(reader, node)),
        triggers=read_triggers(reader, node),
    )


def read_triggers(reader: Reader, owner: Node) -> tuple[Trigger, ...]:
    events = {"world": WORLD_EVENTS, "place": PLACE_EVENTS}.get(owner.tag, FIGHTER_EVENTS)
    return tuple(trigger for node in owner.all("when") for trigger in _trigger(reader, node, owner.tag, events))


def _trigger(reader: Reader, node: Node, owner: str, events: Sequence[str]) -> Iterator[Trigger]:
    """Yields the trigger, or nothing if its event is unknown."""
    event, side = reader.keyword(node, "event"), reader.keyword(node, "side")
    if event is None:
        return
    if event not in events:
        home = "a <place>" if event in PLACE_EVENTS else "the world" if event == "wiped" else "the world or a character"
        reader.refuse(node["event"], "bad-value", f"this trigger belongs in {home}")
    for name, home in ("side", "world"), ("target", "place"):
        if name in node.values and owner != home:
            reader.refuse(node[name], "bad-value", f"only a trigger of the {home} takes {name}; an effect takes who")
    if side == "foes" and event in ("start", "wiped", "move", "walk", "battle-won"):
        reader.refuse(node["side"], "bad-value", f"only heroes have the event '{event}'")
    scope = HAZARD if owner == "place" else _SCOPES_WITH_AMOUNT.get(event, TRIGGER)
    odds, repeat = reader.odds(node, scope), reader.flag(node["repeat"])
    if repeat and not {"if", "chance"} & node.values.keys():
        reader.refuse(node["repeat"], "missing-attribute", 'this would never stop; say for how long, with if="..."')
    all_allies = reader.keyword(node, "target") == "all-allies"
    effects, once = _read_effects(reader, node, scope), reader.flag(node["once"])
    name, quiet = name_of(node) or event, reader.flag(node["quiet"])
    yield Trigger(event, name, odds, effects, repeat, once, side, all_allies, node.source, quiet)


def read_option_effects(reader: Reader, option: Node) -> Trigger:
    effects = _read_effects(reader, option, replace(HAZARD, where="an option"))
    return Trigger(CHOSEN, name_of(option), ALWAYS, effects, False, False, None, False, option.source)


def _read_effects(reader: Reader, holder: Node, scope: Scope) -> tuple[Effect, ...]:
    return tuple(_EffectList(reader, holder).read(holder, scope, "self" if holder.tag == "when" else "target"))


class _EffectList:
    """Reads the effects of one action, item, trigger or option. Each `<do>` becomes the effects of its routine."""

    def __init__(self, reader: Reader, holder: Node) -> None:
        self.reader, self.slots = reader, count(1)
        self.open_routines: list[str] = []  # those being written out, outermost first
        self.follows_conflict = holder.tag == "option" or keyword(holder.text("event")) in ("battle-won", "cleared")

    def read(self, holder: Node, scope: Scope, default_who: str) -> Iterator[Effect]:
        reader = self.reader
        for node in (child for child in holder.children if child.tag in EFFECTS):
            reader.problems.count(limits.FROM_ROUTINES, holder.tag == "routine", node.source)
            who = "self" if node.tag in _FOR_THE_OWNER else reader.keyword(node, "who") or default_who
            if node.tag == "let":
                yield (let := _let(reader, node, scope, self.next_slot(node)))
                scope = scope.with_name(key(node.text("name")), Local(let.slot))
            elif node.tag == "do":
                yield from self.do(node, scope, who)
            elif node.tag == "save":
                yield Save(self.follows_conflict, source=node.source, who="self", odds=reader.odds(node, scope))
            elif node.tag == "restore":
                yield Restore(None, source=node.source, who="self", odds=reader.odds(node, scope))
            else:
                yield _effect(reader, node, scope, source=node.source, who=who, odds=reader.odds(node, scope))

    def next_slot(self, node: Node) -> int:
        if (slot := next(self.slots)) > limits.LETS:
            self.reader.problems.stop(
                node.source, f"an action, item or trigger may have at most {limits.LETS} of <let>"
            )
        return slot

    def do(self, node: Node, scope: Scope, who: str) -> Iterator[Effect]:
        """The `if` and `chance` are rolled once, into a `Let` without a name that each of the effects then tests."""
        reader, odds = self.reader, self.reader.odds(node, scope)
        if (name := reader.reference(node["ref"], "routine")) is None:
            return
        if name in self.open_routines:
            circle = " -> ".join([*self.open_routines[self.open_routines.index(name) :], name])
            reader.refuse(node["ref"], "cycle", f"a routine cannot run itself: {circle}")
            return
        if len(self.open_routines) == limits.ROUTINE_DEPTH:
            reader.problems.stop(node.source, f"routines may run one another at most {limits.ROUTINE_DEPTH} deep")
        passed = None
        if test := odds.condition or odds.chance:
            if reader.keyword(node, "who") in ("allies", "enemies"):
                cause = (
                    "a <do> tests its if and chance once, not for each of a group; put them on the routine's effects"
                )
                reader.refuse(node["who"], "bad-value", cause)
            passed = Local(self.next_slot(node))
            yield Let(passed.slot, _if_odds_hold(odds, replace(test, term=Number(1))), False, source=node.source)
        self.open_routines.append(name)
        for effect in self.read(reader.definitions["routine"][name], scope, who):
            yield _only_if(Formula(passed, node.source, "<do>"), effect) if passed else effect
        self.open_routines.pop()


def _only_if(test: Formula, effect: Effect) -> Effect:
    if isinstance(effect, Let):  # one that is rolled once must be ready for a later target that passes the test
        return effect if effect.once else replace(effect, value=_if_odds_hold(Odds(test), effect.value))
    own = effect.odds.condition
    both = replace(own, term=Call("and", (test, own))) if own else test
    return replace(effect, odds=replace(effect.odds, condition=both))


def _if_odds_hold(odds: Odds, value: Formula, otherwise: Term = _ZERO) -> Formula:
    for test in (odds.chance and Call("chance", (odds.chance,)), odds.condition):
        value = replace(value, term=Call("if", (test, value, otherwise))) if test else value
    return value


def _effect(reader: Reader, node: Node, scope: Scope, **common: Any) -> Effect:
    """Any effect but a `<let>`. `common` holds the fields that all effects have."""
    match node.tag:
        case "damage":
            return Damage(reader.formula(node["amount"], scope), read_types(reader, node), **common)
        case "heal":
            return Heal(reader.formula(node["amount"], scope), **common)
        case "apply" | "cure":
            return (Apply if node.tag == "apply" else Cure)(reader.reference(node["status"], "status") or "", **common)
        case "revive":
            return Revive(reader.formula(node["share"], scope, share=True), **common)
        case "give":
            return Give(reader.reference(node["item"], "item") or "", reader.formula(node["count"], scope), **common)
        case "go":
            return Go(reader.reference(node["to"], "place") if "to" in node.values else None, **common)
        case "absorb":
            if not scope.absorbs:
                reader.problems.add(node.source, "unknown-tag", '<absorb> belongs in a <when event="before-hurt">')
            return Absorb(reader.formula(node["amount"], scope), **common)
        case "summon":
            character = reader.reference(node["ref"], "character") or ""
            return Summon(character, reader.formula(node["count"], scope), **common)
        case "join":
            return Join(reader.reference(node["ref"], "character") or "", **common)
        case "leave":
            return Leave(**common)
        case "stop" | "redirect" | "swap":
            return Steer(node.tag, **common)
    return _change(reader, node, scope, **common)


def _change(reader: Reader, node: Node, scope: Scope, **common: Any) -> Change:
    by, to, factor = (reader.optional_formula(node, name, scope) for name in ("by", "to", "multiply"))
    battles = reader.optional_formula(node, "battles", scope)
    if [by, to, factor].count(None) != 2:
        cause = '<change> needs either by="..." or to="..." or multiply="..."'
        reader.problems.add(node.source, "missing-attribute", cause)
    elif to and battles:
        reader.refuse(node["to"], "bad-value", 'a change that will be taken back needs by="..."')
    elif factor and battles:
        reader.refuse(node["multiply"], "bad-value", 'to multiply for some battles, apply a <status battles="...">')
    amount = by or to or factor or reader.placeholder(node["attribute"])
    return Change(reader.attribute(node["attribute"]), amount, to is not None, battles, factor is not None, **common)


def _let(reader: Reader, node: Node, scope: Scope, slot: int) -> Let:
    name = node["name"]
    if not is_formula_name(name.text):
        reader.refuse(name, "bad-id", "this holds no '-' and must not read as a number, dice or a keyword")
    elif param := reader.definitions["param"].get(key(name.text)):
        reader.refuse(name, "duplicate", f"the param at {param.source} has this name too")
    if reader.keyword(node, "who") in ("allies", "enemies"):
        reader.refuse(node["who"], "bad-value", "a <let> names one number, not one for each of a group")
    value, odds = reader.formula(node["value"], scope), reader.odds(node, scope)
    # When its odds fail, the name keeps the value that it had.
    known = scope.terms_by_name.get(key(name.text))
    earlier: Term = known if isinstance(known, Local) else _ZERO
    return Let(slot, _if_odds_hold(odds, value, earlier), reader.flag(node["once"]), source=node.source)


def _read_held_changes(reader: Reader, holder: Node, scope: Scope, what: str) -> tuple[Change, ...]:
    """The changes of a status or a worn item, which hold for as long as it does. Messages call the holder `what`."""
    for node in holder.children:
        if node.tag in EFFECTS and node.tag != "change":
            reader.problems.add(node.source, "unknown-tag", f"{what} cannot hold <{node.tag}>; put it in a <when>")
        elif node.tag == "change":
            if node.text("who") and reader.keyword(node, "who") not in ("self", "target"):
                reader.refuse(node["who"], "bad-value", f"{what} changes only its bearer")
            for name in {"to", "battles"} & node.values.keys():
                reader.refuse(
                    node[name],
                    "bad-value",
                    f'this change lasts as long as {what}, and takes only by="..." or multiply="..."',
                )
            attribute = reader.attributes.get(node.text("attribute"))
            if "multiply" in node.values and attribute and (attribute.id == "life" or attribute.shared):
                kind = "a shared attribute" if attribute.shared else "life; multiply max_life"
                reader.refuse(node["multiply"], "bad-value", f"{what} cannot hold a factor on {kind}")
    return tuple(effect for effect in _read_effects(reader, holder, scope) if isinstance(effect, Change))
