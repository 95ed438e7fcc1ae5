//! The platform plan's folder.

use std::path::Path;

use terashift_review::Plan;

use crate::Result;
use crate::output::{self, OutputFile};

/// Writes the plan and its scripts into `folder`, and overwrites nothing that someone has edited.
pub fn write_plan(plan: &Plan, folder: &Path) -> Result<()> {
    let scripts = plan.scripts().map(|script| OutputFile::new(&script.path, script.text.clone()));
    let documents = [
        OutputFile::new("plan.md", plan.markdown(1)),
        OutputFile::new("plan.json", format!("{:#}\n", serde_json::json!(plan))),
    ];
    output::write_kit(folder, scripts.chain(documents).collect())
}
