//! An operator that has its place on the cluster.

use super::estimate::Estimate;
use super::explain::Step;
use super::placement::Placement;
use super::{Expression, Plan};

/// An operator, with what is known of its output.
pub struct Node {
    pub plan: Plan,
    pub placement: Placement,
    pub estimate: Estimate,
    /// The column that is both the distribution key and the leading sort key of the table scanned.
    pub merge_key: Option<usize>,
    pub step: Step,
}

impl Node {
    pub fn new(
        plan: Plan,
        placement: Placement,
        estimate: Estimate,
        operation: String,
        inputs: Vec<Step>,
    ) -> Self {
        let step = Step {
            operation,
            details: Vec::new(),
            rows: estimate.rows,
            width: estimate.width(),
            inputs,
        };
        Self { plan, placement, estimate, merge_key: None, step }
    }

    /// An operator over this one that gives the same columns.
    pub fn under(self, plan: Plan, placement: Placement, operation: &str) -> Self {
        Self::new(plan, placement, self.estimate, operation.to_owned(), vec![self.step])
    }

    pub fn with_detail(mut self, label: &'static str, exprs: Vec<Expression>) -> Self {
        self.step.details.push((label, exprs));
        self
    }

    pub fn with_rows(mut self, rows: f64) -> Self {
        (self.estimate.rows, self.step.rows) = (rows, rows);
        self
    }

    /// Follows output columns back to the input columns that they repeat.
    pub fn reshaped(mut self, plan: Plan, sources: &[Option<usize>], estimate: Estimate) -> Self {
        self.merge_key =
            self.merge_key.and_then(|key| sources.iter().position(|&source| source == Some(key)));
        self.step.width = estimate.width();
        Self { plan, placement: self.placement.through(sources), estimate, ..self }
    }
}
