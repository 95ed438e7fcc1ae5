//! Figures and designs as reasons spell them.

use itertools::Itertools;
use terashift_ir::{Distribution, TableDesign};

/// To two or three digits, so that a refreshed inventory seldom changes the text.
pub fn number(count: f64) -> String {
    match count {
        ..10_000.0 => format!("{count:.0}"),
        _ => scaled(count, &["", " thousand", " million", " billion", " trillion"]),
    }
}

pub fn bytes(count: f64) -> String {
    scaled(count, &[" B", " kB", " MB", " GB", " TB", " PB", " EB"])
}

fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.abs() >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let digits = format!("{value:.*}", usize::from(value.abs() < 10.0));
    format!("{}{}", digits.trim_end_matches(".0"), units[unit])
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// `a, b and c`, with those past `most` counted.
pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    if items.len() > most + 1 {
        let more = items.split_off(most).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

pub(crate) fn distribution(distribution: &Distribution) -> String {
    match distribution {
        Distribution::Auto => "DISTSTYLE AUTO".to_owned(),
        Distribution::Even => "DISTSTYLE EVEN".to_owned(),
        Distribution::All => "DISTSTYLE ALL".to_owned(),
        Distribution::Key(column) => format!("DISTKEY({column})"),
    }
}

pub(crate) fn design(design: &TableDesign) -> String {
    match &design.sort_key[..] {
        [] => distribution(&design.distribution),
        columns => {
            format!("{} SORTKEY({})", distribution(&design.distribution), columns.iter().join(", "))
        }
    }
}
