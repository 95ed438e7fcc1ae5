//! Gives the objects that overrides define their place in `deploy.sql`.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use terashift_bind::Script;
use terashift_ir::{Administration, Name, ObjectName, RelationRef, Span, Statement, StatementKind};
use terashift_review::{Manifest, defined_by, sql_text};

use crate::Source;
use crate::overrides::Overrides;

/// Makes each unparsed definition that has an override define its object, though nothing more is
/// known of that.
pub(super) fn declare(source: &Source, script: &mut Script, overrides: &Overrides) {
    let is_unparsed = |statement: &Statement| statement.kind == StatementKind::Unparsed;
    if overrides.is_empty() || !script.statements.iter().any(is_unparsed) {
        return;
    }
    let text = |statement: &Statement| source.text.get(statement.span.range()).unwrap_or_default();
    let texts: Vec<_> = script.statements.iter().map(|own| (text(own), None)).collect();
    for (position, replacement) in overrides.matching(&source.path, &texts) {
        let statement = &mut script.statements[position];
        if let Some((kind, name)) = defined_by(texts[position].0)
            && is_unparsed(statement)
            && !replacement.definition().is_empty()
        {
            statement.kind = StatementKind::Administration(Box::new(Administration {
                verb: "CREATE".into(),
                object: Some(RelationRef::new(object_name(&name), Span::NONE)),
                defines: Some(kind),
            }));
        }
    }
}

fn object_name(written: &str) -> ObjectName {
    let name = |text: &str| Name { templated: text.contains(['$', '{']), ..Name::new(text) };
    match written.split_once('.') {
        Some((database, own)) => ObjectName::qualified(name(database), name(own)),
        None => ObjectName::bare(name(written)),
    }
}

/// Makes each overridden object need the objects that its text names, and come after them.
pub(super) fn order(manifest: &mut Manifest) {
    if !manifest.objects.iter().any(|object| object.is_overridden) {
        return;
    }
    let words = |sql: &str| sql_text::names(sql).map(|(_, word)| word).collect_vec();
    let ids: FxHashMap<_, u32> =
        manifest.objects.iter().map(|own| words(&own.target)).zip(0..).collect();
    let longest = ids.keys().map(Vec::len).max().unwrap_or_default();
    for (id, object) in (0..).zip(&mut manifest.objects).filter(|(_, own)| own.is_overridden) {
        let words = words(&object.definition);
        let named =
            (1..=longest).flat_map(|length| words.windows(length)).filter_map(|name| ids.get(name));
        object.dependencies.extend(named.filter(|&&other| other != id));
        object.dependencies.sort_unstable();
        object.dependencies.dedup();
    }

    // Depth first from the old order, so that only what must move does. In a circle, it stands.
    let mut pending: Vec<_> = manifest.deploy_order.drain(..).rev().map(|id| (id, false)).collect();
    let mut seen = FxHashSet::default();
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            manifest.deploy_order.push(id);
        } else if seen.insert(id) {
            let needed = manifest.objects[id as usize].dependencies.iter().rev();
            pending.extend([(id, true)].into_iter().chain(needed.map(|&own| (own, false))));
        }
    }
}
