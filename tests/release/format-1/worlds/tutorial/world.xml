<?xml version="1.0" encoding="UTF-8"?>
<!-- A small level to start from. Play it with:  pegasus run world.xml

       stairs ==== pantry ==== well        The vault is locked, and its key is in the pantry.
          |                     |          The well is a detour: a fight, but a sword.
          +====== corridor =====+
                     |
                   vault
-->
<world name="The cellar" start="stairs" goal="vault">

  <!-- How the simulated player behaves, and how battles work. Every setting has a default.
       A strike does  attack + attack-bonus - defense - defense-bonus,  and never less than 0. -->
  <settings runs="10000" movement="unvisited" battle="initiative" initiative="self.agility + d6"
            hero-targeting="lowest:life" attack-bonus="0..3"/>

  <!-- A param names a number that formulas can use. Change this one and run again. -->
  <param id="toughness" value="1"/>

  <!-- Heroes and foes are both characters. Any value may be a formula: 2d6 + 8 is rolled for each rat. -->
  <character id="knight" life="60" attack="8" defense="3" agility="4">
    <carry ref="potion"/>
  </character>
  <character id="archer" life="35" attack="7" defense="1" agility="8"/>
  <character id="rat" life="(2d6 + 8) * toughness" attack="4" agility="7"/>
  <character id="eel" life="30 * toughness" attack="7" defense="1" agility="6"/>
  <character id="ogre" life="100 * toughness" attack="10" defense="2" agility="3"/>

  <!-- The party uses its items just before a battle. An item without effects is a key. -->
  <item id="key"/>
  <item id="potion"><heal amount="20"/></item>
  <item id="sword"><change attribute="attack" by="3"/></item>
  <item id="ale"><change attribute="defense" by="2" battles="1"/></item>

  <party>
    <member ref="knight"/>
    <member ref="archer"/>
  </party>

  <!-- An exit works both ways, so declare it at one end. Beaten foes stay beaten. -->
  <place id="stairs">
    <exit to="pantry"/>
    <exit to="corridor"/>
  </place>
  <place id="pantry">
    <foe ref="rat" count="2..4"/>
    <loot ref="key"/>
    <loot ref="ale"/>
    <exit to="well"/>
  </place>
  <place id="well">
    <foe ref="eel"/>
    <loot ref="sword"/>
    <exit to="corridor"/>
  </place>
  <place id="corridor">
    <foe ref="rat" count="2"/>
    <exit to="vault"/>
  </place>
  <place id="vault" requires="key">
    <foe ref="ogre"/>
  </place>

  <!-- A scenario is a named set of changes, chosen with the scenario option of pegasus run. -->
  <scenario id="easy">
    <set path="ogre.attack" add="-2"/>
    <set path="potion.heal.amount" value="30"/>
  </scenario>

  <!-- How hard the level is meant to be.  pegasus check world.xml  fails when an edit takes it outside these bands. -->
  <expect metric="victory" min="40%" max="55%"/>
  <expect metric="victory" min="65%" max="80%" scenario="easy"/>
  <expect metric="place.pantry.lethality" max="1%" note="The first fight should hardly ever end a run."/>
  <expect metric="stuck" max="0"/>
  <expect metric="lost" max="0"/>
</world>
