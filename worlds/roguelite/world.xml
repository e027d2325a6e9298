<?xml version="1.0" encoding="UTF-8"?>
<!-- One act of a deck-building roguelite. Each fight offers a pick of three cards, and each elite a relic.

                /== thicket ==\            /== vault (elite) ==\
       gate == road            == camp ==                       == nest == embers == belfry
                \== chapel  ==/            \== cloister       ==/  summoner          boss

     There are three builds, and each has a foe that it dreads:
       venom    stacks poison, and waits        the Sentinel hardly feels it
       bulwark  hoards block, and hits with it  the Bell-Ringer grows faster than any wall
       fury     gains strength, and hits often  the Bramble pricks at every blow
     A scenario forces each one. With the expert as the player, each build takes its own way up. -->
<world name="The Belfry" start="gate" goal="belfry">

  <settings runs="4000" battle="phases" movement="random" hero-targeting="lowest:life" attack-bonus="-2..3"
            turn-seconds="6" move-seconds="15" max-turns="200"/>

  <!-- Which cards can turn up. -->
  <param id="venom_cards" value="true"/>
  <param id="bulwark_cards" value="true"/>
  <param id="fury_cards" value="true"/>
  <!-- There is no draw pile. A card that was played comes back after some turns, and later in a larger deck. -->
  <param id="reshuffle" value="0..(1 + self.cards // 4)"/>
  <param id="threatened" value="enemies.attack > self.block"/>

  <attribute id="energy" quiet="true"/>
  <attribute id="cards" quiet="true"/>
  <attribute id="block" min="0"/>
  <attribute id="strength" note="Added to each blow."/>
  <attribute id="eggs" quiet="true"/>
  <attribute id="mastery" note="Training at a campfire improves every card that was picked."/>

  <!-- The rules of the game. -->
  <when event="turn" side="heroes" quiet="true">
    <change attribute="energy" to="3"/>
    <change attribute="block" to="0" if="not has('rampart') or self.turns = 1"/>
  </when>
  <when event="before-hurt" name="block" if="self.block > 0 and not is('poison')">
    <absorb amount="self.block"/>
    <change attribute="block" by="-amount"/>
  </when>

  <status id="poisoned" turns="3" stacks="10" credit="true">
    <when event="turn"><damage type="poison" amount="2"/></when>
  </status>
  <status id="weak" turns="2"><change attribute="attack" multiply="75%"/></status>

  <!-- The cards. "like" hands on the cost and the cooldown. -->
  <action id="card" cooldown="reshuffle"><cost attribute="energy" amount="1"/></action>
  <action id="slash" like="card" name="Slash" cooldown="0"><damage amount="6 + self.strength"/></action>
  <action id="guard" like="card" name="Guard" target="self" cooldown="0"><change attribute="block" by="5"/></action>

  <routine id="envenom"><apply status="poisoned"/><apply status="poisoned" chance="self.mastery / 2"/></routine>
  <action id="fang" like="card" name="Fang"><damage amount="3"/><do ref="envenom"/><apply status="poisoned"/></action>
  <action id="miasma" like="card" name="Miasma" target="all-enemies"><do ref="envenom"/><apply status="weak"/></action>
  <action id="fester" like="card" name="Fester" if="target.has('poisoned')">
    <damage type="poison" amount="(2 + self.mastery) * target.has('poisoned')"/>
  </action>

  <action id="wall" like="card" name="Wall" target="self"><change attribute="block" by="11 + self.mastery"/></action>
  <action id="slam" like="card" name="Slam" if="self.block > 0"><damage amount="self.block + self.mastery"/></action>

  <action id="rage" like="card" name="Rage" target="self">
    <change attribute="strength" by="2 + self.mastery" battles="1"/>
  </action>
  <action id="flurry" like="card" name="Flurry" hits="3"><damage amount="5 + self.strength"/></action>
  <action id="cleave" like="card" name="Cleave" target="all-enemies">
    <damage amount="10 + self.strength + 2 * self.mastery"/>
  </action>

  <!-- A card in the deck is an item, so that has() can ask for it. Rampart works just by being there. -->
  <item id="fang"/><item id="miasma"/><item id="fester"/>
  <item id="wall"/><item id="slam"/><item id="rampart" note="Block lasts from turn to turn."/>
  <item id="rage"/><item id="flurry"/><item id="cleave"/>

  <!-- Every card is a free action, so a turn goes on until the energy is spent. -->
  <character id="pilgrim" name="Pilgrim" life="70">
    <can action="rage" free="true" if="has('rage')" prefer="enemies.life > 25"/>
    <can action="fang" free="true" if="has('fang')"/>
    <can action="miasma" free="true" if="has('miasma')"/>
    <can action="fester" free="true" if="has('fester')" prefer="target.has('poisoned') > 1"/>
    <can action="wall" free="true" if="has('wall')"/>
    <can action="flurry" free="true" if="has('flurry')"/>
    <can action="cleave" free="true" if="has('cleave')"/>
    <can action="guard" free="true" prefer="threatened or has('rampart')"/>
    <can action="slam" free="true" if="has('slam')"/>
    <can action="slash" free="true" repeat="true"/>
  </character>
  <party><member ref="pilgrim"/></party>

  <!-- Relics. Each has a slot of its own, so all can be worn at once. -->
  <item id="anchor" slot="anchor" use="on-pickup"><when event="turn"><change attribute="block" by="2"/></when></item>
  <item id="censer" slot="censer" use="on-pickup">
    <when event="battle-start"><do ref="envenom" who="enemies"/></when>
  </item>
  <item id="whetstone" slot="whetstone" use="on-pickup"><change attribute="strength" by="2"/></item>
  <item id="chalice" slot="chalice" use="on-pickup"><when event="battle-won"><heal amount="8"/></when></item>

  <action id="chant" name="Chant" target="self"><change attribute="attack" by="3"/></action>
  <action id="crush" name="Crush" cooldown="1"><damage amount="2 * self.attack"/></action>
  <action id="brace" name="Brace" target="self"><change attribute="block" by="8"/></action>
  <action id="hatch" name="Hatch" target="self" cooldown="1">
    <cost attribute="eggs" amount="1"/>
    <summon ref="moth" count="1..2"/>
  </action>

  <character id="cutpurse" life="16..22" attack="5..6"/>
  <character id="bramble" name="Bramble" life="42..48" attack="8">
    <when event="hurt" name="thorns" if="not is('poison')"><damage who="target" amount="3"/></when>
  </character>
  <character id="zealot" name="Zealot" life="52..64" attack="3"><can action="chant" free="true"/></character>
  <character id="sentinel" name="Sentinel" life="70..76" attack="9">
    <resist type="poison" factor="25%"/>
    <can action="attack" weight="2"/><can action="crush" weight="1"/><can action="brace" weight="1"/>
  </character>
  <character id="moth" life="6..9" attack="4"/>
  <character id="broodmother" name="Broodmother" life="60..66" attack="7" eggs="5">
    <can action="hatch" if="5 > allies.alive"/>
    <when event="death"><leave who="allies"/></when>
  </character>
  <!-- The boss keeps time, so a good player knows when to guard. -->
  <character id="ringer" name="the Bell-Ringer" life="140..200" attack="8..11">
    <can action="crush" if="mod(self.turns, 3) = 0"/>
    <can action="chant" free="true" if="mod(self.turns, 3) = 1"/>
  </character>

  <!-- The first room holds the reward, and every other fight is "like" it. Exits are not inherited. -->
  <routine id="add-card"><change attribute="cards" by="1"/></routine>
  <place id="gate" name="Lychgate">
    <choose draw="3" optional="true">
      <option id="fang" if="venom_cards and not has('fang')"><give item="fang"/><do ref="add-card"/></option>
      <option id="wall" if="bulwark_cards and not has('wall')"><give item="wall"/><do ref="add-card"/></option>
      <option id="flurry" if="fury_cards and not has('flurry')"><give item="flurry"/><do ref="add-card"/></option>
      <option id="miasma" if="venom_cards and not has('miasma')"><give item="miasma"/><do ref="add-card"/></option>
      <option id="slam" if="bulwark_cards and not has('slam')" prefer="has('wall')">
        <give item="slam"/><do ref="add-card"/>
      </option>
      <option id="rage" if="fury_cards and not has('rage')" prefer="has('flurry')">
        <give item="rage"/><do ref="add-card"/>
      </option>
      <option id="fester" if="venom_cards and not has('fester')" prefer="has('fang')">
        <give item="fester"/><do ref="add-card"/>
      </option>
      <option id="rampart" if="bulwark_cards and not has('rampart')" prefer="has('wall')">
        <give item="rampart"/><do ref="add-card"/>
      </option>
      <option id="cleave" if="fury_cards and not has('cleave')"><give item="cleave"/><do ref="add-card"/></option>
    </choose>
    <exit to="road" one-way="true"/>
  </place>
  <place id="road" name="Pilgrims' road" like="gate">
    <foe ref="cutpurse" count="2"/>
    <exit to="thicket" one-way="true"/>
    <exit to="chapel" one-way="true"/>
  </place>
  <place id="thicket" name="Thicket" like="gate"><foe ref="bramble"/><exit to="camp" one-way="true"/></place>
  <place id="chapel" name="Chapel" like="gate"><foe ref="zealot"/><exit to="camp" one-way="true"/></place>
  <place id="camp" name="Campfire">
    <choose>
      <option id="rest" name="Rest" prefer="60% * self.max_life > self.life">
        <heal amount="30% * self.max_life"/>
      </option>
      <option id="train" name="Training"><change attribute="mastery" by="1"/></option>
    </choose>
    <exit to="vault" one-way="true" prefer="self.life > 50"/>
    <exit to="cloister" one-way="true"/>
  </place>
  <place id="vault" name="Vault" like="gate">
    <foe ref="sentinel"/>
    <choose draw="2">
      <option id="whetstone" prefer="has('flurry')"><give item="whetstone"/></option>
      <option id="censer" prefer="has('fester')"><give item="censer"/></option>
      <option id="anchor"><give item="anchor"/></option>
      <option id="chalice"><give item="chalice"/></option>
    </choose>
    <exit to="nest" one-way="true"/>
  </place>
  <place id="cloister" name="Cloister" like="gate">
    <one-of><foe ref="cutpurse" count="3"/><foe ref="bramble"/><foe ref="zealot"/></one-of>
    <exit to="nest" one-way="true"/>
  </place>
  <place id="nest" name="Moth loft" like="gate"><foe ref="broodmother"/><exit to="embers" one-way="true"/></place>
  <place id="embers" name="Last embers" like="camp"><exit to="belfry" one-way="true"/></place>
  <place id="belfry" name="Belfry"><foe ref="ringer"/></place>

  <metric id="life_at_boss" name="Life on reaching the belfry" value="party.life" at="belfry"/>

  <scenario id="venom"><set path="bulwark_cards" value="false"/><set path="fury_cards" value="false"/></scenario>
  <scenario id="bulwark"><set path="venom_cards" value="false"/><set path="fury_cards" value="false"/></scenario>
  <scenario id="fury"><set path="venom_cards" value="false"/><set path="bulwark_cards" value="false"/></scenario>

  <expect metric="victory" min="62%" max="79%"/>
  <expect metric="victory" min="30%" max="65%" scenario="venom" note="No build is hopeless, and none is a sure thing."/>
  <expect metric="victory" min="30%" max="65%" scenario="bulwark"/>
  <expect metric="victory" min="30%" max="65%" scenario="fury"/>
  <expect metric="stalemate" max="0"/>
</world>
