<!-- A game made in RPG Maker, read straight from its data. The heroes, skills, enemies and maps are all in game/, so
     this file says only who sets out, how they play, and which way they go. docs/rpg-maker.md has the whole story. -->
<world name="The Last Lantern">
  <include file="game" as="rpg-maker"/>

  <!-- An actor only attacks until it is given habits. The expert needs none: it tries all that the actor has learnt. -->
  <param id="party_level" value="6"/>
  <character id="actor-1" extends="true" level="party_level">
    <carry ref="item-1" count="2"/>
    <can action="skill-3"/> <!-- Cleave, whenever Maren has the TP -->
  </character>
  <character id="actor-2" extends="true" level="party_level"/>
  <character id="actor-3" extends="true" level="party_level">
    <can action="skill-5" prefer="target.life > 500"/> <!-- Ilse saves Kindle for the Keeper -->
  </character>
  <character id="actor-4" extends="true" level="party_level">
    <can action="skill-7" prefer="40% * target.max_life > target.life"/> <!-- Poultice -->
  </character>
  <!-- Whoever is badly hurt drinks a Kelp Broth. Orders are given all at once, so no one else offers it. -->
  <item id="item-1" extends="true" prefer="25% * target.max_life > target.life and target.actor_id = self.actor_id"/>
  <party team="starting-party"/>

  <!-- A place that is like a map has its random encounters. `pegasus import` counts the steps. -->
  <place id="marsh" like="map-2" steps="99">
    <loot ref="item-1" count="2"/>
    <exit to="stairs" one-way="true"/>
  </place>
  <place id="stairs" like="map-3" steps="39">
    <loot ref="armor-2"/>
    <exit to="lamp-room" one-way="true"/>
  </place>
  <place id="lamp-room" name="Lamp room"><foe team="troop-5"/></place>

  <scenario id="grinder" note="The party trains for two more levels.">
    <set path="party_level" add="2"/>
  </scenario>

  <expect metric="victory" min="35%" max="65%"/>
  <expect metric="victory" min="75%" scenario="grinder"/>
  <expect metric="place.lamp-room.reached" min="95%"/>
</world>
