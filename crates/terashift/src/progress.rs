//! Tells the caller how far long work has got.

/// `()` listens to nothing.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins, and the one before it has ended.
    fn stage(&self, name: &'static str, steps: usize);
    fn step(&self);
}

impl Progress for () {
    fn stage(&self, _: &'static str, _: usize) {}
    fn step(&self) {}
}
