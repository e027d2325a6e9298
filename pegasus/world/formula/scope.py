"""Which names mean something in each kind of formula."""

from dataclasses import dataclass

FIGHTERS = ("self", "target")
GROUPS = ("party", "allies", "enemies")


@dataclass(frozen=True)
class Scope:
    where: str  # completes "... means nothing in"
    subjects: tuple[str, ...] = ()
    in_run: bool = True  # has(), visits()
    in_battle: bool = False  # turn, self.turns
    dice: bool = True
    unrolled: tuple[str, ...] = ()  # attributes of self that have no value yet


CONSTANT = Scope("a value that must be a constant", in_run=False, dice=False)
HERO = Scope("a hero's values, which are rolled before the run starts", ("self",), in_run=False)
FOE = Scope("a foe's values", ("self", "party", "enemies"))
COUNT = Scope("a count", ("self", "party"))
ITEM = Scope("an item", FIGHTERS + GROUPS)
RECIPIENT = Scope("item-recipient, where each hero in turn is 'target'", ("target", *GROUPS))
OPENING = Scope("foes-first", ("self", *GROUPS))
PACE = Scope("initiative, speed or head-start", ("self", *GROUPS), in_battle=True)
STRIKE = Scope("a strike", FIGHTERS + GROUPS, in_battle=True)
ANYWHERE = Scope("a param", FIGHTERS + GROUPS, in_battle=True)
