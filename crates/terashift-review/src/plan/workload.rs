//! Automatic workload management: queues, priorities, short query acceleration and monitoring rules.

use serde_json::{Value, json};
use terashift_ir::figures::number;
use terashift_ir::tuning::{LoadBand, QueryGroup};

use super::{Facts, Item, NO_INVENTORY, PlanScript, Section, percent};

/// Short query acceleration is advised once this part of the runs is short.
const SHORT_SHARE: f64 = 0.05;
/// The thresholds of Redshift's own rule templates.
const NESTED_LOOP_ROWS: u64 = 100;
const SPILLED_BLOCKS: u64 = 100_000;
/// What the configuration takes besides its query groups.
const FIXED_CHARACTERS: usize = 2000;

pub(super) fn section(facts: &Facts) -> Section {
    let mut section = Section { title: "Workload management", ..Section::default() };
    let all_runs = facts.logged_runs();
    if all_runs == 0.0 {
        section
            .collect
            .push(format!("The query log, without which no queues are advised. {NO_INVENTORY}."));
        return section;
    }
    let short_rows = facts.figures.assume.short_query_rows;
    let share = |test: &dyn Fn(&LoadBand) -> bool| {
        let bands = facts.tuning.load.iter().filter(|band| test(band));
        bands.map(|band| band.runs as f64).sum::<f64>() / all_runs
    };
    let writes = share(&|band| band.writes);
    let short = share(&|band| !band.writes && band.rows_kept as f64 <= short_rows);
    let mut evidence = vec![format!(
        "Of {} logged runs, {} write and {} are short reads.",
        number(all_runs),
        percent(writes),
        percent(short)
    )];
    let groups = fitting_groups(facts);
    let left_out = facts.tuning.query_groups.len() - groups.len();
    let mut queues = job_queues(facts, groups, writes, short, &mut evidence);
    queues.push(default_queue(facts, &mut evidence));

    let is_accelerated = short >= SHORT_SHARE;
    let names: Vec<_> = queues.iter().filter_map(|queue| queue["name"].as_str()).collect();
    let switch = if is_accelerated { "on" } else { "off" };
    let summary = format!("{}, with short query acceleration {switch}", names.join(", "));
    queues.push(json!({"short_query_queue": is_accelerated}));
    let configuration = Value::from(queues);
    section.items.push(Item {
        name: "Automatic WLM".into(),
        summary,
        scripts: vec![PlanScript { path: "wlm.json".into(), text: format!("{configuration}\n") }],
        figures: json!({"wlm_json_configuration": configuration}),
        evidence,
        assumptions: vec![
            format!(
                "A read is short if its filters keep at most {} rows (assume.short_query_rows), and acceleration pays from {} of the runs.",
                number(short_rows),
                percent(SHORT_SHARE)
            ),
            "The users that run loads join the user group loads.".into(),
            "Nested loops and spills are only logged, at the thresholds of Redshift's rule templates.".into(),
        ],
    });
    if left_out > 0 {
        section.collect.push(format!(
            "Wildcards for {left_out} query groups, which the configuration has no room for."
        ));
    }
    section
}

/// The query groups that the configuration has room for.
fn fitting_groups<'a>(facts: &Facts<'a>) -> &'a [QueryGroup] {
    let mut room = facts.figures.quotas.queues_characters.saturating_sub(FIXED_CHARACTERS);
    let groups = &facts.tuning.query_groups;
    let fitting = groups.iter().take_while(|group| {
        let left = room.checked_sub(json!(group.name).to_string().len() + 1);
        left.inspect(|left| room = *left).is_some()
    });
    &groups[..fitting.count()]
}

/// `writes` and `short` are shares of the logged runs.
fn job_queues(
    facts: &Facts,
    groups: &[QueryGroup],
    writes: f64,
    short: f64,
    evidence: &mut Vec<String>,
) -> Vec<Value> {
    let [loading, reporting] = [true, false].map(|writes| {
        let own = groups.iter().filter(|group| group.writes == writes);
        own.map(|group| group.name.as_str()).collect::<Vec<_>>()
    });
    let mut queues = Vec::new();
    if writes > 0.0
        || facts.tuning.tables.iter().any(|table| table.is_written)
        || !loading.is_empty()
    {
        // Where they are most of the work, they would starve the rest.
        let priority = if writes > 0.5 { "normal" } else { "high" };
        queues.push(queue("loads", priority, &loading, &["loads"]));
        evidence.push(format!(
            "Jobs write to tables, so the user group loads and their query groups ({}) get a queue of {priority} priority.",
            loading.len()
        ));
    }
    if !reporting.is_empty() {
        let priority = if short > 0.5 { "high" } else { "normal" };
        queues.push(queue("reports", priority, &reporting, &[]));
        evidence.push(format!(
            "The query groups of jobs that only read ({}) get a queue of {priority} priority.",
            reporting.len()
        ));
    }
    queues
}

/// It holds the monitoring rules.
fn default_queue(facts: &Facts, evidence: &mut Vec<String>) -> Value {
    let mut rules = vec![
        rule("nested_loop", "nested_loop_join_row_count", NESTED_LOOP_ROWS, "log"),
        rule("spill", "query_temp_blocks_to_disk", SPILLED_BLOCKS, "log"),
    ];
    let reads = facts.tuning.load.iter().filter(|band| !band.writes);
    if let Some(largest) = reads.map(|band| band.rows_read).max() {
        let limit = largest.saturating_mul(2);
        let mut demote = rule("large_scan", "scan_row_count", limit, "change_query_priority");
        demote["value"] = "lowest".into();
        rules.push(demote);
        evidence.push(format!(
            "No logged read scans more than {} rows, so one that scans twice that gets the lowest priority.",
            number(largest as f64)
        ));
    }
    let mut default = queue("Default queue", "normal", &[], &[]);
    default["rules"] = rules.into();
    default
}

fn queue(name: &str, priority: &str, query_groups: &[&str], user_groups: &[&str]) -> Value {
    json!({
        "name": name,
        "auto_wlm": true,
        "queue_type": "auto",
        "priority": priority,
        "query_group": query_groups,
        "user_group": user_groups,
    })
}

fn rule(name: &str, metric: &str, limit: u64, action: &str) -> Value {
    json!({
        "rule_name": name,
        "predicate": [{"metric_name": metric, "operator": ">", "value": limit}],
        "action": action,
    })
}
