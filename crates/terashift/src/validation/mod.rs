//! Validates an output folder on the engine, as it stands.
//!
//! `deploy.sql` runs first, and generated rows fill its tables. Each file then runs on its own copy
//! of that database: once to check every statement of every branch, and again to execute them.

mod blame;
mod deployment;
mod execution;
mod guarantees;
mod job;
mod objects;
mod rows;
mod stand_ins;
mod witnesses;

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use terashift_engine::{Cluster, Engine, EngineError, ErrorKind, Options};
use terashift_review::{Level, Manifest, Validation, Verdict};

use self::job::Job;
use self::stand_ins::StandIns;
use crate::output::{self, MANIFEST};
use crate::{Error, Progress, Result, threads};

const RESULTS: &str = "report/validation.json";

/// The deployed database, three times over.
struct Databases {
    empty: Engine,
    /// Ordinary values, on which no sound statement fails.
    mild: Engine,
    /// Those too, with the extremes of every type.
    hard: Engine,
}

/// What the validation of every file and object shares.
struct Estate<'a> {
    manifest: &'a Manifest,
    stand_ins: &'a StandIns<'a>,
    databases: Databases,
    /// For each object that cannot be used, the root cause.
    troubles: Vec<Option<String>>,
}

/// Validates the conversion in `out`, whose manifest is `manifest`, and changes nothing there.
pub fn validate(out: &Path, manifest: &Manifest, progress: &dyn Progress) -> Result<Validation> {
    threads::run(|| {
        let stand_ins = StandIns::new(manifest);
        let read = |file| Job::read(out, file, manifest, &stand_ins);
        let mut jobs: Vec<Job> = manifest.files.par_iter().map(read).collect::<Result<_>>()?;
        for (id, object) in (0..).zip(&manifest.objects) {
            jobs[object.file as usize].objects.push(id);
        }

        let cluster = Cluster::new(manifest.inputs.nodes, manifest.inputs.slices_per_node)
            .unwrap_or_default();
        let empty = Engine::new(Options { cluster, ..Options::default() });
        let mut deployed = deployment::deploy(out, manifest, &jobs, &stand_ins, &empty, progress)?;
        let witnesses = witnesses::Witnesses::of(&jobs);
        let databases =
            rows::load(empty, manifest, &stand_ins, &witnesses, &mut deployed.objects, progress);

        let mut estate =
            Estate { manifest, stand_ins: &stand_ins, databases, troubles: Vec::new() };
        let mut objects = objects::read_views(&estate, deployed.objects, progress);
        estate.troubles = objects::trace_troubles(manifest, &mut objects);

        progress.stage("run", jobs.len());
        let run = |job: &Job| {
            progress.step();
            execution::validate(job, &estate)
        };
        let mut files: Vec<_> = jobs.par_iter().map(run).collect();
        objects::reconcile(manifest, &mut objects, &mut files);
        Ok(Validation {
            manifest_hash: manifest_hash(out)?,
            files,
            objects,
            problems: deployed.problems,
        })
    })
}

fn manifest_hash(out: &Path) -> Result<String> {
    let path = out.join(MANIFEST);
    output::current_hash(&path).map_err(Error::io("read", &path))
}

/// Keeps the results beside the reports, which then show them.
pub fn save_validation(out: &Path, validation: &Validation) -> Result<()> {
    let path = out.join(RESULTS);
    let folder = path.parent().unwrap_or(out);
    let save = || {
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(&serde_json::to_vec(validation)?)?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    save().map_err(Error::io("write", &path))
}

fn failure(error: &EngineError) -> Verdict {
    let level =
        if error.kind == ErrorKind::Rejected { Level::Rejected } else { Level::Unsupported };
    Verdict { sqlstate: Some(error.sqlstate.to_owned()), ..Verdict::because(level, &error.message) }
}

/// Whether the error depends on the rows, so that Teradata might have failed on the same ones.
/// Text that does not fit is not among these: Teradata would have held it, or cut it.
fn is_due_to_data(error: &EngineError) -> bool {
    use terashift_engine::error::sqlstate::*;
    error.kind == ErrorKind::Rejected
        && ["21", "22", "23", "P0", "54"].iter().any(|class| error.sqlstate.starts_with(class))
        && ![STRING_TOO_LONG, CHARACTER_NOT_IN_REPERTOIRE].contains(&error.sqlstate)
}
