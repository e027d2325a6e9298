"""Scopes: which names a formula may use, according to where in the world it is written."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from pegasus.world.formula.tree import Local, Name, Term
from pegasus.world.schema import OUTCOMES, RUN_TOTALS

FIGHTERS = ("self", "target")
GROUPS = ("party", "allies", "enemies")


@dataclass(frozen=True)
class Scope:
    where: str  # completes the message "'target' means nothing in ..."
    subjects: tuple[str, ...] = ()  # what may stand before a dot, such as self or party
    in_run: bool = True  # whether has(), visits(), minutes and retries are allowed
    in_battle: bool = False  # whether turn and self.turns are allowed
    dice: bool = True  # whether rolls are allowed
    unrolled: tuple[str, ...] = ()  # the attributes of self that have no value yet
    live: bool = False  # whether the formula is that of a live attribute
    blow: bool = False  # whether there is a blow for is() to ask about
    absorbs: bool = False  # whether that blow has yet to land, so that <absorb> may take from it
    names: tuple[tuple[str, Term], ...] = ()  # further bare names, such as those of <let>, and their terms

    @cached_property
    def terms_by_name(self) -> dict[str, Term]:
        return dict(self.names)

    def with_name(self, name: str, term: Term) -> Self:
        return replace(self, names=(*self.names, (name, term)))


CONSTANT = Scope("a value that must be a constant", in_run=False, dice=False)
HERO = Scope("a hero's values, which are rolled before the run starts", ("self",), in_run=False)
FOE = Scope("a foe's values", ("self", "party", "enemies"))
COUNT = Scope("a count", ("self", "party"))
ITEM = Scope("an item", FIGHTERS + GROUPS)
RECIPIENT = Scope("item-recipient, where each hero in turn is 'target'", ("target", *GROUPS))
OPENING = Scope("foes-first", ("self", *GROUPS))
PACE = Scope("initiative, speed or head-start", ("self", *GROUPS), in_battle=True)
TURN_TIME = replace(PACE, where="turn-seconds, where self is whoever took the turn")
ACTIONS_PER_TURN = replace(PACE, where="actions-per-turn")
INITIATIVE = PACE.with_name("priority", Name("priority"))
STRIKE = Scope("a strike", FIGHTERS + GROUPS, in_battle=True)
LIVE = Scope("a live attribute", ("self", *GROUPS), in_battle=True, live=True)
BOUND = Scope("a min or a max", ("self", *GROUPS), in_battle=True)
ACTION = Scope("an action", FIGHTERS + GROUPS, in_battle=True)
ACTOR = replace(PACE, where="a cost, cooldown, times or chance, which are rolled before a target is chosen")
CHOOSER = replace(PACE, where="a weight, priority, targets or hits, which are the same for every target")
STATUS = Scope("a status", FIGHTERS + GROUPS, in_battle=True)
TRIGGER = Scope("this trigger", FIGHTERS + GROUPS, in_battle=True)
BEFORE_HURT = replace(TRIGGER, blow=True, absorbs=True).with_name("amount", Local(0))
HIT = replace(TRIGGER, blow=True).with_name("amount", Local(0)).with_name("overkill", Name("overkill"))
WALK = TRIGGER.with_name("amount", Local(0))
RESIST = replace(TRIGGER, where="a resist")
HAZARD = Scope("a place's trigger", FIGHTERS + GROUPS)
PLACE = Scope("a place, where self is the first living hero", ("self", "party", "allies"))
DAMAGE = Scope("damage-taken", FIGHTERS + GROUPS, in_battle=True, blow=True).with_name("amount", Name("amount"))
ARRIVAL = replace(PLACE, where="a metric that is read at a place")
END = Scope("a formula on the run's end", PLACE.subjects, names=tuple((it, Name(it)) for it in OUTCOMES + RUN_TOTALS))
# A param is first checked in this scope, which allows all that any other does, and then again wherever it is used.
ANYWHERE = Scope(
    "a param",
    FIGHTERS + GROUPS,
    in_battle=True,
    blow=True,
    names=END.names + HIT.names + DAMAGE.names + INITIATIVE.names,
)
