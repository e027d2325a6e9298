"""The rules that hold for every fighter: settings, attributes, TP, regeneration, rewards and walking."""

from collections.abc import Iterator

from pegasus.world import limits
from pegasus.world.importers.rpg_maker import actors, encounters, skills, states
from pegasus.world.importers.rpg_maker.battle import MAX_TP, Battle
from pegasus.world.importers.rpg_maker.hits import gain_tp
from pegasus.world.importers.rpg_maker.traits import PARAMETERS
from pegasus.world.importers.rpg_maker.writing import (
    NEVER,
    any_of,
    change,
    either,
    let,
    none_of,
    product,
    tag,
    total,
    when,
)
from pegasus.world.nodes import Node

FLOOR_DAMAGE = "floor-damage"  # a routine for `tiles` steps on a damage floor
RECOVER_ALL = "recover-all"  # a routine that does what the command of that name does
_STEPS_A_TURN = 20


def define_attributes(battle: Battle) -> None:
    for id, name in ("level", "level"), ("exp", "EXP"), ("mp", "MP"), ("tp", "TP"):
        battle.define(tag("attribute", id=id, name=name))
    battle.define(tag("attribute", id="max_mp", name="Max MP", default="self.mp"))
    for id in "magic_attack", "magic_defense", "luck":
        battle.define(tag("attribute", id=id, name=PARAMETERS[id]))
    battle.define(tag("attribute", id="gold", shared="true"))
    battle.counter("actor_id")
    for whose in "self", "target":  # a world's own formulas may read any of these
        for name in PARAMETERS:
            battle.parameter(whose, name)


def define_settings(battle: Battle) -> None:
    extra = total(*_extra_actions(battle))
    agility = battle.parameter("self", "agility")
    # The quickest hero fills a gauge in about one unit of time, and each gauge starts at up to half of its pace.
    pace = f"(sqrt({agility}) + 1) / (sqrt(party.agility / max(party.alive, 1)) + 1)"
    battle.define(
        tag(
            "settings",
            battle=battle.order,
            initiative="0" if battle.order == "declared" else battle.speed(),
            speed=f"sqrt({agility}) + 1" if battle.has_gauges else None,
            head_start=f"uniform(0, 0.5) * {pace}" if battle.has_gauges else None,
            hero_targeting="first",
            foe_targeting=skills.at_random(battle),
            foes_aim_late="true",
            actions_per_turn=None if extra == "0" else total("1", extra),
        )
    )


def _extra_actions(battle: Battle) -> Iterator[str]:
    for odds in battle.traits.numbered("extra_actions_"):
        count = battle.traits.sum("self", f"extra_actions_{odds}")
        most = min(len(battle.traits.holders[f"extra_actions_{odds}"]), limits.ACTIONS_PER_TURN)
        rolls = NEVER
        for nth in range(most, 0, -1):
            rolls = either(f"{count} >= {nth}", total(f"chance({odds}%)", rolls), NEVER)
        yield count if odds == 100 else rolls


def define_triggers(battle: Battle) -> None:
    fills = (change(first, to=battle.parameter("self", name)) for name, first in actors.FIRST_VALUES.items())
    battle.define(when("start", *fills, actors.note_level(battle), name="full strength", quiet="true"))
    if battle.counts_tp:
        _define_tp(battle)
    regenerates, regeneration = _regeneration(battle)
    battle.define(when(battle.end_of_turn, *regeneration, if_=regenerates, name="end of turn"))
    _define_rewards(battle)
    if "steps" in battle.wishes.words:
        _define_walking(battle)
    if FLOOR_DAMAGE in battle.wishes.text:
        each = f"floor({product('10', battle.traits.factor('target', 'floor_damage'))})"
        amount = f"min(tiles * {each}, target.life - {int(not battle.project.system.get('optFloorDeath'))})"
        battle.define(tag("routine", tag("damage", amount=amount), id=FLOOR_DAMAGE))
    if RECOVER_ALL in battle.wishes.text:
        cures = [tag("cure", who="allies", status=state.id) for state in battle.used.all("state")]
        refills = [
            change(first, who="allies", to=battle.parameter("target", name))
            for name, first in actors.FIRST_VALUES.items()
        ]
        battle.define(tag("routine", tag("revive", who="allies"), *cures, *refills, id=RECOVER_ALL))


def _define_tp(battle: Battle) -> None:
    loses_tp = none_of(battle.traits.sum("self", "preserves_tp"))
    battle.define(when("battle-start", change("tp", to="0..24"), if_=loses_tp, name="first TP", quiet="true"))
    battle.define(when("battle-won", change("tp", to="0"), if_=loses_tp, name="first TP", quiet="true"))
    share = f"{MAX_TP // 2} * amount / {battle.parameter('self', 'max_life')}"
    charge = gain_tp("self", product(share, battle.traits.factor("self", "tp_charge")))
    battle.define(when("hurt", charge, name="TP charge", quiet="true"))


def _regeneration(battle: Battle) -> tuple[str, list[Node]]:
    """Whether the fighter regenerates or is poisoned at all, and the effects of one turn of that."""
    life, mp, tp = (battle.traits.sum("self", f"{pool}_regeneration") for pool in ("hp", "mp", "tp"))
    tp, effects = tp if battle.counts_tp else NEVER, []
    if life != NEVER:
        most, spared = battle.parameter("self", "max_life"), int(not battle.project.system.get("optSlipDeath"))
        effects += [
            let("exact", f"{most} * {life}"),
            # The game rounds down even what falls short of a whole number by a rounding error, which `floor` forgives.
            let("gain", "floor(exact) - (floor(exact) > exact)"),
            tag("heal", amount=f"min(gain, {most} - self.life)", if_="gain > 0"),
            tag("damage", amount=f"min(-gain, self.life - {spared})", if_=f"gain < 0 and self.life > {spared}"),
        ]
    if mp != NEVER:
        most = battle.parameter("self", "max_mp")
        effects.append(change("mp", to=f"clamp(self.mp + floor({most} * {mp}), 0, {most})"))
    if tp != NEVER:
        effects.append(gain_tp("self", f"{MAX_TP} * {tp}"))
    return any_of(life, mp, tp), effects


def _define_rewards(battle: Battle) -> None:
    exp, gold = battle.counter("exp_won", shared=True), battle.counter("gold_won", shared=True)
    is_fresh = f"party.{exp} or party.{gold}"
    battle.define(
        when(
            "battle-start",
            change(exp, to="0"),
            change(gold, to="0"),
            side="heroes",
            if_=is_fresh,
            name="rewards",
            quiet="true",
        )
    )
    spoils = change(exp, who="enemies", by="self.exp"), change(gold, who="enemies", by="self.gold")
    battle.define(when("death", *spoils, side="foes", once="true", name="rewards", quiet="true"))
    battle.define(
        when(
            "battle-won",
            change("gold", by=product(f"party.{gold}", either(battle.party_has("gold_double"), "2", "1"))),
            change(gold, to="0"),
            change("exp", by=f"round({product(f'party.{exp}', battle.traits.factor('self', 'exp_rate'))})"),
            if_=none_of(encounters.has_escaped(battle)),
            name="victory",
        )
    )


def _define_walking(battle: Battle) -> None:
    """Every 20 steps are a turn's end. The walk goes from one of those to the next, since a state may end between."""
    regenerates, regeneration = _regeneration(battle)
    lasting = [state for state in battle.used.all("state") if not state["removeAtBattleEnd"]]
    stepped, timed = (
        [it for it in lasting if states.counts_steps(it)],
        [it for it in lasting if states.counts_turns(it)],
    )
    if regenerates == NEVER and not stepped and not timed:
        return
    ahead, walked = battle.counter("steps_ahead"), battle.counter("steps_walked")
    turns_end = regeneration + [change(state.param("turns_left"), by="-1") for state in timed]
    turns_end += [
        tag("cure", status=state.id, if_=f"self.{state.param('turns_left')} <= 0")
        for state in timed
        if state["autoRemovalTiming"] == states.TURN_END
    ]
    battle.define(tag("routine", *turns_end, id="turn-on-the-map"))
    battle.define(when("walk", change(ahead, to="amount"), name="walking", quiet="true"))
    left = {state: f"self.{state.param('steps_left')}" for state in stepped}
    battle.define(
        when(
            "walk",
            let("stride", f"min(self.{ahead}, {_STEPS_A_TURN} - mod(self.{walked}, {_STEPS_A_TURN}))"),
            change(ahead, by="-stride"),
            change(walked, by="stride"),
            *(change(state.param("steps_left"), by="-stride") for state in stepped),
            *(tag("cure", status=state.id, if_=f"{left[state]} < 0") for state in stepped),
            tag("do", ref="turn-on-the-map", if_=f"mod(self.{walked}, {_STEPS_A_TURN}) = 0"),
            *(tag("cure", status=state.id, if_=f"{left[state]} = 0") for state in stepped),
            *states.within_limits(battle, "self"),
            if_=f"self.{ahead} > 0",
            repeat="true",
            name="walking",
        )
    )
