<?xml version="1.0" encoding="UTF-8"?>
<library>
  <character id="mite" name="glass mite" life="160" attack="22" defense="12" agility="30"/>
  <character id="spider" life="320" attack="26" defense="14" agility="45">
    <can action="venom" chance="40%"/>
    <loot ref="antidote" chance="30%"/>
  </character>
  <character id="golem" name="slag golem" life="900" attack="54" defense="26" magic="6" agility="9"/>
  <team id="brood"><member ref="spider"/><member ref="mite" count="2"/></team>

  <action id="venom" name="Venom Fang">
    <damage amount="blow"/>
    <apply status="poison" chance="60%"/>
  </action>

  <!-- Below half its life the wyrm turns molten: faster and softer, and it breathes fire after a turn's warning. -->
  <character id="wyrm" name="Kiln Wyrm" life="2000" attack="40" defense="22" magic="12" agility="49">
    <when event="hurt" name="second phase" if="self.life > 0 and self.max_life / 2 > self.life" once="true">
      <apply status="molten"/>
    </when>
    <can action="breath"/>
    <can action="inhale" if="self.has('molten')"/>
  </character>
  <status id="molten">
    <change attribute="agility" by="32"/>
    <change attribute="defense" by="-6"/>
  </status>
  <!-- The fire costs heat, which only a deep breath gives. The heroes read it as enemies.heat, and guard. -->
  <action id="inhale" name="Deep Breath" target="self" cooldown="3"><change attribute="heat" to="1"/></action>
  <action id="breath" name="Kiln Fire" target="all-enemies">
    <cost attribute="heat" amount="1"/>
    <damage amount="round((260 - 2 * target.defense) * variance)"/>
  </action>
</library>
