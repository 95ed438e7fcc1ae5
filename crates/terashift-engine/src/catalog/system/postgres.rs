//! The catalog tables and views that Redshift keeps from PostgreSQL.

use super::Rows::{Other, PerRelation};
use super::{BOOL, CATALOG, INFORMATION, INT, NAME, Row, SMALLINT, SystemView, TEXT, row};
use crate::catalog::{
    Column, Distribution, Entry, Key, PrincipalKind, QualifiedName, Relation, RelationKind, Scope,
};
use crate::functions::FIRST_USER_ID;
use crate::types::{Catalogued, SqlType};

/// The id of `pg_class` itself, by which a description says that it is about a relation.
const PG_CLASS_ID: u32 = 1259;

pub(super) const VIEWS: &[SystemView] = &[
    SystemView {
        schema: CATALOG,
        name: "pg_database",
        columns: &[("datname", NAME)],
        rows: Other(|scope| vec![row![scope.options.database]]),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_namespace",
        columns: &[("oid", INT), ("nspname", NAME), ("nspowner", INT)],
        rows: Other(|scope| {
            let names = scope.schemas().chain([CATALOG, INFORMATION]);
            names.map(|name| row![id_of(name), name, FIRST_USER_ID]).collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_class",
        columns: CLASS.split_at(6).0,
        rows: PerRelation("relname", class),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_class_info",
        columns: CLASS.split_at(1).1,
        rows: PerRelation("relname", |scope, relation| {
            class(scope, relation).into_iter().map(|row| row[1..].to_vec()).collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_attribute",
        columns: &[
            ("attrelid", INT),
            ("attnum", SMALLINT),
            ("attname", NAME),
            ("atttypid", INT),
            ("attlen", SMALLINT),
            ("atttypmod", INT),
            ("attnotnull", BOOL),
            ("attisdropped", BOOL),
            ("attisdistkey", BOOL),
        ],
        rows: PerRelation("", attributes),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_attrdef",
        columns: &[("adrelid", INT), ("adnum", SMALLINT), ("adbin", TEXT), ("adsrc", TEXT)],
        rows: PerRelation("", |_, relation| {
            let row = |(column, number): (&Column, usize)| {
                let default = column.default.as_ref()?;
                Some(row![relation.id.0, number, default, default])
            };
            relation.columns.iter().zip(1..).filter_map(row).collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_type",
        columns: &[
            ("oid", INT),
            ("typname", NAME),
            ("typlen", SMALLINT),
            ("typtype", NAME),
            ("typnotnull", BOOL),
            ("typbasetype", INT),
        ],
        rows: Other(|_| {
            Catalogued::ALL.iter().map(|ty| row![ty.oid, ty.name, ty.size, 'b', false, 0]).collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_description",
        columns: &[("objoid", INT), ("classoid", INT), ("objsubid", INT), ("description", TEXT)],
        rows: PerRelation("", |_, relation| {
            let of_columns = relation.columns.iter().map(|column| &column.comment);
            let row = |(number, text): (usize, &Option<String>)| {
                Some(row![relation.id.0, PG_CLASS_ID, number, text.as_ref()?])
            };
            [&relation.comment].into_iter().chain(of_columns).enumerate().filter_map(row).collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_proc",
        columns: &[("proname", NAME), ("pronamespace", INT)],
        rows: Other(routines),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_tables",
        columns: &[("schemaname", NAME), ("tablename", NAME), ("tableowner", NAME)],
        rows: PerRelation("tablename", |scope, relation| {
            let row = || row![relation.name.schema, relation.name.name, scope.options.user];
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
            let (name, owner) = (&relation.name, &scope.options.user);
            Vec::from_iter(
                relation.view().map(|view| row![name.schema, name.name, owner, view.query]),
            )
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_user",
        columns: &[("usename", NAME), ("usesysid", INT)],
        rows: Other(|scope| {
            let id = |name| if name == scope.options.user { FIRST_USER_ID } else { id_of(name) };
            scope.catalog.principals(PrincipalKind::User).map(|name| row![name, id(name)]).collect()
        }),
    },
    SystemView {
        schema: CATALOG,
        name: "pg_group",
        columns: &[("groname", NAME)],
        rows: Other(|scope| {
            scope.catalog.principals(PrincipalKind::Group).map(|name| row![name]).collect()
        }),
    },
];

/// `pg_class` has the first six, and `pg_class_info` all but the first.
const CLASS: &[(&str, SqlType)] = &[
    ("oid", INT),
    ("relname", NAME),
    ("relnamespace", INT),
    ("relowner", INT),
    ("relkind", NAME),
    ("relnatts", INT),
    ("reloid", INT),
    ("relcreationtime", SqlType::Timestamp),
];

/// Stands in for the id that Redshift would have given a schema or a user.
fn id_of(name: &str) -> i32 {
    (crc32fast::hash(name.as_bytes()) >> 1).cast_signed()
}

fn class(_: &Scope, relation: &Relation) -> Vec<Row> {
    let Relation { id, name, columns, created, .. } = relation;
    let (schema, kind) = (id_of(&name.schema), relation.kind().letter());
    let created = created.format("%F %T%.6f");
    vec![row![id.0, name.name, schema, FIRST_USER_ID, kind, columns.len(), id.0, created]]
}

fn attributes(_: &Scope, relation: &Relation) -> Vec<Row> {
    let distribution = relation.table().map(|table| table.distribution);
    let row = |(position, Column { name, ty, not_null, .. }): (usize, &Column)| {
        let Catalogued { oid, size, .. } = ty.catalogued();
        let is_key = distribution == Some(Distribution::Key(position));
        row![relation.id.0, position + 1, name, oid, size, ty.modifier(), not_null, false, is_key]
    };
    relation.columns.iter().enumerate().map(row).collect()
}

fn routines(scope: &Scope) -> Vec<Row> {
    let entries = scope.catalog.from(Key::Functions(QualifiedName::new("", "")));
    let overloads = entries.map_while(|entry| match entry {
        (Key::Functions(name), Entry::Functions(all)) => Some((name, all.len())),
        (Key::Procedures(name), Entry::Procedures(all)) => Some((name, all.len())),
        _ => None,
    });
    overloads.flat_map(|(name, count)| vec![row![name.name, id_of(&name.schema)]; count]).collect()
}
