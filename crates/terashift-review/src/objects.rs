//! Questions about the manifest's objects that several commands ask.

use terashift_ir::ObjectKind;

use crate::sql_text::{self, column_name};
use crate::{ColumnModel, Manifest, ObjectRecord, StatementRecord, TableModel};

impl Manifest {
    /// The statement that defines an object.
    pub fn definer(&self, object: &ObjectRecord) -> &StatementRecord {
        &self.files[object.file as usize].statements[object.statement as usize]
    }

    pub fn in_deploy_order(&self) -> impl DoubleEndedIterator<Item = &ObjectRecord> {
        self.deploy_order.iter().map(|&id| &self.objects[id as usize])
    }

    /// For each object, those whose definitions name it.
    pub fn users(&self) -> Vec<Vec<u32>> {
        let mut users = vec![Vec::new(); self.objects.len()];
        for (id, object) in (0..).zip(&self.objects) {
            object.dependencies.iter().for_each(|&needed| users[needed as usize].push(id));
        }
        users
    }
}

impl ObjectRecord {
    /// Redshift lets nothing that such a view reads be dropped.
    pub fn is_bound_view(&self) -> bool {
        self.kind == ObjectKind::JoinIndex
            || self.kind == ObjectKind::View
                && !sql_text::code_of(&self.definition).contains("withnoschemabinding")
    }

    /// For a table with an identity: a query that finds the first value past those in `rows`, and a
    /// definition that starts there. Loading rows does not move Redshift's counter, and no ALTER does.
    pub fn reseeded_from(&self, rows: &str) -> Option<(String, String)> {
        let (column, identity) = self
            .table
            .as_ref()?
            .columns
            .iter()
            .find_map(|column| Some((column_name(&column.name), column.identity?)))?;
        let (seed, step) = (identity.seed, identity.step);
        let (last, further) = if step < 0 { ("MIN", "LEAST") } else { ("MAX", "GREATEST") };
        let query = format!(
            "SELECT {further}(CAST({last}({column}) AS BIGINT) + ({step}), {seed}) AS next_id FROM {rows} \\gset"
        );
        Some((
            query,
            self.definition.replacen(
                &format!("IDENTITY({seed}, {step})"),
                &format!("IDENTITY(:next_id, {step})"),
                1,
            ),
        ))
    }
}

impl TableModel {
    pub fn column(&self, name: &str) -> Option<&ColumnModel> {
        self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))
    }
}
