<?xml version="1.0" encoding="UTF-8"?>
<!-- The rules that heroes and foes share. -->
<library>
  <!-- A live attribute is rolled anew each time it is read, so weapon="2d6" is a weapon, not a number. -->
  <attribute id="weapon" live="true"/>
  <attribute id="bonus" note="Added to the weapon's dice."/>
  <attribute id="slots" note="First-level spell slots."/>
  <attribute id="high_slots" note="Third-level spell slots."/>
  <attribute id="hit_dice"/>
  <attribute id="hit_die" note="Its number of sides."/>

  <!-- A 20 always hits and rolls the weapon's dice twice. A 1 always misses. -->
  <action id="attack">
    <let name="roll" value="d20"/>
    <damage amount="self.weapon + self.bonus + if(roll = 20, self.weapon, 0)"
            if="roll = 20 or (roll > 1 and roll + self.attack >= target.defense)"/>
  </action>

  <item id="potion" name="potion of healing" use="on-entry" prefer="self.max_life / 2 > self.life">
    <heal amount="2d4 + 2"/>
  </item>
</library>
