//! Puts the manifest together from the converted files.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use terashift_ir::Text;
use terashift_review::{FORMAT_VERSION, Inputs, Manifest, RuleRecord, UnparsedObject};

use super::file::ConvertedFile;
use super::needs::Needs;
use super::{Shared, hand_written, objects};
use crate::overrides::Overrides;
use crate::{Project, Source, gate};

/// Takes the records and definitions out of `files`.
pub(super) fn assemble(
    project: &Project,
    sources: &[Source],
    files: &mut [ConvertedFile],
    needs: &Needs,
    shared: &Shared,
) -> Manifest {
    let mut manifest = Manifest {
        format_version: FORMAT_VERSION,
        terashift_version: env!("CARGO_PKG_VERSION").to_owned(),
        inputs: inputs(project),
        objects: objects::records(files, shared),
        deploy_order: shared.catalog.deploy_order().iter().map(|id| id.0).collect(),
        files: files.iter_mut().map(|file| std::mem::take(&mut file.record)).collect(),
        schemas: needs.schemas().map(terashift_redshift::print_name).collect(),
        effort_rates: project.config.effort,
        ..Manifest::default()
    };
    hand_written::order(&mut manifest);
    manifest.rules = rules_in(&manifest);
    manifest.unused_overrides = unused_overrides(&manifest, shared.overrides);
    let texts = sources.iter().map(|source| source.text.as_str());
    manifest.unparsed_objects = UnparsedObject::all_in(&manifest, texts);
    gate::excuse(&mut manifest, sources, &project.config.waive, project.baseline.as_ref());
    manifest
}

fn inputs(project: &Project) -> Inputs {
    let config = &project.config;
    Inputs {
        configuration_hash: project.config_hash.clone(),
        inventory_hash: project.inventory_hash.clone(),
        optimized: !project.request.no_optimize,
        mode: config.mode,
        nodes: config.cluster.nodes(),
        slices_per_node: config.cluster.slices_per_node(),
        placeholder_patterns: config.parse_options().placeholders,
        plan: config.plan.clone(),
        placeholder_values: config.placeholders.values.clone(),
    }
}

fn rules_in(manifest: &Manifest) -> BTreeMap<Text, RuleRecord> {
    let mut rules = BTreeMap::new();
    for (_, finding) in manifest.findings() {
        if !rules.contains_key(&finding.rule)
            && let Some(rule) = terashift_convert::rule(&finding.rule)
        {
            let record = RuleRecord {
                title: rule.title.clone(),
                remedy: rule.remedy.clone().unwrap_or_default(),
            };
            rules.insert(finding.rule.clone(), record);
        }
    }
    rules
}

fn unused_overrides(manifest: &Manifest, overrides: &Overrides) -> Vec<String> {
    let used =
        manifest.statements().filter_map(|(_, statement)| statement.override_file.as_deref());
    let used: FxHashSet<_> = used.collect();
    overrides.file_names().filter(|name| !used.contains(name)).sorted().map(str::to_owned).collect()
}
