"""What binds every player, and what only the script follows. The shares come from counting the legal options."""

import pytest
from support.players import SOLVED, duel, fork, means, rows
from support.worlds import about, events, problems, tag, world

import pegasus

RUNS = 2000
JAB = '<action id="jab"><damage amount="1"/></action><action id="hex"><damage amount="1"/></action>'
USES = ("action.jab.used", "action.hex.used", "action.attack.used")


def shares(*expected):
    return [about(share, RUNS) for share in expected]


@pytest.mark.parametrize("row", rows("expected.csv"), ids=lambda row: f"{row['world']}-{row['scenario']}")
def test_the_script_wins_the_solved_worlds_as_often_as_it_should(row):
    level = pegasus.load(SOLVED / row["world"], scenario=row["scenario"])
    runs = 1000 if row["scenario"] == "epic" else 10_000
    assert pegasus.run(level, runs=runs, record=0, reports=False)["victory"].value == about(float(row["script"]), runs)


@pytest.mark.parametrize(
    ("cans", "script", "random"),
    [
        ('<can action="jab" prefer="false"/>', (0, 0, 1), (1 / 2, 0, 1 / 2)),
        ('<can action="jab" if="false"/><can action="hex"/>', (0, 1, 0), (0, 1 / 2, 1 / 2)),
        # Luck is rolled only for the strike, which lies below it.
        ('<can action="jab"/><can action="hex" chance="40%"/>', (1, 0, 0), (1 / 2, 0.2, 0.3)),
        ('<can action="hex" chance="40%"/><can action="jab"/>', (0.6, 0.4, 0), (0.3, 0.4, 0.3)),
        ('<can action="jab" forced="true"/><can action="hex"/>', (1, 0, 0), (1, 0, 0)),
        ('<can action="hex"/><can action="jab" forced="true"/>', (0, 1, 0), (1 / 2, 1 / 2, 0)),
        ('<can action="jab" forced="true" prefer="false"/><can action="hex"/>', (0, 1, 0), (0, 1 / 2, 1 / 2)),
        # The free action is taken first or not at all, and never twice.
        ('<can action="hex"/><can action="jab" free="true"/>', (0, 1, 0), (1 / 3, 1 / 2, 1 / 2)),
        # A condition with dice is rolled once, and taking the free action does not roll it again.
        ('<can action="jab" free="true"/><can action="hex" if="chance(50%)"/>', (1, 0.5, 0.5), (5 / 12, 1 / 4, 3 / 4)),
    ],
)
def test_one_turn(cans, script, random):
    level = duel(cans, content=JAB)
    assert means(level, "script", *USES) == shares(*script)
    assert means(level, "random", *USES) == shares(*random)


def test_luck_falls_on_the_target_that_was_chosen():
    level = duel(
        '<can action="jab" chance="100%"/>',
        content=JAB + '<character id="twin" life="1"/><place id="yard" extends="true"><foe ref="twin"/></place>',
        hero_targeting="first",
    )
    struck = [events(pegasus.load(level, player="random"), "damage", run=run)[0] for run in range(1, 30)]
    assert {(blow.action, blow.target) for blow in struck} == {("jab", "post"), ("jab", "twin")}


def test_an_item_takes_the_whole_turn():
    bomb = '<item id="bomb" target="enemy" use="in-battle" prefer="false"><damage amount="1"/></item>'
    level = duel('<carry ref="bomb"/><can action="jab" free="true"/>', content=JAB + bomb)
    assert means(level, "script", "item.bomb.used") == 0
    assert means(level, "random", "item.bomb.used", "action.jab.used") == shares(1 / 3, 1 / 3)


def test_a_hero_waits_only_if_it_cannot_strike():
    level = duel('<can action="jab"/>', content=JAB + '<action id="attack" if="false"/>')
    assert means(level, "random", "action.jab.used") == about(1 / 2, RUNS)


def test_each_of_an_actions_times_is_a_choice():
    flurry = '<action id="jab" times="2"><damage amount="1"/></action><action id="attack" if="false"/>'
    twin = '<character id="twin" life="9"/><place id="yard" extends="true"><foe ref="twin"/></place>'
    level = pegasus.load(duel('<can action="jab"/>', content=flurry + twin, hero_targeting="first"), player="random")
    pairs = {tuple(blow.target for blow in events(level, "damage", run=run)) for run in range(1, 40)}
    assert pairs == {(), ("post", "post"), ("post", "twin"), ("twin", "post"), ("twin", "twin")}


@pytest.mark.parametrize(
    ("values", "script", "random"),
    [
        ({"left": {"prefer": "false"}}, 0, 1 / 2),
        ({"left": {"if": "false"}}, 0, 0),
        ({"left": {"weight": 0}, "movement": "random"}, 0, 1 / 2),
        ({"hall": {"forced": True}}, 1, 1),
        ({"left": {"if": "chance(50%)", "prefer": "chance(50%)"}}, 1 / 4, 1 / 4),
    ],
)
def test_exits(values, script, random):
    level = fork(**values)
    assert [means(level, player, "place.left.reached") for player in ("script", "random")] == shares(script, random)


def test_the_script_finds_no_path_through_an_exit_that_it_does_not_prefer():
    level = fork('<place id="left" extends="true"/>', movement="shortest")
    shunned = pegasus.load(level, overrides={"left.out.prefer": "false"})
    assert pegasus.run(shunned, runs=50, reports=False)["place.left.reached"].value == 0


@pytest.mark.parametrize("skill", [0, 0.4, 0.9])
def test_skill_is_the_share_of_choices_that_the_player_makes(skill):
    assert means(fork(), "script", "place.left.reached", skill=skill) == about(skill + (1 - skill) / 2, RUNS)


def market(*offers):
    return world(
        '<attribute id="gold" shared="true"/><item id="nut"/><item id="fig"/>',
        '<character id="ada" life="1" gold="10"/><party><member ref="ada"/></party>',
        tag("place", *offers, id="market"),
    )


def test_a_shop_is_left_with_the_odds_of_one_more_option():
    level = market('<offer ref="nut" price="6" count="5" prefer="false"/><offer ref="fig" price="11"/>')
    assert means(level, "script", "item.nut.found") == 0
    assert means(level, "random", "item.nut.found", "item.fig.found") == shares(1 / 2, 0)


def test_buying_something_else_does_not_roll_a_price_again():
    @pegasus.player
    def haggler(choice, options):
        for option in options:
            if option.is_offer("fig"):
                return option
        return options[0]

    level = market('<offer ref="nut" price="0" count="9"/><offer ref="fig" price="pick(d2, 1, 99)"/>')
    assert means(level, "haggler", "item.fig.found", "item.nut.found") == [about(1 / 2, RUNS), 9]


def test_rank_is_a_habit_and_pieces_are_not_passed_round_for_ever():
    @pegasus.player
    def vain(choice, options):
        return options[0]

    pieces = (
        tag("item", tag("change", attribute="defense", by=rank), id=id, slot="hand", rank=rank, use="on-pickup")
        for id, rank in (("axe", 2), ("club", 1))
    )
    level = world(
        *pieces,
        '<character id="ada" life="1"/><character id="bo" life="1"/>'
        '<party><member ref="ada"/><member ref="bo"/></party>',
        '<place id="shed"><loot ref="axe"/><loot ref="club"/></place>',
        item_recipient="first",
    )
    assert means(level, "script", "hero.ada.defense", "hero.bo.defense", runs=1) == [2, 1]
    assert means(level, "vain", "hero.ada.defense", "hero.bo.defense", runs=1) == [1, 2]


def test_a_player_that_never_stops_is_stopped():
    @pegasus.player
    def tireless(choice, options):
        return options[0]

    pray = '<attribute id="mana"/><action id="pray" target="self"><cost attribute="mana" amount="0"/></action>'
    level = duel('<can action="pray" use="on-entry" prefer="false"/>', content=pray)
    assert means(level, "tireless", "action.pray.used", runs=1) == 1000


def test_foes_follow_their_scripts():
    foe = '<character id="post" extends="true"><can action="jab" prefer="false"/><can action="hex"/></character>'
    level = duel(content=JAB + foe, max_turns=2)
    assert means(level, "random", *USES) == [0, 1, 1]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"skill": 75}, "write 75% or 0.75"),
        ({"player": "expret"}, "'expert'"),
        ({"aim": "-trns"}, "did you mean 'turns'"),
        ({"aim": "-minutes"}, "the world has no clock"),
    ],
)
def test_a_bad_setting_is_named(settings, words):
    (problem,) = problems(fork(**settings))
    assert words in problem.message


_BERSERK = '<status id="berserk"><can action="flail" forced="true" {}/></status>'
_DART = '<can action="dart" free="true"/>'


@pytest.mark.parametrize("battle", ["alternating", "declared"])
@pytest.mark.parametrize(
    ("cans", "status", "share"),
    [
        (_DART, "", 0.5),
        (f'{_DART}<can action="flail" forced="true"/>', "", 0.5),
        (f'<can action="flail" forced="true"/>{_DART}', "", 0),
        (f'<can action="jab"/><can action="flail" forced="true"/>{_DART}', "", 0),
        (f'<can action="flail" chance="100%"/>{_DART}', "", 0),
        (f'<when event="battle-start"><apply status="berserk"/></when>{_DART}', "", 0),
        (f'<when event="turn"><apply status="berserk"/></when>{_DART}', "", 0),
        (f'<when event="battle-start"><apply status="berserk"/></when>{_DART}', 'chance="50%"', 0.25),
    ],
)
def test_no_free_action_gets_past_what_is_forced_or_lucky(battle, cans, status, share):
    """Only the dart can win, and random play throws it half the time that it may."""
    blows = (tag("action", tag("damage", amount=it), id=id) for id, it in (("flail", 1), ("jab", 1), ("dart", 1000)))
    level = duel(cans, content="".join(blows) + _BERSERK.format(status), battle=battle)
    assert means(level, "random", "victory") == about(share, 2000)
