"""The format as an XML Schema, with which editors complete and check world files and show a line of help."""

from collections.abc import Iterator, Mapping, Sequence

from lxml import etree
from lxml.builder import ElementMaker

from pegasus.world.names import keyword
from pegasus.world.readers.reader import Strategies
from pegasus.world.schema import ATTRIBUTES, FIGHTER_EVENTS, LIBRARIES, PLACE_EVENTS, TAGS, USES, WORLD_EVENTS, Field

_NAMESPACE = "http://www.w3.org/2001/XMLSchema"
_XS = ElementMaker(namespace=_NAMESPACE, nsmap={"xs": _NAMESPACE})
_ROOTS = ("world", *LIBRARIES)
_ID = r"[\p{L}\p{M}\p{N}_\-]+"
# For each kind of holder, the events that its <when> may wait for, and the XML attributes that it may not have.
_TRIGGERS = {
    "world": (WORLD_EVENTS, ("target",)),
    "place": (PLACE_EVENTS, ("side",)),
    "fighter": (FIGHTER_EVENTS, ("side", "target")),
}
_STRATEGY_KINDS = {"battle": "battle", "movement": "movement"} | dict.fromkeys(
    ("targeting", "hero-targeting", "foe-targeting", "item-recipient"), "targeting"
)
# The line of help for each tag, and for each `tag.attribute`.
_HINTS = {
    "world": "One level or campaign: a party, a map, and what stands in the way.",
    "world.start": "The place where a run begins. By default the first.",
    "world.goal": "The place, or places, where a run is won. By default the last.",
    "world.allow": "The codes of design faults that are meant, so that validate accepts them.",
    **dict.fromkeys(LIBRARIES, "The root of a file that worlds include. It may hold whatever a world may."),
    "include": "Reads definitions from another XML file, from a table, or from an RPG Maker project.",
    "include.file": "A path, relative to this file.",
    "include.as": "What each row of the table defines, table for one that lookup reads, or rpg-maker for a game.",
    "include.ignore": "The entries and plugins of an RPG Maker game whose not-imported warnings are dealt with.",
    "not-imported": "Something of a game that this world leaves out. Its note is shown as a warning.",
    "include.id": "What lookup calls the table.",
    "include.sheet": "Which sheet of a workbook to read.",
    "include.like": "The definition that fills in every row's blanks.",
    "column": "Says what a column of the table holds.",
    "column.name": "Its header in the table.",
    "column.is": "The attribute that it gives.",
    "column.part": "Which part to take of a cell such as 11 (2d8 + 2) or 4-8.",
    "table": "Figures for lookup to read. It is easier to keep them in a spreadsheet, and include that.",
    "row": "One row of the table. Its first cell is its key.",
    "row.id": "What paths call it.",
    "cell": "One figure of the row.",
    "cell.column": "The name of its column.",
    "cell.value": "A number, or any other formula.",
    "settings": "How the simulated player behaves, and how battles work.",
    "settings.runs": "How many times to play.",
    "settings.seed": "Another whole number gives other dice.",
    "settings.player": "Who makes the party's choices: script, expert, random or a plugin.",
    "settings.skill": "The share of choices that the player makes. The rest are made at random.",
    "settings.aim": "What the expert makes as large as it can, as a run ends.",
    "settings.hero-targeting": "Whom the heroes choose, as in lowest:life.",
    "settings.foe-targeting": "Whom the foes choose, as in highest:attack.",
    "settings.item-recipient": "Which of the eligible heroes gets an item.",
    "settings.attack-bonus": "Rolled for each strike, and added to it.",
    "settings.defense-bonus": "Rolled for each strike, and taken off it.",
    "settings.initiative": "The highest acts first, in initiative, rounds and declared battles.",
    "settings.speed": "How fast a gauge fills, in active-time battles.",
    "settings.head-start": "How full a gauge is at first, from 0 to 1.",
    "settings.ties": "Who goes first among fighters of equal initiative or speed.",
    "settings.reorder": "Whether speed and initiative are read again after every turn.",
    "settings.actions-per-turn": "How many actions a fighter takes in its turn, apart from free ones.",
    "settings.foes-aim-late": "Whether foes in a declared battle choose their targets only as they act.",
    "settings.damage-taken": "What the target really takes of a blow, which is called amount here.",
    "settings.currency": "The attribute that shops take.",
    "settings.turn-seconds": "How long a turn takes by the clock. self is whoever took it.",
    "settings.move-seconds": "How long it takes to go from one place to another.",
    "settings.step-seconds": "How long each of a place's steps takes.",
    "settings.max-turns": "A battle that is still undecided after this many turns is a stalemate.",
    "settings.max-moves": "After this many moves the party is lost. By default 1000, or 20 a place if that is more.",
    "settings.output": "The result's folder, below the working directory.",
    "settings.charts": "Which charts to draw: all, none or a list.",
    "param": "A name for a formula, to use in others.",
    "param.value": "The formula. It is worked out afresh at each use.",
    "attribute": "One more number that every character has, such as mana or gold.",
    "attribute.default": "The value for characters that give none. By default 0.",
    "attribute.min": "It never reads less than this.",
    "attribute.max": "It never reads more than this, as in 100 or self.max_mana.",
    "attribute.live": "Whether its formula is worked out anew at every reading.",
    "attribute.shared": "Whether the whole party has a single value.",
    "attribute.secret": "Whether it is hidden from the expert.",
    "character": "A hero, if it is in the party, or a foe. It also takes the declared attributes.",
    "character.life": "At 0 it is dead. Without any, it travels along and never fights.",
    "character.max-life": "Healing stops here. By default its first life.",
    "character.attack": "The strength of its strikes. At 0 it does not strike.",
    "character.defense": "Taken off each strike against it.",
    "character.agility": "By default, its initiative and its speed.",
    "carry": "An item that a hero starts with, or that a foe uses as its battle starts.",
    "carry.worn": "Whether the hero starts with this piece on, whoever the player is.",
    "loot": "An item to find in this place, or that this foe drops.",
    "team": "A named group of characters.",
    "party": "The heroes.",
    "party.team": "The id of a team, in place of members of its own.",
    "member": "A character in this group.",
    "member.ref": "The id of a character.",
    "item": "Spent if it has effects, worn if it has a slot, and otherwise a key.",
    "item.if": "Who may get it. Each candidate is target.",
    "item.use": "One or more occasions on which the party uses it.",
    "item.slot": "Any name, such as weapon. A fighter wears one item in each slot.",
    "item.rank": "It replaces a worn item of a lower rank.",
    "action": "Something to do with a turn. With the id attack, it replaces the built-in strike.",
    "action.if": "Who may be its target. With no one, the action is not taken.",
    "action.cooldown": "For how many of its next turns the actor cannot take it again.",
    "action.times": "How often the effects run, choosing a target each time.",
    "action.targets": "How many different targets it takes.",
    "action.hits": "How often the effects run on the same target.",
    "action.blind": "Whether its later times may be wasted on a random target who has fallen meanwhile.",
    "action.simultaneous": "Whether all its damage lands before any hit, hurt, kill or death fires.",
    "cost": "What the actor pays for this action.",
    "can": "An action of this fighter. It takes the first that is usable.",
    "can.action": "The id of an action.",
    "can.item": "The id of an in-battle item, in place of action. The hero then tries it only here in its list.",
    "can.weight": "Neighbours with weights are one draw among those that are usable.",
    "can.repeat": "Whether this free action is taken for as long as it is usable.",
    "can.if": "A further test of each candidate, which is target.",
    "can.forced": "Whether the script decides this one, for every player.",
    "can.free": "Whether the turn goes on down the list afterwards.",
    "can.use": "One or more occasions for the action.",
    "status": "A passing state, such as poison. Its changes and triggers hold while it lasts.",
    "status.turns": "For how many of the bearer's turns it lasts.",
    "status.battles": "For how many battles it lasts. Without this, it ends with the battle.",
    "status.rounds": "After how many ends of a round it wears off.",
    "status.lasts": "With run, it outlasts battles until it is cured.",
    "status.stacks": "How many of it a fighter may bear. Each has its own duration, changes and triggers.",
    "status.credit": "Whether its damage counts as dealt by whoever applied it.",
    "status.skips-turn": "Whether the bearer loses its turns.",
    "resist": "Scales the damage of some type, or the odds that a status takes hold.",
    "resist.factor": "The share that gets through: 0% is immune, and 200% is weak.",
    "when": "A trigger: effects that run when something happens to self.",
    "when.event": "What it waits for.",
    "when.side": "Whose trigger it is. By default everyone's.",
    "when.target": "One living hero, at random, or all of them.",
    "when.repeat": "Whether it fires again for as long as its if and chance hold.",
    "when.once": "Whether it fires only once a run, for each owner.",
    "damage": "Takes life, after resistances, the setting damage-taken and before-hurt triggers.",
    "heal": "Gives life back, as far as max_life.",
    "change": "Adds to an attribute, sets it or multiplies it.",
    "change.by": "How much to add.",
    "change.to": "The new value.",
    "change.multiply": "A factor. In a status or a worn item it holds for as long as they do.",
    "change.battles": "The change is taken back after this many battles.",
    "let": "Rolls a number, and names it for the effects below.",
    "let.name": "What formulas call it.",
    "let.value": "The formula to roll.",
    "let.once": "Whether one roll serves all the targets.",
    "apply": "Starts a status, or renews it.",
    "cure": "Ends a status.",
    "revive": "Brings back one of the dead.",
    "revive.share": "Its life, as a share of max_life.",
    "give": "Puts items in the party's bag.",
    "give.item": "The id of an item.",
    "give.count": "How many. A negative number takes them away.",
    "go": "Ends any battle without a win, and moves the party past all locks.",
    "go.to": "The id of a place. By default the previous one.",
    "save": "Keeps the party, its bag, the places and the locks, for a restore.",
    "restore": "Goes back to the latest save, or else to the start, and plays on with fresh dice.",
    "routine": "A named list of effects, for do to run.",
    "do": "Runs the effects of a routine.",
    "do.ref": "The id of a routine.",
    "do.who": "Who gets those of the routine's effects that do not say.",
    "absorb": "In a before-hurt trigger, takes this much off the blow.",
    "summon": "Adds fighters to the owner's side until the battle ends.",
    "summon.ref": "The id of a character.",
    "join": "Brings a hero into the party for the rest of the run.",
    "join.ref": "The id of a character.",
    "leave": "Takes a fighter out of play. It is neither alive nor dead, and drops nothing.",
    "stop": "Skips the effects below it, for this target.",
    "redirect": "Makes another fighter the target of the effects below it.",
    "redirect.who": "Among whom to look. The first who passes the if and the chance is the new target.",
    "swap": "For the effects below it, the target is self and self is the target.",
    "place": "A room, a field or any other stop on the map.",
    "place.respawn": "Whether its foes are rolled anew at every entry.",
    "place.seconds": "How long each visit takes, apart from its battles.",
    "place.steps": "How far the party walks at each visit.",
    "place.every": "The steps from one battle to the next, rolled anew each time.",
    "place.forced": "Whether the script makes every choice here, for every player.",
    "foe": "Whom the party meets here.",
    "foe.ref": "The id of a character.",
    "foe.team": "The id of a team, in place of ref.",
    "one-of": "Draws one of its options, by weight.",
    "nothing": "The option that gives nothing.",
    "exit": "A way to another place, and back.",
    "exit.to": "The id of a place.",
    "exit.one-way": "Whether there is no way back.",
    "exit.if": "From this end, the exit is open only while this holds.",
    "exit.weight": "Its odds, from this end, when the party chooses at random.",
    "offer": "An item that the party buys here if it can pay.",
    "offer.price": "What one costs, in the currency.",
    "offer.count": "The stock at each visit.",
    "offer.if": "The party buys only while this holds.",
    "choose": "A choice that the party is given here, after the loot.",
    "choose.draw": "How many of the options are offered, drawn by weight. By default all.",
    "choose.take": "How many of those the party takes.",
    "choose.optional": "Whether the party may take fewer.",
    "choose.repeat": "Whether it is offered at every visit, rather than once.",
    "option": "One thing to choose. Its effects are for the first living hero, unless who says otherwise.",
    "option.if": "It is offered only if this holds.",
    "option.weight": "Its odds of being drawn, against the other options.",
    "metric": "A figure of your own, for reports, expectations and tuning.",
    "metric.value": "The formula to read in each run. A comparison gives a share.",
    "metric.at": "A place, to read it on first arrival there. By default the run's end.",
    "metric.if": "Only the runs in which this holds count.",
    "metric.stat": "mean, sd, or a percentile such as p90.",
    "scenario": "A named set of changes to the world, chosen with --scenario.",
    "scenario.like": "The id of a scenario whose changes come first.",
    "set": "Changes one value of the world.",
    "set.path": "Which value, as in ogre.attack or foe.*.life.",
    "set.value": "What to put in its place.",
    "set.add": "What to add to it.",
    "set.multiply": "What to multiply it by.",
    "expect": "How a metric is meant to come out. pegasus check tests it.",
    "expect.metric": "A metric, such as victory or place.vault.lethality.",
    "expect.min": "The least that will do, as in 40%.",
    "expect.max": "The most that will do. 0 means never.",
    "expect.scenario": "The scenario that this is about. By default the base world.",
    # These serve every tag that has no line of its own for the attribute.
    "*.id": "What the rest of the world calls it: letters, digits, _ and -.",
    "*.name": "Free text for reports.",
    "*.note": "A remark, which Pegasus ignores.",
    "*.format": "The version of the file format. By default 1.",
    "*.prefer": "A habit: the script takes this only while it holds. Other players may take it anyway.",
    "*.quiet": "Whether this is bookkeeping, which logs, default charts and explain leave out.",
    "*.like": "The id of a definition to take values and children from.",
    "*.extends": "Whether this adds to the definition that already has this id.",
    "*.ref": "The id of an item.",
    "*.count": "How many. It may be a formula, such as 2..4.",
    "*.amount": "How much, as a formula such as 2d6 + 1.",
    "*.attribute": "An attribute, built in or declared.",
    "*.status": "The id of a status.",
    "*.if": "Only if this condition holds.",
    "*.chance": "The odds, as in 30%.",
    "*.weight": "Its odds against the other options of a one-of.",
    "*.who": "Who gets the effect. By default the target, or in a trigger self.",
    "*.target": "Whom it is for.",
    "*.type": "One or more types of damage, such as fire. Any word will do.",
    "*.priority": "In a declared battle, a higher priority acts first.",
    "*.targeting": "How one candidate is chosen, as in lowest:life.",
    "*.requires": "The ids of the items that the party needs to pass.",
    "*.consumes": "Whether passing spends one of each, and leaves the lock open.",
    "*.battle": "How the order of turns is decided.",
    "*.foes-first": "Whether the foes open an alternating or phases battle, as in chance(30%).",
    "*.movement": "How the party picks an exit.",
}


def xsd(strategies: Strategies, attributes: Sequence[str] | None = None) -> str:
    """The schema, as ASCII so that it survives any shell.

    A character may have only the given `attributes`, or any at all if none are given.
    """
    types = _Types(strategies, attributes)
    schema = _XS.schema(
        _help("Pegasus world files. To write this anew: pegasus schema > pegasus.xsd"),
        *(_element(root, root) for root in _ROOTS),
        *(types.complex_type(tag, tag, spec.fields) for tag, spec in TAGS.items() if tag != "when"),
        *(types.complex_type("when", f"{holder}-when", _trigger_fields(holder)) for holder in _TRIGGERS),
    )
    return etree.tostring(schema, pretty_print=True).decode("ascii")


def hint(tag: str, attribute: str | None = None) -> str:
    if attribute is None:
        return _HINTS.get(tag, "")
    return _HINTS.get(f"{tag}.{attribute}") or _HINTS.get(f"*.{attribute}", "")


def _trigger_fields(holder: str) -> dict[str, Field]:
    events, excluded = _TRIGGERS[holder]
    fields = {name: field for name, field in TAGS["when"].fields.items() if name not in excluded}
    return fields | {"event": Field(required=True, keywords=events)}


class _Types:
    """Writes the XML Schema type of each tag and of each XML attribute."""

    def __init__(self, strategies: Strategies, attributes: Sequence[str] | None) -> None:
        self.strategies, self.attributes = strategies, attributes

    def complex_type(self, tag: str, name: str, fields: Mapping[str, Field]) -> etree._Element:
        holder = "world" if tag in _ROOTS else tag if tag in _TRIGGERS else "fighter"
        children = [_element(child, f"{holder}-when" if child == "when" else child) for child in TAGS[tag].children]
        return _XS.complexType(
            *([_XS.choice(*children, minOccurs="0", maxOccurs="unbounded")] if children else []),
            *(self.attribute(tag, written, field) for written, field in fields.items()),
            *(self.character_attributes() if tag == "character" else ()),
            name=name,
        )

    def character_attributes(self) -> Iterator[etree._Element]:
        """What a character takes beyond the schema's fields: the declared attributes, and the spelling `max_life`."""
        for id in self.attributes or ATTRIBUTES:
            if id not in TAGS["character"].fields and _is_xml_name(id):
                yield _XS.attribute(_help(hint("character", keyword(id)) or "Declared by this world."), name=id)
        if self.attributes is None:
            yield _XS.anyAttribute(namespace="##local", processContents="skip")

    def attribute(self, tag: str, name: str, field: Field) -> etree._Element:
        default = f" By default {field.default}." if field.default else ""
        values = self.values(tag, name, field)
        return _XS.attribute(
            _help(hint(tag, name) + default),
            *([] if values is None else [values]),
            {"name": name} | ({"use": "required"} if field.required else {}),
        )

    def values(self, tag: str, name: str, field: Field) -> etree._Element | None:
        """The type that says what an XML attribute may hold, or `None` if any text may do."""
        if field.keywords:
            return _offering(field.keywords, _any_of(field.keywords))
        if name == "use":
            uses = [use for use in USES if tag == "item" or use != "on-pickup"]
            return _offering(uses, f"[ ,]*({_any_of(uses)})([ ,]+({_any_of(uses)}))*[ ,]*")
        if name in _STRATEGY_KINDS:
            known = [(word, it.scored) for word, it in self.strategies[_STRATEGY_KINDS[name]].items()]
            pattern = "|".join(_any_of([word]) + " ?:.+" * scored for word, scored in known)
            return _offering([word + ":life" * scored for word, scored in known], pattern)
        if name == "stat":
            return _offering(("mean", "sd", "p50", "p90"), _any_of(["mean", "sd"]) + r"|[pP][0-9]{1,2}(\.[0-9]+)?")
        return _token(_XS.pattern(value=_ID)) if name == "id" else None


def _element(tag: str, type_name: str) -> etree._Element:
    return _XS.element(_help(hint(tag)), name=tag, type=type_name)


def _help(text: str) -> etree._Element:
    return _XS.annotation(_XS.documentation(text))


def _token(*facets: etree._Element) -> etree._Element:
    return _XS.simpleType(_XS.restriction(*facets, base="xs:token"))


def _offering(words: Sequence[str], pattern: str) -> etree._Element:
    """A type for which an editor offers the words, and accepts whatever matches the pattern."""
    offered = _token(*(_XS.enumeration(value=word) for word in words))
    return _XS.simpleType(_XS.union(offered, _token(_XS.pattern(value=pattern))))


def _any_of(words: Sequence[str]) -> str:
    """A pattern for any of the words, in any case and with `_` for `-`. XML Schema has no flag to ignore case."""
    return "|".join("".join(r"[\-_]" if it == "-" else f"[{it}{it.upper()}]" for it in word) for word in words)


def _is_xml_name(name: str) -> bool:
    """False for an id such as `x²`, which can be declared and changed, but is no name for an XML attribute."""
    try:
        etree.QName(name)
    except ValueError:
        return False
    return True
