//! The views that show a table's physical design.

use itertools::Itertools;

use super::Rows::PerRelation;
use super::{BOOL, CATALOG, INT, NAME, Nullable, Row, SystemView, TABLE_INFO, TEXT, row};
use crate::catalog::{Column, Distribution, Relation, Scope, SortStyle, Table};
use crate::statements::default_encoding;
use crate::types::SqlType;

const BIGINT: SqlType = SqlType::BigInt;
const SHARE: SqlType = SqlType::decimal(19, 2);

pub(super) const VIEWS: &[SystemView] = &[
    SystemView {
        schema: CATALOG,
        name: "pg_table_def",
        columns: &[
            ("schemaname", NAME),
            ("tablename", NAME),
            ("column", NAME),
            ("type", TEXT),
            ("encoding", NAME),
            ("distkey", BOOL),
            ("sortkey", INT),
            ("notnull", BOOL),
        ],
        rows: PerRelation("tablename", table_definition),
    },
    SystemView {
        schema: CATALOG,
        name: TABLE_INFO,
        columns: &[
            ("database", NAME),
            ("schema", NAME),
            ("table_id", INT),
            ("table", NAME),
            ("diststyle", TEXT),
            ("sortkey1", NAME),
            ("sortkey_num", INT),
            ("size", BIGINT),
            ("unsorted", SHARE),
            ("stats_off", SHARE),
            ("tbl_rows", BIGINT),
            ("skew_rows", SHARE),
            ("estimated_visible_rows", BIGINT),
        ],
        rows: PerRelation("table", |scope, relation| {
            // Redshift leaves out empty tables.
            Vec::from_iter(
                relation
                    .table()
                    .filter(|table| table.rows.stored() > 0)
                    .map(|table| table_info(scope, relation, table)),
            )
        }),
    },
];

/// Only for schemas on the search path. An interleaved key's columns alternate in sign.
fn table_definition(scope: &Scope, relation: &Relation) -> Vec<Row> {
    let table = relation.table().cloned().unwrap_or_default();
    let row = |(position, column): (usize, &Column)| {
        let rank = table
            .sort_key
            .columns
            .iter()
            .position(|&key| key == position)
            .map_or(0, |at| at as i64 + 1);
        let sign =
            if table.sort_key.style == SortStyle::Interleaved && rank % 2 == 1 { -1 } else { 1 };
        let is_raw = rank > 0 || relation.name.is_temporary() || relation.table().is_none();
        let encoding =
            column.encoding.unwrap_or(if is_raw { "raw" } else { default_encoding(column.ty) });
        row![
            relation.name.schema,
            relation.name.name,
            column.name,
            column.ty,
            if encoding == "raw" { "none" } else { encoding },
            table.distribution == Distribution::Key(position),
            rank * sign,
            column.not_null,
        ]
    };
    relation
        .columns
        .iter()
        .enumerate()
        .filter(|_| scope.searches(&relation.name.schema))
        .map(row)
        .collect()
}

/// The size counts blocks, which in Redshift are a megabyte each.
fn table_info(scope: &Scope, relation: &Relation, table: &Table) -> Row {
    let (rows, cluster) = (&table.rows, scope.options.cluster);
    let placement = rows.placement(table.distribution);
    let style = match placement {
        Distribution::Key(column) => format!("KEY({})", relation.columns[column].name),
        Distribution::Even => "EVEN".to_owned(),
        Distribution::All | Distribution::Auto => "ALL".to_owned(),
    };
    let first_key = table.sort_key.columns.first().map(|&column| match table.sort_key.style {
        SortStyle::Compound => relation.columns[column].name.as_str(),
        SortStyle::Interleaved => "INTERLEAVED",
    });
    let slices = rows.by_slice(cluster);
    let copies = if placement == Distribution::All { cluster.nodes() } else { 1 };
    let extremes = slices.iter().map(|&(rows, _)| rows).minmax().into_option();
    let skew = extremes
        .filter(|_| matches!(placement, Distribution::Key(_)))
        .map(|(least, most)| most as f64 / least.max(1) as f64);
    row![
        scope.options.database,
        relation.name.schema,
        relation.id.0,
        relation.name.name,
        if table.distribution == Distribution::Auto { format!("AUTO({style})") } else { style },
        first_key.unwrap_or("AUTO(SORTKEY)"),
        table.sort_key.columns.len(),
        slices.iter().map(|&(_, blocks)| blocks).sum::<usize>() * relation.columns.len() * copies,
        Nullable(first_key.map(|_| format!("{:.2}", rows.unsorted_share() * 100.0))),
        format!("{:.2}", rows.staleness() * 100.0),
        rows.stored(),
        Nullable(skew.map(|ratio| format!("{ratio:.2}"))),
        rows.count(),
    ]
}
