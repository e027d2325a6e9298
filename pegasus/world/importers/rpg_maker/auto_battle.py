"""The trait Auto Battle: an actor takes whichever skill would take or restore the largest share of some HP."""

from collections.abc import Iterator

from pegasus.world.importers.rpg_maker import skills
from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.hits import HP_DAMAGE, HP_DRAIN, HP_RECOVERY, Hit
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.writing import all_of, any_of, change, let, product, tag, when
from pegasus.world.nodes import Node

_AGAINST_ENEMIES = (1, 2, 3, 4, 5, 6, 14)
_STATUS = "auto-battle"
_FOR_ONE, _FOR_ALL, _FOR_THE_USER = (1, 7, 12), (2, 8, 13, 14), 11  # scopes


def define_auto_battle(battle: Battle) -> None:
    """Each skill is given its worth as the round starts, and a status then forces the best on the actor."""
    if "auto_battle" not in battle.traits:
        return
    best, choice = battle.counter("best_worth"), battle.counter("best_skill")
    cans, effects = [], [change(best, to="0"), change(choice, to="0")]
    for skill in battle.used.all("skill"):
        is_known = any_of(skills.knows(battle, skill), battle.attacks_with("self", skill))
        usable = all_of(is_known, skills.can_pay(battle, skill), skills.is_unsealed(battle, skill))
        if usable != "0" and skills.is_for_battle(skill) and (worth := _worth(battle, skill)):
            usable = all_of(usable, skills.has_weapon_for(battle, skill))
            battle.define(tag("routine", *_weighing(battle, skill, worth), id=f"{skill.id}-weighed"))
            effects.append(tag("do", ref=f"{skill.id}-weighed", if_=usable))
            aim = f"highest:{worth}" if skill["scope"] in _FOR_ONE else None
            action = tag("action", id=f"{skill.id}-by-itself", name=skill.name or None, like=skill.id, targeting=aim)
            battle.out.add(action, skill.source)
            cans.append(tag("can", action=action.text("id"), forced="true", if_=f"self.{choice} = {skill.number}"))
    battle.define(tag("action", id="idle", name="Wait", target="self", priority=battle.speed()))
    battle.define(tag("status", *cans, tag("can", action="idle", forced="true"), id=_STATUS, quiet="true"))
    event, is_auto = "turn" if battle.has_gauges else "round-start", battle.traits.sum("self", "auto_battle")
    battle.define(when(event, tag("cure", status=_STATUS), side="heroes", name="auto battle", quiet="true"))
    # A trigger may hold only so many of <let>, so each skill has its own.
    for effect in *effects, tag("apply", status=_STATUS):
        battle.define(when(event, effect, side="heroes", if_=is_auto, name="auto battle", quiet="true"))


def _worth(battle: Battle, skill: Entry) -> str | None:
    """What the skill is worth on one target. Only what it does to HP counts."""
    kind, scope, hit = skill["damage"]["type"], skill["scope"], Hit(battle, skill)
    if kind in (HP_DAMAGE, HP_DRAIN) and scope in _AGAINST_ENEMIES:
        return f"{hit.guarded(hit.average())} / max(target.life, 1)"
    if kind == HP_RECOVERY and scope in (7, 8, _FOR_THE_USER, 12, 13):
        most = battle.parameter("target", "max_life")
        return f"min({hit.average()}, {most} - target.life) / {most}"
    return None


def _weighing(battle: Battle, skill: Entry, worth: str) -> Iterator[Node]:
    side, share = "enemies" if skill["scope"] in _AGAINST_ENEMIES else "allies", battle.counter("worth")
    if skill["scope"] != _FOR_THE_USER:
        # A formula can only add up a side. For the best of one, each target holds just what it adds to the best so far.
        yield change(share, who=side, to="0")
        yield change(share, who=side, to=worth if skill["scope"] in _FOR_ALL else f"max({worth} - {side}.{share}, 0)")
        worth = f"{side}.{share}"
    yield let("sure", product(worth, skills.repeats(battle, skill)))
    yield let("felt", "if(sure > 0, sure + uniform(0, 1), 0)")
    yield change("best_skill", to=str(skill.number), if_="felt > self.best_worth")
    yield change("best_worth", to="max(felt, self.best_worth)")
