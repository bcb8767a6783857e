-- A store as format 1 wrote it. It is valid in both SQLite and PostgreSQL.
BEGIN TRANSACTION;
CREATE TABLE gaggle_backups (
  number BIGINT NOT NULL,
  made_at BIGINT NOT NULL,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  room TEXT NOT NULL,
  code TEXT NOT NULL,
  came_from TEXT NOT NULL,
  data TEXT NOT NULL
);
CREATE TABLE gaggle_fences (last BIGINT NOT NULL);
INSERT INTO "gaggle_fences" VALUES(2);
CREATE TABLE gaggle_leases (room TEXT PRIMARY KEY, holder TEXT NOT NULL, fence BIGINT NOT NULL, serial BIGINT NOT NULL);
CREATE TABLE gaggle_parts (room TEXT NOT NULL, name TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (room, name));
INSERT INTO "gaggle_parts" VALUES('main','head','{"scene":"main","next_id":8,"own":{"fields":{"Town.mayor":{"$entity":"local:1"}}}}');
INSERT INTO "gaggle_parts" VALUES('main','main/0','{"scene":"main","entities":[{"id":2,"class":"chest","as_placed":true,"fields":{"Bag.breed":"chest","Bag.color":"#10203040","Bag.count":-7,"Bag.flag":true,"Bag.items":[],"Bag.label":"gås","Bag.place":[1.5,-2.0],"Bag.weight":0.5}},{"id":4,"class":"chest","as_placed":true,"fields":{"Bag.breed":"","Bag.color":"#00000000","Bag.count":3,"Bag.flag":false,"Bag.items":[],"Bag.label":"plain","Bag.place":[0.0,0.0],"Bag.weight":0.0}},{"id":6,"class":"chest","owner":"local:1","removed":["Bag"],"timers":[["spawned",60016.666666666664,60000.0,false]]},{"id":7,"owner":"main#1","tiles":[[-3,40,2]]}]}');
INSERT INTO "gaggle_parts" VALUES('main','main/placed','{"scene":"main","placed":[[1,"","","ground",0.0,0.0,0],[2,"keyed","chest",null,0.0,0.0,0],[3,"","chest",null,10.0,20.0,1082061297],[4,"","chest",null,30.0,40.0,3341184802]]}');
INSERT INTO "gaggle_parts" VALUES('main','main/state','{"scene":"main","clock_ms":883.3333333333334,"own":{"timers":[["world",60016.666666666664,0.0,false]]},"gone":[3]}');
CREATE TABLE gaggle_players (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL DEFAULT '',
  data TEXT NOT NULL DEFAULT '',
  -- The one that they are in, were last in, or have been sent to.
  room TEXT NOT NULL DEFAULT '',
  -- Kept until they are saved in that room.
  came_from TEXT NOT NULL DEFAULT '',
  -- The code that they last joined with.
  code TEXT NOT NULL DEFAULT '',
  -- A hash of the key and the token that they last joined with.
  login TEXT NOT NULL DEFAULT '',
  seen_at BIGINT NOT NULL DEFAULT 0,
  -- The fence of the room that has them, or 0 once it has let them go.
  lease BIGINT NOT NULL DEFAULT 0,
  fence BIGINT NOT NULL DEFAULT 0,
  is_sent BIGINT NOT NULL DEFAULT 0,
  -- A second login wants them in another room.
  is_wanted BIGINT NOT NULL DEFAULT 0
);
INSERT INTO "gaggle_players" VALUES('local:1','Player 1','{"own":{"class":"hero","fields":{"Bag.breed":"","Bag.color":"#00000000","Bag.count":0,"Bag.flag":false,"Bag.items":[{"from":{"$entity":"main#6"},"kind":"bow"}],"Bag.label":"","Bag.place":[0.0,0.0],"Bag.weight":0.0,"Curse.depth":9},"added":["Curse"],"timers":[["player",59133.33333333333,0.0,false]]}}','main','','','82a73631478f0a205b5f62004050c3dd854f125bf4a7a85a77399be095999de6',1798792851169,0,0,0,0);
CREATE TABLE gaggle_servers (id TEXT PRIMARY KEY, address TEXT NOT NULL, most_rooms BIGINT NOT NULL, expires BIGINT NOT NULL);
CREATE TABLE gaggle_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "gaggle_settings" VALUES('format','1');
INSERT INTO "gaggle_settings" VALUES('shape','+ Bag.items.kind = "axe"
+ Bag.items.kind = "bow"
+ class chest
+ class hero
Bag.breed: a class''s name, -inf to inf, 256 long
Bag.color: a colour such as "#fac05e", -inf to inf, 256 long
Bag.count: i32, -inf to inf, 256 long
Bag.flag: true or false, -inf to inf, 256 long
Bag.items.from: an entity, -inf to inf, 256 long
Bag.items.kind: one of its choices, as a string, -inf to inf, 256 long
Bag.items: list of a record, -inf to inf, 256 long
Bag.label: a string, -inf to inf, 256 long
Bag.place: a vec2, -inf to inf, 256 long
Bag.weight: f32, -inf to inf, 256 long
Curse.depth: u8, -inf to inf, 256 long
Town.mayor: an entity, -inf to inf, 256 long
');
CREATE INDEX gaggle_players_by_lease ON gaggle_players (lease);
CREATE INDEX gaggle_backups_by_number ON gaggle_backups (number);
COMMIT;
