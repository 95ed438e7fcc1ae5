//! Turns bytes into text, and offsets in it into lines.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::{Error, Result};

/// Text whose lines end in LF, with a flag that is set if the bytes were not in `encoding`. A
/// byte-order mark overrides `encoding`.
pub(crate) fn decode<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> (Cow<'a, str>, bool) {
    let (text, _, is_malformed) = encoding.decode(bytes);
    let is_malformed = is_malformed || memchr::memchr(0, text.as_bytes()).is_some();
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return (text, is_malformed);
    }
    // CR CR LF is a CRLF file that was converted to CRLF once more.
    (text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into(), is_malformed)
}

/// Reads a file that is UTF-8, or has a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    unicode_text(&std::fs::read(path).map_err(Error::io("read", path))?, path)
}

/// `path` names the bytes in a message.
pub fn unicode_text(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, is_malformed) = decode(bytes, UTF_8);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let line = first_malformed_line(&text);
    let message = "this is not UTF-8 text; save the file as UTF-8".to_owned();
    Err(Error::Malformed { path: path.to_owned(), line, message })
}

pub(crate) fn first_malformed_line(text: &str) -> usize {
    line_at(text, text.find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or_default())
}

pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Finds many offsets' lines in one text.
pub(crate) struct Lines<'a> {
    text: &'a str,
    breaks: Vec<usize>,
    is_ascii: bool,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Lines<'a> {
        let breaks = || memchr::memchr_iter(b'\n', text.as_bytes());
        let mut offsets = Vec::with_capacity(breaks().count());
        offsets.extend(breaks());
        Lines { text, breaks: offsets, is_ascii: text.is_ascii() }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.breaks.partition_point(|&line_break| line_break < offset) as u32 + 1
    }

    pub fn count(&self) -> u32 {
        self.breaks.len() as u32
    }

    /// The first and last line of `range`.
    pub fn span(&self, range: std::ops::Range<usize>) -> (u32, u32) {
        (self.line(range.start), self.line(range.end.saturating_sub(1).max(range.start)))
    }

    /// In characters, from 1.
    pub fn column(&self, offset: usize) -> u32 {
        let earlier_breaks = &self.breaks[..self.line(offset) as usize - 1];
        let start = earlier_breaks.last().map_or(0, |line_break| line_break + 1);
        let characters =
            |before: &str| if self.is_ascii { before.len() } else { before.chars().count() };
        self.text.get(start..offset).map_or(0, characters) as u32 + 1
    }
}

/// XXH3's 128 bits in hexadecimal.
pub(crate) fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// The [`hash`] of all that `write` writes.
pub(crate) fn hash_of_written(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut hasher = Xxh3Default::new();
    write(&mut hasher).expect("a hasher takes any bytes");
    format!("{:032x}", hasher.digest128())
}

/// Tells whether one statement has changed.
pub(crate) fn checksum(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}
