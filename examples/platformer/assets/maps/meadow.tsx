<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="meadow" tilewidth="16" tileheight="16" tilecount="384" columns="24">
 <image source="meadow_tiles.png" width="384" height="256"/>
 <tile id="143" type="plank">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="6"/></objectgroup>
 </tile>
 <tile id="154" type="plank">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="6"/></objectgroup>
 </tile>
 <tile id="155" type="plank">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="6"/></objectgroup>
 </tile>
 <tile id="156" type="thorns">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="157" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
  <animation><frame tileid="157" duration="180"/><frame tileid="158" duration="180"/><frame tileid="159" duration="180"/><frame tileid="160" duration="180"/></animation>
 </tile>
 <tile id="158" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="159" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="160" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="161" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="162" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="163" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="192" type="wall"/>
 <tile id="193" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="194" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="195" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="196" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="197" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="198" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="199" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="200" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="201" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="202" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="203" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="204" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="205" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,8 16,16"/></object></objectgroup>
 </tile>
 <tile id="206" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="207" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="208" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="209" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,8 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="210" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,8 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="211" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,8 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="212" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,16 0,16"/></object></objectgroup>
 </tile>
</tileset>
