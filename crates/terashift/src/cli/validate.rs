//! `terashift validate`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};
use terashift::{Evidence, Manifest, Result};
use terashift_review::{Level, Validation, Verdict, VerdictCounts};

use super::progress::Meter;
use super::{Exit, Format, counted, print, print_json, say};

/// The JSON has them all.
const SHOWN: usize = 10;

/// Deploy and run a conversion on the engine
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  terashift validate out\n  terashift validate out --data samples/ --expect exports/\n  terashift validate out --target postgres://user@host:5439/dev"
)]
pub(super) struct Args {
    /// The output folder of `convert`
    out: PathBuf,
    /// Load these CSV or Parquet samples, each named after a table
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Compare tables and views with these exports from Teradata, each named after one
    #[arg(long, value_name = "DIR")]
    expect: Option<PathBuf>,
    /// Also check on this cluster, in scratch schemas; the password may be in PGPASSWORD
    #[arg(long, value_name = "URL")]
    target: Option<String>,
    /// Only this database, source folder or object, with all that it needs
    #[arg(long, value_name = "NAME")]
    select: Vec<String>,
    /// Show every failure and root cause
    #[arg(short, long)]
    verbose: bool,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// A validation, as the commands print it.
pub(super) struct Shown {
    pub text: String,
    pub json: Value,
    pub is_clean: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let evidence = Evidence {
            data: self.data,
            expect: self.expect,
            target: self.target,
            select: self.select,
        };
        let shown =
            validate(&self.out, &terashift::read_manifest(&self.out)?, &evidence, self.verbose)?;
        match self.format {
            Format::Text => print(&shown.text)?,
            Format::Json => print_json(&shown.json)?,
        }
        Ok(Exit::clean_if(shown.is_clean))
    }
}

pub(super) fn validate(
    out: &Path,
    manifest: &Manifest,
    evidence: &Evidence,
    verbose: bool,
) -> Result<Shown> {
    let meter = Meter::new();
    let validation = terashift::validate(out, manifest, evidence, &meter)?;
    meter.finish();
    if evidence.select.is_empty()
        && let Err(error) = terashift::save_validation(out, &validation)
    {
        say(&format!("warning: the reports will lack these results: {error}\n"));
    }

    let failures = failures(out, manifest, &validation);
    let causes = validation
        .files
        .iter()
        .flatten()
        .filter(|verdict| verdict.level == Level::Blocked)
        .filter_map(|verdict| verdict.reason.as_deref());
    let causes = causes
        .counts()
        .into_iter()
        .sorted_by_key(|&(cause, count)| (Reverse(count), cause))
        .collect_vec();
    let limit = if verbose { usize::MAX } else { SHOWN };
    for failure in failures.iter().take(limit) {
        let Verdict { level, reason, sqlstate, .. } = failure.verdict;
        let state = sqlstate.as_ref().map(|state| format!(" ({state})")).unwrap_or_default();
        let source =
            failure.source.as_ref().map(|source| format!("\n  from {source}")).unwrap_or_default();
        say(&format!(
            "{}: {level}{state}: {}{source}\n",
            failure.place,
            reason.as_deref().unwrap_or_default()
        ));
    }
    causes.iter().take(limit).for_each(|(cause, count)| {
        say(&format!("blocked: {}, because {cause}\n", counted(*count, "statement")))
    });
    let hidden = failures.len().saturating_sub(limit) + causes.len().saturating_sub(limit);
    if hidden > 0 {
        say(&format!("{hidden} more not shown; --verbose shows all.\n"));
    }

    let (statements, objects): (_, VerdictCounts) =
        (validation.statement_counts(), validation.objects.iter().collect());
    let levels = manifest.objects.iter().zip(&validation.objects);
    let json = json!({
        "statements": statements,
        "objects": objects,
        "failures": failures,
        "measurement": validation.measurement,
        "matched": validation.matched.iter().map(|&id| &manifest.objects[id as usize].name).collect_vec(),
        "target": validation.target,
        "root_causes": causes.iter().map(|(cause, count)| json!({"cause": cause, "statements": count})).collect_vec(),
        "levels": levels.map(|(object, verdict)| (object.name.as_str(), json!(verdict))).collect::<Value>(),
    });
    let mut text = table(statements, objects);
    if evidence.expect.is_some() {
        text += &format!(
            "{} returned the expected rows.\n",
            counted(validation.matched.len(), "object")
        );
    }
    if let Some(target) = validation.target {
        text += &format!(
            "The target checked {}; {} could not be sent to it.\n",
            counted(target.sent, "Redshift statement"),
            target.withheld
        );
    }
    text.extend(validation.measurement.as_ref().map(super::measurement::text));
    Ok(Shown { text, json, is_clean: validation.is_clean() })
}

#[derive(serde::Serialize)]
struct Failure<'a> {
    /// The Redshift file and line.
    place: String,
    /// The Teradata file and line.
    source: Option<String>,
    #[serde(flatten)]
    verdict: &'a Verdict,
}

fn failures<'a>(out: &Path, manifest: &Manifest, validation: &'a Validation) -> Vec<Failure<'a>> {
    let problems = validation.problems.iter().map(|problem| Failure {
        place: problem.place.clone(),
        source: None,
        verdict: &problem.verdict,
    });
    let statements = manifest
        .statements()
        .zip(validation.files.iter().flatten())
        .filter(|(_, verdict)| verdict.level > Level::Blocked);
    let statements = statements.map(|((file, statement), verdict)| Failure {
        place: format!(
            "{}:{}",
            out.join("sql").join(&file.path).display(),
            verdict.line.unwrap_or(statement.output_lines.0)
        ),
        source: Some(format!("{}:{}", file.path, statement.source_lines.0)),
        verdict,
    });
    problems.chain(statements).collect()
}

fn table(statements: VerdictCounts, objects: VerdictCounts) -> String {
    let mut text =
        String::from("Validated on terashift's engine, which is a model of Redshift.\n\n");
    text += "               total   passed rejected  blocked unsupported\n";
    for (label, VerdictCounts { total, passed, rejected, blocked, unsupported, .. }) in
        [("statements", statements), ("objects", objects)]
    {
        text += &format!(
            "{label:<11}{total:>9}{passed:>9}{rejected:>9}{blocked:>9}{unsupported:>12}\n"
        );
    }
    let VerdictCounts { executed_with_rows, executed, checked, .. } = statements;
    text + &format!(
        "\nPassed statements: {executed_with_rows} executed with rows, {executed} executed and saw none, {checked} checked statically.\n"
    )
}
