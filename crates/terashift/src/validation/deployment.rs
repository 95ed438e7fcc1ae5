//! Runs `deploy.sql`, and then the definitions that were edited by hand.

use std::path::Path;

use rustc_hash::FxHashMap;
use terashift_engine::error::{Result as EngineResult, sqlstate};
use terashift_engine::syntax::{Kind, Outline};
use terashift_engine::{Engine, Outcome, ScriptEvent, Session};
use terashift_review::{Level, Manifest, Problem, Verdict, Wave};

use super::failure;
use super::job::{Job, canonical_name};
use super::stand_ins::StandIns;
use crate::output::{DEPLOY, SUPPORT};
use crate::{Progress, Result, text};

pub(super) struct Deployed {
    pub objects: Vec<Verdict>,
    pub problems: Vec<Problem>,
    /// What ran, with edited definitions in place of the generated ones.
    pub definitions: Vec<Definition>,
    /// `deploy.sql` is not as terashift wrote it.
    pub is_edited: bool,
}

pub(super) struct Definition {
    pub object: Option<usize>,
    pub sql: String,
}

pub(super) fn deploy(
    out: &Path,
    manifest: &Manifest,
    wave: &Wave,
    jobs: &[Job],
    stand_ins: &StandIns,
    engine: &Engine,
    progress: &dyn Progress,
) -> Result<Deployed> {
    progress.stage("deploy", manifest.objects.len());
    let names = manifest.objects.iter().map(|object| canonical_name(&object.target, stand_ins));
    let ids: FxHashMap<_, _> = names.zip(0..).collect();
    let values: Vec<_> =
        manifest.statements().flat_map(|(_, statement)| &statement.value_placeholders).collect();
    let script = text::read_text(&out.join(DEPLOY))?;
    let is_edited = manifest.written.get(DEPLOY) != Some(&text::hash(script.as_bytes()));
    let script =
        stand_ins.fill(&script, false, |_, placeholder| values.contains(&placeholder)).text;

    let mut created: Vec<Option<Verdict>> = vec![None; manifest.objects.len()];
    created
        .iter_mut()
        .zip(&wave.objects)
        .filter(|(_, is_taken)| !**is_taken)
        .for_each(|(verdict, _)| *verdict = Some(Level::Skipped.into()));
    let (mut problems, mut definitions) = (Vec::new(), Vec::new());
    let object_of = |sql: &str| -> Option<&usize> {
        match Outline::of(sql) {
            Outline::Creates { kind, name } if kind != Kind::Schema => ids.get(&name),
            _ => None,
        }
    };
    let mut session = engine.session();
    session.walk_script(
        &script,
        |session, _, sql| {
            if object_of(sql).is_none_or(|id| wave.objects[*id]) {
                session.execute(sql)
            } else {
                Ok(Outcome::default())
            }
        },
        |event| {
            let ScriptEvent::Statement { line, sql, result } = event else { return };
            let id = object_of(sql);
            if id.is_some_and(|id| !wave.objects[*id]) {
                return;
            }
            definitions.push(Definition { object: id.copied(), sql: sql.to_owned() });
            match (id.map(|&id: &usize| &mut created[id]), result) {
                (Some(verdict), Ok(_)) => {
                    progress.step();
                    verdict.get_or_insert(Level::Executed.into());
                }
                (Some(verdict), Err(error)) => {
                    let reason = Some(format!("{} ({DEPLOY}:{line})", error.message));
                    *verdict = Some(Verdict { reason, ..failure(&error) });
                }
                (None, Ok(_)) => {}
                // It may be on an object of another wave.
                (None, Err(_)) if sql.starts_with("COMMENT") && wave.objects.contains(&false) => {}
                (None, Err(error)) => problems
                    .push(Problem { place: format!("{DEPLOY}:{line}"), verdict: failure(&error) }),
            }
        },
    );

    engine.fork().session().check_script(&text::read_text(&out.join(SUPPORT))?, |event| {
        if let ScriptEvent::Statement { line, result: Err(error), .. } = event {
            problems.push(Problem { place: format!("{SUPPORT}:{line}"), verdict: failure(&error) });
        }
    });

    for job in jobs.iter().filter(|job| job.is_edited) {
        let last_creations: FxHashMap<_, _> =
            job.creations().into_iter().map(|(name, line, sql)| (name, (line, sql))).collect();
        let mut own: Vec<_> = last_creations
            .iter()
            .filter_map(|(name, (line, sql))| Some((*line, *ids.get(name)?, sql)))
            .collect();
        own.sort_unstable();
        for (line, id, sql) in own
            .into_iter()
            .filter(|(_, id, _)| wave.objects[*id] && job.objects.contains(&(*id as u32)))
        {
            match definitions.iter_mut().find(|definition| definition.object == Some(id)) {
                Some(definition) => definition.sql.clone_from(sql),
                None => definitions.push(Definition { object: Some(id), sql: sql.clone() }),
            }
            let result = replacing(&mut session, sql, &Outline::of(sql), Session::execute);
            created[id] = Some(result.map_or_else(
                |error| Verdict { line: Some(line), ..failure(&error) },
                |_| Level::Executed.into(),
            ));
        }
    }

    let verdict = |(object, created): (&terashift_review::ObjectRecord, Option<Verdict>)| match (
        created,
        &object.obstacle,
    ) {
        (Some(verdict), _) => verdict,
        (None, Some(obstacle)) if !object.is_deployed() => {
            Verdict::because(Level::Blocked, manifest.root_cause(object, obstacle))
        }
        (None, _) => Verdict::because(Level::Rejected, format!("{DEPLOY} does not create it")),
    };
    Ok(Deployed {
        objects: manifest.objects.iter().zip(created).map(verdict).collect(),
        definitions,
        problems,
        is_edited,
    })
}

/// Runs a statement that may create what is already deployed, as it would run before deployment.
pub(super) fn replacing(
    session: &mut Session,
    sql: &str,
    outline: &Outline,
    execute: fn(&mut Session, &str) -> EngineResult<Outcome>,
) -> EngineResult<Outcome> {
    let Outline::Creates { kind, name } = outline else { return execute(session, sql) };
    // An error would end the script's transaction, so a duplicate is looked for and not run into.
    let clashes = |session: &mut Session, state| {
        session.check(sql).is_err_and(|error| error.sqlstate == state)
    };
    match kind {
        Kind::Schema if clashes(session, sqlstate::DUPLICATE_SCHEMA) => Ok(Outcome::default()),
        Kind::Function | Kind::Procedure { .. }
            if clashes(session, sqlstate::DUPLICATE_FUNCTION) =>
        {
            execute(
                session,
                &format!("CREATE OR REPLACE{}", sql.get("CREATE".len()..).unwrap_or_default()),
            )
        }
        Kind::Table | Kind::View | Kind::MaterializedView
            if clashes(session, sqlstate::DUPLICATE_TABLE) =>
        {
            let existing = session.describe(name)?.kind;
            session.execute(&format!("DROP {existing} {name} CASCADE"))?;
            execute(session, sql)
        }
        _ => execute(session, sql),
    }
}
