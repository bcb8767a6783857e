-- Formats 1 and 2. Times are milliseconds since 1970, and a flag is 0 or 1.

CREATE TABLE gaggle_parts (room TEXT NOT NULL, name TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (room, name));

CREATE TABLE gaggle_players (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL DEFAULT '',
  data TEXT NOT NULL DEFAULT '',
  -- The one that they are in, were last in, or have been sent to. Empty after a kick.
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
CREATE INDEX gaggle_players_by_lease ON gaggle_players (lease);

-- The rooms that are open. `serial` is the number of the last checkpoint.
CREATE TABLE gaggle_leases (room TEXT PRIMARY KEY, holder TEXT NOT NULL, fence BIGINT NOT NULL, serial BIGINT NOT NULL);

CREATE TABLE gaggle_servers (id TEXT PRIMARY KEY, address TEXT NOT NULL, most_rooms BIGINT NOT NULL, expires BIGINT NOT NULL);

CREATE TABLE gaggle_fences (last BIGINT NOT NULL);
INSERT INTO gaggle_fences VALUES (0);

-- Copies of players, and of everything else, whose `id` is empty. See `rows.rs`.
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
CREATE INDEX gaggle_backups_by_number ON gaggle_backups (number);
