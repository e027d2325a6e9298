<?xml version="1.0" encoding="UTF-8"?>
<!-- A party dungeon with active-time battles, and a boss that changes phase.

       adit ==== gallery ==== spring ==== furnace        The side rooms hold equipment, at the price of a fight.
                  |     |                                 The spring is the only rest.
               nest     store
-->
<world name="The Glass Mine" start="adit" goal="furnace">
  <include file="rules.xml"/>
  <include file="heroes.xml"/>
  <include file="foes.xml"/>

  <!-- The player sees every room before facing the boss. -->
  <settings movement="explore"/>

  <party>
    <member ref="knight"/>
    <member ref="witch"/>
    <member ref="medic"/>
  </party>

  <place id="adit" name="Adit">
    <foe ref="mite" count="2..3"/>
    <exit to="gallery"/>
  </place>
  <place id="gallery" name="Gallery">
    <one-of>
      <foe ref="mite" count="4" weight="2"/>
      <foe team="brood"/>
    </one-of>
    <exit to="nest"/>
    <exit to="store"/>
    <exit to="spring" weight="0" note="Of the three, it is tried last."/>
  </place>
  <place id="nest" name="Spider nest">
    <foe ref="spider" count="2"/>
    <loot ref="mail"/>
  </place>
  <place id="store" name="Powder store">
    <foe ref="golem"/>
    <loot ref="glass-sword"/>
    <!-- A chest: two times in three it holds a potion, and else an ember. -->
    <one-of>
      <loot ref="potion" weight="2"/>
      <loot ref="ember"/>
    </one-of>
  </place>
  <place id="spring" name="Warm spring">
    <when event="cleared" name="rest" target="all-allies" once="true">
      <cure status="poison"/>
      <heal amount="self.max_life"/>
      <change attribute="mana" to="40" if="self.magic > 0 and 40 > self.mana"/>
    </when>
    <exit to="furnace"/>
  </place>
  <place id="furnace" name="Furnace"><foe ref="wyrm"/></place>

  <metric id="mana_at_boss" name="Mana left for the Kiln Wyrm" value="party.mana" at="furnace"/>
  <metric id="close_call" name="Wins with a hero down" value="deaths > 0" if="victory"/>

  <scenario id="rush" note="The party skips the side rooms.">
    <settings movement="shortest"/>
  </scenario>
  <scenario id="no-guard" note="The player ignores the wyrm's warning.">
    <set path="adventurer.guard.chance" value="0"/>
  </scenario>

  <expect metric="victory" min="52%" max="67%"/>
  <expect metric="victory" min="8%" max="21%" scenario="rush"/>
  <expect metric="victory" min="27%" max="42%" scenario="no-guard"/>
  <expect metric="place.furnace.reached" min="95%" note="Nearly everyone should get to see the boss."/>
  <expect metric="stalemate" max="0"/>
</world>
