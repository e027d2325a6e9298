"""Every tag of a world file, with its XML attributes and children. Reading, paths and the XSD all follow it."""

from dataclasses import dataclass
from enum import Enum, auto

# A character's built-in attributes, as formulas, metrics and stored tables spell them.
ATTRIBUTES = ("life", "max_life", "attack", "defense", "agility")
DEFINITIONS = (
    "param",
    "attribute",
    "character",
    "team",
    "item",
    "action",
    "status",
    "routine",
    "table",
    "place",
    "metric",
    "scenario",
)
LIBRARIES = ("teams", "items", "library")  # the root tags of included files
LABELS = ("id", "name", "note")  # the XML attributes in which a word refers to nothing
EFFECTS = (
    *("damage", "heal", "change", "let", "apply", "cure", "revive", "give", "go", "save", "restore", "do"),
    *("absorb", "summon", "join", "leave", "stop", "redirect", "swap"),
)
WHO = ("target", "self", "allies", "enemies")
TARGETS = (
    "enemy",
    "all-enemies",
    "ally",
    "all-allies",
    "dead-ally",
    "self",
    "random-enemy",
    "random-ally",
    "all-dead-allies",
    "any-ally",
    "whole-side",
    "everyone",
)
HOSTILE_TARGETS = ("enemy", "all-enemies", "random-enemy")
USES = ("before-battle", "on-pickup", "on-entry", "in-battle")
FIGHTER_EVENTS = (
    *("start", "battle-start", "round-start", "turn", "turn-end", "round-end", "battle-won", "move", "walk"),
    *("before-hurt", "hit", "hurt", "kill", "death"),
)
WORLD_EVENTS = (*FIGHTER_EVENTS, "wiped")
PLACE_EVENTS = ("enter", "cleared")
EVENTS = (*WORLD_EVENTS, *PLACE_EVENTS)
OUTCOMES = ("victory", "defeat", "stuck", "stalemate", "lost")
RUN_TOTALS = ("turns", "places", "items", "deaths", "retries")
RUN_COUNTS = ("minutes", "retries", "battle_round")  # any formula in play may read these
_CONTENT = ("include", "settings", "party", "when", "expect", "not-imported", *DEFINITIONS)


class FieldKind(Enum):
    TEXT = auto()  # ids, references, keywords, free text
    FORMULA = auto()  # an override may add to it or multiply it
    CONDITION = auto()


@dataclass(frozen=True)
class Field:
    """One XML attribute of a tag."""

    kind: FieldKind = FieldKind.TEXT
    default: str | None = None
    required: bool = False
    keywords: tuple[str, ...] = ()  # the only values allowed; empty if any text may do


@dataclass(frozen=True)
class Tag:
    fields: dict[str, Field]
    children: tuple[str, ...]


def _tag(*children: str, **fields: Field) -> Tag:
    """A field's XML name has `-` for `_`, and loses the last `_` of `if_`. Every tag also takes a `note`."""
    return Tag({name.rstrip("_").replace("_", "-"): spec for name, spec in fields.items()} | {"note": _TEXT}, children)


def _definition(*children: str, **fields: Field) -> Tag:
    return _tag(*children, id=_REQUIRED, name=_TEXT, **fields, extends=_FALSE)


def _effect(**fields: Field) -> Tag:
    return _tag(**fields, who=Field(keywords=WHO), **_ODDS)


def _formula(default: str | None = None) -> Field:
    return Field(FieldKind.FORMULA, default)


_TEXT = Field()
_REQUIRED = Field(required=True)
_REQUIRED_FORMULA = Field(FieldKind.FORMULA, required=True)
_FALSE = Field(default="false", keywords=("true", "false"))
_COUNT = _formula("1")
_IF = Field(FieldKind.CONDITION)
_ODDS = {"if_": _IF, "chance": _formula("100%")}

TAGS: dict[str, Tag] = {
    "world": _tag(*_CONTENT, name=_TEXT, start=_TEXT, goal=_TEXT, allow=_TEXT, format=_TEXT),
    **{root: _tag(*_CONTENT, name=_TEXT, format=_TEXT) for root in LIBRARIES},
    "include": _tag(
        "column",
        file=_REQUIRED,
        as_=Field(keywords=("character", "item", "table", "rpg-maker")),
        sheet=_TEXT,
        like=_TEXT,
        id=_TEXT,
        ignore=_TEXT,
    ),
    "not-imported": _tag(),
    "column": _tag(name=_REQUIRED, is_=_REQUIRED, part=Field(keywords=("roll", "average", "low", "high"))),
    "table": _tag("row", id=_REQUIRED, name=_TEXT),
    "row": _tag("cell", id=_TEXT),
    "cell": _tag(column=_REQUIRED, value=_REQUIRED_FORMULA),
    "settings": _tag(
        runs=_formula("10000"),
        seed=_formula("0"),
        player=Field(default="script"),
        skill=_formula("100%"),
        aim=_formula("victory"),
        movement=Field(default="unvisited"),
        battle=Field(default="alternating"),
        hero_targeting=Field(default="random"),
        foe_targeting=Field(default="random"),
        item_recipient=Field(default="random"),
        attack_bonus=_formula("0"),
        defense_bonus=_formula("0"),
        initiative=_formula("self.agility"),
        speed=_formula("self.agility"),
        head_start=_formula("0"),
        foes_first=Field(FieldKind.CONDITION, "false"),
        ties=Field(default="first", keywords=("first", "random")),
        reorder=_FALSE,
        actions_per_turn=_formula("1"),
        foes_aim_late=_FALSE,
        damage_taken=_formula(),
        currency=Field(default="gold"),
        turn_seconds=_formula("0"),
        move_seconds=_formula("0"),
        step_seconds=_formula("0"),
        max_turns=_formula("10000"),
        max_moves=_formula(),
        output=_TEXT,
        charts=Field(default="all"),
    ),
    "param": _tag(id=_REQUIRED, name=_TEXT, value=_REQUIRED_FORMULA),
    "attribute": _tag(
        id=_REQUIRED,
        name=_TEXT,
        default=_formula(),
        live=_FALSE,
        shared=_FALSE,
        secret=_FALSE,
        quiet=_FALSE,
        min=_formula(),
        max=_formula(),
    ),
    # A character takes the world's declared attributes too.
    "character": _definition(
        *("carry", "loot", "one-of", "can", "when", "resist"),
        like=_TEXT,
        life=_formula(),
        max_life=_formula(),
        attack=_formula("0"),
        defense=_formula("0"),
        agility=_formula("1"),
    ),
    "carry": _tag(ref=_REQUIRED, count=_COUNT, worn=_FALSE),
    "loot": _tag(ref=_REQUIRED, count=_COUNT, **_ODDS, weight=_COUNT),
    "team": _definition("member"),
    "party": _tag("member", team=_TEXT, name=_TEXT),
    "member": _tag(ref=_REQUIRED, count=_COUNT),
    "item": _definition(
        *(*EFFECTS, "can", "when", "resist"),
        like=_TEXT,
        if_=_IF,
        prefer=_IF,
        target=Field(default="ally", keywords=TARGETS),
        targeting=_TEXT,
        use=Field(default="before-battle"),
        slot=_TEXT,
        rank=_formula("0"),
        priority=_formula("0"),
    ),
    "action": _definition(
        *("cost", *EFFECTS),
        like=_TEXT,
        if_=_IF,
        target=Field(default="enemy", keywords=TARGETS),
        targeting=_TEXT,
        cooldown=_formula("0"),
        times=_COUNT,
        targets=_COUNT,
        hits=_COUNT,
        simultaneous=_FALSE,
        blind=_FALSE,
        priority=_formula("0"),
    ),
    "cost": _tag(attribute=_REQUIRED, amount=_REQUIRED_FORMULA),
    "can": _tag(
        action=_TEXT,
        item=_TEXT,
        **_ODDS,
        prefer=_IF,
        weight=_formula(),
        forced=_FALSE,
        free=_FALSE,
        repeat=_FALSE,
        use=Field(default="in-battle"),
    ),
    "status": _definition(
        *("change", "when", "can", "resist"),
        like=_TEXT,
        turns=_formula(),
        rounds=_formula(),
        battles=_formula(),
        lasts=Field(default="battle", keywords=("battle", "run")),
        stacks=_COUNT,
        skips_turn=_FALSE,
        credit=_FALSE,
        quiet=_FALSE,
    ),
    "resist": _tag(type=_TEXT, status=_TEXT, factor=_REQUIRED_FORMULA),
    "when": _tag(
        *EFFECTS,
        event=Field(required=True, keywords=EVENTS),
        name=_TEXT,
        **_ODDS,
        side=Field(keywords=("heroes", "foes")),
        target=Field(keywords=("ally", "all-allies")),
        repeat=_FALSE,
        once=_FALSE,
        quiet=_FALSE,
    ),
    "damage": _effect(amount=_REQUIRED_FORMULA, type=_TEXT),
    "heal": _effect(amount=_REQUIRED_FORMULA),
    "change": _effect(attribute=_REQUIRED, by=_formula(), to=_formula(), multiply=_formula(), battles=_formula()),
    "let": _effect(name=_REQUIRED, value=_REQUIRED_FORMULA, once=_FALSE),
    "apply": _effect(status=_REQUIRED),
    "cure": _effect(status=_REQUIRED),
    "revive": _effect(share=_formula("100%")),
    "give": _effect(item=_REQUIRED, count=_COUNT),
    "go": _effect(to=_TEXT),
    "save": _tag(**_ODDS),
    "restore": _tag(**_ODDS),
    "do": _effect(ref=_REQUIRED),
    "routine": _definition(*EFFECTS),
    "absorb": _tag(amount=_REQUIRED_FORMULA, **_ODDS),
    "summon": _tag(ref=_REQUIRED, count=_COUNT, **_ODDS),
    "join": _tag(ref=_REQUIRED, **_ODDS),
    "leave": _effect(),
    "stop": _tag(**_ODDS),
    "redirect": _tag(who=Field(required=True, keywords=WHO[1:]), **_ODDS),
    "swap": _tag(**_ODDS),
    "place": _definition(
        *("foe", "loot", "one-of", "exit", "offer", "choose", "when"),
        like=_TEXT,
        requires=_TEXT,
        consumes=_FALSE,
        respawn=_FALSE,
        forced=_FALSE,
        battle=_TEXT,
        foes_first=_IF,
        movement=_TEXT,
        seconds=_formula("0"),
        steps=_formula("0"),
        every=_formula(),
    ),
    "foe": _tag(ref=_TEXT, team=_TEXT, count=_COUNT, **_ODDS, weight=_COUNT),
    "one-of": _tag("foe", "loot", "nothing", **_ODDS),
    "nothing": _tag(if_=_IF, weight=_COUNT),
    "exit": _tag(
        to=_REQUIRED, name=_TEXT, one_way=_FALSE, requires=_TEXT, consumes=_FALSE, if_=_IF, prefer=_IF, weight=_COUNT
    ),
    "offer": _tag(ref=_REQUIRED, price=_REQUIRED_FORMULA, count=_COUNT, if_=_IF, prefer=_IF),
    "choose": _tag("option", draw=_formula(), take=_COUNT, optional=_FALSE, repeat=_FALSE),
    "option": _tag(*EFFECTS, id=_REQUIRED, name=_TEXT, if_=_IF, prefer=_IF, weight=_COUNT),
    "metric": _tag(id=_REQUIRED, name=_TEXT, value=_REQUIRED, at=_TEXT, if_=_IF, stat=Field(default="mean")),
    "scenario": _tag("set", "settings", id=_REQUIRED, name=_TEXT, like=_TEXT),
    "expect": _tag(metric=_REQUIRED, min=_TEXT, max=_TEXT, scenario=_TEXT),
    "set": _tag(path=_REQUIRED, value=_TEXT, add=_TEXT, multiply=_TEXT),
}


def default_max_moves(places: int) -> int:
    """The one default that `TAGS` cannot hold, since it depends on the size of the map."""
    return max(1000, 20 * places)
