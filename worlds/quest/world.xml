<?xml version="1.0" encoding="UTF-8"?>
<!-- The first hour of a console role-playing game: fight, level up, shop, rest, and face the boss when ready.

       shrine ==> village ==== meadow ==== fen ==== barrow ==== hoard
                  inn, shop    easy foes   harder   a guard     the Toad King

     Death halves the gold and leads back to the shrine, but only while a candle burns there.
     The damage formula is Dragon Warrior's. -->
<world name="The Toad King" start="shrine" goal="hoard">

  <!-- With movement="first" the script takes the first exit that it prefers, so the exits below
       are its whole plan. -->
  <settings movement="first" battle="alternating" foes-first="chance(1/8)"/>

  <param id="ready" value="4" note="The level at which the player stops grinding."/>
  <param id="inn_price" value="4"/>
  <param id="worn_out" value="self.max_life * 0.6 > self.life"/>
  <param id="can_upgrade" value="if(has('sword'), party.gold >= 40 and not has('mail'), party.gold >= 34)"/>

  <attribute id="level" default="1"/>
  <attribute id="xp"/>
  <attribute id="mana"/>
  <attribute id="max_mana"/>
  <attribute id="candles"/>
  <attribute id="boss" note="1 for a foe that no one can run from."/>
  <attribute id="gold" shared="true"/>

  <!-- An action with the id "attack" replaces the built-in strike, for everyone.
       An attacker with hardly any edge does 0 or 1. -->
  <action id="attack">
    <let name="edge" value="self.attack - target.defense // 2"/>
    <damage amount="if(edge >= 2, (edge + (edge + 1) * (0..255) // 256) // 4, 0..1)"/>
  </action>
  <action id="critical" name="Perfect Blow" note="It ignores defense.">
    <damage amount="self.attack - self.attack * (0..255) // 512"/>
  </action>
  <action id="mend" name="Mend" target="self" if="self.level >= 3">
    <cost attribute="mana" amount="4"/>
    <heal amount="10..17"/>
  </action>
  <action id="flee" name="Run home" target="self" if="not enemies.boss">
    <go to="village" chance="50%"/>
  </action>
  <action id="spit" name="Bog Fire"><damage amount="5..10"/></action>

  <!-- On her turn Wren tries her items, then goes down this list, and attacks if nothing is usable.
       An "if" is a rule of the game. A "prefer" is only a habit, which the expert is free to break. -->
  <character id="wren" name="Wren" life="16" attack="9" defense="4" gold="20" candles="1">
    <can action="mend" use="in-battle on-entry" prefer="self.max_life - self.life >= 14"/>
    <can action="flee" prefer="self.max_life / 3 > self.life"/>
    <can action="critical" chance="1/32"/>
  </character>
  <party><member ref="wren"/></party>

  <character id="puddle" life="3..4" attack="7" defense="3" xp="3" gold="4..6"/>
  <character id="crow" life="5..7" attack="10" defense="5" xp="5" gold="7..10"/>
  <character id="leech" life="10..14" attack="19" defense="8" xp="10" gold="12..16">
    <loot ref="herb" chance="1/8"/>
  </character>
  <character id="wisp" life="8..10" attack="12" defense="10" xp="13" gold="14..20">
    <can action="spit" chance="25%"/>
  </character>
  <character id="newt" name="newt guard" life="16" attack="22" defense="12" xp="16" gold="20"/>
  <character id="toad" name="Toad King" life="48" attack="36" defense="14" boss="1">
    <can action="critical" chance="1/32"/>
    <can action="spit" chance="25%"/>
  </character>

  <item id="herb" use="in-battle on-entry" prefer="self.max_life / 3 > self.life"><heal amount="20..30"/></item>
  <!-- An item with a slot is worn, and one of higher rank replaces it. -->
  <item id="cudgel" slot="hand" rank="1" use="on-pickup"><change attribute="attack" by="4"/></item>
  <item id="sword" slot="hand" rank="2" use="on-pickup"><change attribute="attack" by="10"/></item>
  <item id="mail" name="ring mail" slot="body" use="on-pickup"><change attribute="defense" by="6"/></item>

  <!-- When a foe dies, "self" is that foe and its enemies are the party. A trigger's name labels it in the log. -->
  <when event="death" name="spoils" side="foes">
    <change who="enemies" attribute="xp" by="self.xp"/>
    <change who="enemies" attribute="gold" by="self.gold"/>
  </when>
  <!-- pick is a table: level 2 takes 7 xp, level 3 takes 23, and so on. -->
  <when event="battle-won" name="level up" side="heroes" repeat="true"
        if="self.xp >= pick(self.level, 7, 23, 60, 120, 220, 1e9)">
    <change attribute="level" by="1"/>
    <change attribute="max_life" by="4..7"/>
    <change attribute="attack" by="2..3"/>
    <change attribute="defense" by="2"/>
    <change attribute="max_mana" by="4" if="self.level >= 3"/>
  </when>
  <!-- This takes the place of a defeat. The run goes on, and counts a retry. -->
  <when event="wiped" name="candle" if="self.candles > 0">
    <revive/>
    <change attribute="candles" by="-1"/>
    <change attribute="gold" to="self.gold // 2"/>
    <go to="shrine"/>
  </when>

  <place id="shrine" name="Candle shrine"><exit to="village" one-way="true"/></place>
  <place id="village" name="Reedham">
    <!-- The inn. It turns no one away, and takes what they can pay. -->
    <when event="cleared" name="inn" if="self.max_life > self.life or self.max_mana > self.mana">
      <change attribute="gold" by="-min(inn_price, self.gold)"/>
      <heal amount="self.max_life"/>
      <change attribute="mana" to="self.max_mana"/>
    </when>
    <!-- The shop. The party buys from the top while its gold lasts. -->
    <offer ref="sword" price="30" prefer="not has('sword')"/>
    <offer ref="cudgel" price="12" prefer="not has('cudgel') and not has('sword')"/>
    <offer ref="mail" price="36" prefer="has('sword') and not has('mail')"/>
    <offer ref="herb" price="10" count="2" prefer="2 > has('herb')"/>
    <exit to="meadow"/>
  </place>
  <place id="meadow" name="Meadow" respawn="true">
    <!-- Random encounters: at each entry one child is picked, by weight. -->
    <one-of>
      <foe ref="puddle" weight="2" if="3 > self.level"/>
      <foe ref="crow" weight="2"/>
      <nothing weight="if(self.level >= 3, 6, 1)"/>
    </one-of>
    <exit to="village" prefer="worn_out or can_upgrade"/>
    <exit to="fen" prefer="self.level >= 3"/>
    <exit to="meadow"/>
  </place>
  <place id="fen" name="Fen" respawn="true">
    <one-of>
      <foe ref="leech" weight="3"/>
      <foe ref="wisp" weight="2"/>
      <nothing/>
    </one-of>
    <exit to="meadow" prefer="worn_out or can_upgrade"/>
    <exit to="barrow" prefer="self.level >= ready"/>
    <exit to="fen"/>
  </place>
  <place id="barrow" name="Sunken barrow">
    <foe ref="newt"/>
    <loot ref="herb"/>
    <exit to="fen" prefer="worn_out"/>
    <exit to="hoard"/>
  </place>
  <place id="hoard" name="Toad King's hoard"><foe ref="toad"/></place>

  <metric id="boss_level" name="Level at the Toad King" value="party.level" at="hoard"/>
  <metric id="deathless" name="Won without dying" value="victory and retries = 0"/>
  <metric id="long_game" name="Turns in a long game" value="turns" stat="p90"/>

  <scenario id="patient" note="The player grinds for one more level.">
    <set path="ready" value="5"/>
  </scenario>
  <scenario id="no-candle" note="Death is final.">
    <set path="wren.candles" value="0"/>
  </scenario>

  <expect metric="victory" min="63%" max="79%"/>
  <expect metric="victory" min="90%" scenario="patient"/>
  <expect metric="victory" min="40%" max="56%" scenario="no-candle"/>
  <expect metric="place.meadow.lethality" max="4%" note="The first fields should be safe."/>
  <expect metric="boss_level" min="3.5" max="4.5"/>
  <expect metric="lost" max="0"/>
</world>
