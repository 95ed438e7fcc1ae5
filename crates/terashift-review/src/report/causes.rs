//! What keeps objects from being ready, traced to the bottom and ranked by what a fix would unblock.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use terashift_ir::{Severity, Text};

use super::objects::{ObjectRow, Standing};
use crate::{Manifest, Obstacle, StatementRecord};

const LISTED: usize = 10;
/// No object keeps more causes than this, so that long chains of views cost linear time.
const CAUSES_PER_OBJECT: usize = 16;

#[derive(Debug, Serialize)]
pub struct RootCause {
    pub cause: String,
    /// The rule whose findings it stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Text>,
    /// The objects that nothing else keeps from being ready.
    pub unblocks: usize,
    /// Those, and the objects that have other causes too.
    pub objects: Vec<u32>,
    /// In definitions and in jobs.
    pub statements: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Cause<'a> {
    Rule(&'a str),
    /// By its name in lower case.
    Missing(Text),
    /// The object is changed by a later statement that is not ready, or failed validation.
    Own(u32),
}

#[derive(Default)]
struct Tally {
    unblocks: usize,
    objects: Vec<u32>,
    statements: usize,
}

pub(super) fn ranked(manifest: &Manifest, objects: &[ObjectRow]) -> Vec<RootCause> {
    let tracer = Tracer::new(manifest, objects);
    let mut tallies: FxHashMap<Cause, Tally> = FxHashMap::default();
    for (id, causes) in (0..).zip(tracer.causes_of_objects()) {
        let is_alone = causes.len() == 1;
        for cause in causes {
            let tally = tallies.entry(cause).or_default();
            tally.objects.push(id);
            tally.unblocks += usize::from(is_alone);
        }
    }
    for (_, statement) in manifest.statements() {
        for cause in tracer.causes_in(statement, Severity::Review).unique() {
            tallies.entry(cause).or_default().statements += 1;
        }
    }
    let described = tallies.into_iter().map(|(cause, tally)| tracer.describe(&cause, tally));
    let rank = |own: &RootCause| Reverse((own.unblocks, own.objects.len(), own.statements));
    described.k_smallest_by(LISTED, |a, b| (rank(a), &a.cause).cmp(&(rank(b), &b.cause))).collect()
}

struct Tracer<'a> {
    manifest: &'a Manifest,
    objects: &'a [ObjectRow<'a>],
    /// By name in lower case. What names one of these sees it as missing.
    unparsed: FxHashMap<Text, &'a StatementRecord>,
}

impl<'a> Tracer<'a> {
    fn new(manifest: &'a Manifest, objects: &'a [ObjectRow<'a>]) -> Tracer<'a> {
        let unparsed = objects[manifest.objects.len()..]
            .iter()
            .map(|object| (Text::from_str_to_lowercase(object.name), definer(manifest, object)));
        Tracer { manifest, objects, unparsed: unparsed.collect() }
    }

    fn causes_in(
        &self,
        statement: &'a StatementRecord,
        least: Severity,
    ) -> impl Iterator<Item = Cause<'a>> {
        let missing = statement.missing.iter().map(move |name| {
            let name = Text::from_str_to_lowercase(name);
            let unread = self.unparsed.get(&name).and_then(|own| rules_in(own, least).next());
            unread.unwrap_or(Cause::Missing(name))
        });
        rules_in(statement, least).chain(missing)
    }

    fn causes_of_objects(&self) -> Vec<Vec<Cause<'a>>> {
        let (parsed, count) = (self.manifest.objects.len() as u32, self.objects.len());
        let (mut all, mut blocking) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for id in self.manifest.deploy_order.iter().copied().chain(parsed..count as u32) {
            let object = &self.objects[id as usize];
            if object.standing == Standing::Ready {
                continue;
            }
            let obstacle =
                self.manifest.objects.get(id as usize).and_then(|own| own.obstacle.as_ref());
            let is_stopped = !matches!(object.standing, Standing::Review);
            // A finding for review stops no other object, unless it keeps this one out of deploy.sql.
            let stopping = match obstacle {
                Some(Obstacle::Conflicting | Obstacle::Cycle) => Severity::Review,
                _ => Severity::Manual,
            };
            let causes = |least| -> Vec<_> {
                let needs = object.needs.iter().filter(|_| is_stopped);
                let inherited = needs.flat_map(|&needed| &blocking[needed as usize]).cloned();
                let own = self.causes_in(definer(self.manifest, object), least);
                own.chain(inherited).unique().take(CAUSES_PER_OBJECT).collect()
            };
            let (mut every, mut stops) = (causes(Severity::Review), causes(stopping));
            if every.is_empty() || object.standing == Standing::Rejected {
                every.push(Cause::Own(id));
                stops.push(Cause::Own(id));
            }
            all[id as usize] = every;
            if is_stopped {
                blocking[id as usize] = stops;
            }
        }
        all
    }

    fn describe(&self, cause: &Cause, tally: Tally) -> RootCause {
        let (cause, rule) = match cause {
            Cause::Rule(id) => {
                let title = self.manifest.rules.get(*id).map_or(*id, |rule| &rule.title);
                (title.to_owned(), Some(Text::new(id)))
            }
            Cause::Missing(name) => (format!("{name} is not in the repository"), None),
            Cause::Own(id) => {
                let object = &self.objects[*id as usize];
                let reason = match (object.standing, &object.obstacle) {
                    (_, Some(obstacle)) => obstacle.as_str(),
                    (Standing::Rejected | Standing::Blocked, _) => "did not pass validation",
                    _ => "is changed by a statement that is not ready",
                };
                (format!("{} {reason}", object.name), None)
            }
        };
        let Tally { unblocks, objects, statements } = tally;
        RootCause { cause, rule, unblocks, objects, statements }
    }
}

fn definer<'a>(manifest: &'a Manifest, object: &ObjectRow) -> &'a StatementRecord {
    &manifest.files[object.file as usize].statements[object.statement as usize]
}

fn rules_in(statement: &StatementRecord, least: Severity) -> impl Iterator<Item = Cause<'_>> {
    let findings = statement.findings.iter().filter(move |finding| finding.severity >= least);
    findings.map(|finding| Cause::Rule(&finding.rule))
}
