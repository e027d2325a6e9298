<?xml version="1.0" encoding="UTF-8"?>
<library>
  <!-- The foes' numbers are kept in a spreadsheet, a row for each. <column> says what its headings mean. -->
  <include file="bestiary.csv" as="character">
    <column name="Hit points" is="life"/>
    <column name="Armour class" is="defense"/>
    <column name="To hit" is="attack"/>
    <column name="Dexterity" is="agility"/>
    <column name="Damage dice" is="weapon"/>
    <column name="Damage bonus" is="bonus"/>
  </include>

  <!-- "extends" adds to a row what a table cannot hold: the boss rings its bell, or else attacks twice. -->
  <character id="ringer" extends="true">
    <can action="toll" chance="1/3"/>
    <can action="attack" free="true"/>
  </character>
  <action id="toll" name="the Drowning Bell" target="all-enemies" cooldown="1">
    <let name="peal" value="5d6" once="true"/>
    <damage amount="if(d20 + target.agility >= 14, peal // 2, peal)"/>
  </action>
</library>
