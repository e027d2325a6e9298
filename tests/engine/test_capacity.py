"""A run's state is sized from its world, and a run that outgrows it plays just as if it had had the room."""

import pyarrow as pa
import pytest
from support import EXAMPLES
from support.scenes import action, can, change, character, foe, go, item, loot, place, scene, way, when

import pegasus
from pegasus.engine.layout import output
from pegasus.engine.layout.build import build
from pegasus.engine.layout.capacity import Capacity
from pegasus.engine.layout.game import new_state
from pegasus.engine.layout.rows import columns
from pegasus.engine.layout.state import State
from pegasus.results.metrics import metrics_of
from pegasus.runner.chunks import Chunk, Simulator
from pegasus.world import limits

ALL_THE_ROOM = Capacity(limits.FIGHTERS, limits.BAG, limits.TIMED_CHANGES, limits.WAITING_FOES)
RUNS = 60


def play(world, capacity):
    """Returns the records and tallies of one chunk, and the capacity that it ended with."""
    simulator, pieces = Simulator(world), []
    simulator.tables = build(world, capacity)
    tallies = simulator.play(Chunk(1, RUNS), pieces.append, RUNS).tallies
    records = {name: pa.concat_tables(piece[name] for piece in pieces).to_pydict() for name in pieces[0]}
    return (records, tallies.tolist()), simulator.tables.capacity


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_examples_state_is_small(example):
    state = new_state(build(pegasus.load(f"example:{example}")))
    assert state.keys() == columns(State).keys()
    most = 200_000 if example == "rpg-maker" else 40_000  # its cells hold every class's curves
    assert sum(table.nbytes for table in state.values()) < most


def test_a_world_has_no_room_for_what_it_never_does():
    level = scene(character("ada"), character("rat"), place("p", foe("rat", count="1d4")))
    assert build(pegasus.load(level)).capacity == Capacity(fighters=1 + 4, bag=0, timed_changes=0, waiting_foes=0)


@pytest.mark.parametrize("table", Capacity._fields)
def test_a_full_table_is_enlarged_and_nothing_else_changes(table, monkeypatch):
    # Few runs need much room, so the table fills when many records have already been passed on.
    monkeypatch.setattr(output, "_RECORDS", 16)
    many = "if(chance(10%), 12, 1)"
    level = scene(
        action("focus", change("xp", by=1, battles=2), target="self", times=many),
        item("herb", change("xp", by=1), use="in-battle", if_="false"),
        character("ada", can("focus", free=True), life=1000, attack=9),
        character("rat", life=1),
        place("p", *(loot("herb", chance="30%") for _ in range(8)), foe("rat", count=many), way("q")),
        place("q", when("enter", go("r"), chance="50%"), foe("rat", count=many), way("r")),
        place("r"),
    )
    world = pegasus.load(level)
    played, grown = play(world, ALL_THE_ROOM._replace(**{table: 3}))
    assert 3 < getattr(grown, table) < getattr(ALL_THE_ROOM, table)
    assert played == play(world, ALL_THE_ROOM)[0]


def test_a_fault_after_an_enlargement_keeps_its_line_its_run_and_the_records_before_it(monkeypatch):
    monkeypatch.setattr(output, "_RECORDS", 16)
    crowd = foe("rat", count="if(chance(20%), 12, 1)")
    ada, faulty = character("ada", life=1000, attack=9), place("p", crowd, loot("herb", count="1 / (1d30 - 1)"))
    world = pegasus.load(scene(ada, faulty, item("herb")))

    def fail(capacity):
        simulator, pieces = Simulator(world), []
        simulator.tables = build(world, capacity)
        with pytest.raises(pegasus.RunError) as raised:
            simulator.play(Chunk(1, 1000), pieces.append, 1000)
        events = pa.concat_tables(piece["events"] for piece in pieces).to_pydict()
        return simulator.tables.capacity.fighters, raised.value.problem, raised.value.run, events

    fighters, problem, run, events = fail(ALL_THE_ROOM._replace(fighters=2))
    assert fighters > 2
    assert (problem.line, problem.code) == (3, "division-by-zero")
    assert (problem, run, events) == fail(ALL_THE_ROOM)[1:]


def test_routes_and_watched_metrics_survive_an_enlargement():
    world = pegasus.load("example:paper")

    def cramped():
        simulator = Simulator(world)
        simulator.tables = build(world, ALL_THE_ROOM._replace(fighters=len(world.party), bag=0))
        return simulator

    roomy, runs = Simulator(world), [(9, 1), (2, 1), (14, 1)]
    assert cramped().routes(Chunk(1, 1), runs) == roomy.routes(Chunk(1, 1), runs)
    turns = [metrics_of(world)["turns"].tally]
    observed = [it.play(Chunk(1, RUNS), watched=turns).observations.tolist() for it in (cramped(), roomy)]
    assert observed[0] == observed[1]
