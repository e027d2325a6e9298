"""Imports a game made in RPG Maker MV or MZ: its battle system, and whichever of its entries the world uses.

`project.py` reads the files, `selection.py` finds what is used, and `battle.py` holds what the other modules share.
Each of those writes the tags for one part of the game. docs/rpg-maker.md says what becomes of each.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pegasus.world.importers.rpg_maker import actors, encounters, enemies, rules, skills, states
from pegasus.world.importers.rpg_maker.auto_battle import define_auto_battle
from pegasus.world.importers.rpg_maker.battle import Battle
from pegasus.world.importers.rpg_maker.events import check_events
from pegasus.world.importers.rpg_maker.plugins import check_plugins, plugin_list
from pegasus.world.importers.rpg_maker.project import Project, ProjectError, data_folder
from pegasus.world.importers.rpg_maker.selection import NAMED, STARTING_PARTY, Wishes
from pegasus.world.importers.rpg_maker.writing import Definitions, place, tag
from pegasus.world.names import key, keyword
from pegasus.world.nodes import Attributes, Node
from pegasus.world.overrides import parse_override
from pegasus.world.problems import Problems, warn_once

FORMAT = "rpg-maker"
_TIME_PROGRESS = "time-progress"  # what `ignore` calls the warning about it


class RpgMakerImporter:
    """The `Importer` for `as="rpg-maker"`."""

    def __init__(self, include: Node, path: Path, problems: Problems) -> None:
        self.include, self.path, self.problems = include, path, problems
        self.commands: dict[str, list[Node]] = {}  # by actor: the <can>s that it was given
        self.last_commands: list[Node] = []

    @staticmethod
    def accepts(include: Node, path: Path) -> bool:
        return keyword(include.text("as")) == FORMAT

    def files(self) -> list[Path]:
        data = data_folder(self.path)
        with suppress(OSError):
            return [*sorted({data / "System.json", *data.glob("*.json")}), plugin_list(data)]
        return []

    def read(self, attributes: Attributes, written: Sequence[Node], overrides: Sequence[str]) -> list[Node]:
        if self.include.children or self.include.values.keys() & {"sheet", "like", "id"}:
            cause = "only the include of a table takes id, sheet, like or <column>"
            self.problems.add(self.include.source, "bad-value", cause)
        own = {
            (it.tag, key(it.text("id"))) for it in written if "id" in it.values and key(it.text("extends")) != "true"
        }
        out = Definitions(own, key(self.include.text("ignore")).replace(",", " ").split())
        wishes = Wishes.of(written, overrides)
        try:
            project = Project(self.path, self.include["file"].source, self.problems)
            order = _order_of_turns(project, written, overrides, out)
            self._translate(Battle(project, wishes, out, order), written)
        except ProjectError:
            self.problems.unread.append(self.include.text("file"))
            for node in wishes.places:
                node.values.pop("like", None)
            return []
        check_plugins(project, out)
        return out.nodes()

    def _translate(self, battle: Battle, written: Sequence[Node]) -> None:
        used, out = battle.used, battle.out
        rules.define_attributes(battle)
        rules.define_settings(battle)
        for skill in used.all("skill"):
            skills.define_skill(battle, skill)
        for item in used.all("item"):
            skills.define_item(battle, item)
        _list_items_as_actions(battle, written)
        for troop in used.all("troop"):
            enemies.define_troop(battle, troop)
        if STARTING_PARTY in battle.wishes.text:
            battle.define(tag("team", *(tag("member", ref=it.id) for it in used.starting_party), id=STARTING_PARTY))
        for node, number in battle.wishes.places.items():
            encounters.fill_place(battle, node, battle.project.need("map", number, node.source))
        states.define_limits(battle)
        rules.define_triggers(battle)
        encounters.define_encounters(battle)
        define_auto_battle(battle)
        self.last_commands = [place(can, battle.project.source) for can in actors.other_attacks(battle)]
        self.commands = {actor.id: list(actors.commands(battle, actor)) for actor in used.all("actor")}
        for state in used.all("state"):
            states.define_state(battle, state)
        states.define_daze(battle)
        states.define_buffs(battle)
        for piece in used.all("weapon", "armor"):
            actors.define_equipment(battle, piece)
        for actor in used.all("actor"):
            actors.define_actor(battle, actor, self.commands[actor.id])
        for enemy in used.all("enemy"):
            enemies.define_enemy(battle, enemy)
        battle.traits.write(out, battle.project.source)
        check_events(battle)

    def finish(self, heirs: Mapping[str, Mapping[str, Node]]) -> None:
        """Puts each actor's list in order, now that the world has added its habits to it."""
        for id, commands in self.commands.items():
            if (actor := heirs["character"].get(id)) and actor.source.spot:
                habits = [can for can in actor.all("can") if can not in commands]
                self._check_habits(actor, habits, commands)
                doubled = [command for command in commands if any(_covers(habit, command) for habit in habits)]
                actor.children = [child for child in actor.children if child not in doubled]
                actor.children += [can.copy() for can in self.last_commands]

    def _check_habits(self, actor: Node, habits: list[Node], commands: list[Node]) -> None:
        known = {"skill-1", *(can.text("action") for can in (*commands, *self.last_commands))}
        for habit in habits:
            if (
                (skill := key(habit.text("action"))).startswith("skill-")
                and skill[6:].isdecimal()
                and skill not in known
            ):
                notice = f"{habit.source}: {actor.text('id')} never learns {skill}, so it will not use it."
                warn_once(habit.source.file, notice)


def needs_new_import(document: Node, overrides: Sequence[str]) -> bool:
    """Whether the overrides name an entry that the document lacks, or change what its rules were written for."""
    changes = [change for text in overrides for change in parse_override(text, Problems())]
    named = {f"{kind}-{digits}" for change in changes for kind, digits in NAMED.findall(key(change.text))}
    is_reordered = any(keyword(change.path) == "settings.battle" for change in changes)
    return is_reordered or not named <= {key(node.text("id")) for node in document.children}


def _list_items_as_actions(battle: Battle, written: Sequence[Node]) -> None:
    """Lets a world write `<can item="...">` for any item, even one that has had to become an action."""
    ids = {item.id for item in battle.used.all("item") if skills.needs_action(item)}
    for node in (node for top in written for node in top.all("can") if key(node.text("item")) in ids):
        node.values["action"] = replace(node.values.pop("item"), name="action")


def _covers(habit: Node, command: Node) -> bool:
    """Whether a player has all that the command offers in the habit, so that both would list it twice."""
    is_free_choice = not habit.values.keys() & {"if", "chance"}
    has_uses = set(command["use"].text.split()) <= set(map(keyword, habit["use"].text.replace(",", " ").split()))
    return is_free_choice and has_uses and key(habit.text("action")) == command.text("action")


def _order_of_turns(project: Project, written: Sequence[Node], overrides: Sequence[str], out: Definitions) -> str:
    """The setting `battle`, which is the game's own unless the world or an override gives another."""
    given = [node.text("battle") for node in written if node.tag == "settings" and "battle" in node.values]
    changes = [change for text in overrides for change in parse_override(text, Problems())]
    given += [change.text for change in changes if keyword(change.path) == "settings.battle"]
    has_gauges = bool(project.system.get("battleSystem"))
    order = keyword(given[-1]) if given else "active-time" if has_gauges else "declared"
    if has_gauges and order == "active-time":
        cause = "time-progress battles are only approximated, with no casting times and no time to think"
        out.warn(_TIME_PROGRESS, project.source, cause)
    return order
