<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="368" columns="16">
 <image source="tiles.png" width="256" height="368"/>
 <tile id="144"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/></objectgroup><animation><frame tileid="144" duration="500"/><frame tileid="161" duration="500"/></animation></tile>
 <tile id="145"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/></objectgroup><animation><frame tileid="145" duration="500"/><frame tileid="162" duration="500"/></animation></tile>
 <tile id="146"><objectgroup><object id="1" x="0" y="0" width="16" height="8"/></objectgroup><animation><frame tileid="146" duration="500"/><frame tileid="163" duration="500"/></animation></tile>
 <tile id="147"><objectgroup><object id="1" x="0" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="147" duration="500"/><frame tileid="164" duration="500"/></animation></tile>
 <tile id="148"><objectgroup><object id="1" x="0" y="0" width="8" height="16"/></objectgroup><animation><frame tileid="148" duration="500"/><frame tileid="165" duration="500"/></animation></tile>
 <tile id="149"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="149" duration="500"/><frame tileid="166" duration="500"/></animation></tile>
 <tile id="150"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="0" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="150" duration="500"/><frame tileid="167" duration="500"/></animation></tile>
 <tile id="151"><objectgroup><object id="1" x="8" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="151" duration="500"/><frame tileid="168" duration="500"/></animation></tile>
 <tile id="152"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="152" duration="500"/><frame tileid="169" duration="500"/></animation></tile>
 <tile id="153"><objectgroup><object id="1" x="8" y="0" width="8" height="16"/></objectgroup><animation><frame tileid="153" duration="500"/><frame tileid="170" duration="500"/></animation></tile>
 <tile id="154"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="154" duration="500"/><frame tileid="171" duration="500"/></animation></tile>
 <tile id="155"><objectgroup><object id="1" x="0" y="8" width="16" height="8"/></objectgroup><animation><frame tileid="155" duration="500"/><frame tileid="172" duration="500"/></animation></tile>
 <tile id="156"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="156" duration="500"/><frame tileid="173" duration="500"/></animation></tile>
 <tile id="157"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup><animation><frame tileid="157" duration="500"/><frame tileid="174" duration="500"/></animation></tile>
 <tile id="158"><animation><frame tileid="158" duration="500"/><frame tileid="175" duration="500"/></animation></tile>
 <tile id="159"><animation><frame tileid="159" duration="500"/><frame tileid="176" duration="500"/></animation></tile>
 <tile id="160"><animation><frame tileid="160" duration="500"/><frame tileid="177" duration="500"/></animation></tile>
 <tile id="192"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/></objectgroup></tile>
 <tile id="193"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/></objectgroup></tile>
 <tile id="194"><objectgroup><object id="1" x="0" y="0" width="16" height="8"/></objectgroup></tile>
 <tile id="195"><objectgroup><object id="1" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="196"><objectgroup><object id="1" x="0" y="0" width="8" height="16"/></objectgroup></tile>
 <tile id="197"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="198"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="199"><objectgroup><object id="1" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="200"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="201"><objectgroup><object id="1" x="8" y="0" width="8" height="16"/></objectgroup></tile>
 <tile id="202"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="203"><objectgroup><object id="1" x="0" y="8" width="16" height="8"/></objectgroup></tile>
 <tile id="204"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="205"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="256"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/></objectgroup></tile>
 <tile id="257"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/></objectgroup></tile>
 <tile id="258"><objectgroup><object id="1" x="0" y="0" width="16" height="8"/></objectgroup></tile>
 <tile id="259"><objectgroup><object id="1" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="260"><objectgroup><object id="1" x="0" y="0" width="8" height="16"/></objectgroup></tile>
 <tile id="261"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="262"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="263"><objectgroup><object id="1" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="264"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="265"><objectgroup><object id="1" x="8" y="0" width="8" height="16"/></objectgroup></tile>
 <tile id="266"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="267"><objectgroup><object id="1" x="0" y="8" width="16" height="8"/></objectgroup></tile>
 <tile id="268"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="269"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="320"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/></objectgroup></tile>
 <tile id="321"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/></objectgroup></tile>
 <tile id="322"><objectgroup><object id="1" x="0" y="0" width="16" height="8"/></objectgroup></tile>
 <tile id="323"><objectgroup><object id="1" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="324"><objectgroup><object id="1" x="0" y="0" width="8" height="16"/></objectgroup></tile>
 <tile id="325"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="326"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="0" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="327"><objectgroup><object id="1" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="328"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="329"><objectgroup><object id="1" x="8" y="0" width="8" height="16"/></objectgroup></tile>
 <tile id="330"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="8" y="0" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="331"><objectgroup><object id="1" x="0" y="8" width="16" height="8"/></objectgroup></tile>
 <tile id="332"><objectgroup><object id="1" x="0" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="333"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/><object id="2" x="0" y="8" width="8" height="8"/><object id="3" x="8" y="8" width="8" height="8"/></objectgroup></tile>
 <tile id="336" type="fallow"/>
 <tile id="337" type="dug"/>
 <tile id="338"><objectgroup><object id="1" x="5" y="8" width="11" height="8"/></objectgroup></tile>
 <tile id="339"><objectgroup><object id="1" x="0" y="8" width="16" height="8"/></objectgroup></tile>
 <tile id="340"><objectgroup><object id="1" x="0" y="8" width="11" height="8"/></objectgroup></tile>
 <tile id="341"><objectgroup><object id="1" x="5" y="0" width="6" height="16"/></objectgroup></tile>
 <tile id="342"><objectgroup><object id="1" x="5" y="0" width="6" height="16"/></objectgroup></tile>
 <tile id="343"><objectgroup><object id="1" x="0" y="0" width="11" height="16"/></objectgroup></tile>
 <wangsets>
  <wangset name="long grass" type="corner" tile="30">
   <wangcolor name="long grass" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="16" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="17" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="18" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="19" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="20" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="21" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="22" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="23" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="24" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="25" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="26" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="27" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="28" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="29" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="30" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="31" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="32" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="33" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="moss" type="corner" tile="62">
   <wangcolor name="moss" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="48" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="49" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="50" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="51" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="52" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="53" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="54" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="55" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="56" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="57" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="58" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="59" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="60" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="61" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="62" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="63" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="64" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="65" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="path" type="corner" tile="94">
   <wangcolor name="path" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="80" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="81" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="82" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="83" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="84" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="85" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="86" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="87" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="88" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="89" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="90" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="91" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="92" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="93" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="94" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="95" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="96" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="97" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="cobbles" type="corner" tile="126">
   <wangcolor name="cobbles" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="112" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="113" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="114" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="115" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="116" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="117" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="118" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="119" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="120" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="121" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="122" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="123" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="124" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="125" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="126" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="127" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="128" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="129" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="water" type="corner" tile="158">
   <wangcolor name="water" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="144" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="145" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="146" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="147" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="148" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="149" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="150" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="151" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="152" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="153" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="154" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="155" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="156" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="157" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="158" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="159" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="160" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="cliff" type="corner" tile="206">
   <wangcolor name="cliff" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="192" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="193" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="194" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="195" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="196" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="197" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="198" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="199" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="200" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="201" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="202" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="203" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="204" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="205" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="206" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="207" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="208" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="209" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="cliff top" type="corner" tile="238">
   <wangcolor name="cliff top" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="224" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="225" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="226" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="227" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="228" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="229" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="230" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="231" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="232" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="233" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="234" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="235" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="236" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="237" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="238" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="239" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="240" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="241" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="rock" type="corner" tile="270">
   <wangcolor name="rock" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="256" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="257" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="258" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="259" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="260" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="261" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="262" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="263" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="264" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="265" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="266" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="267" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="268" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="269" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="270" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="271" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="272" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="273" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="rock top" type="corner" tile="302">
   <wangcolor name="rock top" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="288" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="289" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="290" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="291" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="292" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="293" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="294" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="295" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="296" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="297" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="298" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="299" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="300" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="301" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="302" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="303" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="304" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="305" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
  <wangset name="thicket" type="corner" tile="334">
   <wangcolor name="thicket" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="320" wangid="0,0,0,0,0,0,0,1"/>
   <wangtile tileid="321" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="322" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="323" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="324" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="325" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="326" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="327" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="328" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="329" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="330" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="331" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="332" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="333" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="334" wangid="0,1,0,1,0,1,0,1"/>
  </wangset>
 </wangsets>
</tileset>
