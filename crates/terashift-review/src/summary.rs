//! The counts that head every report.

use serde::Serialize;
use terashift_ir::Status;

use crate::Manifest;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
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
}

impl Summary {
    pub fn of(manifest: &Manifest) -> Summary {
        Summary {
            files: manifest.files.len(),
            skipped_files: manifest.skipped_files,
            statements: manifest.statements().map(|(_, statement)| statement.status).collect(),
            objects: manifest.objects.iter().map(|object| object.status).collect(),
            objects_left_out: manifest
                .objects
                .iter()
                .filter(|object| !object.is_deployed())
                .count(),
        }
    }

    /// Nothing is above a note.
    pub fn is_clean(&self) -> bool {
        self.statements.ready == self.statements.total
    }
}
