<?xml version="1.0" encoding="UTF-8"?>
<library>
  <!-- After a free action the fighter goes on down the list: here, to the usual attack. That makes two. -->
  <character id="fighter" name="Brannoch" life="44" attack="7" defense="18" agility="1" weapon="2d6" bonus="4"
             hit_dice="5" hit_die="10">
    <can action="second-wind" free="true" prefer="self.max_life / 2 > self.life"/>
    <can action="attack" free="true"/>
  </character>
  <character id="rogue" name="Sable" life="33" attack="7" defense="15" agility="4" bonus="4" hit_dice="5" hit_die="8"
             weapon="1d8 + if(allies.alive > 1, 3d6, 0)" note="The 3d6 is a sneak attack, which needs a friend."/>
  <character id="cleric" name="Odile" life="38" attack="6" defense="18" agility="0" weapon="1d8" bonus="3"
             hit_dice="5" hit_die="8" slots="4">
    <can action="rouse" use="in-battle on-entry"/>
    <can action="cure-wounds" prefer="target.max_life / 4 > target.life"/>
  </character>
  <character id="wizard" name="Tamsin" life="27" attack="7" defense="13" agility="2" weapon="2d10"
             hit_dice="5" hit_die="6" slots="3" high_slots="2">
    <can action="fireball" prefer="enemies.alive >= 3 and enemies.life >= 110"/>
    <can action="darts" prefer="target.max_life >= 40"/>
  </character>

  <!-- Each battle starts without cooldowns, so a long one means once a battle. -->
  <action id="second-wind" name="Second Wind" target="self" cooldown="99">
    <heal amount="1d10 + 5"/>
  </action>
  <action id="cure-wounds" name="Cure Wounds" target="ally" targeting="lowest:life">
    <cost attribute="slots" amount="1"/>
    <heal amount="1d8 + 4"/>
  </action>
  <action id="rouse" name="Rouse" target="dead-ally" note="A hero at 0 life is down, and a healing spell gets them up.">
    <cost attribute="slots" amount="1"/>
    <revive share="(1d8 + 4) / target.max_life"/>
  </action>
  <!-- once="true" rolls the blast once for all its targets. Each then saves for half. -->
  <action id="fireball" name="Fireball" target="all-enemies">
    <cost attribute="high_slots" amount="1"/>
    <let name="blast" value="8d6" once="true"/>
    <damage amount="if(d20 + target.agility >= 15, blast // 2, blast)"/>
  </action>
  <action id="darts" name="Force Darts" note="They never miss.">
    <cost attribute="slots" amount="1"/>
    <damage amount="3d4 + 3"/>
  </action>
</library>
