//! Each permanent object's verdict, and the root cause of each that cannot be used.

use rayon::prelude::*;
use terashift_engine::Engine;
use terashift_ir::ObjectKind;
use terashift_review::{Level, Manifest, ObjectRecord, Verdict};

use super::{Estate, failure, is_due_to_data};
use crate::Progress;

/// Reads every view that was deployed, since Redshift binds most of them only then. Procedures are
/// checked with their files, and here too if `deploy.sql` may hold other text.
pub(super) fn look_inside(
    estate: &Estate,
    deployed: Vec<Verdict>,
    is_edited: bool,
    progress: &dyn Progress,
) -> Vec<Verdict> {
    progress.stage("views", deployed.len());
    let read = |(object, verdict): (&ObjectRecord, Verdict)| {
        progress.step();
        let name = estate.stand_ins.name(&object.target);
        let query = format!("SELECT * FROM {name}");
        let on = |engine: &Engine| {
            let mut session = engine.session();
            if object.kind == ObjectKind::JoinIndex {
                session.execute(&format!("REFRESH MATERIALIZED VIEW {name}"))?;
            }
            let rows = session.execute(&query)?.result.map_or(0, |result| result.rows.len());
            Ok(Verdict::from(if rows > 0 { Level::ExecutedWithRows } else { Level::Executed }))
        };
        if is_edited
            && verdict.level.is_passed()
            && matches!(object.kind, ObjectKind::Macro | ObjectKind::Procedure)
        {
            let results = estate.databases.empty.fork().session().check_procedure(&name);
            let checked =
                results.and_then(|results| results.into_iter().try_for_each(|(_, result)| result));
            return checked.map_or_else(|error| failure(&error), |()| verdict);
        }
        if !verdict.level.is_passed()
            || !matches!(object.kind, ObjectKind::View | ObjectKind::JoinIndex)
        {
            return verdict;
        }
        let databases = &estate.databases;
        match on(&databases.hard)
            .or_else(|error| if is_due_to_data(&error) { on(&databases.mild) } else { Err(error) })
        {
            Err(error) if is_due_to_data(&error) => match databases.empty.session().check(&query) {
                Ok(_) => Verdict::because(
                    Level::Checked,
                    format!("the generated rows do not suit it: {error}"),
                ),
                Err(error) => failure(&error),
            },
            result => result.unwrap_or_else(|error| failure(&error)),
        }
    };
    estate.manifest.objects.par_iter().zip(deployed).map(read).collect()
}

/// Turns each failure that is another object's doing into `blocked`, and returns each object's root cause.
pub(super) fn trace_troubles(manifest: &Manifest, verdicts: &mut [Verdict]) -> Vec<Option<String>> {
    let mut troubles: Vec<Option<String>> = vec![None; verdicts.len()];
    for id in manifest.deploy_order.iter().map(|&id| id as usize) {
        let (object, verdict) = (&manifest.objects[id], &mut verdicts[id]);
        let inherited =
            object.dependencies.iter().find_map(|&needed| troubles[needed as usize].clone());
        let cause =
            inherited.or_else(|| Some(manifest.root_cause(object, object.obstacle.as_ref()?)));
        troubles[id] = match cause {
            _ if verdict.level == Level::Skipped => None,
            // A procedure is created whatever it names.
            cause if verdict.level.is_passed() => {
                cause.filter(|_| matches!(object.kind, ObjectKind::Macro | ObjectKind::Procedure))
            }
            Some(cause)
                if verdict.level == Level::Blocked
                    || super::blame::may_follow_from_trouble(verdict) =>
            {
                *verdict = Verdict::because(Level::Blocked, &cause);
                Some(cause)
            }
            _ => Some(format!("{} is {}", object.name, verdict.level)),
        };
    }
    troubles
}

/// An object and the statement that defines it share the worse of their failures.
pub(super) fn reconcile(manifest: &Manifest, objects: &mut [Verdict], files: &mut [Vec<Verdict>]) {
    for (record, object) in manifest.objects.iter().zip(objects) {
        let statement = &mut files[record.file as usize][record.statement as usize];
        let is_routine =
            matches!(record.kind, ObjectKind::Macro | ObjectKind::Procedure | ObjectKind::Function);
        if !record.is_deployed() && object.level == Level::Blocked {
            continue;
        }
        if statement.level == Level::Skipped
            || statement.level.is_passed() && (!object.level.is_passed() || !is_routine)
        {
            statement.clone_from(object);
        } else if object.level.is_passed() || object.level <= statement.level {
            object.clone_from(statement);
        }
    }
}
