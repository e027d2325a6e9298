"""The settings."""

from collections.abc import Mapping
from pathlib import PureWindowsPath

from pegasus.world import document as documents
from pegasus.world import limits
from pegasus.world.formula.scope import OPENING, PACE, RECIPIENT, STRIKE, Scope
from pegasus.world.model import Choice, Settings
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value
from pegasus.world.reading.reader import Reader, is_formula_name, words
from pegasus.world.schema import ATTRIBUTES

Strategies = Mapping[str, Mapping[str, bool]]  # by kind and name: whether a formula follows the name


def read_settings(reader: Reader, document: Node, strategies: Strategies) -> Settings:
    node = documents.settings(document)
    max_moves = node.get("max-moves") or Value("max-moves", str(documents.default_max_moves(document)), node.source)
    return Settings(
        runs=reader.whole(node["runs"], 1, limits.RUNS),
        seed=reader.whole(node["seed"], 0, limits.SEED),
        movement=_choice(reader, node["movement"], strategies["movement"]),
        battle=_choice(reader, node["battle"], strategies["battle"]),
        hero_targeting=_choice(reader, node["hero-targeting"], strategies["targeting"]),
        foe_targeting=_choice(reader, node["foe-targeting"], strategies["targeting"]),
        item_recipient=_choice(reader, node["item-recipient"], strategies["targeting"], RECIPIENT),
        attack_bonus=reader.formula(node["attack-bonus"], STRIKE),
        defense_bonus=reader.formula(node["defense-bonus"], STRIKE),
        initiative=reader.formula(node["initiative"], PACE),
        speed=reader.formula(node["speed"], PACE),
        head_start=reader.formula(node["head-start"], PACE),
        foes_first=reader.formula(node["foes-first"], OPENING, condition=True),
        max_turns=reader.whole(node["max-turns"], 1, limits.MAX_TURNS),
        max_moves=reader.whole(max_moves, 0, limits.MAX_MOVES),
        output=_output(reader, node.get("output")),
        charts=_charts(node["charts"]),
    )


def _choice(reader: Reader, value: Value, known: Mapping[str, bool], scope: Scope = STRIKE) -> Choice:
    written, colon, score = (part.strip() for part in value.text.partition(":"))
    name = keyword(written)
    if name not in known:
        reader.problems.unknown(value.source, "unknown-strategy", f"{value}: there is no such strategy", name, known)
    elif known[name] and score:
        return Choice(name, reader.formula(value, scope, text=_as_formula(reader, score)))
    elif known[name]:
        reader.refuse(value, "bad-value", f"say by what, as in {name}:life")
    elif colon:
        reader.refuse(value, "bad-value", f"nothing may follow '{name}'")
    return Choice(name)


def _as_formula(reader: Reader, score: str) -> str:
    """A bare name is the candidate's attribute, perhaps misspelt, unless it can only be a param."""
    word = key(score).replace("-", "_")
    misspelt = is_formula_name(score) and word not in reader.definitions["param"]
    return f"target.{word}" if word in ATTRIBUTES or misspelt else score


def _output(reader: Reader, value: Value | None) -> str | None:
    if value is None or not value.text:
        return None
    path = PureWindowsPath(value.text)  # takes either slash
    if path.anchor or ".." in path.parts or not path.parts:
        reader.refuse(value, "bad-value", "name a folder below the working directory; --out may lead anywhere")
    return path.as_posix()


def _charts(value: Value) -> tuple[str, ...] | None:
    names = tuple(map(keyword, words(value)))
    return None if names == ("all",) else () if names == ("none",) else names
