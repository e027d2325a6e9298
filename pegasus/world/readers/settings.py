"""Reads the settings, and the metrics that the designer defines."""

import re
from pathlib import PureWindowsPath

from pegasus.world import limits
from pegasus.world.formula.scope import (
    ACTIONS_PER_TURN,
    ARRIVAL,
    DAMAGE,
    END,
    INITIATIVE,
    OPENING,
    PACE,
    PLACE,
    RECIPIENT,
    STRIKE,
    TURN_TIME,
)
from pegasus.world.formula.tree import LOGICAL_OPERATORS, Call, Formula, Name, Term, walk_terms
from pegasus.world.model import Metric, Settings, World
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Node, Value, settings_node
from pegasus.world.problems import Problems
from pegasus.world.readers.reader import Reader, name_of, read_strategy, words
from pegasus.world.schema import OUTCOMES, RUN_TOTALS, TAGS, default_max_moves

_PERCENTILE = re.compile(r"p([0-9]{1,2}(?:\.[0-9]{1,6})?)")
# The operators and functions that give only 0 or 1.
_CONDITIONS = (*LOGICAL_OPERATORS, "chance", "self.has")


def read_settings(reader: Reader, document: Node, metrics: dict[str, Metric]) -> Settings:
    node, places = settings_node(document), len(document.all("place"))
    max_moves = node.get("max-moves") or Value("max-moves", str(default_max_moves(places)), node.source)
    return Settings(
        runs=reader.whole_number(node["runs"], 1, limits.RUNS),
        seed=reader.whole_number(node["seed"], 0, limits.SEED),
        player=read_strategy(reader, node["player"], "player").strategy,
        skill=_skill(reader, node["skill"]),
        aim=_aim(reader, node, metrics),
        movement=read_strategy(reader, node["movement"], "movement"),
        battle=read_strategy(reader, node["battle"], "battle"),
        hero_targeting=read_strategy(reader, node["hero-targeting"], "targeting"),
        foe_targeting=read_strategy(reader, node["foe-targeting"], "targeting"),
        item_recipient=read_strategy(reader, node["item-recipient"], "targeting", RECIPIENT),
        attack_bonus=reader.formula(node["attack-bonus"], STRIKE),
        defense_bonus=reader.formula(node["defense-bonus"], STRIKE),
        initiative=reader.formula(node["initiative"], INITIATIVE),
        speed=reader.formula(node["speed"], PACE),
        head_start=reader.formula(node["head-start"], PACE),
        foes_first=reader.formula(node["foes-first"], OPENING, condition=True),
        random_ties=reader.keyword(node, "ties") == "random",
        reorder=reader.flag(node["reorder"]),
        actions_per_turn=reader.optional_formula(node, "actions-per-turn", ACTIONS_PER_TURN),
        foes_aim_late=reader.flag(node["foes-aim-late"]),
        damage_taken=reader.optional_formula(node, "damage-taken", DAMAGE),
        currency=_currency(reader, node),
        turn_seconds=reader.optional_formula(node, "turn-seconds", TURN_TIME),
        move_seconds=reader.optional_formula(node, "move-seconds", PLACE),
        step_seconds=reader.optional_formula(node, "step-seconds", PLACE),
        max_turns=reader.whole_number(node["max-turns"], 1, limits.MAX_TURNS),
        max_moves=reader.whole_number(max_moves, 0, limits.MAX_MOVES),
        output=_output(reader, node.get("output")),
        charts=_charts(node["charts"]) if "charts" in node.values else None,
    )


def written_settings(document: Node) -> dict[str, Value]:
    """Each setting that is written or has a default in the schema."""
    node = settings_node(document)
    return {name: value for name in TAGS["settings"].fields if (value := node.get(name))}


def _aim(reader: Reader, node: Node, metrics: dict[str, Metric]) -> Formula:
    """It may name those of the designer's metrics that are a mean over the ends of all runs."""
    scope = END
    for name, metric in metrics.items():
        if not (metric.at or metric.condition or metric.quantile or metric.is_deviation):
            scope = scope.with_name(name, metric.value)
    return reader.optional_formula(node, "aim", scope) or Formula(Name("victory"), node.source, str(node["aim"]))


def check_aim(world: World, problems: Problems) -> None:
    aim = world.settings.aim
    if not world.has_clock and Name("minutes") in walk_terms(aim):
        cause = "the world has no clock, so minutes is always 0; set turn-seconds, or aim at turns"
        problems.add(aim.source, "bad-value", f"{aim.label}: {cause}")


def _skill(reader: Reader, value: Value) -> float:
    share = reader.constant(value)
    if share is not None and not 0 <= share <= 1:
        reader.refuse(value, "bad-value", "this is a share of the choices, from 0% to 100%; write 75% or 0.75")
    return 1.0 if share is None else share


def _currency(reader: Reader, node: Node) -> str | None:
    offers = [offer for place in reader.definitions["place"].values() for offer in place.all("offer")]
    if "currency" not in node.values:
        if not offers:
            return None
        if "gold" not in reader.attributes:
            cause = 'a shop needs money: declare <attribute id="gold" shared="true"/>, or set currency'
            reader.problems.add(offers[0].source, "unknown-attribute", cause)
            return None
    currency = reader.attributes.get(reader.attribute(node["currency"]))
    if currency and currency.live:
        reader.refuse(node["currency"], "bad-value", "a live attribute cannot be the currency")
    holders = [
        *reader.definitions["status"].values(),
        *(it for it in reader.definitions["item"].values() if it.text("slot")),
    ]
    for change in (change for holder in holders for change in holder.all("change") if "multiply" in change.values):
        if currency and reader.attributes.get(change.text("attribute")) == currency:
            reader.refuse(change["multiply"], "bad-value", "no factor can be held on the currency; change the prices")
    return currency.id if currency else None


def _output(reader: Reader, value: Value | None) -> str | None:
    if value is None or not value.text:
        return None
    path = PureWindowsPath(value.text)  # takes either slash
    if path.anchor or ".." in path.parts or not path.parts:
        reader.refuse(value, "bad-value", "name a folder below the working directory; --out may lead anywhere")
    return path.as_posix()


def _charts(value: Value) -> tuple[str, ...]:
    names = tuple(map(keyword, words(value)))
    return () if names == ("none",) else names


def read_metrics(reader: Reader) -> dict[str, Metric]:
    return {name: _metric(reader, node) for name, node in reader.definitions["metric"].items()}


def _metric(reader: Reader, node: Node) -> Metric:
    if key(node.text("id")) in (*OUTCOMES, *RUN_TOTALS, "turns-per-place"):
        reader.refuse(node["id"], "bad-id", "this metric is built in; choose another id")
    at = node.get("at")
    at_end = at is None or (key(at.text) == "end" and "end" not in reader.definitions["place"])
    scope = END if at_end else ARRIVAL
    value, stat = reader.formula(node["value"], scope), key(node["stat"].text)
    return Metric(
        id=node.text("id"),
        name=name_of(node),
        value=value,
        condition=reader.optional_formula(node, "if", scope),
        at=None if at_end else reader.reference(node["at"], "place"),
        quantile=None if stat in ("mean", "sd") else _quantile(reader, node["stat"]),
        is_share=stat == "mean" and is_condition(value),
        is_deviation=stat == "sd",
    )


def _quantile(reader: Reader, stat: Value) -> float | None:
    found = _PERCENTILE.fullmatch(key(stat.text))
    if found is None or float(found[1]) == 0:
        reader.refuse(stat, "bad-value", "write mean, sd, or a percentile between p0 and p100, such as p50 or p90")
        return None
    return float(f"{found[1]}e-2")


def is_condition(term: Term) -> bool:
    if isinstance(term, Formula):
        return is_condition(term.term)
    if isinstance(term, Call):
        return term.function in _CONDITIONS
    return isinstance(term, Name) and term.name in OUTCOMES
