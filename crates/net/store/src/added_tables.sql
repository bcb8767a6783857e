-- The tables that format 2 adds. SERIAL_KEY stands for a primary key that counts up and is not reused.

-- The pieces of large saves. For a player's, `room` is empty and `name` is their id.
CREATE TABLE gaggle_segments (room TEXT NOT NULL, name TEXT NOT NULL, id TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (room, name, id));

CREATE TABLE gaggle_messages (
  number SERIAL_KEY,
  posted_at BIGINT NOT NULL,
  is_to_player BIGINT NOT NULL,
  recipient TEXT NOT NULL,
  data TEXT NOT NULL,
  is_refused BIGINT NOT NULL,
  is_set_aside BIGINT NOT NULL DEFAULT 0,
  problem TEXT NOT NULL DEFAULT ''
);
CREATE INDEX gaggle_messages_by_inbox ON gaggle_messages (is_set_aside, is_to_player, recipient, number);

CREATE TABLE gaggle_lasting_bans (player TEXT PRIMARY KEY, address TEXT NOT NULL, reason TEXT NOT NULL, expires BIGINT NOT NULL);
CREATE INDEX gaggle_lasting_bans_by_address ON gaggle_lasting_bans (address);
