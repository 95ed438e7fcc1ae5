//! The distributions that a table may have, each with its price apart from the data that joins move.
//!
//! Prices are in bytes moved, like the estimates that they are added to.

use itertools::Itertools;
use terashift_ir::{ColumnOrigin, Distribution};

use crate::model::Layout;
use crate::schema::Profile;
use crate::settings::Pin;
use crate::{Facts, skew, words};

/// AWS's guidance for DISTSTYLE ALL.
const SMALL_ROWS: f64 = 3e6;
const SMALL_BYTES: f64 = 500e6;
/// Up to this many times the guidance, a table is replicated if that saves more than its copies hold.
const STRETCH: f64 = 5.0;
/// For each byte of a table that leaves the mechanical design. It only breaks ties.
const CHANGE_PRICE: f64 = 1e-6;
/// For each byte scanned, times how far the fullest slice is past `HARMLESS_IMBALANCE`.
const SKEW_PRICE: f64 = 0.25;
const HARMLESS_IMBALANCE: f64 = 1.25;
const MAX_KEYS: usize = 8;

#[derive(Clone)]
pub(crate) struct Choice {
    pub distribution: Distribution,
    pub layout: Layout,
    pub price: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Candidates {
    /// The first is what the table has unless another is better. Empty for other objects.
    pub choices: Vec<Choice>,
    /// Each in a sentence without its stop.
    pub ruled_out: Vec<String>,
    /// Why the mechanical key is not among the choices.
    pub mechanical_fault: Option<String>,
}

impl Choice {
    fn new(distribution: Distribution, table: &Profile, price: f64) -> Choice {
        Choice { layout: table.layout(&distribution), distribution, price }
    }
}

pub(crate) fn is_small(table: &Profile) -> bool {
    is_within(table, 1.0)
}

fn is_within(table: &Profile, times: f64) -> bool {
    table.is_sized
        && table.bytes <= times * SMALL_BYTES
        && (!table.is_counted || table.rows <= times * SMALL_ROWS)
}

impl Candidates {
    pub fn of(table: &Profile, pin: Option<&Pin>, facts: &Facts) -> Candidates {
        let mut candidates = Candidates::default();
        if let Some(pinned) = pin.and_then(Pin::distribution) {
            let spelled = match pinned {
                Distribution::Key(name) => Distribution::Key(table.spelling(&name)),
                style => style,
            };
            candidates.choices.push(Choice::new(spelled, table, 0.0));
            return candidates;
        }
        candidates.add_default(table, facts);
        let columns = facts.uses.meetings_of(table.id).map(|(column, _)| column);
        let keys = columns.filter(|&column| {
            Layout::Key(column) != table.mechanical_layout && table.can_be_key(column)
        });
        for column in keys.unique().take(MAX_KEYS) {
            match key(table, column, CHANGE_PRICE * table.bytes, facts) {
                Ok(choice) => candidates.choices.push(choice),
                Err(fault) => candidates.ruled_out.push(fault),
            }
        }
        match replica(table, facts) {
            Some(Ok(choice)) => candidates.choices.push(choice),
            Some(Err(fault)) => candidates.ruled_out.push(format!("ALL: {fault}")),
            None => {}
        }
        candidates
    }

    fn add_default(&mut self, table: &Profile, facts: &Facts) {
        let mechanical = Choice::new(table.mechanical.distribution.clone(), table, 0.0);
        let checked = match mechanical.layout {
            Layout::Key(column) => key(table, column, 0.0, facts),
            Layout::Scattered | Layout::Everywhere => Ok(mechanical),
        };
        self.choices.push(checked.unwrap_or_else(|fault| {
            self.ruled_out.push(fault.clone());
            self.mechanical_fault = Some(fault);
            let is_large = table.is_sized && !is_small(table);
            Choice::new(if is_large { Distribution::Even } else { Distribution::Auto }, table, 0.0)
        }));
    }
}

fn key(table: &Profile, position: u32, price: f64, facts: &Facts) -> Result<Choice, String> {
    let name = table.column_name(position);
    let column = ColumnOrigin { table: table.id, position };
    let imbalance = skew::imbalance(column, facts.schema, facts.uses, facts.cluster)
        .map_err(|fault| format!("{name} {fault}"))?;
    let slower = (imbalance - HARMLESS_IMBALANCE).max(0.0) * facts.uses[table.id].bytes_scanned;
    let price = price + SKEW_PRICE * slower;
    Ok(Choice {
        distribution: Distribution::Key(name.clone()),
        layout: Layout::Key(position),
        price,
    })
}

/// `None` for a table that is not the smaller side of any join: on its own, a replicated table is
/// read by one slice.
fn replica(table: &Profile, facts: &Facts) -> Option<Result<Choice, String>> {
    let (usage, meetings) = (&facts.uses[table.id], || facts.uses.meetings_of(table.id));
    let outweighs = |other: ColumnOrigin| {
        let other = &facts.schema[other.table];
        !other.is_sized || (other.bytes, other.id) > (table.bytes, table.id)
    };
    if !table.is_sized || !meetings().any(|(_, meeting)| meeting.others(table.id).any(outweighs)) {
        return None;
    }
    let copies = facts.cluster.other_nodes();
    Some(if !is_within(table, STRETCH) {
        Err(format!(
            "at {} and {} rows it is too large",
            words::bytes(table.bytes),
            words::number(table.rows)
        ))
    } else if usage.logged_writes > meetings().map(|(_, meeting)| meeting.join_runs).sum() {
        Err("it is written more often than it is joined".to_owned())
    } else {
        let storage_price = if is_small(table) { CHANGE_PRICE } else { 1.0 };
        let price =
            table.bytes * (CHANGE_PRICE + copies * storage_price) + copies * usage.bytes_written;
        Ok(Choice::new(Distribution::All, table, price))
    })
}
