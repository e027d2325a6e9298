<?xml version="1.0" encoding="UTF-8"?>
<!-- A key-and-door puzzle tower. Combat has no dice, so the only chance is in the player's choices:
     there are more doors than keys, and every fight costs life.

       roof
        R
       floor-3     guardroom, B armoury, Y study              Y, B and R are yellow, blue and red doors.
        |
       floor-2     gallery, Y forge, B chapel
        Y
       floor-1     kitchen, Y larder, Y closet, Y cellar

     This game is lost by getting stuck, out of keys or too weak for the next fight. That keys can be wasted
     is the point, so "allow" tells pegasus validate not to warn of it. -->
<world name="The Tallow Tower" start="floor-1" goal="roof" allow="soft-lock">

  <!-- The player walks to the nearest room not yet seen, and leaves the roof for last. -->
  <settings movement="explore" battle="alternating"/>

  <!-- The life that a monster would cost the hero as she is now. She strikes first, so it gets one blow fewer.
       A live attribute is worked out at each reading, and base('moth', 'toll') reads it without a battle. -->
  <attribute id="toll" live="true"
             default="if(party.attack > self.defense,
                         (ceil(self.life / (party.attack - self.defense)) - 1) * max(0, self.attack - party.defense),
                         1e9)"/>

  <character id="ilse" name="Ilse" life="400" attack="10" defense="10" toll="0">
    <carry ref="yellow"/>
  </character>
  <party><member ref="ilse"/></party>

  <character id="drip" name="wax drip" life="30" attack="18" defense="1"/>
  <character id="moth" life="35" attack="34" defense="3"/>
  <character id="snuffer" life="50" attack="40" defense="6"/>
  <character id="warden" name="wick warden" life="60" attack="46" defense="14"/>
  <character id="chandler" name="the Chandler" life="100" attack="62" defense="14"/>

  <item id="yellow" name="yellow key"/>
  <item id="blue" name="blue key"/>
  <item id="red" name="red key"/>
  <!-- Unlike a heal, a change to life has no cap. -->
  <item id="potion" use="on-pickup"><change attribute="life" by="100"/></item>
  <item id="elixir" use="on-pickup"><change attribute="life" by="250"/></item>
  <item id="ruby" use="on-pickup"><change attribute="attack" by="3"/></item>
  <item id="sapphire" use="on-pickup"><change attribute="defense" by="3"/></item>
  <item id="blade" use="on-pickup"><change attribute="attack" by="10"/></item>
  <item id="shield" use="on-pickup"><change attribute="defense" by="10"/></item>

  <!-- A door spends its key and stays open. Among rooms equally near, "weight" is how tempting each is. -->
  <place id="floor-1" name="First floor">
    <exit to="kitchen" weight="3"/>
    <exit to="larder" requires="yellow" consumes="true"/>
    <exit to="closet" requires="yellow" consumes="true"/>
    <exit to="cellar" requires="yellow" consumes="true"/>
    <exit to="floor-2" requires="yellow" consumes="true" weight="3"/>
  </place>
  <place id="kitchen" name="Kitchen"><foe ref="drip"/><loot ref="yellow" count="2"/></place>
  <place id="larder" name="Larder"><loot ref="potion"/></place>
  <place id="closet" name="Closet"><foe ref="moth"/><loot ref="ruby"/></place>
  <place id="cellar" name="Cellar"><foe ref="drip"/><loot ref="sapphire"/></place>

  <!-- From here on a monster could kill. The script refuses such a fight, and may come back stronger. -->
  <place id="floor-2" name="Second floor">
    <exit to="gallery" prefer="self.life > base('snuffer', 'toll')"/>
    <exit to="forge" requires="yellow" consumes="true" prefer="self.life > base('moth', 'toll')"/>
    <exit to="chapel" requires="blue" consumes="true"/>
    <exit to="floor-3"/>
  </place>
  <place id="gallery" name="Gallery">
    <foe ref="snuffer"/>
    <loot ref="blue"/>
    <loot ref="yellow"/>
    <loot ref="potion"/>
  </place>
  <place id="forge" name="Forge"><foe ref="moth"/><loot ref="blade"/></place>
  <place id="chapel" name="Chapel"><loot ref="elixir"/></place>

  <place id="floor-3" name="Third floor">
    <exit to="guardroom" prefer="self.life > base('warden', 'toll')"/>
    <exit to="armoury" requires="blue" consumes="true"/>
    <exit to="study" requires="yellow" consumes="true"/>
    <exit to="roof" requires="red" consumes="true" prefer="self.life > base('chandler', 'toll')"/>
  </place>
  <place id="guardroom" name="Guardroom"><foe ref="warden"/><loot ref="red"/><loot ref="elixir"/></place>
  <place id="armoury" name="Armoury"><loot ref="shield"/></place>
  <place id="study" name="Study"><loot ref="ruby"/><loot ref="potion"/></place>
  <place id="roof" name="Roof"><foe ref="chandler"/></place>

  <metric id="score" name="Life left after a win" value="party.life" if="victory"/>
  <metric id="high_score" name="Life left after a top win" value="party.life" if="victory" stat="p99"/>
  <metric id="too_weak" name="Stuck holding the red key" value="stuck and has('red')"/>

  <scenario id="spare-key" note="One more yellow key to start with.">
    <set path="ilse.yellow.count" value="2"/>
  </scenario>
  <scenario id="walkthrough" note="The blade and the shield come first. It shows that the tower can be solved.">
    <set path="floor-1.larder.prefer" value="visits('closet') > 0"/>
    <set path="floor-1.closet.prefer" value="visits('armoury') > 0"/>
    <set path="floor-1.cellar.prefer" value="visits('closet') > 0"/>
    <set path="floor-2.chapel.prefer" value="visits('armoury') > 0"/>
    <set path="floor-2.gallery.prefer" value="visits('forge') > 0"/>
    <set path="floor-3.guardroom.prefer" value="visits('armoury') > 0"/>
    <set path="floor-3.study.prefer" value="visits('forge') > 0"/>
  </scenario>

  <expect metric="victory" min="25%" max="40%"/>
  <expect metric="victory" min="62%" max="77%" scenario="spare-key"/>
  <expect metric="victory" min="100%" scenario="walkthrough"/>
  <expect metric="defeat" max="0" note="No fight that would kill is ever begun."/>
</world>
