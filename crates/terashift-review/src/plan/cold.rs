//! Large tables that are seldom read, moved to partitioned Parquet behind a view of the same name.

use itertools::Itertools;
use serde_json::json;
use terashift_ir::figures::{bytes, number};
use terashift_ir::{CaseRule, RedshiftType};
use terashift_redshift::string_literal;

use super::settings::Figures;
use super::{
    Facts, Item, NO_INVENTORY, PlanScript, Section, SizedTable, is_plain, percent, plain_name,
};
use crate::ColumnModel;
use crate::sql_text::column_name;

/// Only the largest are planned.
const MOST_TABLES: usize = 50;

pub(super) fn section(facts: &Facts) -> Section {
    let mut section = Section { title: "Cold data", ..Section::default() };
    if facts.tables.is_empty() || facts.logged_runs() == 0.0 {
        section.collect.push(format!("Table sizes and the query log, which show what is large and seldom read. {NO_INVENTORY}."));
        return section;
    }
    let assume = &facts.figures.assume;
    let definition = format!(
        "A table is cold from {} (assume.cold_gb), with at most {} of the logged runs (assume.cold_read_share), and the log covers a whole business cycle.",
        bytes(assume.cold_gb * 1e9),
        percent(assume.cold_read_share)
    );
    let cold = facts.tables.iter().filter(|table| facts.is_cold(table));
    let cold = cold.sorted_by(|a, b| b.teradata_bytes.total_cmp(&a.teradata_bytes)).collect_vec();
    section.items =
        cold.iter().take(MOST_TABLES).map(|table| item(table, facts, &definition)).collect();
    if cold.is_empty() || cold.len() > MOST_TABLES {
        section.items.push(Item {
            name: "Cold tables".into(),
            summary: match cold.len() {
                0 => "none".into(),
                all => format!("{all} in all, of which the largest {MOST_TABLES} are planned"),
            },
            figures: json!({"tables": cold.len()}),
            evidence: vec![format!("The log has {} runs.", number(facts.logged_runs()))],
            assumptions: vec![definition],
            ..Item::default()
        });
    }
    let mut scripts = section.items.iter().flat_map(|item| &item.scripts);
    if scripts.any(|script| script.text.contains("${")) {
        section
            .collect
            .push("The S3 folder and the role: s3_prefix and iam_role under [plan].".into());
    }
    section
}

fn item(table: &SizedTable, facts: &Facts, definition: &str) -> Item {
    let mut item = Item {
        name: table.object.name.clone(),
        figures: json!({"teradata_bytes": table.teradata_bytes as u64, "logged_reads": table.tuning.logged_reads}),
        evidence: vec![format!(
            "It takes {} in Teradata, and {} of {} logged runs read it.",
            bytes(table.teradata_bytes),
            table.tuning.logged_reads,
            number(facts.logged_runs())
        )],
        assumptions: vec![definition.to_owned()],
        ..Item::default()
    };
    match Move::of(table, facts) {
        Err(obstacle) => item.summary = format!("cold, but it stays, because {obstacle}"),
        Ok(own) => {
            let Move { schema, name, key, .. } = &own;
            let Figures { rates, cold_before, as_of, assume, .. } = &facts.figures;
            let (cut_off, freed) = (facts.figures.cut_off(), facts.encoded_bytes(table));
            let [managed, in_s3] =
                [rates.storage_gb_month, rates.s3_gb_month].map(|rate| freed / 1e9 * rate);
            item.summary = format!(
                "move the rows before {cut_off} to the Spectrum table {schema}_cold.{name}, partitioned by {}. \
                 That frees up to {} of managed storage at ${managed:.2} a month, which costs ${in_s3:.2} in S3",
                key.name,
                bytes(freed)
            );
            item.figures["partition_column"] = key.name.as_str().into();
            item.figures["cold_before"] = cut_off.into();
            item.figures["freed_bytes_at_most"] = (freed as u64).into();
            item.figures["monthly_saving_usd_at_most"] =
                (((managed - in_s3) * 100.0).round() / 100.0).into();
            item.assumptions.extend(cold_before.is_none().then(|| {
                format!(
                    "The {} whole years before {as_of} stay in Redshift (assume.hot_years); cold_before names another day.",
                    assume.hot_years
                )
            }));
            item.assumptions.push(
                "The saving is for all of its rows, since the inventory does not date them, and leaves out Spectrum's charge for scans.".into(),
            );
            item.assumptions.push(format!(
                "A view takes the table's name, and is granted what {schema}.{name}_hot was."
            ));
            if table.tuning.is_written {
                item.assumptions.push(format!(
                    "The jobs that write to it are changed to write to {schema}.{name}_hot, and leave old rows alone."
                ));
            }
            let path = format!("cold/{schema}.{name}.sql");
            item.scripts.push(PlanScript { path, text: own.script(&facts.figures) });
        }
    }
    item
}

struct Move<'a> {
    schema: String,
    name: String,
    columns: &'a [ColumnModel],
    /// Spectrum skips partitions only by a filter on their key, so that is the date itself.
    key: &'a ColumnModel,
}

impl<'a> Move<'a> {
    fn of(table: &SizedTable<'a>, facts: &Facts) -> Result<Move<'a>, String> {
        let (schema, name) = plain_name(table.object).ok_or("its name is not a plain one")?;
        let columns = &table.model.columns[..];
        if !table.object.is_deployed() {
            return Err("deploy.sql leaves it out".into());
        } else if let Some(column) =
            columns.iter().find(|own| !own.ty.parse().is_ok_and(RedshiftType::fits_spectrum))
        {
            return Err(format!("Spectrum has no type for its column {}", column.name));
        }
        let mut readers = facts
            .manifest
            .objects
            .iter()
            .filter(|own| own.dependencies.contains(&table.tuning.object));
        if let Some(view) = readers.find(|own| own.is_bound_view()) {
            return Err(format!("{} is bound to it, and would lose the old rows", view.name));
        }
        let dates = columns
            .iter()
            .filter(|own| own.ty.parse() == Ok(RedshiftType::Date) && is_plain(&own.name));
        let sort_key = &table.model.design.sort_key;
        let key = dates.min_by_key(|own| {
            sort_key.iter().position(|key| *key == own.name).unwrap_or(usize::MAX)
        });
        let key =
            key.filter(|_| columns.len() > 1).ok_or("it has no DATE column to partition by")?;
        Ok(Move { schema, name, columns, key })
    }

    fn script(&self, figures: &Figures) -> String {
        let Move { schema, name, .. } = self;
        let (key, folder) = (column_name(&self.key.name), self.key.name.to_ascii_lowercase());
        let (table, external) = (format!("{schema}.{name}"), format!("{schema}_cold.{name}"));
        let is_old = format!("{key} < DATE {}", string_literal(&figures.cut_off()));
        let address = format!("{}/{schema}/{name}/", figures.s3_prefix.trim_end_matches('/'));
        let (location, role) = (string_literal(&address), string_literal(&figures.iam_role));
        let names = self.columns.iter().map(|own| column_name(&own.name)).join(", ");
        let stored = self.columns.iter().filter(|own| own.name != self.key.name);
        let stored =
            stored.map(|own| format!("{} {}", column_name(&own.name), own.ty)).join(",\n    ");
        let collated =
            self.columns.iter().map(|own| match (column_name(&own.name), own.collation) {
                (name, Some(CaseRule::Blind)) => {
                    format!("COLLATE({name}, 'case_insensitive') AS {name}")
                }
                (name, _) => name,
            });
        let (hot_rows, cold_rows) = (
            format!("SELECT {names} FROM {table} WHERE {is_old}"),
            format!("SELECT {} FROM {external}", collated.format(", ")),
        );
        let unloaded = string_literal(&hot_rows);
        let day = format!("TO_CHAR({key}, 'YYYY-MM-DD')");
        let add = string_literal(&format!(
            "ALTER TABLE {external} ADD IF NOT EXISTS PARTITION ({key} = '"
        ));
        let at = string_literal(&format!(
            "') LOCATION {}{folder}=",
            location.strip_suffix('\'').unwrap_or_default()
        ));
        format!(
            include_str!("cold.sql"),
            schema = schema,
            name = name,
            table = table,
            external = external,
            key = key,
            is_old = is_old,
            location = location,
            role = role,
            names = names,
            stored = stored,
            hot_rows = hot_rows,
            cold_rows = cold_rows,
            unloaded = unloaded,
            day = day,
            add = add,
            at = at
        )
    }
}
