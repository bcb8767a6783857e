<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="dusk" tilewidth="16" tileheight="16" tilecount="456" columns="24">
 <image source="dusk_tiles.png" width="384" height="304"/>
 <tile id="181" type="plank">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="6"/></objectgroup>
 </tile>
 <tile id="182" type="plank">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="6"/></objectgroup>
 </tile>
 <tile id="183" type="plank">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="6"/></objectgroup>
 </tile>
 <tile id="184" type="thorns">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="185" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
  <animation><frame tileid="185" duration="180"/><frame tileid="186" duration="180"/><frame tileid="187" duration="180"/><frame tileid="188" duration="180"/></animation>
 </tile>
 <tile id="186" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="187" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="188" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
 <tile id="189" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="190" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="191" type="water">
  <objectgroup draworder="index"><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="199" type="waterfall">
  <animation><frame tileid="199" duration="90"/><frame tileid="200" duration="90"/><frame tileid="201" duration="90"/><frame tileid="202" duration="90"/></animation>
 </tile>
 <tile id="216" type="wall"/>
 <tile id="217" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="218" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="219" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="220" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="221" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="222" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/></object></objectgroup>
 </tile>
 <tile id="223" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="224" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="225" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="226" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="227" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="228" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="229" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,16 16,8 16,16"/></object></objectgroup>
 </tile>
 <tile id="230" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="231" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="232" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="233" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,0 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="234" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,8 16,16 0,16"/></object></objectgroup>
 </tile>
 <tile id="235" type="slope">
  <objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,8 16,16 0,16"/></object></objectgroup>
 </tile>
</tileset>
