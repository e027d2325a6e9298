"""Writes small RPG Maker projects for the tests. Each function gives one entry, plain unless it is told more."""

import json
from pathlib import Path

from support.worlds import tag

LISTS = ("Actors", "Classes", "Skills", "Items", "Weapons", "Armors", "Enemies", "Troops", "States", "CommonEvents")
WALL, BUSH, LAVA = 2, 3, 4  # tiles; 1 is the floor
_TILES = {"#": WALL, '"': BUSH, "~": LAVA}


def traits(*written):
    """Each is a code, what it is about, and perhaps a value."""
    return [dict(zip(("code", "dataId", "value"), (*each, 1), strict=False)) for each in written]


def effects(*written):
    """Each is a code, what it is about, and up to two values."""
    return [dict(zip(("code", "dataId", "value1", "value2"), (*each, 0, 0), strict=False)) for each in written]


def _usable(formula, does, kind=1, element=0, variance=20, critical=False, **fields):
    damage = {"type": kind if formula else 0, "formula": formula or "0", "elementId": element, "variance": variance}
    plain = {"scope": 1, "occasion": 1, "speed": 0, "successRate": 100, "repeats": 1, "tpGain": 0, "hitType": 0}
    return plain | {"damage": damage | {"critical": critical}, "effects": effects(*does)} | fields


def skill(formula=None, *does, **fields):
    plain = {"name": "Skill", "mpCost": 0, "tpCost": 0, "stypeId": 1, "requiredWtypeId1": 0, "requiredWtypeId2": 0}
    return plain | _usable(formula, does, **fields)


def item(formula=None, *does, **fields):
    return {"name": "Item", "consumable": True, "price": 10} | _usable(formula, does, **{"scope": 7} | fields)


def state(*has, turns=None, timing=2, **fields):
    least, most = turns or (1, 1)
    plain = {"name": "State", "restriction": 0, "priority": 50, "chanceByDamage": 100, "stepsToRemove": 100}
    removal = {
        "removeAtBattleEnd": True,
        "removeByDamage": False,
        "removeByRestriction": False,
        "removeByWalking": False,
    }
    lasting = {"autoRemovalTiming": timing if turns else 0, "minTurns": least, "maxTurns": most}
    return plain | removal | lasting | {"traits": traits(*has)} | fields


def job(*has, first=(200, 30, 20, 12, 18, 12, 16, 10), learns=(), **fields):
    """A class, each of whose parameters gains a tenth of its first value a level. It `learns` (level, skill) pairs."""
    curves = [[value + value * (level - 1) // 10 for level in range(100)] for value in first]
    learnings = [{"level": level, "skillId": id} for level, id in learns]
    usual = (22, 0, 0.9), (22, 1, 0.05), (22, 2, 0.05), (41, 1), (51, 1), (52, 1)
    return {"name": "Class", "expParams": [25, 15, 20, 40], "params": curves, "learnings": learnings} | {
        "traits": traits(*usual, *has),
        **fields,
    }


def actor(*has, **fields):
    plain = {"name": "Actor", "classId": 1, "initialLevel": 1, "maxLevel": 99, "equips": [0] * 5}
    return plain | {"traits": traits(*has)} | fields


def weapon(*has, params=(0, 0, 5, 0, 0, 0, 0, 0), **fields):
    return {
        "name": "Weapon",
        "wtypeId": 1,
        "etypeId": 1,
        "price": 50,
        "params": params,
        "traits": traits(*has),
    } | fields


def armor(*has, params=(0, 0, 0, 4, 0, 0, 0, 0), **fields):
    return {"name": "Armor", "atypeId": 1, "etypeId": 4, "price": 50, "params": params, "traits": traits(*has)} | fields


def enemy(*has, params=(300, 30, 18, 10, 16, 10, 14, 10), acts=((1, 5),), drops=(), **fields):
    """It `acts` by patterns, each a skill, a rating and perhaps a condition's type and two values."""
    keys = ("skillId", "rating", "conditionType", "conditionParam1", "conditionParam2")
    return {
        "name": "Enemy",
        "params": params,
        "exp": 0,
        "gold": 0,
        "traits": traits((22, 0, 0.9), *has),
        "actions": [dict(zip(keys, (*pattern, 0, 0, 0), strict=False)) for pattern in acts],
        "dropItems": [dict(zip(("kind", "dataId", "denominator"), drop, strict=True)) for drop in drops],
    } | fields


def commands(*written):
    """Each is a code and its parameters."""
    return [{"code": code, "indent": 0, "parameters": parameters} for code, *parameters in (*written, (0,))]


def troop(*members, does=(), name="Troop"):
    """A member below 0 is hidden. It `does` those commands as the battle starts."""
    page = {"conditions": {"turnValid": bool(does), "turnA": 0, "turnB": 0}, "span": 0, "list": commands(*does)}
    return {"name": name, "members": [{"enemyId": abs(id), "hidden": id < 0} for id in members], "pages": [page]}


def event(x, y, *does, name="", trigger=1, priority=0):
    page = {"conditions": {}, "image": {"tileId": 0}, "priorityType": priority, "through": False, "trigger": trigger}
    return {"name": name, "x": x, "y": y, "pages": [page | {"list": commands(*does)}]}


def area(drawing=".", *events, meets=(), steps=10, name="Map"):
    """A map, drawn with `#` for a wall, `"` for a bush, `~` for a damage floor and a digit for a region.

    It `meets` troops, each with a weight and perhaps regions.
    """
    rows = drawing.split()
    signs = "".join(rows)
    tiles = [_TILES.get(sign, 1) for sign in signs] + [0] * 4 * len(signs)
    return {
        "name": name,
        "width": len(rows[0]),
        "height": len(rows),
        "tilesetId": 1,
        "scrollType": 0,
        "encounterStep": steps,
        "encounterList": [{"troopId": id, "weight": weight, "regionSet": regions} for id, weight, *regions in meets],
        "data": tiles + [int(sign) if sign.isdigit() else 0 for sign in signs],
        "events": [None, *({"id": id} | each for id, each in enumerate(events, 1))],
    }


ATTACK = skill(
    "3 * a.atk - b.def", (21, 0, 1), name="Strike", hitType=1, element=-1, critical=True, tpGain=8, stypeId=0
)
GUARD = skill(None, (21, 2, 1), name="Brace", scope=11, speed=1500, tpGain=5, stypeId=0)
DOWN = state((23, 9, 0), name="Down", restriction=4, removeAtBattleEnd=False)
BRACED = state((62, 1), name="Braced", turns=(1, 1), removeByRestriction=True)


def write_project(folder, maps=(), system=None, engine="MV", **lists):
    """Saves a project as the editor does, an entry a line. Skills and states that are given are numbered from 3."""
    given = {"Actors": [actor()], "Classes": [job()], "Enemies": [enemy()], "Troops": [troop(1)]}
    given |= {name: lists[name.lower()] for name in LISTS if name.lower() in lists}
    given["Skills"] = [lists.get("attack", ATTACK), GUARD, *given.get("Skills", ())]
    given["States"] = [DOWN, BRACED, *given.get("States", ())]
    given["Tilesets"] = [{"flags": [0x10, 0, 0x0F, 0x40, 0x100]}]
    given["MapInfos"] = [{"name": each["name"]} for each in maps]
    data = Path(folder, "data")
    data.mkdir(parents=True, exist_ok=True)
    for name in (*LISTS, "Tilesets", "MapInfos"):
        rows = [_json({"id": id} | row) for id, row in enumerate(given.get(name, ()), 1)]
        (data / f"{name}.json").write_text("[\n" + ",\n".join(["null", *rows]) + "\n]", "utf-8")
    for id, each in enumerate(maps, 1):
        (data / f"Map{id:03}.json").write_text(_json(each), "utf-8")
    usual = {
        "gameTitle": "Test",
        "partyMembers": [1],
        "equipTypes": [""] * 6,
        "startMapId": 1,
        "startX": 0,
        "startY": 0,
    }
    (data / "System.json").write_text(
        _json(usual | ({"battleSystem": 0} if engine == "MZ" else {}) | (system or {})), "utf-8"
    )
    return Path(folder)


def _json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def world_for(project, *content, party=(1,), level=None, habits=None, bag=None, troop=1, steps=None, **include):
    """Writes a world beside the project: one troop or, with `steps`, a walk through map 1. Returns its path."""
    heroes = []
    for id in party:
        habit = (habits or {}).get(id, ())
        cans = [tag("can", **{"item" if it.startswith("item") else "action": it}) for it in habit]
        cans += [tag("carry", ref=f"item-{it}", count=count) for it, count in (bag or {}).items() if id == party[0]]
        heroes.append(tag("character", *cans, id=f"actor-{id}", extends="true", level=level))
    heroes += [tag("item", id=f"item-{it}", extends="true", prefer="true") for it in bag or ()]
    place = tag("place", id="walk", like="map-1", steps=steps) if steps else None
    path = project.with_name(f"{project.name}.xml")
    parts = [
        tag("include", file=project.name, **{"as": "rpg-maker"}, **include),
        *heroes,
        tag("party", *(tag("member", ref=f"actor-{id}") for id in party)),
        place or tag("place", tag("foe", team=f"troop-{troop}"), id="fight"),
        *content,
    ]
    path.write_text("<world>\n" + "\n".join(parts) + "\n</world>", "utf-8")
    return path
