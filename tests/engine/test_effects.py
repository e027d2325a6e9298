import pytest
from support.scenes import (
    action,
    apply,
    blows,
    can,
    change,
    character,
    column,
    damage,
    foe,
    foes,
    give,
    go,
    heal,
    item,
    let,
    loot,
    metric,
    note,
    notes,
    offer,
    place,
    revive,
    scene,
    status,
    way,
    when,
)
from support.worlds import about, events, figures, play, route


def cast(*effects, content="", party="ada bo", against="ogre ogre", settings=None, **values):
    """Ada's one turn."""
    return scene(
        action("spell", *effects, **values) + character("ada", can("spell")),
        content,
        party=party,
        rooms=[foes(against)],
        max_turns=1,
        **settings or {},
    )


@pytest.mark.parametrize(
    ("who", "reached"),
    [(None, "ogre"), ("target", "ogre"), ("self", "ada"), ("allies", "ada bo"), ("enemies", "ogre ogre-2")],
)
def test_who(who, reached):
    level = cast(change("xp", by=1, who=who), content=character("cy", life=0), party="ada cy bo")
    assert column(level, "target", "change") == reached.split()


def test_in_a_trigger_an_effect_is_for_self():
    level = scene(
        character("ada", when("hit", change("xp", by=1), change("xp", by=1, who="target"))),
        rooms=[foes("ogre")],
        max_turns=1,
    )
    assert column(level, "target", "change") == ["ada", "ogre"]


def test_target_is_each_recipient_of_a_group_but_stays_the_actions_for_self():
    level = cast(
        *(change("xp", by="target.life", who=who) for who in ("allies", "self")), content=character("bo", life=7)
    )
    assert column(level, "amount", "change") == [20, 7, 100]


def test_if_and_chance_are_rolled_for_each_recipient():
    spell = change("xp", by=1, who="allies", chance="50%", if_="target.life > 5")
    level = cast(spell, content=character("cy", life=5) + metric("one", value="party.xp = 1"), party="ada bo cy")
    result = play(level, 4000, record=0)
    assert (result["one"].value, result["hero.cy.xp"].value) == (about(0.5, 4000), 0)


def test_all_effects_run_for_one_target_before_the_next():
    assert blows(cast(damage(1), damage(2), target="all-enemies")) == "ada>ogre:1 ada>ogre:2 ada>ogre-2:1 ada>ogre-2:2"


def test_negative_amounts_are_nothing():
    level = cast(damage(5, who="self"), damage(-3, who="self"), heal(-3, who="self"))
    assert figures(level, "hero.ada.life", "hero.ada.taken") == (15, 5)


def test_the_dead_are_skipped_and_later_effects_go_on():
    effects = damage(100), heal(5), change("life", by=5), damage(1), apply("s"), let("n", value=3), note("n", "n")
    level = cast(*effects, change("xp", by=1, who="self"), content=status("s"))
    happened = [it.event for it in events(level) if it.turn]
    assert (happened, notes(level)) == (["act", "damage", "death", "find", "change"], "n=3")


@pytest.mark.parametrize(
    ("formula", "blow", "expected"),
    [("amount * 2 + self.life - target.life / 10", 3, 16), ("amount + 2", -5, 2), ("amount - 9", 3, 0)],
)
def test_damage_taken(formula, blow, expected):
    assert column(cast(damage(blow), settings={"damage_taken": formula}), "value", "damage") == [100 - expected]


def test_damage_taken_applies_to_strikes_and_triggers_but_not_to_changes():
    ada = character("ada", when("hit", damage(3, who="target"), change("life", by=-5, who="target")))
    level = scene(ada, rooms=[foes("ogre")], max_turns=1, damage_taken="amount * 10")
    assert column(level, "value", "damage", "change") == [90, 60, 55]


def test_damage_taken_leaves_a_triggers_amount_alone():
    ada = character("ada", when("hit", damage(3, who="target"), note("amount", "amount")))
    assert notes(scene(ada, rooms=[foes("ogre")], max_turns=1, damage_taken="amount * 10")) == "amount=10"


def test_change_to():
    assert figures(cast(change("life", to=33, who="self")), "hero.ada.life", "hero.ada.max_life") == (33, 20)


def test_a_change_of_life_is_no_damage_but_may_kill():
    listeners = "".join(when(event, note(event)) for event in ("hit", "hurt", "kill", "death"))
    level = cast(change("life", by=-500), content=listeners)
    assert (notes(level), figures(level, "hero.ada.dealt")) == ("kill death", (0,))


def test_a_let_is_named_for_each_target_or_once_for_all():
    effects = (
        let("each", value="target.life"),
        let("first", value="target.life", once=True),
        damage("each + first / 100"),
    )
    level = cast(*effects, target="all-enemies", against="ogre cy")
    assert column(level, "amount", "damage") == [101, 21]


def test_a_let_with_once_holds_over_times():
    level = cast(let("n", value="target.life / 10", once=True), damage("n"), times=3)
    assert column(level, "amount", "damage") == [10, 10, 10]


def test_a_let_that_fails_keeps_the_earlier_value_or_zero():
    effects = let("a", value=5), let("a", value="a + 1"), let("a", value=9, chance=0), let("b", value=7, if_="false")
    assert column(cast(*effects, damage("a * 10 + b")), "amount", "damage") == [60]


def test_a_let_does_not_outlive_its_targets_pass():
    effects = let("n", value=7, if_="target.life = 100"), damage("n + 1")
    assert blows(cast(*effects, target="all-enemies", against="ogre cy")) == "ada>ogre:8 ada>cy:1"


def test_a_let_survives_the_lets_of_triggers_inside_it():
    echo = when("hurt", let("n", value=50), let("m", value=60), note("echo", "n + m"))
    level = cast(let("n", value=2), let("m", value=3, once=True), damage("n"), damage("n + m"), content=echo)
    assert column(level, "amount", "damage") == [2, 5]


def test_a_param_reads_lets():
    level = cast(let("roll", value=4), damage("twice"), content='<param id="twice" value="roll * 2"/>')
    assert column(level, "amount", "damage") == [8]


@pytest.mark.parametrize(("share", "life"), [(None, 30), ("10%", 3)])
def test_revive_gives_a_share_of_max_life_to_the_dead_alone(share, life):
    heroes = character("bo", life=0, max_life=30) + character("cy", life=1, max_life=30)
    level = cast(revive(share, who="allies"), content=heroes, party="ada bo cy")
    assert figures(level, "hero.bo.life", "hero.cy.life", "deaths") == (life, 1, 0)


def test_a_revival_with_no_life_leaves_the_dead_dead():
    level = cast(revive(0, who="allies"), content=character("bo", life=0, max_life=30))
    assert figures(level, "hero.bo.survived", "deaths") == (0, 1)


def raised(battle, max_turns, **settings):
    """Ada raises Bo on her first turn."""
    spell = action("raise", revive(), target="dead-ally")
    heroes = character("ada", can("raise"), agility=2) + character("bo", life=0, max_life=5, agility=3)
    level = scene(spell, heroes, party="ada bo", rooms=[foes("ogre")], battle=battle, max_turns=max_turns, **settings)
    return " ".join(column(level, "actor", "act", "damage", "wait"))


def test_the_revived_start_with_an_empty_gauge():
    """Ada acts at 0.05, 0.55 and 1.05, the ogre at 0.1, and Bo from 0.05 at every third."""
    assert raised("active-time", 6, head_start=0.9) == "ada ogre bo ada bo ada"


@pytest.mark.parametrize("battle", ["initiative", "rounds"])
def test_the_revived_act_from_the_next_round(battle):
    assert raised(battle, 5) == "ada ogre bo ada ogre"


@pytest.mark.parametrize(("battle", "order"), [("alternating", "ada ogre bo ogre"), ("phases", "ada bo ogre ada")])
def test_the_revived_take_their_place_in_a_sides_order(battle, order):
    assert raised(battle, 4) == order


def test_given_items_count_as_found_and_taken_ones_not_as_used():
    level = cast(give("gem", count=3.9), give("gem", count=-2), note("left", "has('gem') + 10"), content=item("gem"))
    assert (notes(level), figures(level, "item.gem.found", "item.gem.used")) == ("left=11", (3, 0))


def test_taking_more_than_there_is_takes_all():
    level = cast(give("gem"), give("gem", count=-1e15), note("left", "has('gem') + 10"), content=item("gem"))
    assert (notes(level), column(level, "amount", "lose")) == ("left=10", [1])


def test_taking_starts_with_the_oldest():
    items = item("a", note("a")) + item("b", note("b"))
    rooms = [loot("a") + loot("b") + loot("a") + when("cleared", give("a", count=-1)), foes("rat")]
    assert notes(scene(items, rooms=rooms)) == "b a"


@pytest.mark.parametrize(("count", "attack"), [(-1, 5), (-2, 1)])
def test_taking_reaches_what_is_worn_last(count, attack):
    sword = item("sword", change("attack", by=4), slot="hand", use="on-pickup")
    level = scene(sword, rooms=[loot("sword", count=2) + when("cleared", give("sword", count=count))])
    assert figures(level, "hero.ada.attack") == (attack,)


def test_go_waits_for_the_end_of_the_action_and_the_last_wins():
    level = scene(
        action("warp", go(2), damage(1), go(3), damage(2)) + character("ada", can("warp")),
        rooms=[foes("ogre"), "", ""],
    )
    assert (route(level), blows(level)) == ("1 3", "ada>ogre:1 ada>ogre:2")


def test_go_ignores_locks_and_spends_no_key():
    vault = place("vault", requires="key", consumes=True) + item("key")
    level = scene(place("hall", when("enter", give("key"), go("vault"))), vault)
    assert figures(level, "victory", "item.key.used") == (1, 0)


def test_go_counts_as_a_move():
    level = scene(place("loop", when("enter", go("loop"))), place("end"), max_moves=5)
    assert figures(level, "lost", "places") == (1, 6)


def test_fleeing_at_the_start_does_nothing():
    assert figures(scene(when("battle-start", go())), "victory", "places", "turns") == (1, 1, 1)


def test_foes_that_were_fled_from_wait_as_first_rolled():
    level = scene(
        character("ogre", life="100..999", defense="uniform(0, 0.5)"),
        status("weak", change("defense", by=-5), battles=9),
        character("ada", when("hit", apply("weak", who="target"), change("life", by=-7, who="target"), go())),
        rooms=["", foe("ogre", count="2..9")],
        max_moves=5,
    )
    hits = [(it.amount, it.value) for it in events(level, "damage")]
    joined = [[it.value for it in events(level, "join") if it.visit == visit] for visit in (2, 4, 6)]
    assert route(level) == "1 2 1 2 1 2"
    assert hits == [hits[0]] * 3
    assert joined == [joined[0]] * 3


def test_foes_that_fell_before_the_flight_are_restored_and_drop_nothing():
    level = scene(
        character("rat", loot("gem")) + item("gem"),
        character("ada", when("kill", go(), once=True)),
        rooms=["", foes("rat rat") + loot("gem")],
    )
    assert (route(level), blows(level)) == ("1 2 1 2", "ada>rat:1 ada>rat:1 ada>rat-2:1")
    assert figures(level, "item.gem.found") == (3,)


def test_a_respawning_place_rolls_anew_after_a_flight():
    den = place("den", foe("ogre"), respawn=True)
    level = scene(
        place("hall", way("den")), den, character("ogre", life="uniform(1, 2)"), when("turn", go()), max_moves=5
    )
    assert len({it.value for it in events(level, "join") if it.target == "ogre"}) == 3


def test_go_beats_a_win_by_the_same_action():
    level = scene(
        item("gem"), when("kill", go(3)), when("battle-won", note("won")), rooms=[foes("rat") + loot("gem"), "", ""]
    )
    assert (route(level), column(level, "event", "won", "find")) == ("1 3", [])


def test_a_battle_that_was_left_counts_down():
    rage = when("battle-start", change("attack", by=5, battles=1), go(2), side="heroes")
    assert figures(scene(rage, rooms=[foes("ogre"), ""]), "hero.ada.attack", "turns") == (1, 0)


def test_go_after_a_win_keeps_the_spoils_but_skips_the_rest():
    room = foes("rat") + loot("gem") + when("cleared", note("cleared")) + offer("gem", price=0)
    level = scene(
        item("gem") + character("rat", loot("gem")),
        when("battle-won", go(3), note("won")),
        party="ada bo",
        rooms=[room, "", ""],
    )
    assert (route(level), notes(level), figures(level, "item.gem.found")) == ("1 3", "won won", (2,))


@pytest.mark.parametrize("event", ["enter", "cleared"])
def test_leaving_a_goal_is_no_victory(event):
    assert route(scene(rooms=["", when(event, go(), once=True)])) == "1 2 1 2"
