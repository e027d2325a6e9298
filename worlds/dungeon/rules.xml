<?xml version="1.0" encoding="UTF-8"?>
<!-- The rules that heroes and foes share. -->
<library>
  <!-- Each fighter acts when its gauge is full. All damage passes through damage-taken, so guarding halves it. -->
  <settings battle="active-time" speed="sqrt(self.agility) + 1" head-start="uniform(0, 0.5)"
            hero-targeting="lowest:life" damage-taken="if(target.has('guarding'), amount // 2, amount)"/>

  <attribute id="mana"/>
  <attribute id="magic"/>
  <attribute id="heat" note="1 while the wyrm holds its breath."/>

  <!-- A param is worked out wherever it is named, with the "self" and "target" of that place. -->
  <param id="variance" value="uniform(0.8, 1.2)"/>
  <param id="blow" value="round((4 * self.attack - 2 * target.defense) * variance)"/>

  <action id="attack"><damage amount="blow"/></action>

  <!-- It lasts until the end of its bearer's next turn. -->
  <status id="guarding" turns="1"/>
  <!-- With "battles", a status outlasts the fight in which it was caught. With "credit", reports blame the spider. -->
  <status id="poison" battles="2" credit="true">
    <when event="turn"><damage amount="self.max_life // 10"/></when>
  </status>

  <item id="potion" use="in-battle on-entry" prefer="target.max_life / 4 > target.life"><heal amount="200"/></item>
  <item id="antidote" use="on-entry" prefer="target.has('poison')"><cure status="poison"/></item>
  <item id="ember" name="waking ember" target="dead-ally" use="in-battle on-entry"><revive share="50%"/></item>

  <!-- Equipment is worn, not spent. A piece of higher rank replaces the one in its slot.
       That no caster can hold a sword is a rule, so it is an "if" and not a "prefer". -->
  <item id="iron-sword" name="iron sword" slot="hand" rank="1" use="on-pickup" if="target.magic = 0">
    <change attribute="attack" by="6"/>
  </item>
  <item id="glass-sword" name="glass sword" slot="hand" rank="2" use="on-pickup" if="target.magic = 0">
    <change attribute="attack" by="16"/>
  </item>
  <item id="mail" name="silk mail" slot="body" use="on-pickup" targeting="lowest:defense">
    <change attribute="defense" by="8"/>
  </item>
</library>
