//! The standard's information schema, and Redshift's own views of the same facts.

use super::Rows::{Other, PerRelation};
use super::{CATALOG, INFORMATION, INT, NAME, Nullable, Row, SystemView, TEXT, row};
use crate::catalog::{Column, Entry, Key, PrincipalKind, Relation, RelationKind, Scope};
use crate::types::SqlType;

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
    ("domain_name", NAME),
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
        columns: COLUMNS.split_at(13).0,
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
            Vec::from_iter(
                view.map(|view| row![scope.options.database, name.schema, name.name, view.query]),
            )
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
                row![key.name, relation.name.schema, relation.name.name, kind]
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
                .map(|name| row![scope.options.database, name, scope.options.user])
                .collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "svv_external_schemas",
        columns: &[("schemaname", NAME)],
        rows: Other(|scope| {
            let is_external = |name: &&str| {
                matches!(
                    scope.catalog.get(&Key::Schema((*name).to_owned())),
                    Some(Entry::ExternalSchema)
                )
            };
            scope.catalog.schemas().filter(is_external).map(|name| row![name]).collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "svv_roles",
        columns: &[("role_name", NAME)],
        rows: Other(|scope| {
            scope.catalog.principals(PrincipalKind::Role).map(|name| row![name]).collect()
        }),
    },
];

fn tables(scope: &Scope, relation: &Relation) -> Vec<Row> {
    let kind = match relation.kind() {
        RelationKind::Table if relation.name.is_temporary() => "LOCAL TEMPORARY",
        RelationKind::Table if relation.is_external() => "EXTERNAL TABLE",
        RelationKind::Table => "BASE TABLE",
        RelationKind::View | RelationKind::MaterializedView => "VIEW",
    };
    vec![row![
        scope.options.database,
        relation.name.schema,
        relation.name.name,
        kind,
        Nullable(relation.comment.as_ref())
    ]]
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
            scope.options.database,
            relation.name.schema,
            relation.name.name,
            column.name,
            position + 1,
            Nullable(column.default.as_ref()),
            if column.not_null { "NO" } else { "YES" },
            column.ty.family_name(),
            Nullable(column.ty.length()),
            Nullable(digits.map(|(precision, _)| precision)),
            Nullable(digits.map(|(_, scale)| scale)),
            Nullable(column.ty.is_string().then(|| column.ty.collation())),
            Nullable(None::<&str>),
            Nullable(column.comment.as_ref()),
        ]
    };
    relation.columns.iter().enumerate().map(row).collect()
}
