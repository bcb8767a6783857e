//! All the saves as rows of six texts, which is how a backup holds them and how an export reads them.
//!
//! | Of | `id` | `name` | `room` | `code` | `came_from` | `data` |
//! |---|---|---|---|---|---|---|
//! | A player | Their id | Their name | Their room | Their code | | Their save |
//! | A part | Empty | Its name | Its room | Empty | Empty | Its text |
//! | A segment | Empty | Its part or player | Its room | "segment" | Its id | Its text |
//! | A message | Empty | Its problem | Its recipient | "message" | Its five numbers | Its text |
//! | A ban | Empty | Its player | Its address | "ban" | Its end | Its reason |

use std::collections::BTreeMap;

use gaggle_store_api::{Ban, StoredMessage, join_segments};
use serde_json::Value as Json;

use crate::archive::{Dump, SavedPlayer};
use crate::database::Row;
use crate::messages::inbox_of;
use crate::segments::PLAYERS;

/// One statement, so that it sees one moment. It is a macro so that it can be a part of other statements.
macro_rules! select_all_rows {
    () => {
        "SELECT '' AS id, name, room, '' AS code, '' AS came_from, data FROM gaggle_parts
        UNION ALL SELECT id, name, room, code, came_from, data FROM gaggle_players WHERE data <> ''
        UNION ALL SELECT '', name, room, 'segment', id, data FROM gaggle_segments
        UNION ALL SELECT '', problem, recipient, 'message',
            number || ' ' || posted_at || ' ' || is_to_player || ' ' || is_refused || ' ' || is_set_aside, data FROM gaggle_messages
        UNION ALL SELECT '', player, address, 'ban', CAST(expires AS TEXT), reason FROM gaggle_lasting_bans"
    };
}
pub(crate) use select_all_rows;

pub(crate) fn fill(dump: &mut Dump, rows: &[Row]) {
    let rows =
        Vec::from_iter(rows.iter().map(|row| std::array::from_fn::<_, 6, _>(|column| row.text(column))));
    let mut segments = BTreeMap::new();
    for row in &rows {
        if let ["", name, room, "segment", id, data] = *row {
            segments.insert([room, name, id], data);
        }
    }
    let save = |room, name, row| {
        let text = join_segments(row, |id| segments.get(&[room, name, id]).copied());
        serde_json::from_str(&text).ok().filter(Json::is_object).unwrap_or_else(|| Json::from(&*text))
    };
    for row in rows {
        match row {
            ["", name, room, "", _, data] => {
                dump.rooms.entry(room.into()).or_default().insert(name.into(), save(room, name, data));
            }
            ["", problem, recipient, "message", numbers, text] => {
                let mut numbers = numbers.split(' ').map(|number| number.parse().unwrap_or_default());
                let [number, posted_ms, is_to_player, is_refused, is_set_aside] =
                    std::array::from_fn(|_| numbers.next().unwrap_or_default());
                dump.messages.push(StoredMessage {
                    number,
                    posted_ms,
                    inbox: inbox_of(is_to_player != 0, recipient),
                    text: text.into(),
                    is_refused: is_refused != 0,
                    problem: (is_set_aside != 0).then(|| problem.into()),
                });
            }
            ["", player, address, "ban", until_ms, reason] => dump.bans.push(Ban {
                player: player.into(),
                address: address.into(),
                reason: reason.into(),
                until_ms: until_ms.parse().unwrap_or(i64::MAX),
            }),
            ["", ..] => {}
            [id, name, room, code, came_from, data] => {
                let [name, room, code, came_from] = [name, room, code, came_from].map(str::to_owned);
                dump.players.insert(
                    id.into(),
                    SavedPlayer { name, room, code, came_from, data: save(PLAYERS, id, data) },
                );
            }
        }
    }
    dump.messages.sort_by_key(|message| message.number);
    dump.bans.sort_by(|a, b| a.player.cmp(&b.player));
}
