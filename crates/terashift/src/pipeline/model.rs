//! The manifest's model of a converted table.

use terashift_ir::{
    DataType, Distribution, Name, RedshiftColumn, RedshiftTable, Table, TableContents, TableDesign,
    Text, Type, format_text,
};
use terashift_review::{ColumnModel, DesignModel, IdentityModel, TableModel};

/// `None` unless the table spells out its columns.
pub(super) fn of(table: &RedshiftTable, source: &Table) -> Option<TableModel> {
    let TableContents::Columns(columns) = &table.contents else { return None };
    // A period is stored as two columns, and every other type as one.
    let stored_types = source.columns.iter().flat_map(|column| match column.ty.data {
        DataType::Period(element) => std::iter::repeat_n((element.data_type(), &column.ty), 2),
        data => std::iter::repeat_n((data, &column.ty), 1),
    });
    Some(TableModel {
        columns: columns
            .iter()
            .zip(stored_types)
            .map(|(column, (data, ty))| column_model(column, data, ty))
            .collect(),
        is_set: source.is_set == Some(true),
        unique_keys: source.unique_keys().map(texts).collect(),
        design: design_model(&table.design),
        mechanical_design: None,
        reasons: Vec::new(),
    })
}

pub(super) fn design_model(design: &TableDesign) -> DesignModel {
    let (dist_style, dist_key) = match &design.distribution {
        Distribution::Auto => ("auto", None),
        Distribution::Even => ("even", None),
        Distribution::All => ("all", None),
        Distribution::Key(column) => ("key", Some(column.text.clone())),
    };
    DesignModel {
        dist_style: Text::const_new(dist_style),
        dist_key,
        sort_key: texts(&design.sort_key),
        interleaved: design.interleaved,
        skips_backup: design.skips_backup,
    }
}

fn column_model(column: &RedshiftColumn, source_type: DataType, source: &Type) -> ColumnModel {
    ColumnModel {
        name: column.name.text.clone(),
        ty: format_text!("{}", column.ty),
        source_type,
        charset: source.charset,
        collation: column.collation,
        not_null: column.not_null,
        encoding: column.encoding,
        default: column
            .default
            .as_ref()
            .and_then(|value| terashift_redshift::print_expr(value).ok()),
        identity: column.identity.map(|identity| IdentityModel {
            by_default: identity.by_default,
            seed: identity.seed,
            step: identity.step,
        }),
    }
}

fn texts(names: &[Name]) -> Vec<Text> {
    names.iter().map(|name| name.text.clone()).collect()
}
