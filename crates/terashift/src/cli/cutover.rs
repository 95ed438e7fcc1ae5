//! `terashift cutover` and `terashift reconcile`.

use std::path::PathBuf;

use terashift::{Result, Staging};

use super::{Exit, counted, print, say};

/// Write each table's export, load and reconciliation scripts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  terashift cutover out --s3-prefix s3://my-bucket/cutover")]
pub(super) struct Args {
    /// The output folder of `convert`
    out: PathBuf,
    /// Where the kit goes [default: OUT/cutover]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Where the exported files will be
    #[arg(long, default_value = "s3://${BUCKET}/cutover")]
    s3_prefix: String,
    /// The role with which Redshift reads them
    #[arg(long, default_value = "${IAM_ROLE}")]
    iam_role: String,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let folder = self.output.unwrap_or_else(|| self.out.join("cutover"));
        let staging = Staging { s3_prefix: self.s3_prefix, iam_role: self.iam_role };
        let kit =
            terashift::write_cutover_kit(&terashift::read_manifest(&self.out)?, &staging, &folder)?;
        kit.left_out.iter().for_each(|reason| say(&format!("left out: {reason}\n")));
        print(&format!(
            "Wrote the kit for {}. The steps are in {}\n",
            counted(kit.tables, "table"),
            folder.join("README.md").display()
        ))?;
        Ok(Exit::clean_if(kit.left_out.is_empty()))
    }
}

/// Compare the outputs of the cut-over kit's two reconciliation scripts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  terashift reconcile teradata.txt redshift.txt")]
pub(super) struct ReconcileArgs {
    /// What reconcile/teradata.bteq printed
    teradata: PathBuf,
    /// What reconcile/redshift.sql printed
    redshift: PathBuf,
}

impl ReconcileArgs {
    pub fn run(self) -> Result<Exit> {
        let compared = terashift::reconcile(&self.teradata, &self.redshift)?;
        let lines: String =
            compared.differences.iter().map(|difference| format!("{difference}\n")).collect();
        let (measures, tables) =
            (counted(compared.measures, "measure"), counted(compared.tables, "table"));
        print(&format!(
            "{lines}{} in {measures} of {tables}.\n",
            counted(compared.differences.len(), "difference")
        ))?;
        Ok(Exit::clean_if(compared.differences.is_empty()))
    }
}
