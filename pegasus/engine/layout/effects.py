"""Writes the rows of effects, and of the triggers, actions, statuses and items that hold them."""

from collections.abc import Iterable, Sequence

from pegasus.engine.layout import level
from pegasus.engine.layout.bytecode import as_bonus
from pegasus.engine.layout.codes import NONE, Aim, EffectKind, TriggerEvent, Use, Who, code_of, words
from pegasus.engine.layout.rows import Span
from pegasus.engine.layout.writer import Writer
from pegasus.world import model
from pegasus.world.formula.tree import Call, Formula, Read, walk_terms
from pegasus.world.model import Item

NO_TRIGGERS = 0  # `Level.trigger_lists` begins with an empty list for each event, which all without triggers share
_MOST_SIDES = 2048  # of a die that `dice.below` can roll


def write_effects(out: Writer, written: Iterable[model.Effect]) -> Span:
    return out.add("effects", (_effect_row(out, effect) for effect in written))


def _effect_row(out: Writer, effect: model.Effect) -> level.EffectRow:
    kind, ref, amount = _kind_ref_and_amount(out, effect)
    return level.EffectRow(
        kind=kind,
        plain=kind == EffectKind.DAMAGE and effect.who == "target" and effect.odds == model.ALWAYS,
        once=isinstance(effect, model.Let) and effect.once,
        who=code_of(Who, effect.who),
        ref=ref,
        amount=out.code(amount) if amount else out.site(effect.source, f"<{kind.name.lower()}>"),
        battles=out.code(effect.battles if isinstance(effect, model.Change) else None),
        condition=out.condition(effect.odds.condition),
        chance=out.chance(effect.odds.chance),
    )


def _kind_ref_and_amount(out: Writer, effect: model.Effect) -> tuple[EffectKind, int, Formula | None]:
    match effect:
        case model.Damage(amount):
            return EffectKind.DAMAGE, NONE, amount
        case model.Heal(amount):
            return EffectKind.HEAL, NONE, amount
        case model.Change(attribute, amount, replaces, battles):
            kind = EffectKind.SET if replaces else EffectKind.TIMED_CHANGE if battles else EffectKind.CHANGE
            return kind, out.attribute(attribute), amount
        case model.Let(slot, value):
            return EffectKind.LET, out.assembler.locals + slot, value
        case model.Apply(status):
            return EffectKind.APPLY, out.names.status(status), None
        case model.Cure(status):
            return EffectKind.CURE, out.names.status(status), None
        case model.Revive(share):
            return EffectKind.REVIVE, NONE, share
        case model.Give(item, count):
            return EffectKind.GIVE, out.names.item(item), count
        case model.Save(on_leaving):
            return EffectKind.SAVE_ON_LEAVING if on_leaving else EffectKind.SAVE_ARRIVAL, NONE, None
        case model.Restore():
            return EffectKind.RESTORE, NONE, None
        case model.Go(to):
            return EffectKind.GO, out.names.place(to) if to else NONE, None


def write_triggers(out: Writer, written: Iterable[model.Trigger], event: str) -> Span:
    """Writes those of the triggers that wait for `event`."""
    return out.add("triggers", (_trigger_row(out, trigger) for trigger in written if trigger.event == event))


def write_trigger_lists(out: Writer, written: Sequence[model.Trigger]) -> int:
    """Writes a list of triggers for each `TriggerEvent`, and returns the row of the first."""
    if not written:
        return NO_TRIGGERS
    return out.add("trigger_lists", [write_triggers(out, written, event) for event in words(TriggerEvent)]).start


def _trigger_row(out: Writer, trigger: model.Trigger) -> level.TriggerRow:
    once = out.reserve_columns("fired") if trigger.once else NONE
    if trigger.once and (trigger.event == "wiped" or any(isinstance(it, model.Restore) for it in trigger.effects)):
        out.add("lasting_onces", [once])
    return level.TriggerRow(
        event=code_of(TriggerEvent, trigger.event),
        label=out.names.trigger(trigger.name, trigger.quiet),
        condition=out.condition(trigger.odds.condition),
        chance=out.chance(trigger.odds.chance),
        effects=write_effects(out, trigger.effects),
        locals=1 + sum(isinstance(effect, model.Let) for effect in trigger.effects),
        once=once,
        repeat=trigger.repeat and bool(trigger.effects),
        all_allies=trigger.all_allies,
        site=out.site(trigger.source, f'<when event="{trigger.event}">').site,
    )


def action_row(out: Writer, written: model.Action) -> level.ActionRow:
    sides = out.world.settings.foe_targeting, out.world.settings.hero_targeting
    return level.ActionRow(
        aim=code_of(Aim, written.target),
        condition=out.condition(written.condition),
        targeting=out.add(
            "strategy_calls", (out.strategy_call("targeting", written.targeting or side) for side in sides)
        ).start,
        effects=write_effects(out, written.effects),
        costs=out.add(
            "costs", (level.CostRow(out.attribute(it.attribute), out.code(it.amount)) for it in written.costs)
        ),
        cooldown=out.code(written.cooldown),
        cooldown_column=out.reserve_columns("cooldowns") if written.cooldown else NONE,
        times=out.code(written.times, default_one=True),
        option=out.names.option("action", written.id),
        announced=not written.built_in,
        site=out.site(written.source, f"the action '{written.id}'").site,
    )


def can_row(out: Writer, written: model.Can) -> level.CanRow:
    action = out.world.actions[written.action]
    conditions = [condition for condition in (action.condition, written.odds.condition, written.prefer) if condition]
    # A live attack may roll dice, but the built-in strike's condition reads it once, not once for each candidate.
    rolled = [it for it in conditions if out.rolls(it) and not (action.built_in and it is action.condition)]
    same_for_all = not (rolled or any(map(_reads_target, conditions)))
    once_for_free = not (action.costs or action.cooldown or action.times)
    always = written.odds == model.ALWAYS and not written.prefer
    return level.CanRow(
        action=out.names.action(written.action),
        condition=out.condition(written.odds.condition),
        prefer=out.condition(written.prefer),
        chance=out.chance(written.odds.chance),
        use=_use_bits(written.use),
        free=written.free,
        forced=written.forced,
        lucky=written.odds.chance is not None,
        simple=same_for_all and once_for_free and action.target == "enemy" and always,
        same_for_all=same_for_all,
    )


def plain_strike_row(out: Writer, strike: level.CanRow) -> level.PlainStrike:
    """The shortcut needs the built-in `attack`, no live attack or defense, and two bonuses that each fit a `Bonus`."""
    action, world, nothing = out.rows["actions"][strike.action], out.world, level.Bonus(0, 0)
    more, less = as_bonus(world.settings.attack_bonus), as_bonus(world.settings.defense_bonus)
    as_built_in = world.actions[model.STRIKE].built_in and world.live.isdisjoint(("attack", "defense"))
    if as_built_in and more and less and max(more.sides, less.sides) <= _MOST_SIDES:
        return level.PlainStrike(True, action.targeting, out.rows["effects"][action.effects.start].amount, more, less)
    return level.PlainStrike(False, action.targeting, out.code(None), nothing, nothing)


def write_cans(out: Writer, written: Iterable[model.Can]) -> Span:
    return out.add("cans", (can_row(out, each) for each in written))


def _reads_target(formula: Formula) -> bool:
    return any(
        (isinstance(part, Read) and part.subject == "target")
        or (isinstance(part, Call) and part.function == "target.has")
        for part in walk_terms(formula)
    )


def _use_bits(occasions: Iterable[str]) -> int:
    return sum(code_of(Use, occasion) for occasion in occasions)


def status_row(out: Writer, written: model.Status) -> level.StatusRow:
    return level.StatusRow(
        turns=out.code(written.turns, default_one=True),
        battles=out.code(written.battles, default_one=True),
        counts_turns=written.turns is not None,
        counts_battles=written.battles is not None,
        skips_turn=written.skips_turn,
        changes=write_effects(out, written.changes),
        held=out.reserve_columns("held_changes", len(written.changes)),
        triggers=write_trigger_lists(out, written.triggers),
    )


def item_rows(out: Writer) -> list[level.ItemRow]:
    widest: dict[str, int] = {}  # the pieces for one slot share its columns
    for item in out.world.items.values():
        if item.slot:
            widest[item.slot] = max(widest.get(item.slot, 0), len(item.effects))
    slots = {
        slot: (out.reserve_columns("worn"), out.reserve_columns("held_changes", width))
        for slot, width in widest.items()
    }
    keys = set(out.rows["keys"])
    return [
        _item_row(out, item, *(slots[item.slot] if item.slot else (NONE, 0)), row in keys)
        for row, item in enumerate(out.world.items.values())
    ]


def _item_row(out: Writer, item: Item, slot: int, held: int, opens_locks: bool) -> level.ItemRow:
    settings, hostile = out.world.settings, item.target in ("enemy", "all-enemies")
    doing = [effect for effect in item.effects if not isinstance(effect, model.Let)]
    healed = {effect.who if isinstance(effect, model.Heal) else None for effect in doing}
    heals_user = healed == {"self"} and item.target in ("ally", "self")
    return level.ItemRow(
        effects=write_effects(out, item.effects),
        condition=out.condition(item.condition),
        prefer=out.condition(item.prefer),
        option=out.names.option("item", item.id),
        aim=Aim.SELF if heals_user else code_of(Aim, item.target),
        targeting=out.strategy_call(
            "targeting", item.targeting or (settings.hero_targeting if hostile else settings.item_recipient)
        ),
        use=_use_bits(item.use) if item.effects or item.slot else 0,
        slot=slot,
        rank=item.rank,
        held=held,
        cans=write_cans(out, item.cans),
        triggers=write_trigger_lists(out, item.triggers),
        only_heals=heals_user or healed == {"target"},
        rolls=out.rolls(item.condition) or out.rolls(item.prefer),
        opens_locks=opens_locks,
    )
