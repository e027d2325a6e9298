"""What a skill or an item does to one target: whether it lands and on whom, its damage, and its effects."""

from collections.abc import Iterator
from typing import Any

from pegasus.world.importers.rpg_maker import encounters, states
from pegasus.world.importers.rpg_maker.battle import MAX_TP, Battle
from pegasus.world.importers.rpg_maker.javascript import UntranslatableError, translate
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.traits import PARAMETERS, nth
from pegasus.world.importers.rpg_maker.writing import (
    ALWAYS,
    NEVER,
    all_of,
    any_of,
    chance,
    change,
    either,
    let,
    none_of,
    product,
    rest_of,
    rounded,
    tag,
    total,
)
from pegasus.world.nodes import Node, Value

CERTAIN, PHYSICAL, MAGICAL = 0, 1, 2  # the types of hit
HP_DAMAGE, MP_DAMAGE, HP_RECOVERY, MP_RECOVERY, HP_DRAIN, MP_DRAIN = range(1, 7)
FOR_THE_DEAD, FOR_DEAD_OR_ALIVE = (9, 10), (12, 13)  # scopes
_ONE_DEAD_OR_ALIVE = FOR_DEAD_OR_ALIVE[0]
_BARE_HANDS = 1  # their element


class Hit:
    """Writes the effects of one skill or item."""

    def __init__(self, battle: Battle, entry: Entry) -> None:
        self.battle, self.entry, self.traits = battle, entry, battle.traits
        self.kind, self.hit_type = entry["damage"]["type"], entry["hitType"]
        self.may_revive = entry["scope"] in (*FOR_THE_DEAD, *FOR_DEAD_OR_ALIVE)

    def figure(self, name: str, label: str, *keys: str | int, whole: bool = True, usual: int | None = None) -> str:
        """A number of the entry, as a param. One that is `usual` is only a constant, unless the world names it."""
        value: Any = self.entry.data
        for key in keys:
            value = value[key]
        if value == usual and self.entry.param(name) not in self.battle.wishes.words:
            return str(usual)
        return self.battle.out.figure(self.entry.param(name), value, self.entry.figure(label, *keys, whole=whole))

    def effects(self, sides: tuple[str, ...]) -> Iterator[Node]:
        """`sides` are those that its targets may be on: allies, enemies or both."""
        if self.entry["scope"] in FOR_THE_DEAD:
            yield tag("stop", if_="target.life > 0")
        if self.entry["scope"] == _ONE_DEAD_OR_ALIVE:  # the game finds no target for an enemy that uses it
            yield tag("stop", if_="self.actor_id = 0")
        if self.hit_type == PHYSICAL and "counter" in self.traits:
            odds = self.traits.sum("target", "counter")
            yield tag(
                "do", ref=self._counterattack(), if_=all_of(f"{odds} > 0", self.battle.can_move("target"), chance(odds))
            )
        is_reflected = NEVER
        if self.hit_type == MAGICAL and "reflection" in self.traits:
            yield let(is_reflected := "reflected", chance(self.traits.sum("target", "reflection")))
            if self.kind in (HP_DRAIN, MP_DRAIN):
                yield change(self.battle.counter("drains"), to="0", who="enemies")
                yield change("drains", to=is_reflected)
            yield tag("redirect", who="self", if_=is_reflected)
        if self.hit_type != CERTAIN and "substitutes" in self.traits and not self.may_revive:
            yield from self._substitution(sides, is_reflected)
        yield from self._applied(is_reflected)

    def _counterattack(self) -> str:
        """The routine in which the target attacks back. That blow cannot itself be countered or covered."""
        battle = self.battle
        for skill in battle.attack_skills:
            blow = tag("routine", *Hit(battle, skill)._applied(NEVER), id=f"{skill.id}-as-counterattack")
            battle.out.add(blow, skill.source)
        blows = (
            tag("do", ref=f"{skill.id}-as-counterattack", if_=battle.attacks_with("self", skill))
            for skill in battle.attack_skills
        )
        battle.define(tag("routine", tag("swap"), *blows, tag("stop"), id="counterattack"))
        return "counterattack"

    def _substitution(self, sides: tuple[str, ...], is_reflected: str) -> Iterator[Node]:
        is_dying = all_of(none_of(is_reflected), f"4 * target.life < {self.battle.parameter('target', 'max_life')}")
        steps_in = all_of(self.traits.sum("target", "substitutes"), self.battle.can_move("target"))
        is_ally = "(self.actor_id > 0) = (target.actor_id > 0)"
        for side in sides:
            is_there = ALWAYS if len(sides) == 1 else is_ally if side == "allies" else none_of(is_ally)
            yield let("is_dying", all_of(is_there, is_dying))
            yield tag("redirect", who=side, if_=all_of("is_dying", steps_in))

    def _applied(self, is_reflected: str) -> Iterator[Node]:
        battle, entry = self.battle, self.entry
        success = self.figure("success", "Success", "successRate", usual=100)
        hits = ALWAYS if success == "100" else f"{success} / 100"
        if self.hit_type == PHYSICAL:
            hits = f"min({product(hits, self.traits.sum('self', 'hit_rate'))}, 1)"
        evasion = self.traits.sum("target", {PHYSICAL: "evasion", MAGICAL: "magic_evasion"}.get(self.hit_type, ""))
        lands = product(hits, ALWAYS if evasion == NEVER else f"clamp(1 - {evasion}, 0, 1)")
        if lands != ALWAYS:
            yield tag("stop", chance=rest_of(lands))
        # In MV, a state that this blow has just removed cannot be added by it.
        watched = [] if battle.project.is_mz else [it for it in self._states_added() if self._may_remove(it)]
        yield from (let(f"had_{state.number}", battle.has_state("target", state.number)) for state in watched)
        if self.kind in range(HP_DAMAGE, MP_DRAIN + 1):
            yield from self._damage(is_reflected)
        for at, effect in enumerate(entry["effects"]):
            yield from self._effect(at, effect, {state.number for state in watched})
        if entry["tpGain"] and battle.counts_tp:
            gain = product(self.figure("tp_gain", "TP Gain", "tpGain"), self.traits.factor("self", "tp_charge"))
            yield gain_tp("self", gain)
        yield from states.within_limits(battle, "target")

    def _states_added(self) -> list[Entry]:
        numbers = {effect["dataId"] for effect in self.entry["effects"] if effect["code"] == 21}
        numbers |= set(self.traits.numbered("attack_state_")) if 0 in numbers else set()
        return [state for state in self.battle.used.all("state") if state.number in numbers]

    def _may_remove(self, state: Entry) -> bool:
        is_cured = any((effect["code"], effect["dataId"]) == (22, state.number) for effect in self.entry["effects"])
        return is_cured or bool(state["removeByDamage"] and self.kind in (HP_DAMAGE, HP_DRAIN))

    def formula(self) -> str:
        """The param that holds the damage formula, which a world may define for itself."""
        battle, entry = self.battle, self.entry
        id, script, formula = entry.param("formula"), str(entry["damage"]["formula"]), "0"
        if ("param", id) in battle.out.own:
            return id
        try:
            formula, is_whole = translate(script, battle)
            cause = "" if is_whole else "only its last part is imported"
        except UntranslatableError:
            cause = "it counts as 0"
        if cause:
            quoted = f" ({' '.join(script.split())[:80]!r})" if battle.project.may_quote else ""
            fix = f'write your own, as in <param id="{id}" value="4 * a_atk - 2 * b_def"/>'
            battle.out.warn(None, entry.at("Formula"), f"Pegasus cannot read all of this{quoted}, so {cause}", fix)
        return battle.out.param(id, Value("", formula, entry.figure("Formula")), entry.source)

    def average(self) -> str:
        """Its damage or recovery before a critical hit, variance and guarding."""
        rate = {PHYSICAL: "physical_damage", MAGICAL: "magical_damage"}.get(self.hit_type, "")
        recovery = "recovery" if self.kind in (HP_RECOVERY, MP_RECOVERY) else ""
        rates = (self.traits.factor("target", name) for name in (rate, recovery))
        return product(f"max({self.formula()}, 0)", self._element_rate(), *rates)

    def guarded(self, damage: str) -> str:
        guards = all_of(self.traits.sum("target", "guards"), self.battle.can_move("target"))
        divisor = f"max({product('2', self.traits.factor('target', 'guard_effect'))}, 1e-9)"
        return damage if guards == NEVER else f"({damage}) / if({guards}, {divisor}, 1)"

    def _element_rate(self) -> str:
        element = int(self.entry["damage"]["elementId"])
        if element >= 0:
            return self.traits.factor("target", f"element_{element}_rate")
        elements = sorted({_BARE_HANDS, *self.traits.numbered("attack_element_")})
        rates = {element: self.traits.factor("target", f"element_{element}_rate") for element in elements}
        if set(rates.values()) == {"1"}:
            return "1"
        tests = {element: self.traits.sum("self", f"attack_element_{element}") for element in elements}
        tests[_BARE_HANDS] = any_of(
            tests[_BARE_HANDS], all_of("self.actor_id", none_of(self.traits.sum("self", "armed")))
        )
        # The highest rate counts. No rate is below 0, so -1 is left only if the attack has no element, and gives 1.
        return f"abs(max(-1, {', '.join(either(tests[element], rates[element], '-1') for element in elements)}))"

    def _damage(self, is_reflected: str) -> Iterator[Node]:
        battle, traits = self.battle, self.traits
        odds = product(traits.sum("self", "critical"), rest_of(traits.sum("target", "critical_evasion")))
        critical = either(chance(odds), "3", "1") if self.entry["damage"]["critical"] else "1"
        yield let("blow", product(self.average(), critical))
        yield let("spread", f"blow * {self.figure('variance', 'Variance', 'damage', 'variance')} // 100")
        varied = "blow - spread + rand(0, spread) + rand(0, spread)"
        if self.kind in (HP_RECOVERY, MP_RECOVERY):
            yield from self._recover("life" if self.kind == HP_RECOVERY else "mp", f"ceil({varied} - 0.5)")
            return
        amount = rounded(self.guarded(varied))
        if self.kind == HP_DAMAGE:
            yield tag("damage", amount=amount)
            return
        pool = "life" if self.kind == HP_DRAIN else "mp"
        yield let("lost", f"min({amount}, target.{pool})")
        yield tag("damage", amount="lost") if pool == "life" else change("mp", by="-lost")
        if self.kind != MP_DAMAGE:
            yield _gain(battle, "self", pool, "lost", who="self", if_=none_of(is_reflected))
            yield _gain(battle, "target", pool, "lost", who="enemies", if_=all_of(is_reflected, "target.drains"))

    def _recover(self, pool: str, amount: str) -> Iterator[Node]:
        """Any HP that the dead recover brings them back, even if this very blow killed them."""
        yield _gain(self.battle, "target", pool, amount)
        if pool == "life" and (self.may_revive or self.kind in (HP_DAMAGE, HP_DRAIN)):
            yield tag("revive", share=f"min({amount}, {self.battle.parameter('target', 'max_life')}) / target.max_life")

    def _effect(self, at: int, effect: Any, watched: set[int]) -> Iterator[Node]:
        battle, about, parameter = self.battle, int(effect["dataId"]), nth(PARAMETERS, effect["dataId"])

        def value(label: str, key: str = "value1", whole: bool = False) -> str:
            name = f"effect_{at + 1}" + ("" if key == "value1" else "_plus")
            return self.figure(name, f"Effects > {label}", "effects", at, key, whole=whole) if effect[key] else "0"

        match effect["code"]:
            case 11 | 12:
                pool, word = ("life", "HP") if effect["code"] == 11 else ("mp", "MP")
                share = product(value(f"Recover {word} %"), battle.parameter("target", f"max_{pool}"))
                amount = total(share, value(f"Recover {word} +", "value2", True))
                yield from self._recovery_effect(pool, amount, may_harm=min(effect["value1"], effect["value2"]) < 0)
            case 13 if battle.counts_tp:
                yield gain_tp("target", value("Gain TP", whole=True))
            case 21:
                yield from self._add_states(about, value(f"Add State {about:04}"), watched)
            case 22 if about == 1 or battle.used.get("state", about):
                yield from states.remove_state(battle, about, value(f"Remove State {about:04}"))
            case 31 if parameter:
                yield from states.add_buff(battle, parameter, 1, value("Add Buff", whole=True), ALWAYS)
            case 32 if parameter:
                odds = product(self.traits.factor("target", f"{parameter}_debuff_rate"), battle.luck())
                yield from states.add_buff(battle, parameter, -1, value("Add Debuff", whole=True), odds)
            case 33 | 34 if parameter:
                yield from states.remove_buff(battle, parameter, 1 if effect["code"] == 33 else -1)
            case 41 if about == 0:
                yield from encounters.flight(battle)
            case 42 if parameter:
                rate = self.traits.factor("target", f"{parameter}_rate") if parameter.startswith("max_") else "1"
                yield change(parameter, by=product(value("Grow", whole=True), rate))
            case 43 if battle.used.get("skill", about):
                self.traits.sum("target", f"has_skill_{about}")
                yield change(f"has_skill_{about}", by="1")

    def _recovery_effect(self, pool: str, amount: str, may_harm: bool) -> Iterator[Node]:
        potency = self.traits.factor("self", "pharmacology") if self.entry.kind == "item" else "1"
        amount = f"floor({product(amount, self.traits.factor('target', 'recovery'), potency)})"
        yield from self._recover(pool, amount)
        if may_harm and pool == "life":  # this is no blow: it wakes no one, and charges no TP
            spared = either(self.traits.sum("target", "resists_state_1"), states.LAST_BREATH, "0")
            yield change("life", by=f"clamp({amount}, {spared} - target.life, 0)")

    def _add_states(self, about: int, odds: str, watched: set[int]) -> Iterator[Node]:
        """State 0 stands for the states of the user's attack."""
        battle, traits = self.battle, self.traits
        for state in [about] if about else traits.numbered("attack_state_"):
            own = "1" if about else traits.sum("self", f"attack_state_{state}")
            is_sure = about and self.hit_type == CERTAIN
            rates = [] if is_sure else [traits.factor("target", f"state_{state}_rate"), battle.luck()]
            was_removed = all_of(
                f"had_{state}" if state in watched else NEVER, none_of(battle.has_state("target", state))
            )
            possible = all_of(ALWAYS if about else f"{own} > 0", none_of(was_removed))
            yield from states.add_state(battle, state, product(odds, own, *rates), possible)


def _gain(battle: Battle, whose: str, pool: str, amount: str, **values: str) -> Node:
    most = battle.parameter(whose, f"max_{pool}")
    if pool == "life":
        return tag("heal", amount=f"min({amount}, {most} - {whose}.life)", **values)
    return change("mp", to=f"clamp({whose}.mp + {amount}, 0, {most})", **values)


def gain_tp(whose: str, amount: str) -> Node:
    return change("tp", who=whose, by=f"clamp(({amount}) // 1, -{whose}.tp, {MAX_TP} - {whose}.tp)")
