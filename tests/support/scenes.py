"""Small worlds with actions, statuses and triggers, written with as little as each test needs."""

import re

from support.worlds import events, tag, world

# Whoever a scene names without defining. Only Ada strikes.
CAST = {
    "ada": {"life": 20, "attack": 1},
    "bo": {"life": 20},
    "cy": {"life": 20},
    "rat": {"life": 1},
    "bat": {"life": 1},
    "ogre": {"life": 100},
}
_ATTRIBUTES = {"mana": None, "xp": None, "gold": "true"}
_IN_ORDER = dict.fromkeys(("movement", "hero_targeting", "foe_targeting", "item_recipient"), "first")


def scene(*content, party="ada", rooms=None, **settings):
    """`rooms` are the contents of places 1, 2 and so on, which the party crosses in order; by default, one rat.

    The nth piece of content stands on line n + 1. Notes, the cast, mana, xp and shared gold need no definition.
    """
    if rooms is None:
        rooms = [] if "<place" in "".join(content) else [foes("rat")]
    corridor = "".join(
        tag("place", room, tag("exit", to=at + 1, one_way=True) * (at < len(rooms)), id=at)
        for at, room in enumerate(rooms, 1)
    )
    text = "".join(content) + corridor
    stock = [
        *(tag("character", id=id, **values) for id, values in CAST.items() if f'id="{id}"' not in text),
        *(tag("attribute", id=id, shared=shared) for id, shared in _ATTRIBUTES.items() if f'id="{id}"' not in text),
        *(tag("item", id=id) for id in dict.fromkeys(re.findall(r'item="(note-[^"]+)"', text))),
    ]
    members = tag("party", *(tag("member", ref=id) for id in party.split()))
    return world(*content, corridor + members + "".join(stock), **_IN_ORDER | settings)


def _writer(name, first):
    def write(value=None, /, *children, **values):
        return tag(name, *children, **{first: value} | {it.rstrip("_"): each for it, each in values.items()})

    return write


# Each takes its main XML attribute, its children, and then the rest; `if_` is `if`.
action, attribute, item, place, status, metric = (
    _writer(name, "id") for name in ("action", "attribute", "item", "place", "status", "metric")
)
carry, foe, loot, offer = (_writer(name, "ref") for name in ("carry", "foe", "loot", "offer"))
damage, heal = (_writer(name, "amount") for name in ("damage", "heal"))
apply, cure = (_writer(name, "status") for name in ("apply", "cure"))
can, when, give = _writer("can", "action"), _writer("when", "event"), _writer("give", "item")
change, cost = _writer("change", "attribute"), _writer("cost", "attribute")
let, revive = _writer("let", "name"), _writer("revive", "share")
go, way = _writer("go", "to"), _writer("exit", "to")
summon, join = _writer("summon", "ref"), _writer("join", "ref")
absorb, resist, leave = _writer("absorb", "amount"), _writer("resist", "type"), _writer("leave", "who")


def character(id, *children, **values):
    """One of the cast keeps the values that are not given."""
    return tag("character", *children, id=id, **CAST.get(id, {}) | values)


def foes(ids):
    return "".join(foe(id) for id in ids.split())


def note(word, count=None, **values):
    """An effect that leaves a word for `notes`, and perhaps a whole number above 1. The dead can leave one too."""
    return give(f"note-{word}", count=count, **values)


def notes(source, run=1):
    found = (it for it in events(source, "find", run=run) if it.item.startswith("note-"))
    return " ".join(it.item.removeprefix("note-") + f"={it.amount:g}" * (it.amount != 1) for it in found)


def column(source, name, *kinds):
    return [getattr(event, name) for event in events(source, *kinds)]


def blows(source):
    return " ".join(f"{it.actor}>{it.target}:{it.amount:g}" for it in events(source, "damage"))


def deeds(source, actor="ada"):
    """The actions and items that a fighter used, and the turns that it lost or did nothing in."""
    own = (it for it in events(source, "act", "use", "skip", "wait", "damage") if it.actor == actor)
    told = (it for it in own if it.event != "damage" or (it.action == "attack" and not it.trigger))
    return " ".join(it.item or it.action or it.event for it in told)
