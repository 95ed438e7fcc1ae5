//! Reports each object that the repository lacks once, however many statements need it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use terashift_bind::{Script, Uses};
use terashift_ir::Finding;

pub(super) fn report_once(scripts: &mut [Script], uses: &[Vec<Uses>]) {
    let mut first_uses = IndexMap::with_hasher(FxBuildHasher);
    for (script, statements) in uses.iter().enumerate() {
        for (statement, uses) in statements.iter().enumerate() {
            for (name, span) in &uses.missing {
                first_uses.entry(name).or_insert((script, statement, *span, 0)).3 += 1;
            }
        }
    }
    for (name, (script, statement, span, count)) in first_uses {
        let users = if count == 1 {
            "this statement is".to_owned()
        } else {
            format!("{count} statements are")
        };
        let consequence =
            format!("{name} is not in the repository, so {users} converted without its definition");
        scripts[script].statements[statement].findings.push(Finding::note(
            "missing-object",
            span,
            consequence,
        ));
    }
}
