<?xml version="1.0" encoding="UTF-8"?>
<!-- A one-evening adventure for four fifth-level heroes, under d20 rules.

       yard ==> nave ==> vestry ==> stair ==> belfry         The vestry is safe enough for a short rest.
         \               ^                                   One party in three creeps in by the crypt.
          +==> crypt ====+

     "attack" is the bonus to hit, "defense" the armour class and "agility" the Dexterity modifier. -->
<world name="The bell of Harrowmere" start="yard" goal="belfry">
  <include file="rules.xml"/>
  <include file="heroes.xml"/>
  <include file="foes.xml"/>

  <!-- The heroes gang up on the weakest foe; the foes lash out at anyone. -->
  <settings movement="random" battle="initiative" initiative="d20 + self.agility" hero-targeting="lowest:life"/>

  <party>
    <member ref="fighter"/>
    <member ref="rogue"/>
    <member ref="cleric"/>
    <member ref="wizard"/>
  </party>

  <place id="yard" name="Churchyard">
    <foe ref="hound" count="3..4"/>
    <exit to="nave" one-way="true" weight="2"/>
    <exit to="crypt" one-way="true"/>
  </place>
  <place id="nave" name="Nave">
    <foe ref="cultist" count="4..6"/>
    <foe ref="sexton"/>
    <exit to="vestry" one-way="true"/>
  </place>
  <place id="crypt" name="Crypt">
    <!-- A hazard: the damage is rolled once, and each hero saves for half. -->
    <when event="enter" name="falling rubble" target="all-allies">
      <let name="rubble" value="4d6" once="true"/>
      <damage amount="if(d20 + self.agility >= 13, rubble // 2, rubble)"/>
    </when>
    <foe ref="drowned" count="4"/>
    <loot ref="potion"/>
    <exit to="vestry" one-way="true"/>
  </place>
  <place id="vestry" name="Vestry">
    <!-- The short rest: each hero spends hit dice until nearly whole. -->
    <when event="cleared" name="short rest" target="all-allies" repeat="true"
          if="self.hit_dice > 0 and self.max_life - self.life >= 5">
      <change attribute="hit_dice" by="-1"/>
      <heal amount="dice(1, self.hit_die) + 2"/>
    </when>
    <exit to="stair" one-way="true"/>
  </place>
  <place id="stair" name="Tower stair">
    <foe ref="gargoyle" count="2"/>
    <exit to="belfry" one-way="true"/>
  </place>
  <place id="belfry" name="Belfry">
    <foe ref="ringer"/>
    <foe ref="cultist" count="2"/>
  </place>

  <metric id="life_at_boss" name="Share of life at the belfry" value="party.life / party.max_life" at="belfry"/>
  <metric id="slots_at_boss" name="Spell slots at the belfry" value="party.slots + party.high_slots" at="belfry"/>
  <metric id="all_standing" name="Won with all four standing" value="victory and deaths = 0"/>

  <scenario id="no-rest" note="The party presses on without its short rest.">
    <set path="hero.*.hit_dice" value="0"/>
  </scenario>
  <scenario id="no-fireball">
    <set path="wizard.high_slots" value="0"/>
  </scenario>

  <expect metric="victory" min="64%" max="79%"/>
  <expect metric="victory" min="35%" max="51%" scenario="no-rest"/>
  <expect metric="victory" min="48%" max="63%" scenario="no-fireball"/>
  <expect metric="place.crypt.lethality" max="6%" note="The back way is riskier, but no death trap."/>
  <expect metric="stalemate" max="0"/>
</world>
