//! The host's side of migration: which guests hold its backups, and how it leaves.

use std::time::Duration;

use super::HostPeer;
use super::guests::LinkedGuest;
use crate::signal::{GuestId, ToRelay};
use gaggle_protocol::Backup;

use crate::{Network, Succession};

/// With two, the game survives the host and one guest going together.
const STANDBYS: usize = 2;
const BACKUP_INTERVAL: Duration = Duration::from_millis(500);
/// How long a host that leaves waits for its last backup to arrive.
const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(5);
/// How long it waits for the other standby, once the first has the last backup.
const SECOND_STANDBY_WAIT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(super) enum Departure {
    /// The rooms are closing, and no guest may connect.
    Closing,
    /// The last backup is on its way.
    HandingOver { since: Duration },
}

impl<N: Network> HostPeer<N> {
    /// Whether a guest would take over if this host left now.
    pub fn has_successor(&self) -> bool {
        !self.standbys.is_empty() && self.ticket.is_some()
    }

    /// Whether it is time for the next backup. It is not while the last one is still on its way to every standby.
    pub fn wants_backup(&self, now: Duration) -> bool {
        let is_waiting = |linked: &LinkedGuest| linked.standby.has_received_all(&linked.link);
        now >= self.last_backup + BACKUP_INTERVAL
            && self.departure.is_none()
            && self.each_standby().any(is_waiting)
    }

    pub fn set_backup(&mut self, now: Duration, parts: Backup) {
        self.last_backup = now;
        if let Some(backups) = &mut self.backups {
            backups.replace(
                Succession { config: self.config.clone(), game_files: self.game_files.clone(), parts }
                    .into_parts(),
            );
        }
        self.send_backups();
    }

    /// Lets no more guests connect. Call it before the rooms close, so that guests wait for a successor.
    pub fn start_leaving(&mut self) {
        self.departure.get_or_insert(Departure::Closing);
    }

    /// Leaves once the `last_backup`, if there is one, has arrived. Advance it until [`HostPeer::is_closed`].
    pub fn leave(&mut self, now: Duration, last_backup: Option<Backup>) {
        let Some(parts) = last_backup.filter(|_| !self.standbys.is_empty()) else {
            self.flush_links(now);
            return self.say_goodbye(false);
        };
        self.departure = Some(Departure::HandingOver { since: now });
        self.set_backup(now, parts);
        // A page that is closing gets no second chance.
        self.flush_links(now);
    }

    fn flush_links(&mut self, now: Duration) {
        for link in self.guests.values_mut().filter_map(|guest| guest.link()) {
            link.flush(now, &mut self.network, true);
        }
    }

    fn say_goodbye(&mut self, hands_over: bool) {
        self.socket.send(&mut self.network, &ToRelay::Leave { hands_over });
        self.close_all();
    }

    pub(super) fn continue_departure(&mut self, now: Duration) {
        let (Some(Departure::HandingOver { since }), Some(backups)) = (self.departure, &self.backups) else {
            return;
        };
        let is_current = |linked: &LinkedGuest| linked.standby.is_current(&linked.link, backups);
        let has_one =
            self.each_standby().next().is_some_and(is_current) && now >= since + SECOND_STANDBY_WAIT;
        if !self.is_closed()
            && (has_one || self.each_standby().all(is_current) || now >= since + HAND_OVER_TIMEOUT)
        {
            self.say_goodbye(!self.standbys.is_empty());
        }
    }

    fn each_standby(&self) -> impl Iterator<Item = &LinkedGuest> {
        self.standbys.iter().filter_map(|id| self.guests.get(id)?.linked.as_ref())
    }

    /// The guest who has been linked for longest, of those who are playing and could host.
    fn next_standby(&self) -> Option<GuestId> {
        let mut best = None;
        for (&id, guest) in &self.guests {
            if let Some(linked) = &guest.linked
                && linked.can_host
                && linked.is_playing
                && !self.standbys.contains(&id)
                && best.is_none_or(|(since, _)| linked.since < since)
            {
                best = Some((linked.since, id));
            }
        }
        best.map(|(_, id)| id)
    }

    /// Notes that a room has taken the connection's player. Only such a guest may hold backups.
    pub fn mark_playing(&mut self, connection: super::ConnectionId) {
        if let Some(linked) =
            self.by_connection.get(&connection).and_then(|id| self.guests.get_mut(id)?.linked.as_mut())
        {
            linked.is_playing = true;
        }
    }

    pub(super) fn send_backups(&mut self) {
        while self.backups.is_some()
            && self.standbys.len() < STANDBYS
            && let Some(id) = self.next_standby()
        {
            self.standbys.push(id);
            self.announce_standbys();
        }
        let Some(backups) = &self.backups else { return };
        for (rank, id) in (0..).zip(&self.standbys) {
            let Some(LinkedGuest { link, standby, .. }) =
                self.guests.get_mut(id).and_then(|it| it.linked.as_mut())
            else {
                continue;
            };
            if standby.has_received_all(link) || matches!(self.departure, Some(Departure::HandingOver { .. }))
            {
                backups.send(
                    link,
                    standby,
                    rank,
                    matches!(self.departure, Some(Departure::HandingOver { .. })),
                );
            }
        }
    }

    /// A guest who has been kicked, or has left, must not take over with the backup that it still has.
    pub(super) fn dismiss_standby(&mut self, id: GuestId) {
        if self.standbys.contains(&id) {
            self.standbys.retain(|&standby| standby != id);
            self.announce_standbys();
        }
    }

    /// Tells the relay who may take over.
    pub(super) fn announce_standbys(&mut self) {
        self.socket.send(&mut self.network, &ToRelay::Standbys(self.standbys.clone()));
    }
}
