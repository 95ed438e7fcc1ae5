//! The platform around the schema: what to buy, how to run the workload, and what to move or share.

mod capacity;
mod cold;
mod settings;
mod sharing;
mod storage;
mod workload;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use terashift_ir::tuning::{TableTuning, Tuning};

use self::settings::Figures;
pub use self::settings::PlanSettings;
pub use self::storage::Sampled;
use crate::escape::{fenced, markdown as escaped};
use crate::{Manifest, ObjectRecord, TableModel};

const FORMAT_VERSION: u32 = 1;
const NO_INVENTORY: &str = "Run `terashift discover`, and convert again with its inventory.json and \
                            without --no-optimize";

#[derive(Debug, Serialize)]
pub struct Plan {
    format_version: u32,
    /// The date of AWS's figures.
    as_of: String,
    capacity: Section,
    workload_management: Section,
    cold_data: Section,
    sharing: Section,
}

#[derive(Debug, Default, Serialize)]
struct Section {
    title: &'static str,
    items: Vec<Item>,
    /// The evidence that is missing.
    collect: Vec<String>,
}

/// One recommendation.
#[derive(Debug, Default, Serialize)]
struct Item {
    name: String,
    summary: String,
    /// The summary's numbers, for programs.
    figures: Value,
    evidence: Vec<String>,
    assumptions: Vec<String>,
    scripts: Vec<PlanScript>,
}

#[derive(Debug, Serialize)]
pub struct PlanScript {
    /// Relative to the plan's folder.
    pub path: String,
    pub text: String,
}

/// What every part is made from.
struct Facts<'a> {
    manifest: &'a Manifest,
    tuning: &'a Tuning,
    figures: Figures,
    /// By object.
    samples: &'a BTreeMap<u32, Sampled>,
    /// Those whose size is known.
    tables: Vec<SizedTable<'a>>,
}

struct SizedTable<'a> {
    object: &'a ObjectRecord,
    model: &'a TableModel,
    tuning: &'a TableTuning,
    teradata_bytes: f64,
}

impl Plan {
    /// `samples` are by object.
    pub fn new(manifest: &Manifest, samples: &BTreeMap<u32, Sampled>) -> Plan {
        let untuned = Tuning::default();
        let tuning = manifest.tuning.as_ref().unwrap_or(&untuned);
        let tables = tuning.tables.iter().filter_map(|tuning| {
            let object = manifest.objects.get(tuning.object as usize)?;
            let (model, bytes) = (object.table.as_ref()?, tuning.bytes?);
            Some(SizedTable { object, model, tuning, teradata_bytes: bytes as f64 })
        });
        let figures = manifest.inputs.plan.figures();
        let facts = Facts { manifest, tuning, figures, samples, tables: tables.collect() };
        Plan {
            format_version: FORMAT_VERSION,
            capacity: capacity::section(&facts),
            workload_management: workload::section(&facts),
            cold_data: cold::section(&facts),
            sharing: sharing::section(manifest),
            as_of: facts.figures.as_of,
        }
    }

    pub fn scripts(&self) -> impl Iterator<Item = &PlanScript> {
        self.sections().into_iter().flat_map(|section| &section.items).flat_map(|own| &own.scripts)
    }

    /// For a terminal. It names each script, as being in `folder`.
    pub fn text(&self, folder: &str) -> String {
        let mut lines = vec![self.caveat()];
        for section in self.sections() {
            lines.extend([String::new(), section.title.to_owned()]);
            for item in &section.items {
                lines.push(format!("  {}: {}", item.name, item.summary));
                lines.extend(item.reasons().map(|(kind, text)| format!("      {kind}: {text}")));
                lines.extend(
                    item.scripts.iter().map(|own| format!("      Script: {folder}/{}", own.path)),
                );
            }
            lines.extend(section.collect.iter().map(|text| format!("  To collect: {text}")));
        }
        lines.iter().map(|line| crate::escape::terminal(line) + "\n").collect()
    }

    /// With its scripts, under a heading of the given depth.
    pub fn markdown(&self, depth: usize) -> String {
        let heading = "#".repeat(depth);
        let mut text = format!("{heading} Platform plan\n\n{}\n", escaped(&self.caveat()));
        for section in self.sections() {
            text += &format!("\n{heading}# {}\n", section.title);
            for item in &section.items {
                text += &format!("\n**{}:** {}\n\n", escaped(&item.name), escaped(&item.summary));
                text.extend(
                    item.reasons().map(|(kind, own)| format!("- {kind}: {}\n", escaped(own))),
                );
                for PlanScript { path, text: script } in &item.scripts {
                    let language = path.rsplit('.').next().unwrap_or_default();
                    text +=
                        &format!("\n{}:\n\n{}", escaped(path), fenced(language, script.trim_end()));
                }
            }
            text.extend(
                section.collect.iter().map(|own| format!("\n**To collect:** {}\n", escaped(own))),
            );
        }
        text
    }

    fn sections(&self) -> [&Section; 4] {
        [&self.capacity, &self.workload_management, &self.cold_data, &self.sharing]
    }

    fn caveat(&self) -> String {
        format!("These are estimates, from AWS's figures and prices as of {}.", self.as_of)
    }
}

impl Item {
    fn reasons(&self) -> impl Iterator<Item = (&str, &String)> {
        let evidence = self.evidence.iter().map(|text| ("Evidence", text));
        evidence.chain(self.assumptions.iter().map(|text| ("Assumes", text)))
    }
}

impl Facts<'_> {
    /// How often the log's statements ran.
    fn logged_runs(&self) -> f64 {
        self.tuning.load.iter().map(|band| band.runs as f64).sum()
    }

    fn is_cold(&self, table: &SizedTable) -> bool {
        let (assume, runs) = (&self.figures.assume, self.logged_runs());
        runs > 0.0
            && table.teradata_bytes >= assume.cold_gb * 1e9
            && table.tuning.logged_reads as f64 <= runs * assume.cold_read_share
    }
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0).round().abs() / 10.0)
}

/// The schema and name of a Redshift object, if neither needs quotes or holds a placeholder.
fn plain_name(object: &ObjectRecord) -> Option<(String, String)> {
    let target = object.target.to_ascii_lowercase();
    let (schema, name) = target.split_once('.').unwrap_or(("public", &target));
    (is_plain(schema) && is_plain(name)).then(|| (schema.to_owned(), name.to_owned()))
}

fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
