//! The code that a player types to join a game.

use std::fmt::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Failure;

/// Crockford's base 32, which leaves out the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const LENGTH: usize = 8;
/// Hashing a claim this many times makes it that much harder to find one for someone else's code.
const HASH_ROUNDS: usize = 2048;

/// Forty bits, written as eight letters and digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Code([u8; 5]);

impl Code {
    /// The code that belongs to whoever presents this claim. A relay therefore has nothing to remember across a restart.
    pub fn of_claim(claim: &[u8; 32]) -> Self {
        let mut hash = *claim;
        for _ in 0..HASH_ROUNDS {
            hash = blake3::hash(&hash).into();
        }
        Self(std::array::from_fn(|at| hash[at]))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.0.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        for place in (0..LENGTH).rev() {
            f.write_char(ALPHABET[(bits >> (5 * place)) as usize % 32].into())?;
        }
        Ok(())
    }
}

/// It takes a code as people type and paste it: in either case, with spaces or dashes, and with O for 0 or I for 1.
impl FromStr for Code {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let mut bits = 0u64;
        let mut length = 0;
        for typed in text.chars().filter(|&typed| !is_separator(typed)) {
            let letter = match narrow(typed).to_ascii_uppercase() {
                'O' => '0',
                'I' | 'L' => '1',
                letter => letter,
            };
            let digit = ALPHABET.iter().position(|&known| char::from(known) == letter);
            bits = bits << 5 | digit.ok_or(Failure::BadCode)? as u64;
            length += 1;
        }
        if length != LENGTH {
            return Err(Failure::BadCode);
        }
        Ok(Self(std::array::from_fn(|at| (bits >> (32 - 8 * at)) as u8)))
    }
}

/// Spaces, dashes, and the invisible characters that chat programs add.
fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '-' | '\u{200b}'..='\u{2015}' | '\u{feff}' | '\u{ff0d}')
}

/// East Asian keyboards type full-width letters.
fn narrow(letter: char) -> char {
    match letter {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_as_people_type_it() {
        for typed in
            ["K7Q01MXP", "k7q0-1mxp", " K7QO IMXP\r\n", "\u{feff}k7qo–lmxp\u{200b}", "Ｋ７Ｑ０１ＭＸＰ"]
        {
            assert_eq!(typed.parse::<Code>().unwrap().to_string(), "K7Q01MXP", "{typed}");
        }
        for typed in ["", "K7Q01MX", "K7Q01MXPP", "K7Q01MXU", "K7Q01MX!", &"Z".repeat(100)] {
            assert_eq!(typed.parse::<Code>(), Err(Failure::BadCode), "{typed}");
        }
    }
}
