//! Settings that are looked up by a name or a pattern.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

/// Keys match whole names in any case, and `*` stands for any run of characters. A plain name wins
/// over a pattern, and a longer pattern over a shorter one.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "BTreeMap<String, T>")]
pub struct Patterns<T>(Vec<(Regex, T)>);

impl<T> Default for Patterns<T> {
    fn default() -> Patterns<T> {
        Patterns(Vec::new())
    }
}

impl<T> TryFrom<BTreeMap<String, T>> for Patterns<T> {
    type Error = regex::Error;

    fn try_from(entries: BTreeMap<String, T>) -> Result<Patterns<T>, regex::Error> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|(key, _)| (key.contains('*'), Reverse(key.replace('*', "").len())));
        let compile = |(key, value): (String, T)| {
            let parts: Vec<String> = key.split('*').map(regex::escape).collect();
            let whole = format!("^{}$", parts.join("(.*)"));
            Ok((RegexBuilder::new(&whole).case_insensitive(true).build()?, value))
        };
        entries.into_iter().map(compile).collect::<Result<_, _>>().map(Patterns)
    }
}

impl<T> Patterns<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.iter().find(|(pattern, _)| pattern.is_match(name)).map(|(_, value)| value)
    }
}

impl Patterns<String> {
    /// The value for `name`, with each `*` replaced by what the key's own stood for.
    pub fn rewrite(&self, name: &str) -> Option<String> {
        let (captures, template) =
            self.0.iter().find_map(|(pattern, value)| Some((pattern.captures(name)?, value)))?;
        let runs = captures.iter().skip(1).flatten().map(|run| run.as_str());
        let mut parts = template.split('*');
        let first = parts.next().unwrap_or_default();
        let rest = parts.zip(runs.chain(std::iter::repeat(""))).flat_map(|(part, run)| [run, part]);
        Some(std::iter::once(first).chain(rest).collect())
    }
}
