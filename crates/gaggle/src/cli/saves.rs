//! `gaggle saves`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gaggle::host::{Saves, StartError, replace_privately, wall_clock};
use gaggle::saves::{SavePlan, reset_parts, summary};
use gaggle::store::{Access, Dump, Inbox, Location, Store, StoreError};

use super::failure::Failure;
use super::process::print_line;
use super::storage::SavesArgument;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the rooms, the players, the messages, the bans and the backups
    List(GameSaves),
    /// Write all the saves as JSON
    Export {
        #[command(flatten)]
        target: GameSaves,
        /// Write to this file instead of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Export this backup instead of the current saves
        #[arg(long, value_name = "NUMBER")]
        backup: Option<i64>,
    },
    /// Replace all the saves with an export, after a backup
    Import {
        file: PathBuf,
        #[command(flatten)]
        target: GameSaves,
    },
    /// Delete all the saves, or some, after a backup
    Reset {
        #[command(flatten)]
        target: GameSaves,
        /// Only this room's world; may be repeated
        #[arg(long, value_name = "NAME")]
        room: Vec<String>,
        /// Only this player; may be repeated
        #[arg(long, value_name = "ID")]
        player: Vec<String>,
        /// Only the messages that are set aside
        #[arg(long)]
        set_aside: bool,
    },
}

#[derive(clap::Args)]
struct GameSaves {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    saves: SavesArgument,
}

pub fn run(Arguments { command }: &Arguments) -> Result<(), Failure> {
    let (Command::List(target)
    | Command::Export { target, .. }
    | Command::Import { target, .. }
    | Command::Reset { target, .. }) = command;
    let game = super::game::load(&target.dir)?;
    let location = target.saves.place(&game, &target.dir)?.location();
    let failed = |cause| Failure::from(StartError::Saves { place: location.to_string(), cause });
    let is_missing = matches!(&location, Location::File(path) if !path.exists());
    let open = |access| Store::open(location.clone(), access, Saves::LEASE).map_err(failed);
    match command {
        Command::List(_) | Command::Reset { .. } if is_missing => {
            print_line(format_args!("There are no saves in {location}."))
        }
        Command::List(_) => list(&open(Access::Read)?).map_err(failed)?,
        Command::Export { output, backup, .. } => {
            let json = serde_json::to_string_pretty(&open(Access::Read)?.export(*backup).map_err(failed)?)
                .expect("it is plain data");
            match output {
                Some(path) if matches!(&location, Location::File(saves) if saves.canonicalize().ok() == path.canonicalize().ok()) =>
                {
                    return Err(Failure::Usage("the export would replace the saves themselves".into()));
                }
                Some(path) => replace_privately(path, format!("{json}\n").as_bytes()).map_err(|cause| {
                    Failure::fault(format_args!("cannot write {}: {cause}", path.display()))
                })?,
                None => print_line(json),
            }
        }
        Command::Import { file, .. } => {
            let unreadable = |cause: &dyn std::fmt::Display| {
                Failure::fault(format_args!("cannot import {}: {cause}", file.display()))
            };
            let text = std::fs::read_to_string(file).map_err(|cause| unreadable(&cause))?;
            let dump: Dump = serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|cause| unreadable(&cause))?;
            let plan = SavePlan::of(&game.project.schema);
            dump.verify(&|text| plan.verify(text)).map_err(|cause| unreadable(&cause))?;
            report(&dump, open(Access::Write)?.import(&dump).map_err(failed)?);
        }
        Command::Reset { room, player, set_aside, .. } => {
            let store = open(Access::Write)?;
            let dump = if room.is_empty() && player.is_empty() && !set_aside {
                Ok(Dump::default())
            } else {
                without(&store, room, player, *set_aside)
            }
            .map_err(failed)?;
            report(&dump, store.import(&dump).map_err(failed)?);
        }
    }
    Ok(())
}

fn list(store: &Store) -> Result<(), StoreError> {
    let dump = store.export(None)?;
    print_line(format_args!("The saves in {}:", store.location()));
    for (name, parts) in &dump.rooms {
        let (scene, entities) = summary(parts);
        print_line(format_args!(
            "room    {}  in the scene {scene:?}, with {entities} entities",
            name.escape_debug()
        ));
    }
    for (id, player) in &dump.players {
        print_line(format_args!(
            "player  {}  {:?}, in the room {:?}",
            id.escape_debug(),
            player.name,
            player.room
        ));
    }
    list_messages_and_bans(&dump);
    for backup in store.backups()? {
        print_line(format_args!(
            "backup  {}  from {:.1} hours ago",
            backup.number,
            backup.age_ms as f64 / 3.6e6
        ));
    }
    Ok(())
}

fn list_messages_and_bans(dump: &Dump) {
    let describe = |inbox: &Inbox| match inbox {
        Inbox::Room(name) => format!("the room {}", name.escape_debug()),
        Inbox::Player(id) => format!("the player {}", id.escape_debug()),
    };
    let mut waiting = BTreeMap::<_, usize>::new();
    for message in &dump.messages {
        match &message.problem {
            Some(why) => {
                print_line(format_args!("message set aside for {}: {why:?}", describe(&message.inbox)))
            }
            None => *waiting.entry(&message.inbox).or_default() += 1,
        }
    }
    for (inbox, count) in waiting {
        print_line(format_args!("message {count} waiting for {}", describe(inbox)));
    }
    for ban in &dump.bans {
        let length = match ban.until_ms {
            i64::MAX => "ever".into(),
            until_ms => format!(
                "{:.1} more hours",
                (until_ms as f64 - wall_clock().as_millis() as f64).max(0.0) / 3.6e6
            ),
        };
        print_line(format_args!("ban     {}  for {length}: {:?}", ban.player.escape_debug(), ban.reason));
    }
}

fn without(store: &Store, rooms: &[String], players: &[String], set_aside: bool) -> Result<Dump, StoreError> {
    let mut dump = store.export(None)?;
    dump.messages.retain(|message| !set_aside || message.problem.is_none());
    let unknown = |kind, name| StoreError::Refused(format!("they have no {kind} {name:?}"));
    for name in rooms {
        let parts = dump.rooms.get_mut(name).ok_or_else(|| unknown("room", name))?;
        *parts = reset_parts(parts);
    }
    for id in players {
        dump.players.remove(id).ok_or_else(|| unknown("player", id))?;
    }
    Ok(dump)
}

fn report(dump: &Dump, backup: Option<i64>) {
    let backup = backup.map(|number| format!(" What they had is backup {number}.")).unwrap_or_default();
    print_line(format_args!(
        "The saves now have {} rooms and {} players.{backup}",
        dump.rooms.len(),
        dump.players.len()
    ));
}
