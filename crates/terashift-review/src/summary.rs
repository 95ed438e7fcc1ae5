//! The counts that head every report.

use serde::{Deserialize, Serialize};
use terashift_ir::Status;

use crate::Manifest;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StatusCounts {
    pub total: usize,
    pub ready: usize,
    pub review: usize,
    pub manual: usize,
    pub unparsed: usize,
}

impl FromIterator<Status> for StatusCounts {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> StatusCounts {
        let mut counts = StatusCounts::default();
        for status in statuses {
            counts.total += 1;
            *match status {
                Status::Ready => &mut counts.ready,
                Status::Review => &mut counts.review,
                Status::Manual => &mut counts.manual,
                Status::Unparsed => &mut counts.unparsed,
            } += 1;
        }
        counts
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub files: usize,
    pub skipped_files: usize,
    pub statements: StatusCounts,
    pub objects: StatusCounts,
    pub objects_left_out: usize,
    /// Above a note, and neither waived nor in the baseline.
    pub failing_findings: usize,
    pub excused_findings: usize,
}

impl Summary {
    pub fn of(manifest: &Manifest) -> Summary {
        Summary {
            files: manifest.files.len(),
            skipped_files: manifest.skipped_files,
            statements: manifest.statements().map(|(_, statement)| statement.status).collect(),
            objects: manifest
                .objects
                .iter()
                .map(|object| object.status)
                .chain(manifest.unparsed_objects.iter().map(|_| Status::Unparsed))
                .collect(),
            failing_findings: manifest.findings().filter(|(_, finding)| finding.fails()).count(),
            excused_findings: manifest
                .findings()
                .filter(|(_, finding)| finding.excuse.is_some())
                .count(),
            objects_left_out: manifest
                .objects
                .iter()
                .filter(|object| !object.is_deployed())
                .count(),
        }
    }

    /// No finding fails the run.
    pub fn is_clean(&self) -> bool {
        self.failing_findings == 0
    }
}
