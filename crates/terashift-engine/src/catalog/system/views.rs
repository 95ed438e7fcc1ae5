//! The columns and rows of each catalog view. A view has the columns that the engine can fill, under Redshift's names.

use itertools::Itertools;

use super::Rows::{Other, PerRelation};
use super::{CATALOG, INFORMATION, Row, SystemView, TABLE_INFO};
use crate::catalog::{
    Column, Definition, Distribution, Entry, Key, PrincipalKind, QualifiedName, Relation,
    RelationKind, Scope, SortStyle, Table,
};
use crate::statements::default_encoding;
use crate::types::SqlType;

const NAME: SqlType = SqlType::varchar(128);
const TEXT: SqlType = SqlType::TEXT;
const INT: SqlType = SqlType::Integer;
const BIGINT: SqlType = SqlType::BigInt;
const BOOL: SqlType = SqlType::Boolean;
const SHARE: SqlType = SqlType::decimal(19, 2);

/// A row of cells that display themselves; one marked `?` is an option.
macro_rules! row {
    (@cell ? $cell:expr) => { $cell.map(|value| value.to_string()) };
    (@cell $cell:expr) => { Some($cell.to_string()) };
    ($([$($cell:tt)+]),* $(,)?) => { vec![$(row!(@cell $($cell)+)),*] };
}

const TABLES: &[(&str, SqlType)] = &[
    ("table_catalog", NAME),
    ("table_schema", NAME),
    ("table_name", NAME),
    ("table_type", NAME),
    ("remarks", TEXT),
];

const COLUMNS: &[(&str, SqlType)] = &[
    ("table_catalog", NAME),
    ("table_schema", NAME),
    ("table_name", NAME),
    ("column_name", NAME),
    ("ordinal_position", INT),
    ("column_default", TEXT),
    ("is_nullable", NAME),
    ("data_type", NAME),
    ("character_maximum_length", INT),
    ("numeric_precision", INT),
    ("numeric_scale", INT),
    ("collation_name", NAME),
    ("remarks", TEXT),
];

pub(super) const VIEWS: &[SystemView] = &[
    SystemView {
        schema: CATALOG,
        name: "svv_tables",
        columns: TABLES,
        rows: PerRelation("table_name", tables),
    },
    SystemView {
        schema: INFORMATION,
        name: "tables",
        columns: TABLES.split_at(4).0,
        rows: PerRelation("table_name", tables),
    },
    SystemView {
        schema: CATALOG,
        name: "svv_columns",
        columns: COLUMNS,
        rows: PerRelation("table_name", columns),
    },
    SystemView {
        schema: INFORMATION,
        name: "columns",
        columns: COLUMNS.split_at(12).0,
        rows: PerRelation("table_name", columns),
    },
    SystemView {
        schema: INFORMATION,
        name: "views",
        columns: &[
            ("table_catalog", NAME),
            ("table_schema", NAME),
            ("table_name", NAME),
            ("view_definition", TEXT),
        ],
        rows: PerRelation("table_name", |scope, relation| {
            let (name, view) = (&relation.name, relation.view());
            Vec::from_iter(view.map(|view| {
                row![[scope.options.database], [name.schema], [name.name], [view.query]]
            }))
        }),
    },
    SystemView {
        schema: INFORMATION,
        name: "table_constraints",
        columns: &[
            ("constraint_name", NAME),
            ("table_schema", NAME),
            ("table_name", NAME),
            ("constraint_type", NAME),
        ],
        rows: PerRelation("table_name", |_, relation| {
            let keys = relation.table().into_iter().flat_map(|table| &table.constraints);
            keys.map(|key| {
                let kind = if key.primary {
                    "PRIMARY KEY"
                } else {
                    key.references.map_or("UNIQUE", |_| "FOREIGN KEY")
                };
                row![[key.name], [relation.name.schema], [relation.name.name], [kind]]
            })
            .collect()
        }),
    },
    SystemView {
        schema: INFORMATION,
        name: "schemata",
        columns: &[("catalog_name", NAME), ("schema_name", NAME), ("schema_owner", NAME)],
        rows: Other(|scope| {
            scope
                .catalog
                .schemas()
                .map(|name| row![[scope.options.database], [name], [scope.options.user]])
                .collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_namespace",
        columns: &[("oid", INT), ("nspname", NAME)],
        rows: Other(|scope| {
            scope
                .schemas()
                .chain([CATALOG, INFORMATION])
                .map(|name| row![[schema_id(name)], [name]])
                .collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_class",
        columns: &[
            ("oid", INT),
            ("relname", NAME),
            ("relnamespace", INT),
            ("relkind", NAME),
            ("relnatts", INT),
        ],
        rows: PerRelation("relname", |_, Relation { id, name, columns, definition, .. }| {
            let kind = if matches!(definition, Definition::Table(_)) { 'r' } else { 'v' };
            vec![row![[id.0], [name.name], [schema_id(&name.schema)], [kind], [columns.len()]]]
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_description",
        columns: &[("objoid", INT), ("objsubid", INT), ("description", TEXT)],
        rows: PerRelation("", |_, relation| {
            let comments = [&relation.comment]
                .into_iter()
                .chain(relation.columns.iter().map(|column| &column.comment));
            comments
                .enumerate()
                .filter_map(|(number, text)| {
                    Some(row![[relation.id.0], [number], [text.as_ref()?]])
                })
                .collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_proc",
        columns: &[("proname", NAME), ("pronamespace", INT)],
        rows: Other(|scope| {
            let overloads = scope
                .catalog
                .from(Key::Functions(QualifiedName::new("", "")))
                .map_while(|entry| match entry {
                    (Key::Functions(name), Entry::Functions(all)) => Some((name, all.len())),
                    (Key::Procedures(name), Entry::Procedures(all)) => Some((name, all.len())),
                    _ => None,
                });
            overloads
                .flat_map(|(name, count)| vec![row![[name.name], [schema_id(&name.schema)]]; count])
                .collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_database",
        columns: &[("datname", NAME)],
        rows: Other(|scope| vec![row![[scope.options.database]]]),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_tables",
        columns: &[("schemaname", NAME), ("tablename", NAME), ("tableowner", NAME)],
        rows: PerRelation("tablename", |scope, relation| {
            let row = || row![[relation.name.schema], [relation.name.name], [scope.options.user]];
            Vec::from_iter((relation.kind() == RelationKind::Table).then(row))
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_views",
        columns: &[
            ("schemaname", NAME),
            ("viewname", NAME),
            ("viewowner", NAME),
            ("definition", TEXT),
        ],
        rows: PerRelation("viewname", |scope, relation| {
            let (name, view) = (&relation.name, relation.view());
            Vec::from_iter(
                view.map(|view| {
                    row![[name.schema], [name.name], [scope.options.user], [view.query]]
                }),
            )
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_user",
        columns: &[("usename", NAME)],
        rows: Other(|scope| principals(scope, PrincipalKind::User)),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_group",
        columns: &[("groname", NAME)],
        rows: Other(|scope| principals(scope, PrincipalKind::Group)),
    },
    SystemView {
        schema: CATALOG,
        name: "svv_roles",
        columns: &[("role_name", NAME)],
        rows: Other(|scope| principals(scope, PrincipalKind::Role)),
    },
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

/// Stands in for the id that Redshift would have given it.
fn schema_id(name: &str) -> u32 {
    crc32fast::hash(name.as_bytes()) >> 1
}

fn tables(scope: &Scope, relation: &Relation) -> Vec<Row> {
    let kind = match relation.kind() {
        RelationKind::Table if relation.name.is_temporary() => "LOCAL TEMPORARY",
        RelationKind::Table if relation.is_external() => "EXTERNAL TABLE",
        RelationKind::Table => "BASE TABLE",
        RelationKind::View | RelationKind::MaterializedView => "VIEW",
    };
    vec![
        row![[scope.options.database], [relation.name.schema], [relation.name.name], [kind], [? relation.comment.as_ref()]],
    ]
}

fn columns(scope: &Scope, relation: &Relation) -> Vec<Row> {
    let row = |(position, column): (usize, &Column)| {
        let digits = match column.ty {
            SqlType::SmallInt => Some((16, 0)),
            SqlType::Integer => Some((32, 0)),
            SqlType::BigInt => Some((64, 0)),
            ty => ty.exact_digits(),
        };
        row![
            [scope.options.database],
            [relation.name.schema],
            [relation.name.name],
            [column.name],
            [position + 1],
            [? column.default.as_ref()],
            [if column.not_null { "NO" } else { "YES" }],
            [column.ty.family_name()],
            [? column.ty.length()],
            [? digits.map(|(precision, _)| precision)],
            [? digits.map(|(_, scale)| scale)],
            [? column.ty.is_string().then(|| column.ty.collation())],
            [? column.comment.as_ref()],
        ]
    };
    relation.columns.iter().enumerate().map(row).collect()
}

fn principals(scope: &Scope, kind: PrincipalKind) -> Vec<Row> {
    let named =
        scope.catalog.from(Key::Principal(kind, String::new())).map_while(|(key, _)| match key {
            Key::Principal(found, name) if *found == kind => Some(row![[name]]),
            _ => None,
        });
    named.collect()
}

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
            [relation.name.schema],
            [relation.name.name],
            [column.name],
            [column.ty],
            [if encoding == "raw" { "none" } else { encoding }],
            [table.distribution == Distribution::Key(position)],
            [rank * sign],
            [column.not_null],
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
        [scope.options.database],
        [relation.name.schema],
        [relation.id.0],
        [relation.name.name],
        [if table.distribution == Distribution::Auto { format!("AUTO({style})") } else { style }],
        [first_key.unwrap_or("AUTO(SORTKEY)")],
        [table.sort_key.columns.len()],
        [slices.iter().map(|&(_, blocks)| blocks).sum::<usize>() * relation.columns.len() * copies],
        [? first_key.map(|_| format!("{:.2}", rows.unsorted_share() * 100.0))],
        [format!("{:.2}", rows.staleness() * 100.0)],
        [rows.stored()],
        [? skew.map(|ratio| format!("{ratio:.2}"))],
        [rows.count()],
    ]
}
