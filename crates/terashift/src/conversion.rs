//! A finished conversion, and writing it out.

use std::path::Path;

use terashift_review::{Manifest, Summary};

use crate::output::{self, MANIFEST, OutputFile};
use crate::{Progress, Result, Source, threads};

#[derive(Debug)]
pub struct Conversion {
    pub manifest: Manifest,
    /// In the order of the manifest's files.
    pub sources: Vec<Source>,
    /// Each source's output in the same order, and then the deployment scripts.
    pub files: Vec<OutputFile>,
}

impl Conversion {
    pub fn summary(&self) -> Summary {
        Summary::of(&self.manifest)
    }

    /// Writes the files, the reports and the manifest. If that would overwrite or remove a file that
    /// terashift did not write, or that someone has edited, it fails and changes nothing.
    pub fn write(&mut self, out: &Path, progress: &dyn Progress) -> Result<()> {
        threads::run(|| {
            progress.stage("report", 0);
            let reports = [OutputFile::new(
                "report/migration_report.md",
                terashift_review::migration_report(&self.manifest),
            )];
            let files = self.files.iter().chain(&reports);
            self.manifest.written =
                files.clone().map(|file| (file.path.clone(), file.hash.clone())).collect();
            let manifest = OutputFile::new(MANIFEST, self.manifest.to_json());
            progress.stage("write", 0);
            output::write(out, &files.chain([&manifest]).collect::<Vec<_>>())
        })
    }
}
