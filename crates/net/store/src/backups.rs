//! Copies of all the saves, in the same store, and the rule by which old ones are deleted.

use std::collections::BTreeSet;

use crate::database::{DAY_MS, Database};
use crate::rows::select_all_rows;
use crate::{Store, StoreError};

/// This many of the newest backups are kept, however old they are.
const NEWEST_KEPT: usize = 10;
/// The first backup of each of this many days is kept too, so that a busy afternoon does not push out all earlier ones.
const DAYS_KEPT: i64 = 7;

#[derive(Clone, Copy, Debug)]
pub struct Backup {
    pub number: i64,
    pub age_ms: i64,
}

impl Store {
    /// Lists the backups, oldest first.
    pub fn backups(&self) -> Result<Vec<Backup>, StoreError> {
        self.with(list)
    }
}

/// The setting that holds a backup's shape.
pub(crate) fn shape_setting(number: i64) -> String {
    format!("shape of backup {number}")
}

fn list(database: &mut Database) -> Result<Vec<Backup>, StoreError> {
    let sql = "SELECT number, NOW_MS - min(made_at) FROM gaggle_backups GROUP BY number ORDER BY number";
    let rows = database.run(sql, &[])?;
    Ok(rows.iter().map(|row| Backup { number: row.number(0), age_ms: row.number(1) }).collect())
}

/// Makes a backup and deletes the expired ones. Returns its number, unless there is nothing to back up.
pub(crate) fn back_up(database: &mut Database) -> Result<Option<i64>, StoreError> {
    let number =
        database.run("SELECT coalesce(max(number), 0) + 1 FROM gaggle_backups", &[])?.remove(0).number(0);
    let sql = concat!(
        "INSERT INTO gaggle_backups SELECT CAST($1 AS BIGINT), NOW_MS, saves.* FROM (",
        select_all_rows!(),
        ") AS saves"
    );
    database.run(sql, &[&number])?;
    if database.first("SELECT number FROM gaggle_backups WHERE number = $1 LIMIT 1", &[&number])?.is_none() {
        return Ok(None);
    }
    if let Some(shape) = database.setting("shape")? {
        database.set(&shape_setting(number), &shape)?;
    }
    let now_ms = database.run("SELECT NOW_MS", &[])?.remove(0).number(0);
    for old in expired(&list(database)?, now_ms) {
        database.run("DELETE FROM gaggle_backups WHERE number = $1", &[&old])?;
        database.run("DELETE FROM gaggle_settings WHERE name = $1", &[&shape_setting(old)])?;
    }
    Ok(Some(number))
}

/// The numbers of the backups to delete. Days are counted in UTC.
fn expired(backups: &[Backup], now_ms: i64) -> Vec<i64> {
    let mut days_seen = BTreeSet::new();
    let mut numbers = Vec::new();
    for backup in &backups[..backups.len().saturating_sub(NEWEST_KEPT)] {
        let day = (now_ms - backup.age_ms) / DAY_MS;
        let is_first_of_its_day = days_seen.insert(day);
        if !is_first_of_its_day || now_ms / DAY_MS - day >= DAYS_KEPT {
            numbers.push(backup.number);
        }
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ten_newest_are_kept_and_the_first_of_each_of_seven_days() {
        let noon = 100 * DAY_MS + DAY_MS / 2;
        let hour = DAY_MS / 24;
        let backups = |hours_ago: &[i64]| {
            Vec::from_iter(
                (1..).zip(hours_ago).map(|(number, hours)| Backup { number, age_ms: hours * hour }),
            )
        };
        assert_eq!(expired(&backups(&[9000; 10]), noon), [0; 0]);
        let ages = [&[7 * 24, 6 * 24, 6 * 24 - 1, 25, 24, 3, 2][..], &[1; 10]].concat();
        assert_eq!(expired(&backups(&ages), noon), [1, 3, 5, 7]);
    }
}
