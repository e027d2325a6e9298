"""Writes the rows of effects, and of the triggers, actions, statuses and items that hold them."""

from collections.abc import Iterable, Sequence

from pegasus.engine.layout import level
from pegasus.engine.layout.bytecode import as_bonus
from pegasus.engine.layout.cans import item_aim, only_heals, use_bits, write_bag_can, write_cans
from pegasus.engine.layout.codes import NONE, Aim, Duration, EffectKind, TriggerEvent, Who, code_of, words
from pegasus.engine.layout.rows import Span
from pegasus.engine.layout.writer import Writer
from pegasus.world import definitions, model
from pegasus.world.definitions import Item
from pegasus.world.effects import (
    ALWAYS,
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
    Restore,
    Revive,
    Save,
    Steer,
    Summon,
    Trigger,
)
from pegasus.world.formula.tree import Formula, Number
from pegasus.world.schema import HOSTILE_TARGETS

NO_TRIGGERS = 0  # `Level.trigger_lists` begins with an empty list for each event, which all without triggers share
_MOST_SIDES = 2048  # of a die that `dice.below` can roll
_FOR_EVER = Number(1e15)  # battles
_REACH_THE_DEAD = (EffectKind.GIVE, EffectKind.GO, EffectKind.SUMMON, EffectKind.JOIN)
_SAVES = (EffectKind.SAVE_ARRIVAL, EffectKind.SAVE_ON_LEAVING, EffectKind.RESTORE)


def write_effects(out: Writer, written: Iterable[Effect], credit: bool = False) -> Span:
    return out.add("effects", (_effect_row(out, effect, credit) for effect in written))


def _effect_row(out: Writer, effect: Effect, credit: bool) -> level.EffectRow:
    (kind, ref, amount), chance = _kind_ref_and_amount(out, effect), effect.odds.chance
    if isinstance(effect, Apply) and effect.status in out.resisted:  # a resistance scales the chance itself
        amount, chance = chance or Formula(Number(1), effect.source, "<apply>"), None
    return level.EffectRow(
        kind=kind,
        plain=kind == EffectKind.DAMAGE and effect.who == "target" and effect.odds == ALWAYS and not credit,
        reaches_the_dead=kind in _REACH_THE_DEAD or kind in _SAVES,
        once=isinstance(effect, Let) and effect.once,
        who=code_of(Who, effect.who),
        ref=ref,
        amount=out.code(amount) if amount else out.site(effect.source, f"<{kind.name.lower()}>"),
        battles=out.code(effect.battles if isinstance(effect, Change) else None),
        condition=out.condition(effect.odds.condition),
        chance=out.chance(chance),
    )


def _kind_ref_and_amount(out: Writer, effect: Effect) -> tuple[EffectKind, int, Formula | None]:
    match effect:
        case Damage(amount, types):
            return EffectKind.DAMAGE, out.names.types(types), amount
        case Heal(amount):
            return EffectKind.HEAL, NONE, amount
        case Change(attribute, amount, multiplies=True):
            return EffectKind.MULTIPLY, out.attribute(attribute), amount
        case Change(attribute, amount, replaces, battles):
            kind = EffectKind.SET if replaces else EffectKind.TIMED_CHANGE if battles else EffectKind.CHANGE
            return kind, out.attribute(attribute), amount
        case Let(slot, value):
            return EffectKind.LET, out.assembler.locals + slot, value
        case Apply(status):
            return EffectKind.APPLY, out.names.status(status), None
        case Cure(status):
            return EffectKind.CURE, out.names.status(status), None
        case Revive(share):
            return EffectKind.REVIVE, NONE, share
        case Give(item, count):
            return EffectKind.GIVE, out.names.item(item), count
        case Save(on_leaving):
            return EffectKind.SAVE_ON_LEAVING if on_leaving else EffectKind.SAVE_ARRIVAL, NONE, None
        case Restore():
            return EffectKind.RESTORE, NONE, None
        case Go(to):
            return EffectKind.GO, out.names.place(to) if to else NONE, None
        case Absorb(amount):
            return EffectKind.ABSORB, NONE, amount
        case Summon(character, count):
            return EffectKind.SUMMON, out.names.character(character), count
        case Join(character):
            return EffectKind.JOIN, [member.character for member in out.world.party].index(character), None
        case Leave():
            return EffectKind.LEAVE, NONE, None
        case Steer(how):
            return code_of(EffectKind, how), NONE, None


def write_resists(out: Writer, written: Iterable[definitions.Resist]) -> Span:
    def row(resist: definitions.Resist) -> level.ResistRow:
        status = out.names.status(resist.status) if resist.status else NONE
        return level.ResistRow(out.names.types(resist.types), status, out.code(resist.factor))

    return out.add("resists", map(row, written))


def write_triggers(out: Writer, written: Iterable[Trigger], event: str, credit: bool = False) -> Span:
    """Writes those of the triggers that wait for `event`."""
    return out.add("triggers", (_trigger_row(out, trigger, credit) for trigger in written if trigger.event == event))


def write_trigger_lists(out: Writer, written: Sequence[Trigger], credit: bool = False) -> int:
    """Writes a list of triggers for each `TriggerEvent`, and returns the row of the first."""
    if not written:
        return NO_TRIGGERS
    return out.add(
        "trigger_lists", [write_triggers(out, written, event, credit) for event in words(TriggerEvent)]
    ).start


def _trigger_row(out: Writer, trigger: Trigger, credit: bool) -> level.TriggerRow:
    once = out.reserve_columns("fired") if trigger.once else NONE
    if trigger.once and (trigger.event == "wiped" or any(isinstance(it, Restore) for it in trigger.effects)):
        out.add("lasting_onces", [once])
    return level.TriggerRow(
        event=code_of(TriggerEvent, trigger.event),
        label=out.names.trigger(trigger.name, trigger.quiet),
        condition=out.condition(trigger.odds.condition),
        chance=out.chance(trigger.odds.chance),
        effects=write_effects(out, trigger.effects, credit),
        locals=1 + sum(isinstance(effect, Let) for effect in trigger.effects),
        once=once,
        repeat=trigger.repeat and bool(trigger.effects),
        all_allies=trigger.all_allies,
        site=out.site(trigger.source, f'<when event="{trigger.event}">').site,
    )


def action_row(out: Writer, written: definitions.Action) -> level.ActionRow:
    sides = out.world.settings.foe_targeting, out.world.settings.hero_targeting
    if written.target.startswith("random-"):
        sides = definitions.StrategyChoice("random"), definitions.StrategyChoice("random")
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
        targets=out.code(written.targets, default_one=True),
        hits=out.code(written.hits, default_one=True),
        picks=written.targets is not None or written.target.startswith("random-"),
        blind=written.blind,
        simultaneous=written.simultaneous,
        option=out.names.option("action", written.id),
        announced=not written.built_in,
        site=out.site(written.source, f"the action '{written.id}'").site,
    )


def plain_strike_row(out: Writer, strike: level.CanRow) -> level.PlainStrike:
    """The shortcut needs the built-in `attack`, a plain attack and defense, and bonuses that each fit a `Bonus`."""
    action, world, nothing = out.rows["actions"][strike.action], out.world, level.Bonus(0, 0)
    more, less = as_bonus(world.settings.attack_bonus), as_bonus(world.settings.defense_bonus)
    as_built_in = world.actions[model.STRIKE].built_in and out.worked_out.isdisjoint(("attack", "defense"))
    if as_built_in and more and less and max(more.sides, less.sides) <= _MOST_SIDES:
        return level.PlainStrike(True, action.targeting, out.rows["effects"][action.effects.start].amount, more, less)
    return level.PlainStrike(False, action.targeting, out.code(None), nothing, nothing)


def status_row(out: Writer, name: str, written: definitions.Status) -> level.StatusRow:
    battles = Formula(_FOR_EVER, out.world.source, "the run") if written.lasts_the_run else written.battles
    durations = Duration.TURNS * bool(written.turns) | Duration.ROUNDS * bool(written.rounds)
    return level.StatusRow(
        turns=out.code(written.turns, default_one=True),
        battles=out.code(battles, default_one=True),
        rounds=out.code(written.rounds, default_one=True),
        durations=durations | (Duration.BATTLES if battles else Duration.THIS_BATTLE),
        stacks=written.stacks,
        first_stack=out.reserve_columns("stack_states", written.stacks),
        skips_turn=written.skips_turn,
        credit=written.credit,
        resisted=name in out.resisted,
        has_cans=bool(written.cans),
        changes=write_effects(out, written.changes),
        held=out.reserve_columns("held_changes", written.stacks * len(written.changes)),
        forced_cans=write_cans(out, [can for can in written.cans if can.forced], in_status=True),
        cans=write_cans(out, [can for can in written.cans if not can.forced], in_status=True),
        triggers=write_trigger_lists(out, written.triggers, written.credit),
        resists=write_resists(out, written.resists),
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
    settings, hostile = out.world.settings, item.target in HOSTILE_TARGETS
    return level.ItemRow(
        effects=write_effects(out, item.effects),
        condition=out.condition(item.condition),
        prefer=out.condition(item.prefer),
        option=out.names.option("item", item.id),
        aim=item_aim(item),
        targeting=out.strategy_call(
            "targeting", item.targeting or (settings.hero_targeting if hostile else settings.item_recipient)
        ),
        use=use_bits(item.use) if item.effects or item.slot else 0,
        slot=slot,
        rank=item.rank,
        held=held,
        cans=write_cans(out, item.cans),
        triggers=write_trigger_lists(out, item.triggers),
        resists=write_resists(out, item.resists),
        in_bag=write_bag_can(out, item),
        only_heals=only_heals(item),
        rolls=out.rolls(item.condition) or out.rolls(item.prefer),
        opens_locks=opens_locks,
    )
