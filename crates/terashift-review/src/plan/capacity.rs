//! What to buy: an RA3 shape or a Serverless base capacity, and the quotas in the way.

use serde_json::json;
use terashift_ir::ObjectKind;
use terashift_ir::figures::bytes;

use super::settings::{Figures, NodeType};
use super::storage;
use super::{Facts, Item, NO_INVENTORY, Section, percent};

const HOURS_A_MONTH: f64 = 730.0;

/// What any shape must hold.
struct Need {
    storage_bytes: f64,
    memory_bytes: f64,
    tables: usize,
    evidence: Vec<String>,
    assumptions: Vec<String>,
}

pub(super) fn section(facts: &Facts) -> Section {
    let mut section = Section { title: "Capacity", ..Section::default() };
    let figures = &facts.figures;
    let tables = count(facts, &[ObjectKind::Table, ObjectKind::JoinIndex]);
    if facts.tables.is_empty() {
        section
            .collect
            .push(format!("Table sizes, without which no shape is advised. {NO_INVENTORY}."));
    } else {
        let storage = storage::estimate(facts);
        let memory_bytes = storage.bytes_in_use * figures.assume.memory_share;
        let in_use = if facts.logged_runs() > 0.0 {
            "The query log shows that tables other than the cold ones take"
        } else {
            "With no query log, every table counts as in use. They take"
        };
        let need = Need {
            storage_bytes: storage.bytes,
            memory_bytes,
            tables,
            evidence: vec![format!("{in_use} {}.", bytes(storage.bytes_in_use))],
            assumptions: vec![format!(
                "Memory should hold {} of that, which is {} (assume.memory_share).",
                percent(figures.assume.memory_share),
                bytes(memory_bytes)
            )],
        };
        section.items = vec![storage.item, provisioned(&need, figures), serverless(&need, figures)];
        section.collect = storage.collect;
        section.collect.push(
            "Run times and concurrency, from a trial of this shape under the peak workload.".into(),
        );
    }
    section.items.push(quotas(facts, tables));
    section
}

fn count(facts: &Facts, kinds: &[ObjectKind]) -> usize {
    facts.manifest.objects.iter().filter(|object| kinds.contains(&object.kind)).count()
}

fn provisioned(need: &Need, figures: &Figures) -> Item {
    let nodes_of = |node: &NodeType| {
        let for_memory = need.memory_bytes / (node.memory_gb * 1e9);
        let for_storage = need.storage_bytes / (node.storage_tb * 1e12);
        let nodes = (for_memory.max(for_storage).ceil() as u32).max(node.min_nodes);
        (nodes <= node.max_nodes && need.tables <= node.tables).then_some(f64::from(nodes))
    };
    let shapes =
        figures.nodes.iter().filter_map(|(name, node)| Some((name, nodes_of(node)?, node)));
    let cheapest = shapes.min_by(|a, b| (a.1 * a.2.hourly).total_cmp(&(b.1 * b.2.hourly)));
    let mut item = need.item("RA3 cluster");
    let Some((name, nodes, node)) = cheapest else {
        item.summary = "no one cluster is large enough; divide the estate".into();
        return item;
    };
    let compute = nodes * node.hourly * HOURS_A_MONTH;
    let discount = figures.assume.reserved_discount;
    item.summary = format!("{nodes} {name} nodes");
    item.figures = json!({"node_type": name, "nodes": nodes as u32});
    item.evidence.push(format!(
        "It is the cheapest shape with that memory, the storage and room for {} tables. A node has {} GB.",
        need.tables, node.memory_gb
    ));
    item.assumptions.push(format!(
        "A node costs ${} an hour, all month; the low figure takes off {} for a reservation (assume.reserved_discount).",
        node.hourly,
        percent(discount)
    ));
    need.priced(item, compute * (1.0 - discount), compute, figures)
}

fn serverless(need: &Need, figures: &Figures) -> Item {
    let (limits, rate) = (&figures.serverless, figures.rates.rpu_hour);
    let is_large = need.storage_bytes > limits.large_tb * 1e12;
    let least = if is_large { limits.large_rpus } else { limits.min_rpus };
    let step = f64::from(limits.step_rpus.get());
    let wanted = (need.memory_bytes / (limits.rpu_memory_gb * 1e9) / step).ceil() * step;
    let rpus = wanted.max(least.into());
    let mut item = need.item("Serverless");
    if rpus > limits.max_rpus.into() {
        item.summary = format!("no base capacity up to {} RPUs is large enough", limits.max_rpus);
        return item;
    }
    let busy_hours = figures.assume.busy_hours.min(HOURS_A_MONTH);
    item.summary = format!("a base capacity of {rpus} RPUs");
    item.figures = json!({"base_rpus": rpus as u32});
    item.evidence.push(format!(
        "An RPU has {} GB, and the least capacity for this storage is {least}.",
        limits.rpu_memory_gb
    ));
    item.assumptions.push(format!(
        "An RPU costs ${rate} an hour, for between {busy_hours} hours (assume.busy_hours) and all month. Scaling above the base costs more."
    ));
    need.priced(item, rpus * rate * busy_hours, rpus * rate * HOURS_A_MONTH, figures)
}

impl Need {
    fn item(&self, name: &str) -> Item {
        let (evidence, assumptions) = (self.evidence.clone(), self.assumptions.clone());
        Item { name: name.into(), evidence, assumptions, ..Item::default() }
    }

    /// Adds the monthly range: that of compute, with storage.
    fn priced(&self, mut item: Item, low: f64, high: f64, figures: &Figures) -> Item {
        let rate = figures.rates.storage_gb_month;
        let [low, high] =
            [low, high].map(|compute| (compute + self.storage_bytes / 1e9 * rate).round() as u64);
        item.summary += &format!(", ${low} to ${high} a month");
        item.figures["monthly_usd"] = json!({"low": low, "high": high});
        item.assumptions.push(format!("The range includes storage, at ${rate} a GB a month."));
        item
    }
}

fn quotas(facts: &Facts, tables: usize) -> Item {
    let Figures { nodes, quotas, .. } = &facts.figures;
    let (schemas, procedures) =
        (facts.manifest.schemas.len(), count(facts, &[ObjectKind::Procedure, ObjectKind::Macro]));
    let by_node =
        nodes.iter().map(|(name, node)| (format!("tables on {name}"), tables, node.tables));
    let others = [
        ("schemas in a database".to_owned(), schemas, quotas.schemas),
        ("procedures in a database".to_owned(), procedures, quotas.procedures),
    ];
    let passed: Vec<_> = by_node.chain(others).filter(|(_, count, limit)| count > limit).collect();
    let described = passed
        .iter()
        .map(|(what, count, limit)| format!("{count} {what}, where {limit} are allowed"));
    let listed = passed
        .iter()
        .map(|(what, count, limit)| json!({"quota": what, "count": count, "limit": limit}));
    Item {
        name: "Quotas".into(),
        summary: if passed.is_empty() {
            "none is passed".into()
        } else {
            described.collect::<Vec<_>>().join("; ")
        },
        figures: json!({"passed": listed.collect::<Vec<_>>()}),
        evidence: vec![format!(
            "The repository's tables and materialized views number {tables}, its schemas {schemas}, and its procedures and macros {procedures}."
        )],
        assumptions: vec!["Temporary tables, which also count while they exist, are few.".into()],
        ..Item::default()
    }
}
