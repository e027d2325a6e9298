"""What a person sees at one choice: the party, the foes, the bag, and the numbered options."""

import math
from collections.abc import Iterator, Mapping

from pegasus.engine.layout.build import Tables
from pegasus.engine.layout.codes import NONE, ChoiceKind, OptionKind
from pegasus.engine.layout.rows import Array
from pegasus.reporting.wording import Labels, item_list, number
from pegasus.tools.study.players import option_name
from pegasus.world.names import key

_BEING_DONE = {
    ChoiceKind.TURN: "Wait",
    ChoiceKind.ACTION: "Do nothing more",
    ChoiceKind.ITEM: "Keep the rest",
    ChoiceKind.PURCHASE: "Leave the shop",
}
_QUESTIONS = {
    ChoiceKind.TURN: "What does {actor} do?",
    ChoiceKind.TARGET: "Whom does {actor} go for next?",
    ChoiceKind.ACTION: "What does {actor} do before going on?",
    ChoiceKind.ITEM: "Use an item?",
    ChoiceKind.PURCHASE: "What does the party buy?",
    ChoiceKind.EXIT: "Where does the party go?",
}


class Scene:
    """`game` is paused at a choice. Two `<can>`s for one action, or two like doors to one place, are shown once."""

    def __init__(self, labels: Labels, tables: Tables, game: Mapping[str, Array]) -> None:
        self._labels, self._world, self._names, self._game = labels, labels.world, tables.names, game
        (self._run,), (self._choice,) = game["run"], game["choice"]
        listed = game["options"][: self._choice["size"]]
        # The text alone will not do: three cups may have one name, and only one of them the pea.
        self._listed = [(self._describe(option), option["id"], option["target"]) for option in listed]
        self._shown = list(dict.fromkeys(self._listed))
        self.options = [text for text, _, _ in self._shown]
        hinted = int(game["failure"]["a"][0])
        self.hint = None if hinted == NONE else self._shown.index(self._listed[hinted]) + 1

    def position(self, answer: int) -> int:
        """Where the engine lists the option that was shown with this number."""
        return self._listed.index(self._shown[answer - 1])

    def lines(self, with_hint: bool) -> Iterator[str]:
        fighters, first_foe = self._game["fighters"], len(self._game["party"])
        heroes = [hero for hero in range(len(self._world.heroes)) if not fighters["gone"][hero]]
        summoned = [it for it in range(len(self._world.party), self._run["party_end"]) if fighters["alive"][it]]
        yield from (f"  {self._fighter(fighter)}" for fighter in (*heroes, *summoned))
        if shared := self._attributes(self._choice["actor"], self._world.shared):
            yield f"  The party: {', '.join(shared)}"
        if bag := self._bag():
            yield f"  Bag: {bag}"
        for at, foe in enumerate(foe for foe in range(first_foe, self._run["fighters"]) if fighters["alive"][foe]):
            yield f"  {'' if at else 'Foes:':5} {self._fighter(foe)}"
        question = _QUESTIONS.get(self._choice["kind"], "What does the party choose?")
        yield question.format(actor=self._name(self._choice["actor"]))
        for at, text in enumerate(self.options, 1):
            yield f"{at:>4}. {text}" + "   <- the expert's choice" * (with_hint and at == self.hint)

    def _name(self, fighter: int) -> str:
        return self._labels.fighter(self._names.fighter(int(self._game["fighters"]["name"][fighter])))

    def _value(self, fighter: int, attribute: str) -> float:
        attributes = self._world.attributes
        return float(self._game["readings"][fighter * len(attributes) + attributes.index(attribute)])

    def _attributes(self, fighter: int, wanted: frozenset[str]) -> list[str]:
        """Leaves out those that are rolled at each reading, and the hidden ones."""
        shown = wanted - self._world.quiet_attributes
        values = ((name, self._value(fighter, name)) for name in self._world.attributes if name in shown)
        return [
            f"{self._labels.attributes[name]} {number(value)}"
            for name, value in values
            if not math.isnan(value) and (value or name in self._world.shared)
        ]

    def _fighter(self, fighter: int) -> str:
        game, world, names = self._game, self._world, self._names
        if not game["fighters"]["alive"][fighter]:
            return f"{self._name(fighter)}: dead"
        own = frozenset(world.attributes) - world.shared - {"life", "max_life"}
        life, most = self._value(fighter, "life"), self._value(fighter, "max_life")
        shows_most = not math.isnan(most) and "max_life" not in world.quiet_attributes
        facts = [f"life {number(life)}" + (f" of {number(most)}" if shows_most else "")]
        facts += self._attributes(fighter, own)
        stacks = dict(zip(names.statuses, game["status_states"]["stacks"][fighter].tolist(), strict=True))
        borne = ((world.statuses[key(id)], count) for id, count in stacks.items() if count)
        facts += [item_list([(status.name, count)]) for status, count in borne if not status.quiet]
        facts += [f"wears {self._labels.items[names.items[item]]}" for item in game["worn"][fighter] if item != NONE]
        return f"{self._name(fighter)}: {', '.join(facts)}"

    def _bag(self) -> str:
        worn = self._game["worn"][: len(self._world.heroes)]
        held = (int(count - (worn == item).sum()) for item, count in enumerate(self._game["item_states"]["held"]))
        return item_list(
            (self._labels.items[id], count) for id, count in zip(self._names.items, held, strict=True) if count
        )

    def _describe(self, option: Array) -> str:
        world, id = self._world, self._names.options[option["id"]]
        target = "" if option["target"] == NONE else self._name(int(option["target"]))
        match int(option["kind"]):
            case OptionKind.DONE:
                return _BEING_DONE.get(self._choice["kind"], "Take nothing more")
            case OptionKind.ACTION:
                action = world.actions[key(id.partition(".")[2])]
                costs = [f"{number(it.amount.constant)} {it.attribute}" for it in action.costs if it.amount.constant]
                remarks = ", ".join([*costs, *["free"] * bool(option["free"])])
                on = f" {target}" if action.name == "attack" else f" on {target}"
                on = on if target and action.target != "self" else ""
                return f"{action.name[:1].upper()}{action.name[1:]}{on}" + (f" ({remarks})" if remarks else "")
            case OptionKind.ITEM:
                item = world.items[key(id.partition(".")[2])]
                return f"{'Put' if item.slot else 'Use'} {item.name}" + (f" on {target}" if target else "")
            case OptionKind.OFFER:
                item = world.items[key(id.partition(".")[2])]
                return f"Buy {item.name} for {number(float(option['price']))} {world.settings.currency}"
            case OptionKind.EXIT:
                return self._describe_exit(int(option["row"]))
        return f"Take {option_name(world, id)}"

    def _describe_exit(self, row: int) -> str:
        game, here = self._game, self._run["here"]
        exit = self._world.places[key(self._names.places[here])].exits[row - game["places"]["exits"]["start"][here]]
        there, to = self._world.places[exit.to], game["exits"]["to"][row]
        locks = (exit.lock, game["exits"]["lock"][row]), (there.lock, game["places"]["lock"][to])
        spent = [
            (self._world.items[item].name, 1)
            for lock, at in locks
            if lock and lock.consumes and game["opened_in"][at] != self._run["number"]
            for item in lock.items
        ]
        remarks = [f"spends {item_list(spent)}"] * bool(spent) + ["visited"] * bool(game["place_states"]["visits"][to])
        way = f"{exit.name}: go to {there.name}" if exit.name else f"Go to {there.name}"
        return way + (f" ({'; '.join(remarks)})" if remarks else "")
