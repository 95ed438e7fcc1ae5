//! The files under `report/`: written by every conversion, and again when validation has results.

use std::path::Path;

use rayon::prelude::*;
use terashift_review::{Listing, Manifest, Report, Validation};

use crate::output::{self, MANIFEST, OutputFile};
use crate::pipeline::output_path;
use crate::{Error, Result, text, threads};

pub const REPORT_PAGE: &str = "report/index.html";
const JSON: &str = "report/migration_report.json";
const RESULTS: &str = "report/validation.json";

type Writer = fn(&Report) -> String;

/// The files besides the page and its JSON.
const OTHERS: [(&str, Writer); 4] = [
    ("report/migration_report.md", |report| report.markdown()),
    ("report/manual_review.json", |report| report.manual_review_json()),
    ("report/findings.csv", |report| report.csv()),
    ("report/findings.sarif", |report| report.sarif()),
];

/// A conversion whose reports have just been written again.
#[derive(Debug)]
pub struct Rewritten {
    pub manifest: Manifest,
    /// Absent unless the results in the folder are of this very conversion.
    pub validation: Option<Validation>,
    /// Only the page keeps the Teradata text, so that is lost if the page was deleted.
    pub has_sources: bool,
}

pub(crate) fn files(report: &Report, listings: &[Listing]) -> Vec<OutputFile> {
    let page_and_json = || {
        let json = report.json();
        [OutputFile::new(REPORT_PAGE, Listing::page(&json, listings)), OutputFile::new(JSON, json)]
    };
    let others = || -> Vec<_> {
        OTHERS.par_iter().map(|(path, write)| OutputFile::new(*path, write(report))).collect()
    };
    let (main, others) = rayon::join(page_and_json, others);
    main.into_iter().chain(others).collect()
}

fn is_report(path: &str) -> bool {
    [REPORT_PAGE, JSON].contains(&path) || OTHERS.iter().any(|(own, _)| *own == path)
}

/// Writes the reports in `out` again, with its validation results. If someone has edited one, it
/// fails and changes nothing.
pub fn rewrite_reports(out: &Path) -> Result<Rewritten> {
    let as_read = output::current_hash(&out.join(MANIFEST)).ok();
    let mut manifest = output::read_manifest(out)?;
    let validation = saved_validation(out, &manifest);
    let page = text::read_text(&out.join(REPORT_PAGE)).unwrap_or_default();
    let mut listings = Listing::all_in(&page);
    let outputs: Vec<_>;
    if listings.len() != manifest.files.len() {
        let read = |path| text::read_text(&out.join(output_path(path))).unwrap_or_default();
        outputs = manifest.files.iter().map(|file| read(&file.path)).collect();
        listings = outputs.iter().map(|redshift| Listing { teradata: "", redshift }).collect();
    }
    let has_sources = listings.is_empty() || listings.iter().any(|own| !own.teradata.is_empty());
    threads::run(|| {
        let reports = files(&Report::new(&manifest, validation.as_ref()), &listings);
        let old = reports.iter().filter_map(|file| {
            Some((
                file.path.clone(),
                manifest.written.insert(file.path.clone(), file.hash.clone())?,
            ))
        });
        let old = old.collect();
        let index = OutputFile::new(MANIFEST, manifest.to_json());
        output::replace(out, &reports.iter().chain([&index]).collect::<Vec<_>>(), MANIFEST, || {
            if output::current_hash(&out.join(MANIFEST)).ok() == as_read {
                return Ok(old);
            }
            Err(Error::Refused(format!(
                "another run changed {} meanwhile; try again",
                out.display()
            )))
        })
    })?;
    Ok(Rewritten { manifest, validation, has_sources })
}

/// Tells conversions apart. The reports' hashes are left out, since validation changes them.
pub(crate) fn conversion_hash(manifest: &Manifest) -> String {
    let mut manifest = manifest.clone();
    manifest.written.retain(|path, _| !is_report(path));
    text::hash(manifest.to_json().as_bytes())
}

/// Keeps the results beside the reports, and writes those again to show them.
pub fn save_validation(out: &Path, validation: &Validation) -> Result<()> {
    output::write_file(&out.join(RESULTS), &serde_json::json!(validation).to_string())?;
    rewrite_reports(out).map(drop)
}

fn saved_validation(out: &Path, manifest: &Manifest) -> Option<Validation> {
    let saved: Validation =
        serde_json::from_str(&text::read_text(&out.join(RESULTS)).ok()?).ok()?;
    (saved.manifest_hash == conversion_hash(manifest)).then_some(saved)
}
