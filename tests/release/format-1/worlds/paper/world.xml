<?xml version="1.0" encoding="UTF-8"?>
<!-- The level of Silva and Xexeo, "Pegasus" (2018), section 5, reconstructed.
     From the paper: seven places, three heroes, where the key, shield, potions and sword lie, and
     the lock on place 6. The map, the foes and every number are fitted to its reported results. -->
<world name="Seven places" start="1" goal="7">
  <include file="teams.xml"/>
  <include file="items.xml"/>

  <settings runs="10000" movement="unvisited" battle="active-time"
            hero-targeting="random" foe-targeting="random" item-recipient="random"
            attack-bonus="0..5" defense-bonus="0..3"/>

  <party team="heroes"/>

  <place id="1" name="Gate">
    <foe ref="goblin" count="3"/>
    <exit to="3"/>
    <exit to="4"/>
  </place>
  <place id="2" name="Guard room">
    <foe ref="goblin" count="3"/>
    <foe ref="troll"/>
    <loot ref="key"/>
    <exit to="3"/>
    <exit to="5"/>
  </place>
  <place id="3" name="Hall">
    <foe ref="goblin" count="4"/>
    <foe ref="troll"/>
    <exit to="4"/>
  </place>
  <place id="4" name="Armoury">
    <foe ref="goblin" count="3"/>
    <foe ref="troll"/>
    <loot ref="shield"/>
    <exit to="5"/>
    <exit to="6"/>
  </place>
  <place id="5" name="Den">
    <foe ref="goblin" count="4"/>
    <foe ref="troll" count="2"/>
    <loot ref="potion"/>
    <exit to="6"/>
    <exit to="7"/>
  </place>
  <place id="6" name="Vault" requires="key">
    <foe ref="goblin" count="4"/>
    <loot ref="potion" count="2"/>
    <loot ref="sword"/>
    <exit to="7"/>
  </place>
  <place id="7" name="Throne room">
    <foe ref="boss"/>
  </place>

  <scenario id="refined" note="The paper's second design: one goblin and one troll fewer in place 5.">
    <set path="place.5.goblin.count" value="3"/>
    <set path="place.5.troll.count" value="1"/>
  </scenario>

  <!-- The paper's conclusion suggests modelling players by their strategies. Both play the refined design. -->
  <scenario id="novice" like="refined" note="Wanders, doubling back, and spreads blows over the healthiest foes.">
    <settings movement="random" hero-targeting="highest:life"/>
  </scenario>
  <scenario id="expert" like="refined" note="Takes a shortest way, and finishes off the weakest foe first.">
    <settings movement="shortest" hero-targeting="lowest:life"/>
  </scenario>

  <!-- Bands around the paper's results, which pegasus check holds the level to. -->
  <expect metric="victory" min="8%" max="13%"/>
  <expect metric="turns" min="195" max="220"/>
  <expect metric="stuck" max="0"/>
  <expect metric="victory" min="40%" max="50%" scenario="refined"/>
  <expect metric="place.7.reached" min="98%" scenario="refined"/>
  <expect metric="victory" min="10%" max="20%" scenario="novice"/>
  <expect metric="victory" min="95%" scenario="expert"/>
</world>
