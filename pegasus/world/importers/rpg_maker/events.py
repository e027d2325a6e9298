"""Warns of the events that would change a battle. None is imported, but one that only talks does no harm."""

from collections.abc import Iterator
from typing import Any

from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.project import Entry, missing
from pegasus.world.importers.rpg_maker.shapes import is_number
from pegasus.world.names import join_some

_COMMON_EVENT, _BRANCH, _SWITCHES, _VARIABLES = 117, 111, 121, 122
_CALL_COMMON_EVENT = 44  # an effect
# The commands that can change a battle, or what the party takes from it, by their codes.
_COMMANDS = {
    124: "Control Timer",
    125: "Change Gold",
    126: "Change Items",
    127: "Change Weapons",
    128: "Change Armors",
    129: "Change Party Member",
    136: "Change Encounter",
    201: "Transfer Player",
    301: "Battle Processing",
    311: "Change HP",
    312: "Change MP",
    313: "Change State",
    314: "Recover All",
    315: "Change EXP",
    316: "Change Level",
    317: "Change Parameter",
    318: "Change Skill",
    319: "Change Equipment",
    321: "Change Class",
    326: "Change TP",
    331: "Change Enemy HP",
    332: "Change Enemy MP",
    333: "Change Enemy State",
    334: "Enemy Recover All",
    335: "Enemy Appear",
    336: "Enemy Transform",
    339: "Force Action",
    340: "Abort Battle",
    342: "Change Enemy TP",
    353: "Game Over",
    354: "Return to Title Screen",
    355: "Script",
    356: "Plugin Command",
    357: "Plugin Command",
}
_CONDITIONS = ("turnEnding", "turnValid", "enemyValid", "actorValid", "switchValid")


def check_events(battle: Battle) -> None:
    """Call it last, when it is known which switches and variables the battles read."""
    for troop in battle.used.all("troop"):
        for at, page in enumerate(troop["pages"], 1):
            if any(map(page["conditions"].get, _CONDITIONS)) and (found := _changes(battle, page["list"])):
                fix = "write what it does as a <when> in one of the enemies"
                battle.out.warn(troop.id, troop.at(f"Battle Event > Page {at}"), f"this is not run ({found})", fix)
    for entry in battle.used.all("skill", "item"):
        for number in (effect["dataId"] for effect in entry["effects"] if effect["code"] == _CALL_COMMON_EVENT):
            if (event := battle.project.get("common-event", number)) is None:
                battle.out.warn(
                    entry.id, entry.at("Effects"), f"{missing('common-event', number)}, so this is left out"
                )
            elif found := _changes(battle, event["list"]):
                kind = "action" if entry.kind == "skill" else "item"
                fix = f'write what it does as effects in <{kind} id="{entry.id}" extends="true">'
                source = entry.at(f"Effects > Common Event {event.number:04}")
                battle.out.warn(entry.id, source, f"this is not run ({found})", fix)
    for state in battle.used.all("state"):
        if any(trait["code"] in (54, 55) for trait in state["traits"]):
            battle.out.warn(state.id, state.at("Traits"), "a state does not take equipment off here")


def _changes(battle: Battle, commands: list[Any]) -> str:
    """Names the commands that matter, here and in the common events that these call."""
    found, waiting, seen = list[str](), [commands], set[Entry]()
    while waiting:
        for command in waiting.pop():
            found += _what_matters(battle, command["code"], [*command["parameters"], *[None] * 4])
            number = command["parameters"][0] if command["code"] == _COMMON_EVENT and command["parameters"] else None
            if is_number(number) and (event := battle.project.get("common-event", number or 0)) and event not in seen:
                seen.add(event)
                waiting.append(event["list"])
    return join_some(list(dict.fromkeys(found)), 4) if found else ""


def _what_matters(battle: Battle, code: int, parameters: list[Any]) -> Iterator[str]:
    if code in _COMMANDS:
        yield _COMMANDS[code]
    if (code, parameters[0]) == (_BRANCH, 12) or (code, parameters[3]) == (_VARIABLES, 4):
        yield "Script"
    if code in (_SWITCHES, _VARIABLES) and all(map(is_number, parameters[:2])):
        read = battle.switches if code == _SWITCHES else battle.variables
        if any(parameters[0] <= number <= parameters[1] for number in read):
            yield "Control Switches" if code == _SWITCHES else "Control Variables"
