//! Splits a text file into records and fields, by COPY's rules for each format.

use std::borrow::Cow;

use super::parameters::Parameters;
use crate::error::Result;

pub struct Layout {
    delimiter: u8,
    /// What may enclose a field.
    quotes: Vec<u8>,
    is_csv: bool,
    has_escapes: bool,
    widths: Option<Vec<usize>>,
}

pub struct Field<'a> {
    pub text: Cow<'a, [u8]>,
    /// As it stands in the file.
    pub raw: &'a [u8],
}

pub struct Record<'a> {
    pub line: usize,
    pub fields: Result<Vec<Field<'a>>, &'static str>,
}

impl Record<'_> {
    pub fn is_blank(&self) -> bool {
        self.fields
            .as_ref()
            .is_ok_and(|fields| matches!(fields.as_slice(), [] | [Field { raw: [], .. }]))
    }
}

impl Layout {
    pub fn new(parameters: &Parameters, columns: usize) -> Result<Self> {
        let is_csv = parameters.has("csv");
        let quotes = match parameters.has("removequotes") {
            _ if is_csv => vec![parameters.character("quote", b'"')?],
            true => vec![b'"', b'\''],
            false => Vec::new(),
        };
        let (delimiter, widths) = (parameters.delimiter()?, parameters.widths(columns)?);
        Ok(Self { delimiter, quotes, is_csv, has_escapes: parameters.has("escape"), widths })
    }

    pub fn records<'a>(&'a self, mut rest: &'a [u8]) -> impl Iterator<Item = Record<'a>> {
        let mut next_line = 1;
        std::iter::from_fn(move || {
            let start = (!rest.is_empty()).then_some(rest)?;
            let fields = match &self.widths {
                Some(widths) => fixed_width(take_line(&mut rest), widths),
                None => self.delimited(&mut rest),
            };
            let line = next_line;
            next_line +=
                start[..start.len() - rest.len()].iter().filter(|byte| **byte == b'\n').count();
            Some(Record { line, fields })
        })
    }

    fn delimited<'a>(&self, rest: &mut &'a [u8]) -> Result<Vec<Field<'a>>, &'static str> {
        let mut fields = Vec::new();
        loop {
            let Some(field) = self.field(rest) else {
                take_line(rest);
                return Err("invalid quote formatting");
            };
            fields.push(field);
            if rest.split_off_first() != Some(&self.delimiter) {
                return Ok(fields);
            }
        }
    }

    /// Takes one field, up to the delimiter or line feed after it.
    fn field<'a>(&self, rest: &mut &'a [u8]) -> Option<Field<'a>> {
        let start = *rest;
        let is_padding = |byte: &&u8| {
            **byte != self.delimiter && (**byte == b'\r' || (self.is_csv && **byte == b' '))
        };
        let skip_padding = |bytes: &'a [u8]| &bytes[bytes.iter().take_while(is_padding).count()..];
        let is_end = |byte: u8| byte == self.delimiter || byte == b'\n';
        let Some((quote, mut inside)) =
            skip_padding(start).split_first().filter(|(first, _)| self.quotes.contains(first))
        else {
            let text =
                self.take_until(rest, &|bytes| is_end(bytes[0]) || bytes.starts_with(b"\r\n"));
            let raw = &start[..start.len() - rest.len()];
            *rest = rest.strip_prefix(b"\r").unwrap_or(rest);
            return Some(Field { text, raw });
        };
        let closes = |bytes: &[u8]| {
            bytes[0] == *quote
                && (self.is_csv || bytes.get(1).is_none_or(|next| is_end(*next) || *next == b'\r'))
        };
        let mut text = self.take_until(&mut inside, &closes);
        inside.split_off_first()?;
        while self.is_csv && inside.first() == Some(quote) {
            inside.split_off_first();
            text.to_mut().push(*quote);
            text.to_mut().extend_from_slice(&self.take_until(&mut inside, &closes));
            inside.split_off_first()?;
        }
        *rest = skip_padding(inside);
        rest.first()
            .is_none_or(|next| is_end(*next))
            .then(|| Field { text, raw: &start[..start.len() - rest.len()] })
    }

    fn take_until<'a>(&self, rest: &mut &'a [u8], stops: &dyn Fn(&[u8]) -> bool) -> Cow<'a, [u8]> {
        let start = *rest;
        let mut unescaped: Option<Vec<u8>> = None;
        while !rest.is_empty() && !stops(rest) {
            if self.has_escapes && rest[0] == b'\\' && rest.len() > 1 {
                unescaped.get_or_insert_with(|| start[..start.len() - rest.len()].to_vec());
                rest.split_off_first();
            }
            if let (Some(byte), Some(text)) = (rest.split_off_first(), &mut unescaped) {
                text.push(*byte);
            }
        }
        unescaped.map_or(Cow::Borrowed(&start[..start.len() - rest.len()]), Cow::Owned)
    }
}

fn take_line<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let (line, after) =
        rest.split_at(rest.iter().position(|byte| *byte == b'\n').unwrap_or(rest.len()));
    *rest = after.get(1..).unwrap_or_default();
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// Widths count characters.
fn fixed_width<'a>(mut line: &'a [u8], widths: &[usize]) -> Result<Vec<Field<'a>>, &'static str> {
    let mut fields = Vec::new();
    for width in widths {
        if line.is_empty() {
            break;
        }
        let mut starts =
            line.iter().enumerate().filter(|(_, byte)| **byte & 0b1100_0000 != 0b1000_0000);
        let (raw, rest) = line.split_at(starts.nth(*width).map_or(line.len(), |(at, _)| at));
        fields.push(Field { text: raw.into(), raw });
        line = rest;
    }
    if line.trim_ascii().is_empty() { Ok(fields) } else { Err("extra column(s) found") }
}
