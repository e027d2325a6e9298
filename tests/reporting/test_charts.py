"""What each chart plots, against the stored tables as pandas reads them."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from support.charts import labelled, plot, widths, words
from support.worlds import ADA, battle, places, play, tag, world

import pegasus
from pegasus.reporting import palette
from pegasus.reporting.charts import canvas, choice, gallery, level_map, map_layout
from pegasus.reporting.charts.parts import NothingToDraw
from pegasus.reporting.reader import ResultReader
from pegasus.tools.report import reader_of

RUNS, RECORDED = 1500, 700
PLACES, HEROES = list("1234567"), ["knight", "thief", "archer"]


@pytest.fixture(scope="module")
def paper():
    return play("example:paper", RUNS, record=RECORDED)


def recorded_routes(result):
    routes = result.visits.astype({"place": str}).groupby("run").place.agg(" → ".join)
    return result.runs.set_index("run").join(routes.rename("route"), how="inner")


def test_every_name_has_a_chart():
    assert sorted(choice.NAMES) == sorted([*gallery.RESULT_CHARTS, *gallery.ATTRIBUTE_CHARTS])
    assert tuple(gallery.ATTRIBUTE_CHARTS) == choice.FOR_EACH_ATTRIBUTE


@pytest.mark.parametrize(("chart", "column"), [("outcomes", "outcome"), ("endings-pie", "ended_at")])
def test_pies(paper, chart, column):
    axes, counts = plot(paper, chart), Counter(paper.runs[column])
    slices = [(wedge.theta2 - wedge.theta1) / 360 * RUNS for wedge in axes.patches]
    names = [name.split("(")[-1].rstrip(")") for name in words(axes.texts) if name and "%" not in name]
    assert dict(zip(names, slices, strict=True)) == pytest.approx(counts, abs=0.01)


def test_where_runs_end(paper):
    axes, counts = plot(paper, "endings"), Counter(zip(paper.runs.outcome, paper.runs.ended_at, strict=True))
    ids = [name[-2] for name in words(axes.get_yticklabels())]
    for outcome, bars in labelled(axes.containers).items():
        assert widths(bars) == [counts[outcome, id] for id in ids]
        assert to_hex(bars[0].get_facecolor()) == palette.OUTCOMES[outcome]
    assert sum(widths(axes.patches)) == RUNS


def test_means():
    result = play("example:paper", 300)
    means = result.heroes.drop_duplicates(["run", "place", "hero"]).groupby(["hero", "place"]).life.mean()
    for at, (hero, line) in enumerate(zip(HEROES, plot(result, "means", "life").lines, strict=True)):
        assert list(line.get_ydata()) == pytest.approx([means[hero, place] for place in PLACES])
        assert line.get_color() == palette.colour(at)


def test_the_bands_of_means_are_not_clipped():
    result = play(battle({"ada": {"life": "10..30"}}, {}), 4)
    mean, _, high = result["place.arena.ada.life"]
    assert plot(result, "means", "life").get_ylim()[1] >= high > 1.1 * mean


def test_boxes_and_dots_are_of_first_visits(paper):
    firsts = paper.heroes.drop_duplicates(["run", "place", "hero"]).groupby(["place", "hero"]).life
    assert firsts.size().sum() < len(paper.heroes)
    columns = [firsts.get_group((place, hero)) for place in PLACES for hero in HEROES]
    drawn = labelled(plot(paper, "box", "life").collections)
    for at, lives in enumerate(columns):
        box = drawn["boxes"].get_paths()[at].vertices[:, 1]
        (least, most), (median, _) = (drawn[part].get_segments()[at][:, 1] for part in ("whiskers", "medians"))
        quantiles = lives.quantile([0.05, 0.25, 0.5, 0.75, 0.95]).tolist()
        assert [least, box.min(), median, box.max(), most] == pytest.approx(quantiles)

    (dots,) = plot(paper, "scatter", "life").collections
    x, y = np.array(dots.get_offsets()).T
    for at, lives in zip(np.unique(x), columns, strict=True):
        areas = dots.get_sizes()[x == at]
        assert lives.min() <= y[x == at].min() <= y[x == at].max() <= lives.max()
        assert (0 in y[x == at]) == (0 in lives.values)
        if lives.nunique() > 1 and areas.min() > 1.5:  # the smallest dots are enlarged, to show
            assert np.average(y[x == at], weights=areas) == pytest.approx(lives.mean())


def test_turns_add_up_a_runs_visits():
    foes = '<character id="rat" life="d3"/><place id="a"><foe ref="rat"/><exit to="b"/><exit to="c"/></place>'
    result = play(world(ADA, foes, places(b="", c="")), 200)
    turns, axes = result.visits.groupby(["place", "run"]).turns.sum(), plot(result, "turns")
    assert list(axes.lines[0].get_ydata()) == pytest.approx([turns[place].mean() for place in "abc"])
    (dots,) = axes.collections
    first = {y: area for (x, y), area in zip(dots.get_offsets(), dots.get_sizes(), strict=True) if x == 0}
    shares = turns["a"].value_counts(normalize=True).to_dict()
    assert sorted(first) == [1, 3, 5]
    assert {y: area / sum(first.values()) for y, area in first.items()} == pytest.approx(shares)


def test_length(paper, monkeypatch):
    monkeypatch.setattr("pegasus.reporting.reader._MAX_HELD_BYTES", 0)
    panels = plot(paper, "length").figure.axes
    assert panels[0].get_xlim() == panels[1].get_xlim()
    for axes, (outcome, runs) in zip(panels, paper.runs.groupby("outcome", observed=True), strict=True):
        counts, edges, _ = labelled(axes.patches)[outcome].get_data()
        assert (list(counts), counts.sum()) == (list(np.histogram(runs.turns, edges)[0]), len(runs))
        assert axes.get_title("left") == f"{outcome}: {len(runs):,} runs, median {runs.turns.median():g} turns"


def test_a_stalemate_does_not_squeeze_the_other_lengths():
    result = play(battle({"ada": {"life": 1, "attack": "d2 - 1"}}, {"x": {"life": "d9"}}), 50)
    won, stalled = plot(result, "length").figure.axes
    assert (won.get_xlim()[1] < 25, stalled.get_xlim()[0] > 9_000) == (True, True)


def test_damage(paper):
    for measure, bars in labelled(plot(paper, "damage").containers).items():
        assert widths(bars) == [paper[f"hero.{hero}.{measure}"].value for hero in HEROES]


def test_routes():
    result = play("example:paper", 300)
    counts, axes = recorded_routes(result).route.value_counts(), plot(result, "routes")
    names = [name for name in words(axes.texts) if "→" in name]
    assert widths(axes.patches) == pytest.approx(list(counts[names] / 300)) == list(counts[:8] / 300)
    assert " → ".join(PLACES[row] for row in plot(result, "route").lines[0].get_ydata()) == names[0]


def test_victory_by_route(paper):
    runs, axes = recorded_routes(paper).query("ended_at == '7'"), plot(paper, "victory-by-route")
    won = (runs.outcome == "victory").groupby(runs.route)
    names = [name for name in words(axes.texts) if "→" in name]
    assert list(won.size()[names]) == list(won.size().nlargest(8))
    assert widths(axes.patches) == pytest.approx(list(won.mean()[names]))
    assert "Only the first 700 recorded runs of 1,500; association, not cause" in words(axes.figure.texts)


def test_victory_by_item(paper):
    won, finds = recorded_routes(paper).outcome == "victory", paper.events.query("event == 'find'")
    axes = plot(paper, "victory-by-item")
    items = [name for name in words(axes.texts) if "%" not in name]
    had = [won.index.isin(finds.run[finds["item"] == item]) for item in items]
    assert sorted(items) == ["key", "potion", "shield", "sword"]
    assert widths(labelled(axes.containers)["found"]) == pytest.approx([won[runs].mean() for runs in had])
    assert widths(labelled(axes.containers)["not found"]) == pytest.approx([won[~runs].mean() for runs in had])


def test_the_map(paper):
    axes, visits = plot(paper, "map"), paper.visits.astype({"place": str})
    shapes = labelled(axes.patches)
    traffic = Counter(frozenset(ends) for _, route in visits.groupby("run").place for ends in pairwise(route))
    roads = {frozenset(name.split()): road.get_linewidth() for name, road in shapes.items() if " " in name}
    scale = max(roads.values()) / max(traffic.values())
    assert roads == pytest.approx({ends: count * scale for ends, count in traffic.items()})
    for place in PLACES:
        assert shapes[place].get_facecolor() == level_map.HEAT(paper[f"place.{place}.lethality"].value / 0.9)
    assert sorted(PLACES, key=lambda place: shapes[place].get_x()) == list("1342567")
    for mark, place in (("lock", "6"), ("key", "2")):
        ((x, y),) = next(line for line in axes.lines if line.get_label() == mark).get_xydata()
        assert shapes[place].get_bbox().padded(0.1).contains(x, y)


def test_a_map_where_nobody_dies_shows_where_runs_stop():
    result = play(
        world(ADA, '<place id="a"><exit to="pit" one-way="true"/><exit to="c"/></place>', places(pit="", c="")), 40
    )
    axes = plot(result, "map")
    colours = {id: labelled(axes.patches)[id].get_facecolor() for id in ("a", "pit")}
    assert colours == {"a": level_map.HEAT(0.0), "pit": level_map.HEAT(1.0)}
    assert {"Unfinished  0%", "100% end stuck"} < set(words(axes.texts))


def test_an_id_is_left_out_only_where_the_name_tells_it():
    names = {"cave": "Sea cave", "1": "Room 10", "east": "East and west", "west": "East and west"}
    result = play(world(ADA, *(tag("place", id=id, name=name) for id, name in names.items())))
    assert list(reader_of(result).place_names.values()) == [
        "Sea cave",
        "Room 10 (1)",
        "East and west (east)",
        "East and west (west)",
    ]


def test_a_sample_that_ends_inside_a_part(paper, monkeypatch):
    monkeypatch.setattr(f"{ResultReader.__module__}.MAX_SAMPLE", 333)
    axes, visits = plot(paper, "turns"), paper.visits.query("run <= 333")
    means = visits.groupby(["place", "run"]).turns.sum().groupby("place").mean()
    assert list(axes.lines[0].get_ydata()) == pytest.approx(list(means[PLACES]))
    assert "Only the first 333 recorded runs of 1,500" in words(axes.figure.texts)


def crowd(names, heroes=1, life=60):
    """A corridor with short cuts, in which parties fall all along the way."""
    party = [
        tag("character", id=f"h{at}", name=names[at % len(names)], life=f"1..{life}", attack=1) for at in range(heroes)
    ]
    rooms = (
        tag(
            "place",
            '<foe ref="rat"/><loot ref="key"/>' if at % 2 == 0 else "",
            *(tag("exit", to=f"p{to}") for to in (at + 1, at + 3) if to < len(names)),
            id=f"p{at}",
            name=name,
        )
        for at, name in enumerate(names)
    )
    members = tag("party", *(tag("member", ref=f"h{at}") for at in range(heroes)))
    return world(*party, members, '<character id="rat" life="2" attack="2"/><item id="key"/>', *rooms, movement="next")


AWKWARD = {
    "one place": lambda: crowd(["arena"]),
    "200 places": lambda: crowd([f"Room {at}" for at in range(200)], life=220),
    "eight heroes, long names": lambda: crowd(
        ["The Exceedingly Long Antechamber of the King", "Подземелье" * 6, r"$\frac$", "_x", "W" * 90] * 2, 8, 4
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("level", AWKWARD)
def test_labels_stay_apart_and_inside_the_figure(level):
    result = play(AWKWARD[level](), 60)
    for kind in choice.NAMES:
        with canvas.style():
            try:
                figure = gallery.draw_chart(
                    reader_of(result), kind, "life" if kind in gallery.ATTRIBUTE_CHARTS else None
                ).figure
            except NothingToDraw:
                assert kind.startswith(("victory-by", "attempts", "gold"))
                continue
            canvas.lay_out(figure)
            boxes = [(text, text.get_window_extent().padded(-1)) for text in drawn_texts(figure)]
        assert [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == [], kind
        level_boxes = [(text, box) for text, box in boxes if text.get_rotation() in (0, 90)]
        assert [(a, b) for (a, one), (b, other) in combinations(level_boxes, 2) if one.overlaps(other)] == [], kind
        assert kind != "endings-pie" or len(figure.axes[0].patches) <= 7


def drawn_texts(figure):
    texts, draw = [], Text.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, renderer: (texts.append(text), draw(text, renderer)))
        figure.draw_without_rendering()
    return [text for text in texts if text.get_visible() and text.get_text()]


def test_every_place_gets_a_spot_of_its_own():
    ids = ["start", "goal", "island", *(f"p{at}" for at in range(60))]
    exits = [("start", "goal"), *(("start", id) for id in ids[3:40]), *pairwise(ids[39:])]
    columns = map_layout.columns_by_distance(ids, "start", {"goal"}, exits, [])
    assert (columns[0], columns[-1]) == (["start"], ["goal"])
    spots = map_layout.arrange(columns, exits, 6).spots
    assert all(a.x != b.x or abs(a.y - b.y) > 0.99 for a, b in combinations([spots[id] for id in ids], 2))


def test_a_letter_that_no_font_has_is_reported_once(caplog, recwarn):
    pegasus.run(crowd(["\U00016fe4\U0001e4d0 hall"]), runs=1, charts="map endings")
    assert caplog.text.count("No font") == len(caplog.records) == 1
    assert not recwarn
