"""Hypothesis strategies for small worlds, as plain data that `reference.py` can play and `written` can save."""

from types import SimpleNamespace as Data

from hypothesis import strategies as st

from support.worlds import tag, world

ATTRIBUTES = ("life", "max_life", "attack", "defense", "agility")
BATTLES = ("alternating", "phases", "initiative", "rounds", "active-time")
MOVEMENTS = ("next", "farthest", "first", "random", "unvisited", "shortest", "explore")
_TARGETING = ("first", "lowest:life", "highest:life", "highest:attack", "lowest:defense")


@st.composite
def levels(draw, dice, maze=False):
    """Without `dice`, movement is the only thing left to chance. A `maze` is all locks and path-finding."""
    rng = draw(st.randoms(use_true_random=True))

    def number(low, high):
        return f"{low}..{high}" if dice and rng.random() < 0.5 else rng.randint(low, high)

    def some(choices, most):
        return rng.choices(choices, k=rng.randint(0, most)) if choices else []

    def effect():
        if rng.random() < 0.4:
            return Data(attribute=None, amount=number(-1, 9), battles=None)
        return Data(attribute=rng.choice(ATTRIBUTES), amount=number(-3, 6), battles=rng.choice([None, 1, 2]))

    def character(life, attack):
        values = {
            "life": number(1, life),
            "attack": number(attack, 7),
            "defense": number(0, 1),
            "agility": number(0, 6),
        }
        return Data(values=values, carries=some(list(items), 2), drops=some(list(items), 1))

    def lock():
        if items and rng.random() < (0.35 if maze else 0.2):
            return Data(
                keys=sorted(set(rng.choices(list(items), k=rng.choice([1, 1, 2])))), consumes=rng.random() < 0.6
            )
        return None

    items = {f"item{at}": [effect() for _ in range(rng.choice([0, 0, 1, 2]))] for at in range(rng.randint(0, 4))}
    heroes = {f"hero{at}": character(50, 2) for at in range(rng.randint(1, 3))}
    foes = {f"foe{at}": character(20, 0) for at in range(0 if maze else rng.randint(1, 3))}
    ids = [f"place{at}" for at in range(draw(st.integers(6, 11) if maze else st.integers(1, 9)))]
    places = {id: Data(foes=some(list(foes), 3), loot=some(list(items), 3), lock=lock(), exits=[]) for id in ids}
    pairs = [(id, rng.choice(ids[:at])) for at, id in enumerate(ids) if at] + [
        (rng.choice(ids), id) for id in some(ids, 6)
    ]
    for pair in dict.fromkeys(tuple(sorted(pair)) for pair in pairs):
        here, to = rng.sample(pair, 2)
        places[here].exits.append(Data(to=to, one_way=rng.random() < 0.1, lock=lock()))
    choices = (*_TARGETING, "random", "highest:d6") if dice else _TARGETING
    settings = {
        "battle": draw(st.sampled_from(BATTLES)),
        "movement": draw(st.sampled_from(("shortest", "explore") if maze else MOVEMENTS)),
        **{name: rng.choice(choices) for name in ("hero_targeting", "foe_targeting", "item_recipient")},
        "attack_bonus": number(0, 2),
        "defense_bonus": number(0, 1),
        "head_start": number(0, 1),
        "foes_first": "chance(50%)" if dice else rng.randint(0, 1),
        "max_turns": rng.choice([12, 80, 80, 80]),
        "max_moves": 25,
    }
    goals = {ids[-1], *some(ids[2:], 1)}
    return Data(items=items, heroes=heroes, foes=foes, places=places, start=ids[0], goals=goals, settings=settings)


def written(level):
    def locked(lock):
        return {"requires": " ".join(lock.keys), "consumes": lock.consumes} if lock else {}

    def refs(name, ids):
        return "".join(tag(name, ref=id) for id in ids)

    def effect(it):
        if it.attribute is None:
            return tag("heal", amount=it.amount)
        return tag("change", attribute=it.attribute, by=it.amount, battles=it.battles)

    def place(id, it):
        exits = (tag("exit", to=exit.to, one_way=exit.one_way, **locked(exit.lock)) for exit in it.exits)
        return tag("place", refs("foe", it.foes), refs("loot", it.loot), *exits, id=id, **locked(it.lock))

    return world(
        *(tag("item", *map(effect, effects), id=id) for id, effects in level.items.items()),
        *(
            tag("character", refs("carry", it.carries), refs("loot", it.drops), id=id, **it.values)
            for id, it in (level.heroes | level.foes).items()
        ),
        tag("party", refs("member", level.heroes)),
        *(place(id, it) for id, it in level.places.items()),
        goal=" ".join(sorted(level.goals)),
        **level.settings,
    )


def exits_of(level, here):
    """(to, lock): the place's own as written, then those declared at their other end."""
    own = [(exit.to, exit.lock) for exit in level.places[here].exits]
    others = ((id, exit) for id, place in level.places.items() if id != here for exit in place.exits)
    return own + [(id, exit.lock) for id, exit in others if exit.to == here and not exit.one_way]
