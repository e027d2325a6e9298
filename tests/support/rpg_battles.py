"""Small projects, each of which turns on a few of RPG Maker's rules. tests/cases/rpg-maker.csv has their true figures.

A case gives the lists of `write_project`, and under `play` what `world_for` takes. Everyone is at level 3.
"""

from support.rpg_maker import actor, area, armor, enemy, item, job, skill, state, troop, weapon

PAIR = {"party": (1, 2)}
BOLT = "2 * a.mat - b.mdf + 20"


def foe(*has, life=400, attack=20, agility=14, **fields):
    return enemy(*has, params=(life, 30, attack, 10, 16, 10, agility, 10), **fields)


def learns(*has, **fields):
    """A class that knows skill 3 from the start."""
    return [job(*has, learns=[(1, 3)], **fields)]


def afflicted(*states, **more):
    """An enemy that tries state 3 on one of two heroes in a third of its turns."""
    hex = skill("a.atk", (21, 3, 0.8), hitType=2)
    return {"states": states, "skills": [hex], "enemies": [foe(life=900, acts=[(1, 5), (3, 4)])], "play": PAIR} | more


def casting(spell, **more):
    return {"skills": [spell], "classes": learns(), "enemies": [foe()], "play": {"habits": {1: ["skill-3"]}}} | more


def patterns(*acts, **more):
    return {"skills": [skill(BOLT + " + 30", mpCost=8)], "enemies": [foe(attack=12, acts=[(1, 4), *acts])]} | more


def walking(*has, habits=None, **more):
    lists = {"classes": [job(*has)], "enemies": [foe(life=110, attack=17, exp=45, gold=9)]}
    return lists | {"maps": [area(meets=[(1, 5)], steps=25)], "play": {"steps": 110, "habits": habits}} | more


CASES = {
    "elements": {"enemies": [foe((11, 1, 0.5), (11, 2, 1.5), life=700)], "weapons": [weapon((31, 1), (31, 2))]}
    | {"actors": [actor(equips=[1]), actor()], "play": PAIR},
    "caps": {"enemies": [foe(life=18_000)], "weapons": [weapon(params=(0, 0, 1500, 0, 0, 0, 0, 0))]}
    | {"actors": [actor(equips=[1])]},
    "parameter-rates": {"classes": [job((21, 0, 1.25), (21, 2, 0.9))], "enemies": [foe((21, 0, 1.5), (21, 3, 0.5))]}
    | {"armors": [armor((21, 0, 1.1), params=(40, 0, 0, 2, 0, 0, 0, 0))], "actors": [actor(equips=[0, 0, 0, 1])]},
    "unfit-gear": {"weapons": [weapon((54, 4)), weapon(wtypeId=2)], "armors": [armor()], "enemies": [foe(life=800)]}
    | {"actors": [actor(equips=[1, 0, 0, 1]), actor(equips=[2, 0, 0, 1])], "play": PAIR},
    "dual-wield": {"weapons": [weapon()], "actors": [actor((55, 1), equips=[1, 1])], "enemies": [foe(life=600)]},
    "counter": {"classes": [job((22, 6, 0.3))], "enemies": [foe((22, 6, 0.3), (34, 0, 1), attack=14)]},
    "reflected-drain": casting(skill(BOLT, kind=5, hitType=2, mpCost=6), enemies=[foe((22, 5, 0.4), (22, 4, 0.2))]),
    "substitute": {"actors": [actor(), actor((62, 2), (23, 0, 0.1))], "enemies": [foe(life=1100)], "play": PAIR},
    "guard": {"enemies": [foe((23, 1, 1.5), acts=[(1, 5), (2, 5)], attack=24)]},
    "extra-actions": {"classes": [job((61, 0, 0.4), (61, 0, 0.4))], "enemies": [foe((61, 0, 0.5), attack=18)]},
    "random-targets": casting(skill(BOLT, scope=6, repeats=2, mpCost=20), enemies=[foe(life=90, attack=14)])
    | {"troops": [troop(1, 1, 1, 1, -1)]},
    "tp": casting(skill("8 * a.atk", tpCost=40), classes=learns((23, 5, 1.5), (22, 9, 0.05)), enemies=[foe(life=700)]),
    "mp-drain": casting(skill(BOLT + " + 40", mpCost=10), classes=learns((23, 4, 0.5), (22, 8, 0.05)))
    | {
        "skills": [skill(BOLT + " + 40", mpCost=10), skill("12", kind=6)],
        "enemies": [foe(life=700, acts=[(1, 5), (4, 4)])],
    },
    "buffs": casting(
        skill("a.atk", (32, 3, 2), (32, 2, 2), mpCost=9), enemies=[foe((12, 2, 0.5), acts=[(1, 5), (4, 4)])]
    )
    | {
        "skills": [
            skill("a.atk", (32, 3, 2), (32, 2, 2), mpCost=9),
            skill(None, (31, 2, 3), (34, 3), (32, 0, 1), scope=11),
        ]
    },
    "sleep": afflicted(state(restriction=4, turns=(1, 3), timing=1, removeByDamage=True, chanceByDamage=50)),
    "rage": afflicted(state((21, 2, 0.5), restriction=1, turns=(2, 3))),
    "confusion": afflicted(state(restriction=2, turns=(1, 3), timing=1, removeByDamage=True, chanceByDamage=50)),
    "charm": afflicted(state(restriction=3, turns=(2, 2))),
    "poison": afflicted(state((22, 7, -0.15), turns=(2, 4))),
    "deadly-poison": afflicted(state((22, 7, -0.15)), system={"optSlipDeath": True}),
    "immortal": casting(skill(None, (21, 3, 1), scope=11, mpCost=30), states=[state((14, 1), turns=(7, 9))])
    | {"enemies": [foe(attack=30)]},
    "instant-death": casting(skill(None, (21, 1, 0.3), hitType=2, mpCost=12), enemies=[foe((13, 1, 0.5), life=600)]),
    "revival": {"skills": [skill("90", scope=9, kind=3, mpCost=10)], "troops": [troop(2, 1)]}
    | {"enemies": [foe(life=150, attack=12, acts=[(1, 5), (3, 5)]), foe(life=90, attack=12)]},
    "flight": {"skills": [skill(None, (41, 0), scope=11)], "enemies": [foe(gold=10, acts=[(1, 5), (3, 3)])]},
    "turn-condition": patterns((3, 9, 1, 1, 3)),
    "hp-condition": patterns((3, 6, 2, 0, 0.5)),
    "mp-condition": patterns((3, 5, 3, 0.5, 1)),
    "level-condition": patterns((3, 5, 5, 3), (2, 9, 5, 4), (2, 9, 6, 1)),
    "state-condition": patterns((3, 9, 4, 3), states=[state(turns=(1, 2))], classes=[job((32, 3, 0.3))]),
    "silence": patterns((3, 9), states=[state((42, 1), turns=(2, 3))], classes=[job((32, 3, 0.4))]),
    "potions": {"items": [item(None, (11, 0, 0.1, 20), repeats=2)], "classes": [job((23, 2, 1.5), (23, 3, 0.5))]}
    | {"enemies": [foe(attack=17, agility=40)], "play": {"bag": {1: 3}, "habits": {1: ["item-1"]}}},
    "wasted-potions": {"items": [item(None, (11, 0, 0, 90))], "enemies": [foe(attack=19, agility=1)]}
    | {"play": {"bag": {1: 2}, "habits": {1: ["item-1"]}}},
    "auto-battle": casting(skill(BOLT + " + 30", mpCost=9, variance=0), classes=learns((62, 0)), play={}),
    "levels-and-gold": walking((64, 4), (23, 9, 1.5), (64, 3)),
    "escape": walking(habits={1: ["escape"]}),
    "half-encounters": walking((64, 0), (64, 2), (22, 7, 0.05)),
    "walking-poisoned": walking(enemies=[foe((32, 3, 0.6), life=110, attack=12)])
    | {"states": [state((22, 7, -0.1), removeAtBattleEnd=False, removeByWalking=True, stepsToRemove=30)]},
    "attack-skill": {"skills": [skill(BOLT, scope=2)], "classes": [job((35, 3), (34, 0, 1))], "troops": [troop(1, 1)]}
    | {"enemies": [foe(attack=16)], "engine": "MZ"},
    "everyone": casting(skill("15", scope=14, mpCost=12), engine="MZ"),
    "whole-side": casting(
        skill("a.mat * 3", scope=13, kind=3, tpCost=30), engine="MZ", enemies=[foe(life=800, attack=26)]
    )
    | {"play": PAIR | {"habits": {2: ["skill-3"]}}},
}
CASES |= {f"{name}-mz": CASES[name] | {"engine": "MZ"} for name in ("caps", "turn-condition", "sleep", "escape")}


def lists_of(case):
    return {"actors": [actor(), actor()]} | {name: value for name, value in case.items() if name != "play"}
