"""`Battle` knows which rules the imported entries need, and writes the formulas that the other modules share."""

from functools import cached_property

from pegasus.world.importers.rpg_maker.project import Entry, Project
from pegasus.world.importers.rpg_maker.selection import ATTACK, LEARN_SKILL, Selection, Wishes
from pegasus.world.importers.rpg_maker.traits import PARAMETERS, Traits, nth
from pegasus.world.importers.rpg_maker.writing import (
    NEVER,
    Definitions,
    all_of,
    any_of,
    none_of,
    product,
    rounded,
)
from pegasus.world.nodes import Node

ADD_BUFF, ADD_DEBUFF = 31, 32  # codes of effects
# What damage formulas call each parameter. The params that hold them are named so too, as in `a_atk`.
SHORT_NAMES = dict(zip(PARAMETERS, ("mhp", "mmp", "atk", "def", "mat", "mdf", "agi", "luk"), strict=True))
_LETTERS = {"self": "a", "target": "b"}
MAX_TP = 100


class Battle:
    def __init__(self, project: Project, wishes: Wishes, out: Definitions, order: str) -> None:
        """`order` is the world's setting `battle`."""
        self.project, self.wishes, self.out, self.order = project, wishes, out, order
        self.used = Selection(project, wishes, out)
        self.traits = Traits(self.used, sorted(wishes.words))
        self.switches: set[int] = set()  # those that a battle reads
        self.variables: set[int] = set()
        for effect in self.used.effects(LEARN_SKILL):
            self.traits.grant(f"has_skill_{effect['dataId']:.0f}")
        buffed = {nth(PARAMETERS, effect["dataId"]) for effect in self.used.effects(ADD_BUFF, ADD_DEBUFF)}
        self.buffed = [name for name in PARAMETERS if name in buffed]

    @property
    def has_gauges(self) -> bool:
        """Whether each fighter has turns of its own, where otherwise all share the round."""
        return self.order == "active-time"

    @property
    def end_of_turn(self) -> str:
        """The event at which regeneration works and durations count down."""
        return "turn-end" if self.has_gauges else "round-end"

    @cached_property
    def has_encounters(self) -> bool:
        return any(entry["encounterList"] for entry in self.used.all("map"))

    @cached_property
    def counts_tp(self) -> bool:
        is_spent = any(skill["tpCost"] for skill in self.used.all("skill"))
        is_read = any("tp" in str(entry["damage"]["formula"]).lower() for entry in self.used.all("skill", "item"))
        return is_spent or is_read or "tp" in self.wishes.words

    @cached_property
    def attack_skills(self) -> list[Entry]:
        """The skills that the command Attack may stand for."""
        numbers = dict.fromkeys([ATTACK, *self.traits.numbered("attack_skill_")])
        return [skill for number in numbers if (skill := self.used.get("skill", number))]

    def define(self, node: Node | None) -> None:
        """Adds a tag that belongs to the battle system, and to no entry."""
        self.out.add(node, self.project.source)

    def counter(self, id: str, shared: bool = False) -> str:
        """Declares an attribute that only keeps the books."""
        return self.out.attribute(id, self.project.source, quiet="true", shared="true" if shared else None)

    def clock(self, whose: str) -> str:
        return f"{whose}.turns" if self.has_gauges else "battle_round"

    def parameter(self, whose: str, name: str) -> str:
        """A parameter as the game reads it: a whole number within its limits."""
        return self.out.param(
            f"{_LETTERS[whose]}_{SHORT_NAMES[name]}", self._parameter(whose, name), self.project.source
        )

    def _parameter(self, whose: str, name: str) -> str:
        # An innate rate on a maximum is part of the attribute itself, since the engine reads that to cap healing.
        rate = "1" if name.startswith("max_") else self.traits.factor(whose, f"{name}_rate")
        value = product(f"{whose}.{name}", rate)
        if name in self.traits or name in self.buffed or f"{name}_rate" in self.traits:
            value = rounded(value)
        if self.project.is_mz:
            return f"max({value}, {int(name == 'max_life')})"
        most = {"max_life": f"if({whose}.actor_id, 9999, 999999)", "max_mp": "9999"}.get(name, "999")
        return f"clamp({value}, {int(name != 'max_mp')}, {most})"

    def speed(self) -> str:
        agility = self.parameter("self", "agility")
        return self.out.param("action_speed", f"{agility} + rand(0, 4 + {agility} // 4)", self.project.source)

    def luck(self) -> str:
        """How the luck of both changes the odds of a state or a debuff."""
        ours, theirs = self.parameter("self", "luck"), self.parameter("target", "luck")
        return self.out.param("luck_effect", f"max(1 + ({ours} - {theirs}) / 1000, 0)", self.project.source)

    def can_move(self, whose: str) -> str:
        return none_of(self.traits.sum(whose, "immobile"))

    def has_state(self, whose: str, number: float) -> str:
        if number == 1:
            return f"{whose}.life = 0"
        return f"{whose}.has('{state.id}')" if (state := self.used.get("state", number)) else NEVER

    def attacks_with(self, whose: str, skill: Entry) -> str:
        """Whether this skill is the fighter's Attack. Of several, the one with the highest number counts."""
        if skill not in self.attack_skills:
            return NEVER
        given = {it.number: self.traits.sum(whose, f"attack_skill_{it.number}") for it in self.attack_skills}
        higher = none_of(*(test for number, test in given.items() if number > skill.number))
        return higher if skill.number == ATTACK else all_of(given[skill.number], higher)

    def party_has(self, ability: str) -> str:
        return any_of(self.traits.sum("party", ability))

    def switch(self, number: int) -> str:
        self.switches.add(number)
        return self.out.param(f"switch_{number}", "false", self.project.source)

    def variable(self, number: int) -> str:
        self.variables.add(number)
        return self.out.param(f"variable_{number}", "0", self.project.source)
