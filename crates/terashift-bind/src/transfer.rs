//! Binds a load, whose statements see the fields of a record as variables.

use terashift_ir::{
    ColumnDefinition, DataType, ExprKind, Field, Finding, InsertSource, Load, RecordFormat,
    Statement, StatementKind, Type, Variable,
};

use crate::binder::Binder;
use crate::types;

/// The characters that any number, date or interval takes as text.
const LONGEST_VALUE: u32 = 80;

impl Binder<'_> {
    pub fn load(&mut self, load: &mut Load) {
        for step in &mut load.steps {
            self.spell_out_values(&mut step.statement, &mut load.fields, &load.file.format);
        }
        let outer_variables = self.variables.len();
        for field in load.fields.iter_mut().map(|field| &mut field.definition) {
            field.ty = types::declared(&field.declared, self.options.mode);
            let variable = Variable { record: None, name: field.name.clone() };
            self.variables.push((variable, field.ty.clone()));
        }
        self.parts(&mut load.fields);
        for step in &mut load.steps {
            self.parts(&mut step.condition);
            self.statement(&mut step.statement);
        }
        self.variables.truncate(outer_variables);
        load.error_tables.iter_mut().for_each(|table| self.qualify(&mut table.name));
    }

    /// `INSERT INTO t.*` takes each column's value from the field of its name. A job that lists no
    /// fields has one for each column.
    fn spell_out_values(
        &mut self,
        statement: &mut Statement,
        fields: &mut Vec<Field>,
        format: &RecordFormat,
    ) {
        let StatementKind::Insert(insert) = &mut statement.kind else { return };
        let InsertSource::Values(row) = &mut insert.source else { return };
        if !matches!(&row[..], [only] if only.kind == ExprKind::Star(None)) {
            return;
        }
        self.relation(&mut insert.table);
        let Some(columns) =
            insert.table.relation.as_ref().and_then(|table| table.columns.as_deref())
        else {
            let consequence = format!(
                "the fields are the columns of {}, which is not in the repository",
                insert.table.name
            );
            return self.report(Finding::manual("incomplete-job", statement.span, consequence));
        };
        let variable = |name| ExprKind::Variable(Box::new(Variable { record: None, name })).into();
        *row = columns.iter().map(|column| variable(column.name.clone())).collect();
        if fields.is_empty() {
            let is_text = matches!(format, RecordFormat::Delimited { .. });
            fields.extend(columns.iter().map(|column| {
                let as_text = Type::from(DataType::VarChar(LONGEST_VALUE));
                let ty = if is_text && !column.ty.data.is_text() { &as_text } else { &column.ty };
                let definition = ColumnDefinition {
                    name: column.name.clone(),
                    declared: ty.into(),
                    ..ColumnDefinition::default()
                };
                Field { definition, position: None, null_if: None }
            }));
        }
    }
}
