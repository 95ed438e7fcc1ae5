//! Asks a real cluster for a second opinion, inside scratch schemas.
//!
//! Definitions are created, and queries and writes only explained. Each file's turn is one
//! transaction that is rolled back. What cannot be confined is not sent, and keeps the engine's verdict.

mod confinement;
mod connection;

use postgres::Client;
use terashift_engine::syntax::{Kind, Outline};
use terashift_engine::{Engine, Options, Outcome};
use terashift_review::{Level, TargetCounts, Validation, Verdict};

use self::confinement::{Confined, Scratch};
pub(super) use self::connection::connect;
use super::deployment::Definition;
use super::job::Job;
use crate::{Error, Progress, Result};

struct Target {
    client: Client,
    scratch: Scratch,
    counts: TargetCounts,
}

/// Brings the cluster's verdicts into `validation`.
pub(super) fn check(
    mut client: Client,
    definitions: &[Definition],
    jobs: &[Job],
    validation: &mut Validation,
    progress: &dyn Progress,
) -> Result<()> {
    let existing =
        client.simple_query("SELECT nspname FROM pg_catalog.pg_namespace").map_err(lost)?;
    let existing = existing.iter().filter_map(|message| match message {
        postgres::SimpleQueryMessage::Row(row) => row.get(0),
        _ => None,
    });
    let scratch = Scratch::new(definitions, existing);
    let mut target = Target { client, scratch, counts: TargetCounts::default() };
    let mut created = Vec::new();
    let checked = target.create_schemas(&mut created).and_then(|()| {
        progress.stage("target", definitions.len() + jobs.len());
        target.deploy(definitions, &mut validation.objects, progress)?;
        let is_deployed = |object: &u32| validation.objects[*object as usize].level.is_passed();
        jobs.iter().zip(&mut validation.files).try_for_each(|(job, verdicts)| {
            progress.step();
            target.check_job(job, verdicts, &is_deployed)
        })
    });
    let removed = target.remove_schemas(&created);
    validation.target = Some(target.counts);
    removed.and(checked)
}

impl Target {
    /// Never IF NOT EXISTS: only what this run made may be removed.
    fn create_schemas(&mut self, created: &mut Vec<String>) -> Result<()> {
        for schema in self.scratch.schemas() {
            self.client.batch_execute(&format!("CREATE SCHEMA {schema}")).map_err(lost)?;
            created.push(schema.to_owned());
        }
        self.client.batch_execute(&self.scratch.default_path()).map_err(lost)
    }

    fn remove_schemas(&mut self, created: &[String]) -> Result<()> {
        let _ = self.client.batch_execute("ROLLBACK");
        let left: Vec<_> = created
            .iter()
            .filter(|schema| {
                self.client.batch_execute(&format!("DROP SCHEMA {schema} CASCADE")).is_err()
            })
            .cloned()
            .collect();
        if left.is_empty() {
            Ok(())
        } else {
            Err(Error::Refused(format!(
                "these scratch schemas are left on the target; drop them: {}",
                left.join(", ")
            )))
        }
    }

    fn deploy(
        &mut self,
        definitions: &[Definition],
        objects: &mut [Verdict],
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut has_gap = false;
        for Definition { object, sql } in definitions {
            progress.step();
            let confined = self.scratch.confine(sql);
            let Confined::Definition(sql) = confined else {
                self.counts.withheld += usize::from(confined == Confined::Withheld);
                has_gap |= confined == Confined::Withheld
                    && matches!(Outline::of(sql), Outline::Creates { .. });
                continue;
            };
            let refusal = self.send_definition(&sql)?;
            // What it lacks may be something that was withheld.
            let is_excused = has_gap
                && refusal.as_ref().is_some_and(|own| own.sqlstate.as_deref() == Some("42P01"));
            if let Some(object) = object.as_ref().filter(|_| !is_excused) {
                merge(&mut objects[*object], refusal, None);
            }
        }
        Ok(())
    }

    fn check_job(
        &mut self,
        job: &Job,
        verdicts: &mut [Verdict],
        is_deployed: &dyn Fn(&u32) -> bool,
    ) -> Result<()> {
        let mut steps = Vec::new();
        job.walk(&Engine::new(Options::default()), |_, step| {
            steps.push((step.statement, step.line, step.sql.to_owned()));
            Some(Outcome::default())
        });
        // Redshift has no savepoints, so after an error the transaction is built again from these.
        let mut applied = vec!["BEGIN".to_owned(), self.scratch.default_path()];
        applied.extend(
            job.record.starts_from.iter().flat_map(|sql| self.scratch.confine(sql).replacing()),
        );
        let (mut is_open, mut has_gap) = (false, false);
        for (statement, line, sql) in steps {
            let is_blocked = job.record.statements.get(statement).is_none_or(|own| {
                [Level::Skipped, Level::Blocked].contains(&verdicts[statement].level)
                    || !own.uses.iter().all(is_deployed)
            });
            let confined = if is_blocked { Confined::Withheld } else { self.scratch.confine(&sql) };
            self.counts.withheld += usize::from(confined == Confined::Withheld);
            if matches!(confined, Confined::Withheld | Confined::Needless) {
                has_gap |= confined == Confined::Withheld
                    && matches!(Outline::of(&sql), Outline::Creates { .. });
                continue;
            }
            if !is_open
                && applied
                    .iter()
                    .try_for_each(|sql| self.client.execute(sql, &[]).map(drop))
                    .is_err()
            {
                break;
            }
            let effects = confined.clone().replacing();
            let refusal = match &confined {
                Confined::Query(query) => self.send(query)?,
                _ => effects
                    .iter()
                    .find_map(|sql| self.send_definition(sql).transpose())
                    .transpose()?,
            };
            is_open = refusal.is_none();
            if is_open {
                applied.extend(effects);
            } else {
                self.client.batch_execute("ROLLBACK").map_err(lost)?;
            }
            let is_undefined = refusal
                .as_ref()
                .is_some_and(|refusal| refusal.sqlstate.as_deref() == Some("42P01"));
            has_gap |= !is_open && !is_undefined;
            let is_excused =
                is_undefined && has_gap || matches!(Outline::of(&sql), Outline::Drops { .. });
            if !is_excused {
                merge(&mut verdicts[statement], refusal, Some(line));
            }
        }
        self.client.batch_execute("ROLLBACK").map_err(lost)
    }

    /// A late-binding view is checked only when it is read.
    fn send_definition(&mut self, sql: &str) -> Result<Option<Verdict>> {
        match (self.send(sql)?, Outline::of(sql)) {
            (None, Outline::Creates { kind: Kind::View, name }) => {
                self.send(&format!("EXPLAIN SELECT * FROM {name}"))
            }
            (refusal, _) => Ok(refusal),
        }
    }

    /// As a prepared statement, which cannot hold a second one.
    fn send(&mut self, sql: &str) -> Result<Option<Verdict>> {
        self.counts.sent += 1;
        let Err(error) = self.client.execute(sql, &[]) else { return Ok(None) };
        let Some(refusal) = error.as_db_error() else { return Err(lost(error)) };
        let reason = format!("the target says: {}", self.scratch.restore(refusal.message()));
        Ok(Some(Verdict {
            sqlstate: Some(refusal.code().code().to_owned()),
            ..Verdict::because(Level::Rejected, reason)
        }))
    }
}

/// The cluster has the last word on what it refuses, and on what the engine could not judge.
fn merge(verdict: &mut Verdict, refusal: Option<Verdict>, line: Option<u32>) {
    match refusal {
        Some(refusal) if verdict.level != Level::Blocked => *verdict = Verdict { line, ..refusal },
        None if verdict.level == Level::Unsupported => {
            *verdict = Verdict::because(Level::Checked, "by the target only")
        }
        _ => {}
    }
}

fn lost(error: postgres::Error) -> Error {
    let cause =
        std::error::Error::source(&error).map(|cause| format!(": {cause}")).unwrap_or_default();
    Error::Refused(format!("cannot use the target: {error}{cause}"))
}
