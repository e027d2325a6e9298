"""What the importer expects of each file, so that a damaged one gets a message. Fields that it never reads are free.

A shape is a type, a dict of shapes by key, a list of the one shape that all its items have, or a tuple of the shapes
of a list's first items.
"""

from typing import Any

_LARGEST = 1e12


def _numbers(keys: str) -> dict[str, object]:
    return dict.fromkeys(keys.split(), float)


def _flags(keys: str) -> dict[str, object]:
    return dict.fromkeys(keys.split(), bool)


_TRAITS = {"traits": [_numbers("code dataId value")]}
_PARAMETERS = {"params": (float,) * 8}
_COMMANDS = {"list": [{"code": int, "parameters": list}]}
_FORMULA = str | int | float  # the editor may save a formula that is only a number as one
_USABLE = {
    **_numbers("scope occasion speed successRate repeats tpGain hitType"),
    "damage": {**_numbers("type elementId variance"), "critical": bool, "formula": _FORMULA},
    "effects": [_numbers("code dataId value1 value2")],
}
_PAGE = {
    **_COMMANDS,
    **_numbers("priorityType trigger"),
    "conditions": dict,
    "image": {"tileId": int},
    "through": bool,
}
EVENT = {"id": int, "x": int, "y": int, "name": str, "pages": [_PAGE]}
SYSTEM = {"partyMembers": [float]}
OF_KIND: dict[str, object] = {
    "actor": {**_numbers("classId initialLevel maxLevel"), "equips": list, **_TRAITS},
    "class": {
        "expParams": (float,) * 4,
        "params": ([float],) * 8,
        "learnings": [_numbers("level skillId")],
        **_TRAITS,
    },
    "skill": {**_USABLE, **_numbers("mpCost tpCost stypeId requiredWtypeId1 requiredWtypeId2")},
    "item": {**_USABLE, "consumable": bool, "price": float},
    "weapon": {**_numbers("wtypeId etypeId price"), **_PARAMETERS, **_TRAITS},
    "armor": {**_numbers("atypeId etypeId price"), **_PARAMETERS, **_TRAITS},
    "enemy": {
        **_numbers("exp gold"),
        **_PARAMETERS,
        **_TRAITS,
        "actions": [_numbers("skillId rating conditionType conditionParam1 conditionParam2")],
        "dropItems": [_numbers("kind dataId denominator")],
    },
    "troop": {"members": [{"enemyId": float, "hidden": bool}], "pages": [{"conditions": dict, **_COMMANDS}]},
    "state": {
        **_numbers("restriction autoRemovalTiming minTurns maxTurns chanceByDamage stepsToRemove"),
        **_flags("removeAtBattleEnd removeByDamage removeByRestriction removeByWalking"),
        **_TRAITS,
    },
    "tileset": {"flags": list},
    "common-event": _COMMANDS,
    "map": {
        **dict.fromkeys(("width", "height", "tilesetId", "scrollType"), int),
        "encounterStep": float,
        "encounterList": [{**_numbers("troopId weight"), "regionSet": [int]}],
        "data": list,
        "events": list,
    },
}
_WORDS = {
    float: "a number",
    int: "a whole number",
    bool: "true or false",
    str: "text",
    _FORMULA: "text",
    list: "a list",
    dict: "a record",
}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < _LARGEST


def flaw_in(data: Any, shape: object, path: str = "") -> str | None:
    """Says where the data first departs from the shape. It quotes nothing of the data."""
    parts: list[tuple[Any, object, str]] = []
    if isinstance(shape, dict) and isinstance(data, dict):
        # The editor leaves out some switches that are off.
        parts = [
            (data.setdefault(key, False) if part is bool else data.get(key), part, f"{path}.{key}")
            for key, part in shape.items()
        ]
    elif isinstance(shape, list) and isinstance(data, list):
        parts = [(item, shape[0], f"{path}[{at}]") for at, item in enumerate(data)]
    elif isinstance(shape, tuple) and isinstance(data, list):
        parts = [(data[at] if at < len(data) else None, part, f"{path}[{at}]") for at, part in enumerate(shape)]
    else:
        wanted: Any = dict if isinstance(shape, dict) else list if isinstance(shape, list | tuple) else shape
        if not (is_number(data) if wanted in (float, bool) else isinstance(data, wanted)):
            return f"{path.lstrip('.') or 'it'} should be {_WORDS[wanted]}"
    return next(filter(None, (flaw_in(*part) for part in parts)), None)
