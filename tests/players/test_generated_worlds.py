"""In generated worlds no player breaks a rule, and the script plays the same whether or not its options are listed."""

import random
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.fantasies import Fantasy
from support.ledger import Ledger
from support.worlds import play, tag, world, write

import pegasus
from pegasus.runner.chunks import Chunk, Simulator

pytestmark = pytest.mark.slow
many_seeds = settings(max_examples=settings().max_examples * 3 // 10, phases=[Phase.generate])
SEEDS = st.integers(0, 10**9)


def without_dice_in_choosing(text):
    """Listing rolls an option's conditions, costs and prices on dice of their own, and luck comes after the choice."""
    text = text.replace("chance(60%)", "party.alive > 1").replace("power &gt; 1", "life &gt; 9")
    text = re.sub(
        r'(<can [^>]*) (chance|weight)="[^"]*"',
        r"\1",
        text.replace('<attribute id="attack" live="True"></attribute>', ""),
    )
    text = re.sub(r'(<cost [^>]*amount=)"[^"]*"', r'\1"1"', text)
    return re.sub(r'(<offer [^>]*)price="[^"]*" count="[^"]*"', r'\1price="2" count="2"', text)


def runs_of(simulator):
    events = []
    try:
        simulator.play(Chunk(1, 10), lambda tables: events.extend(tables["events"].to_pylist()), record_until=10)
    except pegasus.RunError:
        return None
    return events


@many_seeds
@given(SEEDS)
def test_prefer_is_if_to_the_script_and_listing_its_options_changes_no_run(seed):
    text = without_dice_in_choosing(Fantasy(seed).write().read_text("utf-8")).replace(' player="random"', "")
    habits = pegasus.load(
        write("habits.xml", re.sub(r"(<(?:can|item|offer|exit)\b(?![^>]*prefer=)[^>]*) if=", r"\1 prefer=", text))
    )
    expected = runs_of(Simulator(pegasus.load(write("rules.xml", text))))
    assert runs_of(Simulator(habits)) == expected
    if expected:
        assert runs_of(Simulator(habits, lists_options=True)) == expected


@many_seeds
@given(SEEDS)
def test_the_events_of_random_play_add_up(seed):
    from engine.test_fantasies import ENDLESS, runs_of

    level = pegasus.load(Fantasy(seed).write(), player="random")
    try:
        result = play(level, 10)
    except pegasus.RunError as error:
        assert error.problem.code in ENDLESS  # noqa: PT017
        return
    slots = {id: item.slot for id, item in level.items.items()}
    ledgers = [Ledger(events, slots, {hero.id for hero in level.party}) for events in runs_of(result.events)]
    assert sum(ledger.figures["items"] for ledger in ledgers) == pytest.approx(10 * result["items"].value)


def policed(seed):
    """A world in which each thing that the party can take reports a breach of its own rules, and pays to break them."""
    dice = random.Random(seed)

    def rule():
        return dice.choice(["mod(self.clock, 2) = 0", "mod(self.clock, 3) > 0", "self.clock > 2", "false", "true"])

    def report(broken):
        return tag("change", attribute="breaches", by=1, who="self", **{"if": broken})

    def action(id):
        allowed, cost, pause = rule(), dice.randint(0, 3), dice.randint(0, 2)
        checks = report(f"not ({allowed}) or 0 > self.mana"), report(f"turn > 0 and self.{id}_at > self.turns")
        rest = tag("change", attribute=f"{id}_at", to=f"if(turn > 0, self.turns + {pause + 1}, 0)", who="self")
        written = tag(
            "action",
            tag("cost", attribute="mana", amount=cost),
            *checks,
            rest,
            '<damage amount="9"/>',
            id=id,
            cooldown=pause,
        )
        fresh = f'<when event="battle-start"><change attribute="{id}_at" to="0"/></when>'
        can = tag(
            "can",
            action=id,
            free=dice.random() < 0.4,
            use=dice.choice(["in-battle", "in-battle before-battle"]),
            **{"if": allowed},
        )
        return written + fresh + tag("attribute", id=f"{id}_at"), can

    def item(id):
        allowed, in_battle = rule(), dice.random() < 0.5
        checks = report(f"not ({allowed})") + (report("turn = 0") if in_battle else "")
        return tag(
            "item", checks, '<heal amount="9"/>', id=id, use="in-battle" if in_battle else "on-entry", **{"if": allowed}
        )

    def place(number):
        allowed, price, stock = rule(), dice.randint(1, 4), dice.randint(0, 2)
        side = tag(
            "place",
            tag("when", report(f"not ({allowed}) or not has('key')"), event="enter"),
            f'<exit to="p{number + 1}" one-way="true"/>',
            id=f"s{number}",
        )
        return (
            tag("item", id=f"gem{number}")
            + side
            + tag(
                "place",
                '<foe ref="orc" count="1..2"/><loot ref="key" chance="40%"/><loot ref="tea"/><loot ref="jam"/>',
                tag("offer", ref=f"gem{number}", price=price, count=stock, **{"if": allowed}),
                tag("when", report("0 > self.gold"), event="enter"),
                tag("exit", to=f"s{number}", one_way=True, requires="key", **{"if": allowed}),
                f'<exit to="p{number + 1}" one-way="true"/>',
                id=f"p{number}",
            )
            + tag("when", report(f"has('gem{number}') > {stock} or 0 > self.gold"), event="move")
        )

    actions, cans = zip(*map(action, ("jab", "hex", "zap")), strict=True)
    return world(
        '<attribute id="breaches" shared="true"/><attribute id="clock" shared="true"/>'
        '<attribute id="gold" shared="true"/>',
        '<attribute id="mana"/><item id="key"/><when event="battle-won"><change attribute="clock" by="1"/></when>',
        *actions,
        *map(item, ("tea", "jam")),
        tag("character", *cans, id="ada", life=40, attack=2, mana=9, gold=6),
        '<character id="orc" life="12" attack="2"/><party><member ref="ada"/></party>',
        *map(place, range(4)),
        '<place id="p4"/><metric id="broke" value="self.breaches"/>',
        start="p0",
        goal="p4",
        aim="self.breaches + victory",
    )


@pytest.mark.usefixtures("quick_learning")
@pytest.mark.parametrize(("player", "seeds"), [("random", range(25)), ("expert", range(3))])
def test_no_player_breaks_a_rule(player, seeds):
    for seed in seeds:
        result = play(pegasus.load(policed(seed), player=player), 300, record=0)
        assert result["broke"].value == 0, seed


def test_the_police_do_notice():
    """With the rules written as habits, random play breaks them."""
    text = re.sub(r"(<(?:can|item|exit) [^>]*) if=", r"\1 prefer=", policed(1).read_text("utf-8"))
    assert play(pegasus.load(write("lax.xml", text), player="random"), 300, record=0)["broke"].value > 0
