<?xml version="1.0" encoding="UTF-8"?>
<!-- A gamebook: each place is a section, and the reader never turns back.

               +==> causeway ==> toll ==+            +===========================+
       shore ==+                        +==> hall ===+=============+==> charts ==+==> stair ==> lamp
               +==> wreck ==> sea-cave =+            +==> cellar ==+                    +=====> fall

     The rules are those of Fighting Fantasy: Skill, Stamina (here, life) and Luck. -->
<world name="The last lamp of Skerry Point" start="shore" goal="lamp">

  <!-- A first-time reader picks any choice that the page offers. In a book the reader rolls for both sides,
       so monsters need no turns: under active-time, a fighter with no agility never gets one. -->
  <settings movement="random" battle="active-time" hero-targeting="first"/>

  <attribute id="skill"/>
  <attribute id="luck"/>

  <!-- A param is rolled afresh wherever it is named. Each test of Luck also costs a point of it. -->
  <param id="lucky" value="self.luck >= 2d6"/>

  <!-- One turn is one round of combat: both roll, and the lower loses 2 life. -->
  <action id="attack">
    <let name="lead" value="(2d6 + self.skill) - (2d6 + target.skill)"/>
    <damage amount="2" if="lead > 0"/>
    <damage amount="2" if="0 > lead" who="self"/>
  </action>

  <!-- The hero is rolled anew for each run, as a reader would. -->
  <character id="castaway" name="the Castaway" skill="1d6 + 6" life="2d6 + 12" luck="1d6 + 6">
    <carry ref="provisions" count="2"/>
    <!-- Against an equal or better fighter, test Luck on a wound: 2 more damage, or 1 less. -->
    <when event="hit" name="test of Luck" if="target.life > 0 and target.skill >= self.skill and self.luck >= 8">
      <let name="passed" value="lucky"/>
      <change attribute="luck" by="-1"/>
      <damage who="target" amount="2" if="passed"/>
      <heal who="target" amount="1" if="not passed"/>
    </when>
  </character>
  <party><member ref="castaway"/></party>

  <character id="monster" agility="0"/>
  <character id="crab" name="giant crab" like="monster" skill="6" life="8"/>
  <character id="wrecker" like="monster" skill="7" life="7"/>
  <character id="tollman" name="dead tollman" like="monster" skill="8" life="8"/>
  <character id="gull" name="bone gull" like="monster" skill="7" life="4"/>
  <character id="keeper" name="the Keeper" like="monster" skill="11 - 2 * has('logbook')" life="14"
             note="His true name, which is in the logbook, weakens him."/>

  <item id="provisions" use="on-entry" prefer="self.max_life - self.life >= 4"><heal amount="4"/></item>
  <item id="cutlass" slot="hand" use="on-pickup"><change attribute="skill" by="1"/></item>
  <item id="charm" name="hag stone" use="on-pickup"><change attribute="luck" by="2"/></item>
  <item id="rope"/>
  <item id="logbook"/>

  <place id="shore" name="1. The shore">
    <exit to="causeway" one-way="true"/>
    <exit to="wreck" one-way="true"/>
  </place>
  <place id="causeway" name="14. The causeway">
    <!-- Test your Luck, or a wave throws you on the rocks. -->
    <when event="enter" name="the wave">
      <damage amount="1d6" if="not lucky"/>
      <change attribute="luck" by="-1"/>
    </when>
    <exit to="toll" one-way="true"/>
  </place>
  <place id="toll" name="52. The toll house">
    <foe ref="tollman"/>
    <loot ref="cutlass"/>
    <exit to="hall" one-way="true"/>
  </place>
  <place id="wreck" name="27. The wreck">
    <foe ref="wrecker"/>
    <loot ref="rope"/>
    <exit to="sea-cave" one-way="true"/>
  </place>
  <place id="sea-cave" name="63. The sea cave">
    <foe ref="crab"/>
    <loot ref="charm"/>
    <exit to="hall" one-way="true"/>
  </place>
  <place id="hall" name="40. The tower door">
    <exit to="stair" one-way="true" weight="2"/>
    <exit to="charts" one-way="true" weight="2"/>
    <exit to="cellar" one-way="true" note="The page hints that this is unwise, so fewer readers go."/>
  </place>
  <place id="charts" name="8. The chart room">
    <foe ref="gull" count="2"/>
    <loot ref="logbook"/>
    <exit to="stair" one-way="true"/>
  </place>
  <place id="cellar" name="71. The cellar">
    <!-- Instant death, unless you have the rope. -->
    <when event="enter" name="drowning" if="not has('rope')"><change attribute="life" to="0"/></when>
    <loot ref="provisions" count="2"/>
    <exit to="charts" one-way="true"/>
  </place>
  <place id="stair" name="35. The broken stair">
    <!-- A test of Luck can turn the page, too. -->
    <when event="enter" name="test of Luck">
      <go to="fall" if="not lucky and not has('rope')"/>
      <change attribute="luck" by="-1"/>
    </when>
    <exit to="lamp" one-way="true"/>
  </place>
  <place id="fall" name="13. The long fall">
    <when event="enter" name="the rocks"><change attribute="life" to="0"/></when>
  </place>
  <place id="lamp" name="100. The lamp room"><foe ref="keeper"/></place>

  <param id="rolled_skill" value="self.skill - has('cutlass')"/>
  <metric id="weak_wins" name="Victory with Skill 7 or 8" value="victory" if="8 >= rolled_skill"/>
  <metric id="strong_wins" name="Victory with Skill 11 or 12" value="victory" if="rolled_skill >= 11"/>
  <metric id="luck_at_lamp" name="Luck left for the Keeper" value="self.luck" at="lamp"/>

  <scenario id="worst-dice" note="Can the weakest hero win, as the back cover promises?">
    <set path="castaway.skill" value="7"/>
    <set path="castaway.life" value="14"/>
    <set path="castaway.luck" value="7"/>
  </scenario>
  <scenario id="second-reading" note="The reader knows to make for the chart room.">
    <set path="hall.stair.weight" value="0"/>
    <set path="hall.cellar.weight" value="0"/>
  </scenario>

  <expect metric="victory" min="42%" max="57%"/>
  <expect metric="victory" max="5%" scenario="worst-dice" note="Hardly ever."/>
  <expect metric="victory" min="56%" max="70%" scenario="second-reading"/>
  <expect metric="strong_wins" min="70%"/>
  <expect metric="stuck" max="0"/>
</world>
