"""Makes the expert ready to play a world: compiles it or loads it from the cache, and gives it its tables."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from pegasus.engine.jit.program import Program, UncompiledProgram
from pegasus.engine.layout.build import Tables
from pegasus.engine.rules.decisions import ask_player
from pegasus.players import expert, practice
from pegasus.players.brain import Brain
from pegasus.players.senses import Senses
from pegasus.strategies.compiler import LinkedEngine, compiled_engine, load_once
from pegasus.world.model import EXPERT, World

_COMPILED_FILES = ("brain", "bans", "noticing", "net", "expert", "practice")


class Expert:
    def __init__(self, world: World, tables: Tables) -> None:
        self._senses, self._policy = Senses(world, tables), world.policy
        self._knowledge = self._senses.knowledge(world.policy)

    def link(self, linked: LinkedEngine) -> LinkedEngine:
        """Puts the expert in its stand-in's place among the world's strategies."""
        if isinstance(linked.program, UncompiledProgram):
            _extend(linked.program)
        else:
            load_once(_extend_engine)
        addresses = linked.tables["strategies"].copy()
        at = [(strategy.kind, strategy.name) for strategy in linked.strategies].index(("player", EXPERT))
        addresses[at] = linked.program.addresses[expert.choose]
        return replace(linked, tables=linked.tables | {"strategies": addresses})

    def brain(self, program: Program, tables: Tables) -> AbstractContextManager[int]:
        """Yields the address of a `Brain` for one thread."""
        assert self._policy, "the expert must learn a world before it plays it"
        space = self._senses.working_space(tables)
        space["mind"]["temperature"] = self._policy.temperature
        return program.bundle(Brain, self._knowledge | space)


def _extend_engine() -> Program:
    return _extend(compiled_engine())


def _extend(program: Program) -> Program:
    sources = [str(Path(__file__).with_name(f"{name}.py")) for name in _COMPILED_FILES]
    program.extend("the expert", [practice.play_batch, practice.improve], {expert.choose: ask_player}, sources)
    return program
