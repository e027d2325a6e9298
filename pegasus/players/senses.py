"""Names all that the expert can notice in one world, and lays out a `Brain` for it.

A flag has one row of weights. A number is spread over up to eight knots, each with a row, so that the net can learn any
curve of it. A policy keeps its rows by these names, which is how it carries over to an edited world.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from pegasus.engine.layout.build import Tables
from pegasus.engine.layout.choices import most_options
from pegasus.engine.layout.codes import ChoiceKind, words
from pegasus.engine.layout.rows import LANES, Array, Span, dtype, new_tables
from pegasus.players.brain import KNOTS, MANNERS, ROWS_PER_NUMBER, Brain, Flags, Layout, Numbers, Watched, new_vectors
from pegasus.players.noticing import PLACES_RECALLED, TURNS_TOLD_APART
from pegasus.players.secrets import hidden_attributes, script_knows_secrets
from pegasus.world.model import World
from pegasus.world.names import key
from pegasus.world.policy import Policy

_COUNTED = ("held", "foes", "kind_count", "cooldown", "stacks", "lasts", "summoned", "summoned_life", "aimed_at")
_IDLE_MOVES = 10  # that the expert may make, besides one for each place, before it counts as going in circles


class Senses:
    def __init__(self, world: World, tables: Tables) -> None:
        self.world, self.tables, names = world, tables, tables.names
        characters, heroes = [character.id for character in world.characters.values()], names.heroes
        cooldowns = [action.id for action in world.actions.values() if action.cooldown]
        flag_families: dict[str, Sequence[object]] = {
            "manner": range(MANNERS),
            "option": names.options,
            "choice": words(ChoiceKind),
            "actor": heroes,
            "own_turn": range(TURNS_TOLD_APART),
            "place": names.places,
            "visited": names.places,
            "dead": heroes,
            "gone": heroes,
            "due": heroes,
            "planned": names.options,
            "hero_status": _pairs(heroes, names.statuses),
            "worn": _pairs(heroes, names.items),
            "foe_status": names.statuses,
            "target": characters,
            "target_status": names.statuses,
        }
        number_families: dict[str, Sequence[object]] = {
            "held": names.items,
            "kind_count": characters,
            "kind_life": characters,
            "cooldown": _pairs(("foe", "hero"), cooldowns),
            "stacks": _pairs(("foe", "hero"), names.statuses),
            "lasts": _pairs(("foe", "hero"), names.statuses),
        }
        self.flags, flag_starts = _lay_out(Flags._fields, flag_families)
        self.numbers, number_starts = _lay_out(Numbers._fields, number_families)
        self._watched = self._watch_attributes(characters)

        self.tags = flag_starts[Flags._fields.index("choice")]
        inputs = len(self.flags) + ROWS_PER_NUMBER * len(self.numbers)
        self.layout = Layout(
            flags=Flags(*flag_starts),
            numbers=Numbers(*number_starts),
            number_rows=len(self.flags),
            outputs=inputs,
            critic=inputs + self.tags,
            critic_output=2 * inputs + self.tags,
            cooldowns=len(cooldowns),
            heeds_script=not script_knows_secrets(world),
            sees_max_life="max_life" not in hidden_attributes(world),
        )

    def _watch_attributes(self, characters: list[str]) -> dict[str, list[list[Watched]]]:
        """Adds a number for each attribute that is no secret: of each hero, each kind of foe, and each as a target."""
        world, hidden = self.world, hidden_attributes(self.world)
        seen = [(row, name) for row, name in enumerate(world.attributes) if name not in hidden]
        fighting = world.foes | {hero.character for hero in world.heroes}

        def watch(family: str, who: str, left_out: Iterable[str] = ()) -> list[Watched]:
            kept = [(row, name) for row, name in seen if name not in left_out]
            self.numbers += [f"{family} {who} {name}" for _, name in kept]
            return [Watched(row, len(self.numbers) - len(kept) + at) for at, (row, _) in enumerate(kept)]

        ids = dict(zip(world.characters, characters, strict=True))
        return {
            "of_hero": [watch("hero", hero.id, world.shared if at else ()) for at, hero in enumerate(world.heroes)],
            "of_foe": [watch("foe", id, ["life"]) if key in world.foes else [] for key, id in ids.items()],
            "of_target": [watch("target", id, world.shared) if key in fighting else [] for key, id in ids.items()],
        }

    @cached_property
    def counted_numbers(self) -> Array:
        """For each number, whether it goes unnoted at 0, as the count of an item that the party lacks does."""
        return np.array([name.split()[0] in _COUNTED for name in self.numbers])

    def knot_rows(self, number: int, knots: int) -> slice:
        first = self.layout.number_rows + ROWS_PER_NUMBER * number + 1
        return slice(first, first + knots)

    def named_rows(self, scales: Array) -> Iterator[tuple[str, int]]:
        """Yields the name and the row of each of the actor's weights that a policy keeps."""
        yield from ((name, row) for row, name in enumerate(self.flags))
        yield from ((f"output {name}", self.layout.outputs + row) for row, name in enumerate(self.flags[: self.tags]))
        for number in np.flatnonzero(scales["knots"]).tolist():
            rows = self.knot_rows(number, scales["knots"][number])
            yield from ((f"{self.numbers[number]} @{row - rows.start}", row) for row in range(rows.start, rows.stop))

    def knowledge(self, policy: Policy | None, learns: bool = False) -> dict[str, Array]:
        """Returns the tables that playing does not change. What the policy has no weights for gets 0."""
        known = new_tables(Brain, scales=len(self.numbers)) | {"weights": new_vectors(self.layout.critic_output + 1)}
        if policy:
            self.load(policy, known["weights"], known["scales"])
        # In play there is no need to read an attribute that never varied.
        is_wanted = np.full(len(self.numbers), True) if learns else known["scales"]["knots"] > 0
        watched: list[Watched] = []
        for family, lists in self._watched.items():
            spans = []
            for each in lists:
                start = len(watched)
                watched += [it for it in each if is_wanted[it.number]]
                spans.append(Span(start, len(watched)))
            known[family] = np.array(spans, dtype(Span))
        return known | {
            "layout": np.array([self.layout], dtype(Layout)),
            "watched": np.array(watched, dtype(Watched)),
            "scarce": np.array([self._is_scarce(id) for id in self.tables.names.options]),
            "goal_distances": np.array(_goal_distances(self.world), np.int64),
        }

    def _is_scarce(self, option: str) -> bool:
        kind, _, id = option.partition(".")
        if kind == "action":
            return bool(self.world.actions[key(id)].costs or self.world.actions[key(id)].cooldown)
        return kind not in ("done", "exit")

    def load(self, policy: Policy, weights: Array, scales: Array) -> None:
        for number, name in enumerate(self.numbers):
            low, high, knots = policy.scales.get(name, (0.0, 0.0, 0))
            if low < high and 2 <= knots <= KNOTS:
                scales[number] = low, high, knots, low, high
        kept = dict(zip(policy.rows, policy.weights, strict=True)) if policy.weights.shape[1] == LANES else {}
        for name, row in self.named_rows(scales):
            if name in kept:
                weights[row] = kept[name]

    def working_space(self, tables: Tables, steps: int = 1, features: int = 0) -> dict[str, Array]:
        """Returns the tables that playing changes, with room for at least one step however large it is.

        `tables` may have more room for fighters than those that the senses were made with.
        """
        names, fighters, options = tables.names, tables.capacity.fighters, most_options(tables)
        # A fighter's facts are noted at most twice, in the state and as a target; a number takes three features.
        of_a_fighter = 3 * (len(names.attributes) + self.layout.cooldowns + 4) + 7 * len(names.statuses) + 6
        of_a_fighter += tables.widths["worn"]
        of_a_step = 2 * fighters * of_a_fighter + 3 * len(names.items) + PLACES_RECALLED + 3 * len(Numbers._fields) + 8
        of_a_step += 12 * max(len(tables.level["exits"]), len(tables.level["offers"]))
        space = new_tables(
            Brain,
            mind=1,
            steps=steps,
            features=features + of_a_step,
            parts=features // 4 + options,
            candidates=features // 4 + options,
            kind_counts=len(self.world.characters),
            kind_lives=len(self.world.characters),
            **dict.fromkeys(("scores", "odds"), options),
            lesson=1,
            **dict.fromkeys(
                ("order", "used_in", "ban_gains", "slopes", "means", "squares", "touched_in", "touched"), 0
            ),
        )
        space |= {name: new_vectors(options) for name in ("part_sums", "part_slopes", "hidden")}
        space["mind"]["patience"], space["mind"]["ban"] = _IDLE_MOVES + len(names.places), -1
        space["mind"]["most_features"] = features
        return space


def _pairs(firsts: Iterable[str], seconds: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first in firsts for second in seconds]


def _lay_out(families: Sequence[str], members: dict[str, Sequence[object]]) -> tuple[list[str], list[int]]:
    """Returns every name, and where each family starts. A family that `members` leaves out has one member."""
    names = [[f"{family} {each}" for each in members[family]] if family in members else [family] for family in families]
    return [name for each in names for name in each], list(accumulate(map(len, names), initial=0))[:-1]


def _goal_distances(world: World) -> list[int]:
    """How many moves each place is from a goal. One with no way there counts as farther than any."""
    sources: dict[str, list[str]] = {place: [] for place in world.places}
    for here, place in world.places.items():
        for exit in place.exits:
            sources[exit.to].append(here)
    distances, waiting = dict.fromkeys(world.goals, 0), deque(world.goals)
    while waiting:
        there = waiting.popleft()
        for here in sources[there]:
            if here not in distances:
                distances[here] = distances[there] + 1
                waiting.append(here)
    return [distances.get(place, len(world.places)) for place in world.places]
