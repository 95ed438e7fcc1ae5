//! Time zones by name, abbreviation or offset.

use chrono::{Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};

use super::datetime::{self, DAY, HOUR, MINUTE, SECOND};
use crate::error::{EngineError, Result, sqlstate};

#[derive(Clone, Copy, Debug)]
pub enum Zone {
    /// Microseconds east of UTC.
    Fixed(i64),
    Named(Tz),
}

/// An abbreviation is a fixed offset, here in minutes east, whatever the season.
const ABBREVIATIONS: [(&str, i64); 21] = [
    ("AKST", -540),
    ("AST", -240),
    ("ADT", -180),
    ("BST", 60),
    ("CDT", -300),
    ("CEST", 120),
    ("CET", 60),
    ("CST", -360),
    ("EDT", -240),
    ("EEST", 180),
    ("EET", 120),
    ("EST", -300),
    ("GMT", 0),
    ("HST", -600),
    ("JST", 540),
    ("MDT", -360),
    ("MST", -420),
    ("PDT", -420),
    ("PST", -480),
    ("UTC", 0),
    ("Z", 0),
];

impl Zone {
    /// An abbreviation, a name, or the POSIX form, whose offset counts west.
    pub fn named(name: &str) -> Result<Self> {
        let name = name.trim();
        if let Some((_, minutes)) =
            ABBREVIATIONS.iter().find(|(short, _)| short.eq_ignore_ascii_case(name))
        {
            return Ok(Self::Fixed(minutes * MINUTE));
        }
        let by_any_case =
            || TZ_VARIANTS.iter().copied().find(|zone| zone.name().eq_ignore_ascii_case(name));
        if let Some(zone) = name.parse().ok().or_else(by_any_case) {
            return Ok(Self::Named(zone));
        }
        let offset = name
            .trim_start_matches(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '_' | ' '));
        match signed_offset(offset) {
            Some(west) => Ok(Self::Fixed(-west)),
            None if (3..=5).contains(&name.len()) && offset.is_empty() => {
                Err(EngineError::not_modelled(format!("the time zone abbreviation \"{name}\"")))
            }
            None => Err(EngineError::rejected(
                sqlstate::INVALID_PARAMETER_VALUE,
                format!("time zone \"{name}\" not recognized"),
            )),
        }
    }

    /// `+05:30`, `-8` or `+0100`, counting east.
    pub fn from_iso_offset(text: &str) -> Option<Self> {
        text.starts_with(['+', '-']).then(|| signed_offset(text).map(Self::Fixed))?
    }

    pub fn to_local(self, utc: i64) -> Result<i64> {
        datetime::advance(utc, 1, self.offset_at(utc)?)
    }

    /// A local time that is repeated or skipped is read as standard time.
    pub fn to_utc(self, local: i64) -> Result<i64> {
        let before = self.offset_at(local.saturating_sub(DAY))?;
        let after = self.offset_at(local.saturating_add(DAY))?;
        let offset =
            if self.offset_at(local.saturating_sub(after))? == after { after } else { before };
        datetime::advance(local, -1, offset)
    }

    fn offset_at(self, utc: i64) -> Result<i64> {
        Ok(match self {
            Self::Fixed(offset) => offset,
            Self::Named(zone) => {
                i64::from(
                    zone.offset_from_utc_datetime(&datetime::timestamp(utc)?)
                        .fix()
                        .local_minus_utc(),
                ) * SECOND
            }
        })
    }
}

fn signed_offset(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (hours, minutes) = match unsigned.split_once(':') {
        Some(parts) => parts,
        None if unsigned.len() == 4 => unsigned.split_at_checked(2)?,
        None => (unsigned, "0"),
    };
    let offset = i64::from(hours.parse::<u8>().ok()?) * HOUR
        + i64::from(minutes.parse::<u8>().ok()?) * MINUTE;
    Some(if text.starts_with('-') { -offset } else { offset })
}
