//! Runs the optimization pass, and applies its choices to converted tables.

use terashift_bind::{Catalog, Script};
use terashift_ir::{ObjectId, RedshiftTable};
use terashift_review::TableModel;

use crate::{Project, Result};

pub(super) struct Designs;

pub(super) fn choose(
    _project: &Project,
    _catalog: &Catalog,
    _scripts: &[Script],
) -> Result<Designs> {
    Ok(Designs)
}

impl Designs {
    /// `table` creates the object, though perhaps as it stood before later ALTERs.
    pub fn apply(&self, _id: ObjectId, _table: &mut RedshiftTable) {}

    /// Adds the mechanical design and the reasons to the manifest's model of a table.
    pub fn describe(&self, _id: ObjectId, _model: &mut TableModel) {}
}
