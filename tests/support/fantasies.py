"""Generates worlds that use every tag, with triggers that kill, revive, give, take, wear and go inside one another."""

import random
import re

from support.generated import BATTLES, MOVEMENTS
from support.worlds import tag, world

HEROES, FOES = ("ada", "bo", "cy"), ("rat", "orc", "imp")
KEYS, POTIONS, PIECES = ("key",), ("tea", "bomb", "dust"), ("axe", "club", "ring")
ITEMS = KEYS + POTIONS + PIECES
ACTIONS, STATUSES, PLACES = ("jab", "hex", "pray"), ("ill", "mad", "icy"), ("p0", "p1", "p2", "p3")
ROUTINES, OPTIONS = ("rite", "chore"), ("gift", "deal", "dare")
STORED = ("life", "max_life", "defense", "agility", "mana", "gold")  # `attack` and `power` may be live
_EVENTS = ("battle-start", "turn", "hit", "hurt", "kill", "death", "death", "battle-won", "move")
_EVENTS += ("before-hurt", "before-hurt", "turn-end", "round-start", "round-end")
_HOSTILE = ("enemy", "all-enemies", "random-enemy")
_FRIENDLY = ("ally", "all-allies", "dead-ally", "self", "random-ally", "all-dead-allies")
_BATTLES = (*BATTLES, "declared", "declared")
MOST_RAGE = 9
_ROLLS = ("3d4kh2", "d3!", "2d4ro1dh1", "4d6cs>=4", "2dF", "lookup('steps', party.alive + d3, 'gain')")
_USES = ("before-battle", "on-entry", "in-battle", "on-pickup")


class Fantasy(random.Random):
    """`Fantasy(seed).write()`. A seed, where other worlds are drawn by Hypothesis, so that a failure is one number."""

    def write(self, file="level.xml"):
        self.lets, self.routines = [], []
        self.walks = self.random() < 0.4
        return world(
            tag("attribute", id="mana", default=self.randint(0, 4)),
            tag("attribute", id="gold", shared=True, default=self.randint(0, 4)),
            tag("attribute", id="power", live=True, default=self.pick("d3", "self.mana", "party.alive + has('key')")),
            tag("attribute", id="rage", min=0, max=self.pick(MOST_RAGE, f"clamp(self.mana, 0, {MOST_RAGE})")),
            self.maybe(0.2, tag("attribute", id="attack", live=True)) or "",
            tag("table", *(self.row(key) for key in (4, 0, 2.5)), id="steps"),
            *map(self.routine, ROUTINES),
            *map(self.item, ITEMS),
            *map(self.action, (*ACTIONS, "attack") if self.random() < 0.3 else ACTIONS),
            *map(self.status, STATUSES),
            *map(self.character, HEROES + FOES),
            '<character id="mule" gold="2"/><team id="gang"><member ref="rat" count="1..2"/><member ref="bo"/></team>',
            tag("party", *(tag("member", ref=id) for id in ["ada", *self.choices((*HEROES, "mule"), k=2)][::-1])),
            *map(self.place, PLACES),
            *self.some(3, lambda: self.trigger(self.pick(*_EVENTS), side=self.maybe(0.3, "heroes"))),
            *self.some(2, lambda: self.trigger("wiped", self.maybe(0.8, '<revive who="allies" share="50%"/>') or "")),
            self.maybe(0.2, '<when event="wiped"><restore/></when>') or "",
            tag("metric", id="wealth", value="party.gold + has('axe') + d2", stat=self.pick("mean", "p50")),
            tag("metric", id="early", value="self.power > 1", at="p1"),
            *(tag("metric", id=f"has-{item}", value=f"has({item!r})") for item in ITEMS),
            battle=self.pick(*_BATTLES),
            movement=self.pick(*MOVEMENTS),
            **{name: self.targeting() for name in ("hero_targeting", "foe_targeting", "item_recipient")},
            damage_taken=self.maybe(0.3, "amount - target.has('icy') + (0..1)"),
            currency=self.pick("gold", "gold", "mana", "life"),
            ties=self.pick("first", "random"),
            reorder=self.maybe(0.3, True),
            player=self.maybe(0.3, "random"),
            foes_first="chance(30%)",
            **{f"{name}_seconds": self.maybe(0.3, "d6") for name in ("turn", "move", "step")},
            max_turns=40,
            max_moves=8,
            file=file,
        )

    def pick(self, *choices):
        return self.choice(choices)

    def maybe(self, share, value):
        return value if self.random() < share else None

    def some(self, most, make):
        return [make() for _ in range(self.randint(0, most))]

    def targeting(self):
        return self.pick("random", "first", "lowest:life", "highest:power")

    def number(self, whose="self target"):
        who = self.pick(*whose.split())
        read = f"clamp({who}.{self.pick(*STORED, 'power')}, -9, 30)"
        return self.pick(
            1, 2, 3, 30, -2, 0, "d4", "0..6", "d3 / 2", self.pick(*_ROLLS), read, f"{who}.life", *self.lets
        )

    def condition(self, whose="self target"):
        who, item, status = self.pick(*whose.split()), self.pick(*ITEMS), self.pick(*STATUSES)
        tests = f"{who}.life > 4", f"{who}.mana > 0", f"{who}.power > 1", f"not {who}.has('{status}')"
        return self.pick(
            *tests, f"2 > has('{item}')", "party.alive > 1", "chance(60%)", "2 > visits('p1')", "1 > minutes"
        )

    def odds(self, whose="self target"):
        return {"if": self.maybe(0.25, self.condition(whose)), "chance": self.maybe(0.2, "60%")}

    def row(self, key):
        return tag("row", tag("cell", column="key", value=key), tag("cell", column="gain", value=self.pick(1, "d4")))

    def routine(self, id):
        written = tag("routine", self.effects(), id=id)
        self.routines.append(id)
        return written

    def effect(self):
        if self.random() < 0.05:
            return tag(self.pick("save", "save", "restore"), **self.odds())
        if self.routines and self.random() < 0.08:
            return tag("do", ref=self.pick(*self.routines), who=self.maybe(0.3, "target"), **self.odds())
        attribute, count = self.pick(*STORED, "life", "attack", "power", "rage"), self.pick(1, 1, 2, -1, -1, -3)
        name, values = self.pick(
            *[("damage", {"amount": self.number(), "type": self.maybe(0.5, self.pick("fire", "fire ice"))})] * 3,
            ("heal", {"amount": self.number()}),
            ("change", {"attribute": attribute, "by": self.number(), "battles": self.maybe(0.5, "0..2")}),
            ("change", {"attribute": attribute, "to": self.number()}),
            ("change", {"attribute": attribute, "multiply": self.pick(0.5, 1.5, 0)}),
            self.pick(
                ("summon", {"ref": self.pick(*FOES), "count": "0..2"}),
                ("join", {"ref": self.pick(*HEROES, "mule")}),
                ("leave", {}),
            ),
            ("let", {"name": self.pick("a", "b"), "value": self.number(), "once": self.maybe(0.3, True)}),
            *[("apply", {"status": self.pick(*STATUSES)})] * 2,
            ("cure", {"status": self.pick(*STATUSES)}),
            ("revive", {"share": self.pick("100%", "25%", 0)}),
            *[("give", {"item": self.pick(*ITEMS), "count": count})] * 2,
            self.pick(("go", {"to": self.maybe(0.6, self.pick(*PLACES))}), ("heal", {"amount": 2})),
        )
        who = (
            None if name in ("let", "summon", "join") else self.pick(None, None, "self", "target", "allies", "enemies")
        )
        written = tag(name, **values, who=who, **self.odds())
        self.lets += [values["name"]] if name == "let" else []
        return written

    def effects(self):
        written, self.lets = [self.effect() for _ in range(self.randint(1, 3))], []
        return "".join(written)

    def held(self):
        if self.random() < 0.25:
            scaled = self.pick("attack", "power", "rage")
            return tag("change", attribute=scaled, multiply=self.pick(2, 0.5, 0, "d3"), **self.odds())
        attribute, by = self.pick(*STORED, "life", "attack", "power", "rage"), self.pick(1, 5, -2, -30, "d4")
        return tag("change", attribute=attribute, by=by, **self.odds())

    def resist(self):
        against = self.pick({"type": "fire"}, {"status": self.pick(*STATUSES)})
        return tag("resist", **against, factor=self.pick(0, "50%", 2, "self.mana / 4"))

    def trigger(self, event=None, first="", **values):
        odds = {"chance": "40%", "repeat": True} if self.random() < 0.1 else self.odds()
        event = event or self.pick(*_EVENTS)
        if event == "before-hurt":
            first = tag("absorb", amount=self.pick(1, "amount / 2", "9 * is('ice')"))
        elif event in ("hit", "hurt"):
            first = self.maybe(0.3, '<heal amount="overkill + battle_round"/>') or ""
        return tag("when", first, self.effects(), event=event, once=self.maybe(0.3, True), **odds, **values)

    def can(self, may_be_peaceful=True):
        free, odds = self.maybe(0.5, True), self.odds()
        if may_be_peaceful and self.random() < 0.5:
            use = self.maybe(0.5, " ".join(self.sample(_USES[:3], 2)))
            return tag("can", action=self.pick(*ACTIONS, "attack"), use=use, free=free, **odds)
        deed = {"item": "tea"} if self.random() < 0.2 else {"action": self.pick(*ACTIONS, "attack")}
        weight = None if odds["chance"] else self.maybe(0.6, self.pick(1, "0..3"))
        repeat = True if free and odds["chance"] else None
        return tag("can", **deed, free=free, repeat=repeat, weight=weight, forced=self.maybe(0.3, True), **odds)

    def item(self, id):
        if id in KEYS:
            return tag("item", id=id)
        values = {"id": id, "use": " ".join(self.sample(_USES, 2)), "if": self.maybe(0.3, self.condition())}
        if id in POTIONS:
            targets = _HOSTILE if id == "bomb" else _FRIENDLY
            values["use"] += " in-battle" * (id == "tea")
            return tag("item", self.effects(), target=self.pick(*targets), **values)
        children = (
            self.some(3, self.held) + self.some(1, self.can) + self.some(1, self.trigger) + self.some(1, self.resist)
        )
        return tag("item", *children, slot=self.pick("hand", "hand", "finger"), rank=self.randint(0, 2), **values)

    def action(self, id):
        costs = self.some(
            2, lambda: tag("cost", attribute=self.pick("mana", "gold", "mana"), amount=self.pick(1, "d3"))
        )
        values = {"if": self.maybe(0.3, self.condition()), "targeting": self.maybe(0.3, self.targeting())}
        values |= {"cooldown": self.maybe(0.5, "0..3"), "times": self.maybe(0.3, "0..3")}
        values |= {
            "hits": self.maybe(0.2, "0..2"),
            "simultaneous": self.maybe(0.3, True),
            "priority": self.maybe(0.3, "d3"),
        }
        if id == "attack":
            return tag("action", '<damage amount="self.attack"/>', self.effects(), id=id, **values)
        target = self.pick(*_HOSTILE, *_FRIENDLY)
        values["targeting"] = None if target.startswith("random") else values["targeting"]
        values["targets"] = None if target.startswith(("all-", "self")) else self.maybe(0.3, "0..3")
        return tag("action", *costs, self.effects(), id=id, target=target, **values)

    def status(self, id):
        lasting = {"turns": self.maybe(0.6, "0..3"), "battles": self.maybe(0.4, "1..2")}
        lasting |= {"rounds": self.maybe(0.3, "0..2"), "lasts": None if lasting["battles"] else self.maybe(0.3, "run")}
        lasting |= {"stacks": self.maybe(0.5, 3), "credit": self.maybe(0.5, True)}
        children = self.some(2, self.held) + self.some(2, self.trigger) + self.some(1, self.resist)
        children += self.some(1, lambda: self.can(may_be_peaceful=False))
        return tag("status", *children, id=id, skips_turn=self.maybe(0.2, True), **lasting)

    def entry(self, name, **values):
        ref = (
            {"ref": self.pick(*ITEMS)} if name == "loot" else self.pick({"team": "gang"}, *({"ref": it} for it in FOES))
        )
        return tag(name, **ref, count=self.pick(1, 1, "0..2"), **self.odds("self"), **values)

    def entries(self, *names):
        options = (self.entry(name, weight=self.randint(0, 2)) for name in self.choices(names, k=2))
        plain = [entry for name in names for entry in self.some(2, lambda name=name: self.entry(name))]
        return "".join(plain) + (self.maybe(0.3, tag("one-of", *options, "<nothing/>")) or "")

    def character(self, id):
        carries = self.some(2, lambda: tag("carry", ref=self.pick(*(it for it in ITEMS if it != "bomb")), count="1..2"))
        children = *carries, *self.some(3, self.can), *self.some(2, self.trigger), self.entries("loot")
        children += tuple(self.some(1, self.resist))
        life = self.pick(25, "10..40") if id in HEROES else self.pick(3, "0..8")
        like = self.maybe(0.2 * (id in ("cy", "imp")), "rat")
        return tag("character", *children, id=id, like=like, life=life, attack=self.pick(2, 4, "d4"), agility="1..4")

    def choose(self):
        def option(id):
            habit = self.maybe(0.2, self.condition("self"))
            values = {"if": self.maybe(0.3, self.condition("self")), "weight": self.maybe(0.3, "0..3")}
            return tag("option", self.effects(), id=id, prefer=habit, **values)

        flags = {name: self.maybe(0.3, True) for name in ("optional", "repeat")}
        return tag("choose", *map(option, OPTIONS), draw=self.maybe(0.5, "1..3"), take=self.maybe(0.3, 2), **flags)

    def place(self, id):
        at = PLACES.index(id)
        ways = [PLACES[at + 1], *self.sample((*PLACES[at + 2 :], id), 1)] if id != PLACES[-1] else []
        exit_values = (
            {"if": self.maybe(0.15, self.condition("self")), "weight": self.maybe(0.3, "0..3")} for _ in ways
        )
        lock = self.maybe(0.2, {"requires": self.pick(*ITEMS), "consumes": self.random() < 0.7}) or {}
        return tag(
            "place",
            self.entries("foe") + self.entries("loot") if self.walks else self.entries("foe", "loot"),
            *(tag("exit", to=to, **values) for to, values in zip(ways, exit_values, strict=True)),
            *self.some(1, lambda: tag("offer", ref=self.pick(*ITEMS), price=self.number("self"), count="0..3")),
            *self.some(1, self.choose),
            *self.some(2, lambda: self.trigger(self.pick("enter", "cleared"), target=self.maybe(0.5, "all-allies"))),
            id=id,
            respawn=self.maybe(0.4, True),
            like=self.maybe(0.1 * (at > 0), PLACES[0]),
            **self.maybe(0.5 * self.walks, {"steps": "0..9", "every": self.maybe(0.8, "2..6")}) or {},
            battle=self.maybe(0.3, self.pick(*_BATTLES)),
            **lock,
        )


class SureFantasy(Fantasy):
    """One in which no choice depends on a condition or a cost with dice, so that listing the options changes no run."""

    def write(self):
        level = super().write()
        text = re.sub(r"<(offer|choose)\b.*?</\1>", "", level.read_text())
        text = re.sub(r"(<cost [^>]*)d3", r"\g<1>2", text)
        text = re.sub(r"<can [^>]*>", lambda can: re.sub(r' chance="60%"| repeat="True"', "", can[0]), text)
        text = text.replace('<attribute id="attack" live="True"></attribute>', "")
        level.write_text(text.replace('player="random"', "").replace('weight="0..3"', 'weight="2"'))
        return level

    def condition(self, whose="self target"):
        written = super().condition(whose)
        return self.condition(whose) if "chance" in written or "power" in written else written
