"""Worlds whose figures are known exactly."""

import pegasus
from support.worlds import tag, world


def trap(*content, danger=0.5, file="level.xml", **settings):
    """Ada needs two blows and the trap has one try, so she wins `1 - danger` of the runs. Content starts on line 2."""
    return world(
        *content,
        tag("param", id="danger", value=danger),
        '<character id="ada" life="1" attack="1"/><party><member ref="ada"/></party>',
        '<character id="trap" life="2" attack="chance(danger)"/>',
        '<place id="porch"><exit to="hall"/></place><place id="hall"><foe ref="trap"/></place>',
        file=file,
        **settings,
    )


def side_room(share, danger=0.5, *content):
    """That share of the runs finds the key to a room with a trap."""
    return world(
        *content,
        '<character id="ada" life="1" attack="1"/><party><member ref="ada"/></party><item id="key"/>',
        f'<character id="trap" life="2" attack="chance({danger})"/>',
        f'<place id="hall"><loot ref="key" count="chance({share})"/><exit to="room"/><exit to="end"/></place>',
        '<place id="room" requires="key"><foe ref="trap"/><exit to="end"/></place><place id="end"/>',
        movement="next",
    )


def expect(metric="victory", **band):
    return tag("expect", metric=metric, **band)


def checks(source, **options):
    """The checks, keyed by metric."""
    found = pegasus.check(source, **options).to_json()
    assert found["errors"] == []
    return {check["metric"]: check for check in found["checks"]}


def not_passed(source, **options):
    return {name: it["verdict"] for name, it in checks(source, **options).items() if it["verdict"] != "pass"}
