"""Writes the rows of `<can>`s."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from pegasus.engine.layout import level
from pegasus.engine.layout.codes import NONE, Aim, Use, code_of
from pegasus.engine.layout.rows import Span
from pegasus.engine.layout.writer import Writer
from pegasus.world import definitions, model
from pegasus.world.effects import ALWAYS, Heal, Let
from pegasus.world.formula.tree import Call, Formula, Read, walk_terms
from pegasus.world.names import key

_NO_DRAW = Span(0, 0)


def write_cans(out: Writer, written: Sequence[definitions.Can], in_status: bool = False) -> Span:
    """Neighbours with weights are one draw, unless some are forced and some are not."""
    rows: list[level.CanRow] = []
    for (has_weight, _), each in groupby(written, lambda can: (can.weight is not None, can.forced)):
        neighbours, start = list(each), len(out.rows["cans"]) + len(rows)
        draw = Span(start, start + len(neighbours)) if has_weight else _NO_DRAW
        rows += [can_row(out, can, draw, in_status) for can in neighbours]
    return out.add("cans", rows)


def write_bag_can(out: Writer, item: definitions.Item) -> int:
    if "in-battle" not in item.use:
        return NONE
    can = definitions.Can(model.STRIKE, ALWAYS, False, frozenset(["in-battle"]), item=key(item.id))
    return write_cans(out, [can]).start


def needs_listing(cans: Iterable[definitions.Can]) -> bool:
    """Whether the script's quick way down the list cannot take one of these."""
    return any(can.item or can.weight or can.repeat for can in cans)


def can_row(out: Writer, written: definitions.Can, draw: Span = _NO_DRAW, in_status: bool = False) -> level.CanRow:
    action = out.world.actions[written.action]
    item = out.world.items[written.item] if written.item else None
    # A live attack may roll dice, but the built-in strike's condition reads it once, not once for each candidate.
    rules = [item.condition if item else None if action.built_in else action.condition, written.odds.condition]
    same_for_all = not any(it and (out.rolls(it) or _reads_target(it)) for it in (*rules, written.prefer))
    is_plain = not (item or action.costs or action.cooldown or action.times or action.targets or action.hits)
    always = written.odds == ALWAYS and not written.prefer
    return level.CanRow(
        action=out.names.action(written.action),
        item=out.names.item(item.id) if item else NONE,
        aim=item_aim(item) if item else code_of(Aim, action.target),
        option=out.names.option("item", item.id) if item else out.names.option("action", action.id),
        priority=out.code((item or action).priority),
        condition=out.condition(written.odds.condition),
        prefer=out.condition(written.prefer),
        chance=out.chance(written.odds.chance),
        use=use_bits(written.use) | _declared_bits(written, in_status),
        free=written.free,
        forced=written.forced,
        shunned=bool(written.prefer and written.prefer.constant == 0) and not any(map(out.rolls, rules)),
        lucky=written.odds.chance is not None,
        simple=same_for_all and is_plain and action.target == "enemy" and not action.simultaneous and always,
        same_for_all=same_for_all,
        rolls=any(map(out.rolls, rules)),
        repeat=written.repeat,
        weight=out.code(written.weight),
        draw=draw,
        site=out.site(written.source or out.world.source, '<can repeat="true">').site if written.repeat else 0,
    )


def _reads_target(formula: Formula) -> bool:
    return any(
        (isinstance(part, Read) and part.subject == "target")
        or (isinstance(part, Call) and part.function == "target.has")
        for part in walk_terms(formula)
    )


def use_bits(occasions: Iterable[str]) -> int:
    return sum(code_of(Use, occasion) for occasion in occasions)


def _declared_bits(can: definitions.Can, in_status: bool) -> int:
    if "in-battle" not in can.use:
        return 0
    return Use.FREE if can.free else Use.DECLARED | Use.FORCED_BY_STATUS * (in_status and can.forced)


def item_aim(item: definitions.Item) -> Aim:
    return Aim.SELF if _heals_its_user(item) else code_of(Aim, item.target)


def only_heals(item: definitions.Item) -> bool:
    return _heals_its_user(item) or _whom_it_heals(item) == {"target"}


def _heals_its_user(item: definitions.Item) -> bool:
    return _whom_it_heals(item) == {"self"} and item.target in ("ally", "self")


def _whom_it_heals(item: definitions.Item) -> set[str | None]:
    """The `who` of each `<heal>`, and `None` if the item does anything else."""
    return {it.who if isinstance(it, Heal) else None for it in item.effects if not isinstance(it, Let)}
