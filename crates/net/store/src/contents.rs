//! The statements that read the whole store, for a backup that another host restores.

use gaggle_store_api::{PlayerRecord, StoreContents, StoreError, StoredPart, StoredPlayer};

use crate::database::Database;
use crate::{bans, messages, segments};

pub(crate) fn read(database: &mut Database) -> Result<StoreContents, StoreError> {
    let (messages, bans) = (messages::read_all(database)?, bans::read_all(database)?);
    let mut contents = StoreContents { messages, bans, ..StoreContents::default() };
    for row in database.run("SELECT room, name, data FROM gaggle_parts ORDER BY room, name", &[])? {
        let [room, name, data] = std::array::from_fn(|column| row.text(column));
        let data = segments::read(database, room, name, data)?;
        contents.parts.push(StoredPart { room: room.into(), name: name.into(), data });
    }
    let sql = "SELECT id, name, room, code, login, came_from, data, lease, fence, is_sent FROM gaggle_players ORDER BY id";
    for row in database.run(sql, &[])? {
        let [id, name, room, code, credentials, came_from, data] =
            std::array::from_fn(|column| row.text(column));
        let data = segments::read(database, segments::PLAYERS, id, data)?;
        contents.players.push(StoredPlayer {
            id: id.into(),
            name: name.into(),
            record: PlayerRecord {
                room: room.into(),
                code: code.into(),
                credentials: credentials.into(),
                room_fence: row.number(7),
                fence: row.number(8),
                is_sent: row.number(9) != 0,
                idle_ms: 0,
            },
            came_from: came_from.into(),
            saved: (!data.is_empty()).then_some(data),
        });
    }
    Ok(contents)
}

#[cfg(test)]
mod tests {
    use gaggle_store_api::{Departure, Exit, Journal, JournalBatch, Login, RoomStore};

    use crate::{Access, Location, Store};

    #[test]
    fn the_contents_have_every_save_and_where_each_player_belongs() {
        let store = Store::open(Location::Memory, Access::Write, Store::DEFAULT_LEASE).unwrap();
        let room_fence = store.open_room("main").unwrap().unwrap().fence;
        let mut fences = Vec::new();
        store
            .with_leases(&mut |leases| {
                for id in ["ann", "bo"] {
                    let login = Login {
                        id: id.into(),
                        name: id.to_uppercase(),
                        code: "club".into(),
                        ..Login::default()
                    };
                    fences.push(leases.lease_player(&login, "main", room_fence)?.fence);
                }
                Ok(())
            })
            .unwrap();
        let mut journal = Journal::new("main", room_fence);
        journal.record(JournalBatch {
            parts: vec![("head".into(), Some("{}".into()))],
            players: vec![("ann".into(), fences[0], "{ }".into())],
            departures: vec![Departure {
                id: "ann".into(),
                fence: fences[0],
                exit: Exit::SentTo("cave".into()),
            }],
            actions: Vec::new(),
        });
        store.write(&mut journal).unwrap();

        let contents = store.contents().unwrap();
        let ([part], [ann, bo]) = (&contents.parts[..], &contents.players[..]) else {
            panic!("{contents:?}")
        };
        assert_eq!([&*part.room, &*part.name, &*part.data], ["main", "head", "{}"]);
        assert_eq!([&ann.id, &ann.name, &ann.record.room, &ann.came_from], ["ann", "ANN", "cave", "main"]);
        assert_eq!((ann.saved.as_deref(), ann.record.is_sent, ann.record.fence), (Some("{ }"), true, 0));
        assert_eq!((bo.saved.as_deref(), bo.record.is_sent, &*bo.record.code), (None, false, "club"));
        assert_eq!([bo.record.room_fence, bo.record.fence], [room_fence, fences[1]]);
    }
}
