"""Random encounters: the places that are like a map, who strikes first, and escaping."""

from collections import Counter
from collections.abc import Iterator

from pegasus.world.importers.rpg_maker import states, tiles
from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.project import Entry
from pegasus.world.importers.rpg_maker.writing import (
    NEVER,
    all_of,
    change,
    either,
    let,
    percent,
    place,
    product,
    tag,
    total,
    when,
)
from pegasus.world.nodes import Node
from pegasus.world.problems import Source

ESCAPE = "escape"
_BEFORE_EVERYONE = "1e6"  # a priority


def fill_place(battle: Battle, node: Node, map: Entry) -> None:
    """Gives a place what it would inherit from the map. No tag stands for the map, so it is no place itself."""
    template = tag("place", name=map.name or None)
    if foes := list(_foes(battle, map)):
        steps = battle.out.figure(map.param("steps"), map["encounterStep"], map.figure("Enc. Steps", "encounterStep"))
        gap = product(f"dice(2, max({steps}, 1)) - 1", either(battle.party_has("encounter_half"), "2", "1"))
        roams = when("enter", change(_roaming(battle), to="1"), name="roaming", quiet="true")
        every = either(battle.party_has("encounter_none"), "1e9", gap)
        template = tag("place", tag("one-of", *foes), roams, name=map.name or None, every=every)
        if "steps" not in node.values:
            cause = f'say how far the party walks in {map.id}, with steps="..."'
            raise battle.project.error(node.source, "missing-attribute", cause)
    place(template, map.source)
    node.values = template.values | {name: value for name, value in node.values.items() if name != "like"}
    node.children += template.children


def _foes(battle: Battle, map: Entry) -> Iterator[Node]:
    """A troop that keeps to some regions is met as often as the walk is in one of those."""
    listed = [
        (
            troop,
            battle.out.figure(map.param(f"weight_{at + 1}"), it["weight"], _weight_at(map, at, troop)),
            it["regionSet"],
        )
        for at, it in enumerate(map["encounterList"])
        if (troop := battle.used.get("troop", it["troopId"]))
    ]
    regions = sorted({region for _, _, its_regions in listed for region in its_regions if region > 0})
    if not any(its_regions for _, _, its_regions in listed):
        yield from (tag("foe", team=troop.id, weight=weight) for troop, weight, _ in listed)
        return
    counts = Counter(tiles.Tiles(battle.project, map).open_regions())
    shares = {
        region: battle.out.param(
            map.param(f"region_{region}"), percent(round(counts[region] / max(counts.total(), 1), 4)), map.source
        )
        for region in regions
    }
    shares[0] = f"max(1 - ({total(*shares.values())}), 0)"
    sums = {region: total(*(weight for _, weight, its in listed if region in its or not its)) for region in shares}
    for troop, weight, its in listed:
        parts = (f"{share} / max({sums[region]}, 1)" for region, share in shares.items() if region in its or not its)
        yield tag("foe", team=troop.id, weight=product(weight, total(*parts)))
    yield tag("nothing", weight=total(*(share for region, share in shares.items() if sums[region] == "0")))


def _weight_at(map: Entry, at: int, troop: Entry) -> Source:
    return map.figure(f"Encounters > {troop.number:04} > Weight", "encounterList", at, "weight")


def _roaming(battle: Battle) -> str:
    return battle.counter("roaming", shared=True)


def may_escape(battle: Battle) -> str:
    """Only a random encounter may be fled: the level is not won by running from its boss."""
    return f"party.{_roaming(battle)}" if battle.has_encounters else NEVER


def has_escaped(battle: Battle) -> str:
    return f"party.{battle.counter('escaped', shared=True)}" if battle.has_encounters else NEVER


def _party_escapes(test: str) -> list[Node]:
    """The walk must go on afterwards, so it is the foes who leave."""
    return [change("escaped", who="self", to="1", if_=test), tag("leave", who="enemies", if_=test)]


def flight(battle: Battle) -> Iterator[Node]:
    """The effect Escape. An actor who flees alone comes back when the battle is won."""
    if battle.has_encounters:
        yield let("is_last", all_of("target.actor_id", "party.alive = 1"))
        yield from _party_escapes("is_last and self.actor_id")
        yield tag("stop", if_="is_last and self.actor_id")
        for actor in battle.used.all("actor"):
            fled = battle.counter(actor.param("fled"), shared=True)
            yield change(fled, to="1", if_=f"target.actor_id = {actor.number}")
    yield tag("leave")


def define_encounters(battle: Battle) -> None:
    if not battle.has_encounters:
        return
    odds, is_open = battle.counter("escape_odds", shared=True), battle.counter("opened", shared=True)
    has_escaped(battle)
    duration = "turns" if battle.has_gauges else "rounds"
    battle.define(tag("status", id="surprised", name="Surprised", skips_turn="true", **{duration: "1"}))
    raised, cancelled = battle.party_has("raises_preemptive"), battle.party_has("cancels_surprise")
    opening = [
        change(is_open, to="1"),
        change("escaped", to="0"),
        let("edge", "party.agility / party.alive / max(enemies.agility / enemies.alive, 1)"),
        let("is_first", f"chance({product('if(edge >= 1, 5%, 3%)', either(raised, '4', '1'))})"),
        let("is_caught", either(cancelled, NEVER, "not is_first and chance(if(edge >= 1, 3%, 5%))")),
        change(odds, to="edge / 2"),
        tag("apply", who="enemies", status="surprised", if_="is_first"),
        tag("apply", who="allies", status="surprised", if_="is_caught"),
        change(battle.counter("is_first", shared=True), to="is_first"),
    ]
    is_due = f"{may_escape(battle)} and not party.{is_open}"
    battle.define(when("battle-start", *opening, side="heroes", if_=is_due, name="encounter"))
    returns = [
        effect
        for actor in battle.used.all("actor")
        if battle.out.has("attribute", fled := actor.param("fled"))
        for effect in (tag("join", ref=actor.id, if_=f"party.{fled}"), change(fled, to="0"))
    ]
    battle.define(when("battle-won", change(is_open, to="0"), *returns, name="encounter", quiet="true"))
    resets = (change(name, to="0") for name in (_roaming(battle), is_open, "escaped"))
    battle.define(when("move", *resets, name="roaming", quiet="true"))
    lose_the_round = None if battle.has_gauges else tag("apply", who="allies", status=states.interrupted(battle))
    battle.define(
        tag(
            "action",
            let("succeeds", f"(party.is_first and battle_round = 1) or chance(party.{odds})"),
            *_party_escapes("succeeds"),
            tag("stop", if_="succeeds"),
            change(odds, by="0.1"),
            lose_the_round,
            id=ESCAPE,
            name="Escape",
            target="self",
            if_=may_escape(battle),
            priority=_BEFORE_EVERYONE,
        )
    )
