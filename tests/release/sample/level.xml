<!-- Small enough to play at once, and varied enough that every list and optional key in the output gets a value. -->
<world name="Sample" start="gate" goal="keep">
  <settings runs="40"/>
  <status id="poison" turns="2"><when event="turn"><damage amount="1"/></when></status>
  <action id="bite" target="enemy"><damage amount="d6"/><apply status="poison"/></action>
  <character id="knight" life="20" attack="d6"/>
  <character id="snake" life="14"><can action="bite"/></character>
  <item id="key"/>
  <item id="spare"/>
  <party><member ref="knight" count="1"/></party>
  <place id="gate"><loot ref="key"/><exit to="keep"/></place>
  <place id="keep" requires="key"><foe ref="snake"/></place>
  <scenario id="hard"><set path="snake.life" add="20"/></scenario>
  <expect metric="victory" min="1%" max="99%"/>
</world>
