//! Figures and designs as reasons spell them.

use itertools::Itertools;
pub use terashift_ir::figures::{bytes, number};
use terashift_ir::{Distribution, TableDesign};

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
