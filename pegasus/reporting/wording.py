"""How every report writes figures, and what it calls the things in a world."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby
from typing import NamedTuple

from pegasus.results.summary import Route
from pegasus.stats import Estimate
from pegasus.world.model import BASE, EXPERT, RANDOM, SCRIPT, World
from pegasus.world.names import key, with_number

NO_FIGURE = "-"  # stands where there is no figure to show
_NAMES_LISTED = 3
_LONGEST_LOOP = 8  # places, in a stretch of a route that is shown once with how often it is walked


class Finding(NamedTuple):
    headline: str
    detail: str


def number(value: float) -> str:
    """An attribute or an amount: a whole number in full, and any other to six digits."""
    return f"{value + 0.0:.0f}" if value % 1 == 0 and abs(value) < 1e15 else f"{value:.6g}"


def percent(share: float | None) -> str:
    """A share with one decimal, or with more if it would otherwise pass for 0% or 100%."""
    if share is None:
        return NO_FIGURE
    if share in (0, 1):
        return f"{share:.0%}"
    decimals = 1
    while min(share, 1 - share) * 100 < 0.95 * 10**-decimals:
        decimals += 1
    return f"{Decimal(str(share)):.{decimals}%}"  # halves round to even, so 10.05% and 89.95% still add up


def rough_percent(share: float) -> str:
    """A share in whole percent, for a sentence. Near 0% and 100% it keeps its decimals."""
    return f"{share:.0%}" if 0.02 <= share <= 0.98 else percent(share)


def average(value: float | None, decimals: int = 2) -> str:
    """A mean with fixed decimals, or to two digits if it is too small or too large for them."""
    if value is None:
        return NO_FIGURE
    return f"{value:,.{decimals}f}" if value == 0 or 10**-decimals <= abs(value) < 1e15 else f"{value:.2g}"


def share_interval(share: Estimate) -> str:
    if share.value == 0:
        return f"below {percent(share.high)}"
    if share.value == 1:
        return f"above {percent(share.low)}"
    if share.low is not None and share.high is not None and share.high - share.low < 0.005 < share.low < 0.99:
        return f"{share.low:.2%} to {share.high:.2%}"
    return f"{percent(share.low)} to {percent(share.high)}"


def with_interval(mean: Estimate) -> str:
    return average(mean.value) + (f" ({average(mean.low)} to {average(mean.high)})" if mean.low is not None else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def name_list(names: Sequence[str]) -> str:
    """Names for a sentence: `a, b and c`, or `a, b, c and 9 more`."""
    if len(names) > _NAMES_LISTED + 1:
        names = [*names[:_NAMES_LISTED], f"{len(names) - _NAMES_LISTED:,} more"]
    return joined(names)


def joined(names: Sequence[str]) -> str:
    """All the names, as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def item_list(things: Iterable[tuple[str, int]]) -> str:
    """Adds up names with their counts, and lists them as `key, potion x3`."""
    counts: dict[str, int] = {}
    for name, count in things:
        counts[name] = counts.get(name, 0) + count
    return ", ".join(name if count == 1 else f"{name} x{count}" for name, count in counts.items())


def route(taken: Route | Sequence[str], longest: int) -> str:
    """A route in at most `longest` steps, with its length if it has more places than that."""
    if not isinstance(taken, Route):
        taken = Route(tuple(taken), 0, len(taken), taken[-1])
    ending = ["...", taken.last] if taken.length > len(taken.places) else []  # a summary keeps only so many places
    text = collapsed([*taken.places, *ending], longest)
    return f"{text} ({taken.length:,} places)" if taken.length > longest else text


def collapsed(places: Sequence[str], longest: int) -> str:
    """A route as `a > b x3 > c`, in at most `longest` steps.

    If it has more, each loop is shown once, as `(a > b x1-9) x12`. If that is not enough, it is cut in the middle.
    """
    stays = [(place, len(list(same))) for place, same in groupby(places)]
    if len(stays) <= longest:
        return " > ".join(_repeated(place, [count]) for place, count in stays)
    loops = list(_loops(stays))
    texts = [text for text, _ in loops]
    if sum(steps for _, steps in loops) > longest:
        kept = bisect_right(list(accumulate(steps for _, steps in loops)), longest - 3)
        texts = [*texts[: max(1, min(kept, len(texts) - 2))], "...", texts[-1]] if len(texts) > 2 else texts
    return " > ".join(texts)


def _loops(stays: Sequence[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Yields the text of each loop, or of each stay that is in none, with the number of steps that it shows."""
    places, at = [place for place, _ in stays], 0

    def laps(length: int) -> int:
        count = 1
        while places[at + count * length : at + (count + 1) * length] == places[at : at + length]:
            count += 1
        return count

    while at < len(places):
        length = next((each for each in range(2, _LONGEST_LOOP + 1) if laps(each) > 1), 1)
        count = laps(length)
        loop = stays[at : at + length * count]
        counts = [[times for _, times in loop[step::length]] for step in range(length)]
        text = " > ".join(map(_repeated, places[at : at + length], counts))
        yield f"({text}) x{count:,}" if count > 1 else text, length
        at += len(loop)


def _repeated(place: str, counts: Sequence[int]) -> str:
    least, most = min(counts), max(counts)
    return place if most == 1 else f"{place} x{most:,}" if least == most else f"{place} x{least:,}-{most:,}"


def player_name(player: str, skill: float) -> str:
    """`expert`, or `expert at 75% skill`."""
    return player if skill == 1 else f"{player} at {skill * 100:g}% skill"


def the_player(player: str, skill: float) -> str:
    """The same for a sentence: `the expert at 75% skill`, `random play` or `the player hoarder`."""
    if player == RANDOM:
        return "random play"
    return f"the {'' if player in (SCRIPT, EXPERT) else 'player '}{player_name(player, skill)}"


def other_overrides(overrides: Iterable[str]) -> list[str]:
    """Those that a heading must list besides the player, whom it names anyway."""
    return [override for override in overrides if not override.startswith(("settings.player=", "settings.skill="))]


def title_of(file: str, scenario: str) -> str:
    """What to call one scenario of one world: `crypt.xml`, or `crypt.xml (easy)`."""
    return file if scenario == BASE else f"{file} ({scenario})"


class Labels:
    """What reports call each place, item, action, status, attribute and fighter, by its id."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.places = {
            place.id: place.name if key(place.name) == key(place.id) else f"{place.name} ({place.id})"
            for place in world.places.values()
        }
        self.walks = {place.id for place in world.places.values() if place.every}  # those with random encounters
        self.items = {item.id: item.name for item in world.items.values()}
        self.actions = {action.id: action.name for action in world.actions.values()}
        self.statuses = {status.id: status.name for status in world.statuses.values()}
        self.options = {key(option.id): option.trigger.name for option in world.options()}  # by key
        self.attributes = world.attribute_names
        self.hero_ids = {hero.id for hero in world.party}
        self.shields = {trigger.name for trigger in world.every_trigger() if trigger.event == "before-hurt"}
        self._fighters: dict[str, str] = {}  # a long log asks for the same few names at every line

    def fighter(self, id: str) -> str:
        """The name of a hero or foe. Copies of a character are numbered: `troll-2` may be `Cave troll 2`."""
        if id not in self._fighters:
            self._fighters[id] = self._name_of(id)
        return self._fighters[id]

    def _name_of(self, id: str) -> str:
        characters = self.world.characters
        if key(id) in characters:
            return characters[key(id)].name
        first, _, repeat = id.rpartition("-")
        return with_number(first, characters[key(first)].name, int(repeat))[1]
