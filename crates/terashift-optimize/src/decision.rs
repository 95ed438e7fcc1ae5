//! All that was decided for one table, with the reasons.

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use terashift_convert::redshift_column_name;
use terashift_ir::{
    ColumnOrigin, Distribution, Encoding, Name, ObjectId, RedshiftTable, RedshiftType,
    TableContents, TableDesign,
};

use crate::distribution::Placement;
use crate::model::Layout;
use crate::pins::TablePins;
use crate::schema::Profile;
use crate::settings::{Pin, SortType};
use crate::words::{list, number};
use crate::{Facts, columns, sorting};

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// In Redshift's names for the columns, like `mechanical`.
    pub design: TableDesign,
    pub mechanical: TableDesign,
    /// Short sentences. None where there was no evidence, and the mechanical design stands.
    pub reasons: Vec<String>,
    /// By Redshift's names, like `widths`.
    encodings: FxHashMap<Name, Encoding>,
    pub(crate) widths: IndexMap<Name, u32>,
}

/// By object id.
pub struct Decisions(Vec<Option<Decision>>);

impl Decisions {
    /// `pins` holds the `configured` ones over the frozen ones.
    pub(crate) fn new(
        placement: &Placement,
        configured: &TablePins,
        pins: &TablePins,
        facts: &Facts,
    ) -> Decisions {
        let open = Pin::default();
        let decide = |id| {
            let [configured, pin] = [configured, pins].map(|pins| pins.get(&id).unwrap_or(&open));
            Decision::of(facts.schema.get(id)?, configured, pin, placement, facts)
        };
        Decisions(
            (0..facts.schema.object_count() as u32)
                .into_par_iter()
                .map(ObjectId)
                .map(decide)
                .collect(),
        )
    }

    /// `None` for a table whose mechanical form stands as it is, and for any other object.
    pub fn get(&self, table: ObjectId) -> Option<&Decision> {
        self.0.get(table.0 as usize)?.as_ref()
    }

    pub(crate) fn design<'a>(&'a self, table: &'a Profile) -> &'a TableDesign {
        self.get(table.id).map_or(&table.mechanical, |decision| &decision.design)
    }
}

impl Decision {
    /// `table` may stand for an earlier version of the table, and what it lacks is skipped.
    pub fn apply(&self, table: &mut RedshiftTable) {
        let Decision { encodings, widths, .. } = self;
        terashift_convert::set_design(table, self.design.clone());
        if let TableContents::Columns(columns) = &mut table.contents {
            for column in columns {
                let leads = table.design.sort_key.first() == Some(&column.name);
                let allowed =
                    |to: &Encoding| !leads && terashift_convert::allows_encoding(column.ty, *to);
                column.encoding =
                    encodings.get(&column.name).copied().filter(allowed).or(column.encoding);
                if let (RedshiftType::VarChar(own), Some(&to)) =
                    (&mut column.ty, widths.get(&column.name))
                {
                    *own = to.min(*own);
                }
            }
        }
        table.remarks.extend(self.reasons.iter().cloned());
    }

    /// `None` where it would change nothing and has nothing to say.
    fn of(
        table: &Profile,
        configured: &Pin,
        pin: &Pin,
        placement: &Placement,
        facts: &Facts,
    ) -> Option<Decision> {
        let source =
            |is_configured| if is_configured { "pinned in the configuration" } else { "frozen" };
        let distribution = placement.choice(table.id).distribution.clone();
        let mut reasons = Vec::from_iter(match pin.dist {
            Some(_) => {
                Some(format!("{}: {}.", placed(&distribution), source(configured.dist.is_some())))
            }
            None => distribution_reason(table, placement, facts),
        });
        let sort_key = match pin.sort_key() {
            Some(names) => {
                let key =
                    names.iter().map(|name| table.spelling(&name.as_str().into())).collect_vec();
                let reason =
                    format!("Sorted by {}: {}.", list(&key, 3), source(configured.sort.is_some()));
                reasons.extend((!key.is_empty()).then_some(reason));
                key
            }
            None => {
                let (key, reason) = sorting::sort_key(table, placement, facts).unzip();
                reasons.extend(reason);
                key.unwrap_or_else(|| table.mechanical.sort_key.clone())
            }
        };
        let widths = match &pin.widths {
            Some(widths) => named(widths),
            None if facts.settings.narrow_varchars => columns::widths(table),
            None => Vec::new(),
        };
        if !widths.is_empty() {
            let narrowed = list(widths.iter().map(|(name, _)| name), 3);
            reasons.push(format!(
                "Narrowed {narrowed} to the values that it holds; a longer value will be refused."
            ));
        }
        let decision = Decision {
            design: in_redshift_names(&TableDesign {
                distribution,
                interleaved: pin.sort_type == Some(SortType::Interleaved) && !sort_key.is_empty(),
                sort_key,
                skips_backup: pin.backup == Some(false),
            }),
            mechanical: in_redshift_names(&table.mechanical),
            reasons,
            encodings: by_redshift_name(
                pin.encode.as_ref().map_or_else(|| columns::encodings(table), named),
            ),
            widths: by_redshift_name(widths),
        };
        let is_idle = decision.reasons.is_empty()
            && decision.encodings.is_empty()
            && decision.widths.is_empty();
        (!is_idle || decision.design != decision.mechanical).then_some(decision)
    }
}

fn in_redshift_names(design: &TableDesign) -> TableDesign {
    TableDesign {
        distribution: match &design.distribution {
            Distribution::Key(column) => Distribution::Key(redshift_column_name(column)),
            style => style.clone(),
        },
        sort_key: design.sort_key.iter().map(redshift_column_name).collect(),
        ..*design
    }
}

fn by_redshift_name<T, Map: FromIterator<(Name, T)>>(columns: Vec<(Name, T)>) -> Map {
    columns.into_iter().map(|(name, value)| (redshift_column_name(&name), value)).collect()
}

fn named<T: Copy>(by_column: &std::collections::BTreeMap<String, T>) -> Vec<(Name, T)> {
    by_column.iter().map(|(name, value)| (name.as_str().into(), *value)).collect()
}

fn placed(distribution: &Distribution) -> String {
    match distribution {
        Distribution::Auto => "Distribution left to Redshift".to_owned(),
        Distribution::Even => "Spread evenly".to_owned(),
        Distribution::All => "Copied to every node".to_owned(),
        Distribution::Key(column) => format!("Distributed on {column}"),
    }
}

fn distribution_reason(table: &Profile, placement: &Placement, facts: &Facts) -> Option<String> {
    let (choice, fault) = (placement.choice(table.id), &placement.of(table.id).mechanical_fault);
    let meetings = || facts.uses.meetings_of(table.id);
    let names = |columns: &mut dyn Iterator<Item = ColumnOrigin>| {
        list(columns.map(|column| column.table).unique().map(|id| facts.schema[id].name), 2)
    };
    let why = match choice.layout {
        Layout::Everywhere => {
            let partners = names(&mut meetings().flat_map(|(_, meeting)| meeting.others(table.id)));
            Some(format!("about {} rows, joined to {partners}", number(table.rows)))
        }
        Layout::Key(key) => {
            let on_key = || meetings().filter(|(column, _)| *column == key);
            let is_key = |other: &ColumnOrigin| {
                placement.choice(other.table).layout == Layout::Key(other.position)
            };
            match names(
                &mut on_key().flat_map(|(_, meeting)| meeting.others(table.id)).filter(is_key),
            ) {
                partners if !partners.is_empty() => {
                    Some(format!("it joins {partners} without moving rows"))
                }
                _ if choice.distribution != table.mechanical.distribution => {
                    Some("its heaviest joins and groupings use that column".to_owned())
                }
                _ => meetings()
                    .next()
                    .map(|_| "no other choice moves less data than the primary index".to_owned()),
            }
        }
        Layout::Scattered => meetings()
            .next()
            .filter(|_| fault.is_none())
            .map(|_| "no key moves less data".to_owned()),
    };
    let fault = fault.iter().map(|fault| format!("the primary index {fault}"));
    let why = why.into_iter().chain(fault).join("; ");
    (!why.is_empty()).then(|| format!("{}: {why}.", placed(&choice.distribution)))
}
