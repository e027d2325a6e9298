<!-- Each room kills with the chance in its param, and a blunder there kills one time in five. The script never blunders,
     and always takes the crypt. A slip picks either option, or either exit, so at skill s both go wrong (1 - s) / 2 of the time. -->
<world name="Six traps" goal="out">
  <settings movement="first" move-seconds="60"/>
  <character id="ada" life="10"/>
  <party><member ref="ada"/></party>
  <param id="gate_trap" value="5%"/>
  <param id="bridge_trap" value="5%"/>
  <param id="crypt_trap" value="5%"/>
  <param id="sewer_trap" value="5%"/>
  <param id="keep_trap" value="5%"/>
  <param id="tower_trap" value="5%"/>
  <place id="gate" name="The gate">
    <choose><option id="gate-care"/><option id="gate-blunder"><change attribute="life" to="0" chance="20%"/></option></choose>
    <when event="enter" chance="gate_trap"><change attribute="life" to="0"/></when>
    <exit to="bridge" one-way="true"/>
  </place>
  <place id="bridge" name="The bridge">
    <choose><option id="bridge-care"/><option id="bridge-blunder"><change attribute="life" to="0" chance="20%"/></option></choose>
    <when event="enter" chance="bridge_trap"><change attribute="life" to="0"/></when>
    <exit to="crypt" one-way="true"/><exit to="sewer" one-way="true"/>
  </place>
  <place id="crypt" name="The crypt">
    <choose><option id="crypt-care"/><option id="crypt-blunder"><change attribute="life" to="0" chance="20%"/></option></choose>
    <when event="enter" chance="crypt_trap"><change attribute="life" to="0"/></when>
    <exit to="keep" one-way="true"/>
  </place>
  <place id="sewer" name="The sewer">
    <choose><option id="sewer-care"/><option id="sewer-blunder"><change attribute="life" to="0" chance="20%"/></option></choose>
    <when event="enter" chance="sewer_trap"><change attribute="life" to="0"/></when>
    <exit to="keep" one-way="true"/>
  </place>
  <place id="keep" name="The keep">
    <choose><option id="keep-care"/><option id="keep-blunder"><change attribute="life" to="0" chance="20%"/></option></choose>
    <when event="enter" chance="keep_trap"><change attribute="life" to="0"/></when>
    <exit to="tower" one-way="true"/>
  </place>
  <place id="tower" name="The tower">
    <choose><option id="tower-care"/><option id="tower-blunder"><change attribute="life" to="0" chance="20%"/></option></choose>
    <when event="enter" chance="tower_trap"><change attribute="life" to="0"/></when>
    <exit to="out" one-way="true"/>
  </place>
  <place id="out"/>
</world>
