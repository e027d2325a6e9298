"""The design faults that lie in how a world is written, which only its document shows. `validate` reports them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pegasus.errors import Problem
from pegasus.world.effects import Damage
from pegasus.world.formula.parser import parse
from pegasus.world.formula.tree import Call, FormulaError, Number, Percent, Pool, walk_terms
from pegasus.world.model import STRIKE, World
from pegasus.world.names import key, keyword, suggest
from pegasus.world.nodes import Node, Value
from pegasus.world.readers.reader import words
from pegasus.world.schema import LABELS, TAGS, FieldKind

_MAY_BE_UNUSED = ("param", "character", "team", "item", "action", "status", "routine", "table")
# These values name a place, or the path that a <set> edits, so an id in one does not count as a use.
_NOT_USES = {("exit", "to"), ("go", "to"), ("world", "start"), ("world", "goal"), ("set", "path")}
_LARGE_FACTOR = 10
_IS = re.compile(r"(?<![.\w])is\s*\(\s*\W([\w-]+)", re.IGNORECASE)
_SOME_DICE = re.compile(r"d[\d%]", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"""[\s,:'"\u2018\u2019\u201c\u201d()+*/^=<>!.%\u2212\u00d7]+""")


def unused_definitions(world: World) -> Iterator[Problem]:
    """The definitions whose id is written nowhere else, not even in a scenario."""
    mentioned = {STRIKE}
    for node in world.document.walk():
        for name, value in node.values.items():
            if name not in LABELS and (node.tag, name) not in _NOT_USES:
                words = _BETWEEN_WORDS.split(key(value.text))
                mentioned.update(words, *(word.split("-") for word in words))  # a - may be in an id, or be a minus
    for node in world.document.children:
        if node.tag in _MAY_BE_UNUSED and key(node.text("id")) not in mentioned and _is_in_own_file(world, node):
            yield node.source.problem("unused", f"the {node.tag} {node.text('id')} is never used")


def unknown_types(world: World) -> Iterator[Problem]:
    """The types that a `<resist>` or an `is()` names, and no `<damage>` has. Any word loads as a type."""
    dealt = sorted({name for effect in world.effects() if isinstance(effect, Damage) for name in effect.types})
    for node in world.document.walk():
        for name, value in node.values.items():
            is_list = (node.tag, name) == ("resist", "type")
            named = words(value) if is_list else _IS.findall(value.text) if name not in LABELS else []
            for word in named:
                if key(word) not in dealt and _is_in_own_file(world, node):
                    yield value.source.problem(
                        "unknown-type", f"no <damage> has the type '{word}'{suggest(word, dealt)}"
                    )


def percent_amounts(world: World) -> Iterator[Problem]:
    """The percentages that stand where a count or an amount of life was probably meant, and factors that lack a %."""
    for node in world.document.walk():
        changes_life = node.tag == "change" and keyword(node.text("attribute")) in ("life", "max-life")
        life_amounts = ("amount",) if node.tag in ("heal", "damage") else ("by", "to") if changes_life else ()
        for name, value in node.values.items():
            if name == "count" and (share := _bare_percentage(value)) and share < 1:
                takes_chance = node.tag in ("foe", "loot", "give")
                fix = f'chance="{value.text}"' if takes_chance else f'count="chance({value.text})"'
                yield value.source.problem("percent-amount", f"{value} rounds down to 0; write {fix}")
            elif name in life_amounts and (share := _bare_percentage(value)):
                fix = f"for a share, write {value.text} * target.max_life"
                yield value.source.problem("percent-amount", f"{value} is just {share:g} life; {fix}")
            elif name == "factor" and value.text.strip().isdecimal() and (times := float(value.text)) > _LARGE_FACTOR:
                fix = f"write {times:g}% or, if you mean it, {times * 100:g}%"
                yield value.source.problem("percent-amount", f"{value} lets {times:g} times as much through; {fix}")


def dice_pools(world: World) -> Iterator[Problem]:
    """The rolls that were probably meant to count the dice that pass, and that do something else."""
    for node in world.document.walk():
        for name, value in node.values.items():
            field = TAGS[node.tag].fields.get(name)
            if (field is None or field.kind is FieldKind.FORMULA) and _SOME_DICE.search(value.text):
                may_be_a_test = node.tag in ("param", "let", "cell") or name in ("aim", "chance")
                if cause := _miscounted_dice(value.text, may_be_a_test):
                    yield value.source.problem("dice-pool", f"{value} {cause}")


def _miscounted_dice(text: str, may_be_a_test: bool) -> str | None:
    with suppress(FormulaError):
        match whole := parse(text):
            case Call(
                ">" | ">=" | "<" | "<=" | "=" as sign, (Call("dice", (Number(dice), Number(sides))), Number(face))
            ):
                if dice > 1 and face <= sides and not may_be_a_test:
                    fix = f"{dice:g}d{sides:g}cs{sign}{face:g}"
                    return f"compares the sum of the dice, and gives 0 or 1; to count those that pass, write {fix}"
            case Call(">" | ">=" | "=", (Pool(explodes=True, sides=faces), Number(face))) if face <= faces:
                return "compares the roll, and gives 0 or 1; a die explodes only on its highest face"
        for pool in walk_terms(whole):
            if (
                isinstance(pool, Pool)
                and pool.explodes
                and pool.counts
                and 0 < pool.least_to_pass <= pool.sides < pool.most_to_pass
            ):
                return "adds each further roll to the die that exploded, so exploding never makes more dice pass"
    return None


def unknown_fault_codes(world: World, codes: Sequence[str]) -> Iterator[Problem]:
    """An error for each word of the world's `allow` that is not among the `codes`."""
    for code in world.allowed:
        if code not in codes:
            message = f"{world.document['allow']}: there is no design fault '{code}'{suggest(code, codes)}"
            yield world.source.problem("bad-value", message)


def _is_in_own_file(world: World, node: Node) -> bool:
    """False for a table or a shared library, which is meant to hold more than one world needs."""
    main, file = Path(world.source.file), Path(node.source.file)
    return file == main or (main.name.lower() == "world.xml" and (file.parent, file.suffix) == (main.parent, ".xml"))


def _bare_percentage(value: Value) -> float | None:
    """The share, if the value is a percentage and nothing else."""
    with suppress(FormulaError):
        if value.text.rstrip().endswith("%") and isinstance(term := parse(value.text), Percent):
            return term.value
    return None
