//! Sentences that show over the game for a few seconds.

use std::time::Duration;

const MAX_TOASTS: usize = 3;
/// A toast lasts for a base time, and longer for each character, so that it can be read.
const BASE_TIME: Duration = Duration::from_secs(4);
const TIME_PER_CHAR: Duration = Duration::from_millis(60);
const MAX_CHARS: usize = 400;

/// Each text, oldest first, with the time at which it was first drawn.
#[derive(Default)]
pub(crate) struct Toasts(Vec<(String, Option<Duration>)>);

impl Toasts {
    pub fn add(&mut self, text: &str) {
        let text = String::from_iter(text.chars().take(MAX_CHARS));
        self.0.retain(|(older, _)| *older != text);
        if self.0.len() == MAX_TOASTS {
            self.0.remove(0);
        }
        self.0.push((text, None));
    }

    /// Drops the toasts whose time is up, and returns the others with a line each.
    pub fn advance(&mut self, now: Duration) -> Option<String> {
        self.0.retain_mut(|(text, since)| {
            now < *since.get_or_insert(now) + BASE_TIME + TIME_PER_CHAR * text.chars().count() as u32
        });
        let mut lines = String::new();
        for (text, _) in &self.0 {
            lines += text;
            lines.push('\n');
        }
        lines.pop().map(|_| lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_toasts_show_from_their_first_frame_until_their_time_is_up() {
        let mut toasts = Toasts::default();
        for text in ["a", "b", "c", "d", "c"] {
            toasts.add(text);
        }
        assert_eq!(toasts.advance(Duration::from_secs(100)).as_deref(), Some("b\nd\nc"));
        toasts.add("e");
        assert_eq!(toasts.advance(Duration::from_secs(104)).as_deref(), Some("d\nc\ne"));
        assert_eq!(toasts.advance(Duration::from_secs(105)).as_deref(), Some("e"));
        assert_eq!(toasts.advance(Duration::from_secs(109)), None);
    }
}
