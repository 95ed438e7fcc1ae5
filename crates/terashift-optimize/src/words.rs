//! Figures and designs as reasons spell them.

use std::fmt::{Display, Write};

use itertools::Itertools;
pub use terashift_ir::figures::{bytes, number};
use terashift_ir::{Distribution, TableDesign};

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// `a, b and c`, with those past `most` counted.
pub fn list(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let items = items.into_iter().collect_vec();
    let named = if items.len().saturating_sub(1) > most { most } else { items.len() };
    let mut text = String::with_capacity(64);
    for (at, item) in items[..named].iter().enumerate() {
        if at > 0 {
            text += if at + 1 == items.len() { " and " } else { ", " };
        }
        _ = write!(text, "{item}");
    }
    if named < items.len() {
        _ = write!(text, " and {} more", items.len() - named);
    }
    text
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
