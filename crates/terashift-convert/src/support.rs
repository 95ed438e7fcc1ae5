//! Support routines: what would be long inline is a named function or procedure, written in
//! `conversion-rules/support/NAME.sql` and emitted only when something calls it.

use std::sync::LazyLock;

use crate::data;

pub const SUPPORT_SCHEMA: &str = "terashift";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SupportRoutine {
    pub name: &'static str,
    pub sql: &'static str,
}

fn all() -> impl Iterator<Item = SupportRoutine> {
    static ALL: LazyLock<Vec<SupportRoutine>> = LazyLock::new(|| {
        data::files_in("support").map(|(name, sql)| SupportRoutine { name, sql }).collect()
    });
    ALL.iter().copied()
}

pub(crate) fn find(name: &str) -> Option<SupportRoutine> {
    all().find(|routine| routine.name.eq_ignore_ascii_case(name))
}

/// The named routines and those that they call, each after its own callees.
pub fn support_routines(names: &[&str]) -> Vec<SupportRoutine> {
    let mut ordered = Vec::new();
    for routine in all().filter(|routine| names.contains(&routine.name)) {
        add_after_callees(routine, &mut ordered);
    }
    ordered
}

fn add_after_callees(routine: SupportRoutine, ordered: &mut Vec<SupportRoutine>) {
    if ordered.contains(&routine) {
        return;
    }
    let is_called = |callee: &SupportRoutine| {
        // A view is named with its alias after it.
        let is_named =
            |next| routine.sql.contains(&format!("{SUPPORT_SCHEMA}.{}{next}", callee.name));
        is_named("(") || is_named(" AS ")
    };
    for callee in all().filter(|callee| *callee != routine).filter(is_called) {
        add_after_callees(callee, ordered);
    }
    ordered.push(routine);
}
