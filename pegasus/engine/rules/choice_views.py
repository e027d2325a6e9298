"""What a player sees. An `Option` comes only from those on offer, so a player cannot break a rule."""

from collections.abc import Iterator
from dataclasses import dataclass

from pegasus.engine.jit.marks import handle, hash_of
from pegasus.engine.layout.codes import NONE, OptionKind
from pegasus.engine.layout.game import Game
from pegasus.engine.layout.names import ActionId, IdKind, ItemId, OptionId, PlaceId
from pegasus.engine.rules.battle_views import Fighter, checked_index, row_of
from pegasus.engine.rules.dice import player_fraction
from pegasus.engine.rules.map_views import Party, Place


@handle
@dataclass
class Foes:
    """The living foes here."""

    _game: Game

    def __len__(self) -> int:
        return self._game.run.alive - self._game.run.heroes_alive

    def __getitem__(self, at: int) -> Fighter:
        return Fighter(self._game, self._game.living[self._game.run.heroes_alive + checked_index(at, len(self))])

    def __iter__(self) -> Iterator[Fighter]:
        return (self[at] for at in range(len(self)))


@handle
@dataclass
class Choice:
    """How things stand as a player is asked to choose.

    Example:
        >>> @pegasus.player
        ... def panicky(choice, options):
        ...     if choice.in_battle and len(choice.foes) > len(choice.party):
        ...         return options.random()
        ...     return None
    """

    _game: Game

    @property
    def me(self) -> Fighter:
        """The hero who is to act or, for a choice of the whole party's, the first living hero."""
        return Fighter(self._game, self._game.choice.actor)

    @property
    def here(self) -> Place:
        """The place where the party is."""
        return Place(self._game, self._game.run.here)

    @property
    def in_battle(self) -> bool:
        return self._game.run.in_turn

    @property
    def party(self) -> Party:
        """The living heroes."""
        return Party(self._game)

    @property
    def foes(self) -> Foes:
        """The living foes here, in battle or just before it."""
        return Foes(self._game)


@handle
@dataclass
class Option:
    """One thing that the rules allow: an action or item with its target, a purchase, an option, an exit or none.

    Example:
        >>> @pegasus.player
        ... def healer(choice, options):
        ...     for option in options:
        ...         if option.is_item("potion") and option.target.life < 10:
        ...             return option
        ...     return None
    """

    _game: Game
    _at: int

    def is_action(self, action: ActionId) -> bool:
        """Whether it takes that action. The strike is `"attack"`."""
        game = self._game
        return game.options[self._at].id == game.actions[row_of(game, IdKind.ACTION, hash_of(action))].option

    def is_item(self, item: ItemId) -> bool:
        """Whether it uses or wears that item."""
        game = self._game
        return game.options[self._at].id == game.items[row_of(game, IdKind.ITEM, hash_of(item))].option

    def is_offer(self, item: ItemId) -> bool:
        """Whether it buys that item."""
        game, option = self._game, self._game.options[self._at]
        return option.kind == OptionKind.OFFER and game.offers[option.row].item == row_of(
            game, IdKind.ITEM, hash_of(item)
        )

    def is_exit(self, place: PlaceId) -> bool:
        """Whether it leads to that place."""
        game, option = self._game, self._game.options[self._at]
        return option.kind == OptionKind.EXIT and game.exits[option.row].to == row_of(
            game, IdKind.PLACE, hash_of(place)
        )

    def is_option(self, id: OptionId) -> bool:
        """Whether it takes that `<option>` of a `<choose>`."""
        game, option = self._game, self._game.options[self._at]
        wanted = row_of(game, IdKind.OPTION, hash_of(id))
        return option.kind == OptionKind.OPTION and game.choose_options[option.row].ref == wanted

    @property
    def is_done(self) -> bool:
        """Whether it is to do nothing more: to wait, to keep the rest of the bag, or to leave the shop."""
        return self._game.options[self._at].kind == OptionKind.DONE

    @property
    def is_scripts(self) -> bool:
        """Whether it is the one that the script would take."""
        return self._at == self._game.choice.scripts

    @property
    def target(self) -> Fighter:
        """Whom the action or item is for. For any other option, or one for a whole side, it is the one who chooses."""
        target = self._game.options[self._at].target
        return Fighter(self._game, self._game.choice.actor if target == NONE else target)

    @property
    def to(self) -> Place:
        """Where the exit leads. For any other option it is the place where the party is."""
        game, option = self._game, self._game.options[self._at]
        return Place(game, game.exits[option.row].to if option.kind == OptionKind.EXIT else game.run.here)

    @property
    def price(self) -> float:
        """What the offer costs. For any other option it is 0."""
        return self._game.options[self._at].price


@handle
@dataclass
class Options:
    """All that the rules allow in one choice.

    Example:
        >>> @pegasus.player
        ... def distracted(choice, options):
        ...     return options.random() if options.chance(0.1) else None
    """

    _game: Game

    def __len__(self) -> int:
        return self._game.choice.size

    def __getitem__(self, at: int) -> Option:
        return Option(self._game, checked_index(at, self._game.choice.size))

    def __iter__(self) -> Iterator[Option]:
        return (self[at] for at in range(len(self)))

    def random(self) -> Option:
        """Returns any one of them, by the player's own dice."""
        return Option(self._game, int(player_fraction(self._game) * self._game.choice.size))

    def chance(self, share: float) -> bool:
        """Returns true with these odds, such as 0.3, by the player's own dice."""
        return player_fraction(self._game) < share

    def uniform(self) -> float:
        """Returns a number that is at least 0 and less than 1, by the player's own dice."""
        return player_fraction(self._game)
