//! A conversion deployed on an engine that the caller keeps.

use std::path::Path;

use terashift_engine::{Engine, Options};
use terashift_review::Manifest;

use super::deployment::{self, Deployed};
use super::job::Job;
use super::samples;
use super::stand_ins::StandIns;
use crate::{Result, threads};

pub struct Staged {
    pub engine: Engine,
    /// Each object that was not created or loaded, with the reason.
    pub troubles: Vec<String>,
}

/// Runs `deploy.sql`, and loads the samples in `data`. Other tables are empty.
pub fn stage(
    out: &Path,
    manifest: &Manifest,
    data: Option<&Path>,
    options: Options,
) -> Result<Staged> {
    let samples = data.map_or(Ok(Vec::new()), |folder| samples::find(folder, manifest))?;
    let wave = crate::select_wave(manifest, &[])?;
    threads::run(|| {
        let (stand_ins, empty) = (StandIns::new(manifest), Engine::new(options));
        let jobs = Job::read_all(out, manifest, &stand_ins)?;
        let Deployed { mut objects, problems, .. } =
            deployment::deploy(out, manifest, &wave, &jobs, &stand_ins, &empty, &())?;
        let engine = samples::load(&samples, &empty, manifest, &stand_ins, &mut objects)?;
        let troubles = (manifest.objects.iter().map(|object| &object.name).zip(&objects))
            .chain(problems.iter().map(|problem| (&problem.place, &problem.verdict)))
            .filter(|(_, verdict)| !verdict.level.is_passed())
            .map(|(name, verdict)| {
                format!("{name}: {}", verdict.reason.as_deref().unwrap_or_default())
            });
        Ok(Staged { engine, troubles: troubles.collect() })
    })
}
