"""The solved worlds of tests/cases/players, and ways to play a world as some player."""

import csv

import numpy as np

import pegasus
from pegasus.runner.pool import Sample, WorkerPool
from support import ROOT
from support.worlds import tag, world

SOLVED = ROOT / "tests/cases/players"


def rows(file):
    with (SOLVED / file).open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def means(source, player, *metrics, runs=2000, **overrides):
    level = pegasus.load(source, player=player, overrides={f"settings.{name}": it for name, it in overrides.items()})
    with WorkerPool() as pool:
        values = np.concatenate([chunk for _, chunk in pool.observe([Sample(level, metrics, runs)])])
    found = np.nanmean(values, axis=0).tolist()
    return found if len(metrics) > 1 else found[0]


def duel(*cans, content="", foe_life=1000, hero="", **settings):
    """Ada has these `<can>`s, and by default one turn against a post that does nothing."""
    return world(
        content,
        f'<character id="ada" life="10" attack="1" {hero}>{"".join(cans)}</character>'
        '<party><member ref="ada"/></party>',
        tag("character", id="post", life=foe_life),
        '<place id="yard"><foe ref="post"/></place>',
        **{"max_turns": 1} | settings,
    )


def fork(*content, left=None, right=None, hall=None, **settings):
    """Two ways to the goal. The values of the two exits and of the hall are given as dictionaries."""
    return world(
        '<character id="ada" life="10"/><party><member ref="ada"/></party>',
        tag(
            "place",
            tag("exit", to="left", one_way=True, **left or {}),
            tag("exit", to="right", one_way=True, **right or {}),
            id="hall",
            **hall or {},
        ),
        *(tag("place", '<exit to="out" one-way="true"/>', id=id) for id in ("left", "right")),
        '<place id="out"/>',
        *content,
        **{"movement": "first"} | settings,
    )


def trapped_doors(*content, secret=True, **values):
    """One of the two doors kills, and which is settled before the party chooses."""
    traps = (
        f'<place id="{id}" extends="true"><when event="enter" if="self.trap = {number}">'
        '<change attribute="life" to="0"/></when></place>'
        for number, id in enumerate(("left", "right"), 1)
    )
    return fork(tag("attribute", id="trap", default="d2", secret=secret), *traps, *content, **values)
