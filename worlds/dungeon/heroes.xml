<?xml version="1.0" encoding="UTF-8"?>
<library>
  <!-- A character's own <can>s are tried before those that it inherits with "like". -->
  <character id="adventurer">
    <can action="guard" prefer="enemies.heat > 0"/>
  </character>

  <character id="knight" name="Corvin" like="adventurer" life="480" attack="30" defense="24" agility="25">
    <carry ref="iron-sword"/>
    <carry ref="potion" count="2"/>
  </character>
  <character id="witch" name="Isaude" like="adventurer" life="300" attack="18" defense="14" agility="49"
             magic="36" mana="48">
    <can action="frost" prefer="enemies.heat = 0 and enemies.life > 250"/>
  </character>
  <character id="medic" name="Pell" like="adventurer" life="360" attack="22" defense="18" agility="36"
             magic="24" mana="50">
    <carry ref="antidote"/>
    <can action="raise" use="in-battle on-entry"/>
    <can action="mend" use="in-battle on-entry" prefer="target.max_life / 2 > target.life"/>
  </character>

  <action id="guard" name="Guard" target="self"><apply status="guarding"/></action>
  <action id="frost" name="Frost" target="all-enemies">
    <cost attribute="mana" amount="6"/>
    <damage amount="round((4 * self.magic - 2 * target.magic) * variance)"/>
  </action>
  <action id="mend" name="Mend" target="ally" targeting="lowest:target.life / target.max_life">
    <cost attribute="mana" amount="6"/>
    <heal amount="round((80 + 4 * self.magic) * variance)"/>
  </action>
  <action id="raise" name="Raise" target="dead-ally">
    <cost attribute="mana" amount="14"/>
    <revive share="50%"/>
  </action>
</library>
