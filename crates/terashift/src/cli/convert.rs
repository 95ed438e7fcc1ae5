//! `terashift convert`.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;
use terashift::{Error, Project, Request, Result, Summary};
use terashift_review::StatusCounts;

use super::progress::Meter;
use super::{Exit, Format, counted, diagnostics, print, print_json, say};

/// Convert Teradata files or folders to Redshift
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terashift convert warehouse/ -o out --validate
  terashift convert ddl/ --inventory inventory.json -o out --format json
  terashift convert - < query.sql")]
pub(super) struct Args {
    /// Files or folders, or `-` to convert standard input to standard output
    #[arg(required = true, value_name = "SRC")]
    sources: Vec<PathBuf>,
    /// The output folder
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT")]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Then deploy and run the output on the engine
    #[cfg(feature = "engine")]
    #[arg(long, requires = "out", conflicts_with = "check")]
    validate: bool,
    /// Write nothing, and fail if OUT is not what would be written
    #[arg(long, requires = "out")]
    check: bool,
    /// Accept today's findings, so that from now on only new ones fail
    #[arg(long, requires = "out", conflicts_with = "check")]
    write_baseline: bool,
    /// Also write a dbt-redshift project, in OUT/dbt
    #[arg(long, value_enum, requires = "out")]
    emit: Option<Emit>,
    /// Show every finding, notes included
    #[arg(short, long)]
    verbose: bool,
    /// Report how long each stage took
    #[arg(long)]
    timings: bool,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    Dbt,
}

/// The options of every command that converts sources.
#[derive(clap::Args)]
pub(super) struct Settings {
    /// The configuration [default: terashift.toml at the top of SRC]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Sizes, statistics and workload [default: inventory.json at the top of SRC]
    #[arg(long, value_name = "FILE")]
    inventory: Option<PathBuf>,
    /// Findings that are not to fail [default: terashift-baseline.json at the top of SRC]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Keep the mechanical pass's distribution and sort keys
    #[arg(long)]
    no_optimize: bool,
}

impl Settings {
    pub fn request(&self, sources: &[PathBuf]) -> Request {
        Request {
            sources: sources.to_vec(),
            config: self.config.clone(),
            inventory: self.inventory.clone(),
            baseline: self.baseline.clone(),
            no_optimize: self.no_optimize,
            ..Request::default()
        }
    }
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let reads_input = self.sources.iter().any(|source| source == Path::new("-"));
        match &self.out {
            Some(out) if !reads_input => self.convert_files(out),
            None if reads_input && self.sources.len() == 1 => self.convert_input(),
            None if !reads_input => {
                Err(Error::Refused("name an output folder with `-o OUT`".into()))
            }
            _ => Err(Error::Refused(
                "`-` converts one script to standard output, and takes no other source and no `-o`"
                    .into(),
            )),
        }
    }

    fn baseline_path(&self) -> Result<PathBuf> {
        let beside = || {
            Some(self.sources.iter().find(|source| source.is_dir())?.join(terashift::BASELINE_FILE))
        };
        self.settings
            .baseline
            .clone()
            .or_else(beside)
            .ok_or_else(|| Error::Refused("name the baseline with `--baseline FILE`".into()))
    }

    fn convert_input(&self) -> Result<Exit> {
        let script = Project::open(self.settings.request(&[]))?
            .convert_script("stdin", io::stdin().lock())?;
        diagnostics::show(&script.conversion, self.verbose);
        let summary = script.conversion.summary();
        match self.format {
            Format::Text => print(&script.sql)?,
            Format::Json => {
                let mut json = json!(summary);
                json["findings"] = script
                    .conversion
                    .manifest
                    .findings()
                    .map(|(_, finding)| json!(finding))
                    .collect();
                json["sql"] = script.sql.into();
                print_json(&json)?;
            }
        }
        Ok(Exit::clean_if(summary.is_clean()))
    }

    fn convert_files(&self, out: &Path) -> Result<Exit> {
        terashift::check_apart(out, &self.sources)?;
        let mut request = self.settings.request(&self.sources);
        request.emits_dbt = self.emit == Some(Emit::Dbt);
        let new_baseline = self.write_baseline.then(|| self.baseline_path()).transpose()?;
        request.baseline.take_if(|path| self.write_baseline && !path.exists());
        let project = Project::open(request)?;
        let meter = Meter::new();
        let mut conversion = project.convert(&meter)?;
        if let Some(path) = new_baseline {
            conversion.write_baseline(&path)?;
        }
        let stale = if self.check {
            conversion.stale_files(out)?
        } else {
            conversion.write(out, &meter).map(|()| Vec::new())?
        };
        let timings = meter.finish();

        diagnostics::show(&conversion, self.verbose);
        let summary = conversion.summary();
        let mut json = json!(summary);
        if self.timings {
            json["seconds"] =
                timings.iter().map(|(stage, time)| (*stage, time.as_secs_f64())).collect();
            timings.iter().for_each(|(stage, time)| say(&format!("{stage:>10} {time:>10.1?}\n")));
        }
        #[cfg_attr(not(feature = "engine"), expect(unused_mut))]
        let (mut text, mut is_clean) =
            (summary_text(&summary), summary.is_clean() && stale.is_empty());
        text += &if self.check { staleness_text(&stale, out) } else { paths_text(&summary, out) };
        if self.check {
            json["stale"] = stale.into();
        } else if self.emit == Some(Emit::Dbt) {
            text += &format!("dbt:     {}\n", out.join("dbt").display());
        }
        #[cfg(feature = "engine")]
        if self.validate {
            let validation = super::validate::validate(
                out,
                &conversion.manifest,
                &Default::default(),
                self.verbose,
            )?;
            text += &format!("\n{}", validation.text);
            json["validation"] = validation.json;
            is_clean &= validation.is_clean;
        }
        match self.format {
            Format::Text => print(&text)?,
            Format::Json => print_json(&json)?,
        }
        // The process is about to end, and freeing every record first would only delay that.
        std::mem::forget(conversion);
        Ok(Exit::clean_if(is_clean))
    }
}

fn summary_text(summary: &Summary) -> String {
    let mut text = format!("Converted {}", counted(summary.files, "file"));
    if summary.skipped_files > 0 {
        text += &format!(", and skipped {} with no Teradata", summary.skipped_files);
    }
    text += ".\n\n               total    ready   review   manual unparsed\n";
    for (label, counts) in [("statements", summary.statements), ("objects", summary.objects)] {
        let StatusCounts { total, ready, review, manual, unparsed } = counts;
        text += &format!("{label:<11}{total:>9}{ready:>9}{review:>9}{manual:>9}{unparsed:>9}\n");
    }
    if summary.excused_findings > 0 {
        text += &format!(
            "\n{} waived or in the baseline; {} new.\n",
            counted(summary.excused_findings, "finding"),
            summary.failing_findings
        );
    }
    text
}

fn staleness_text(stale: &[String], out: &Path) -> String {
    const LISTED: usize = 20;
    if stale.is_empty() {
        return format!("\n{} is up to date.\n", out.display());
    }
    let lines: String = stale.iter().take(LISTED).map(|path| format!("  {path}\n")).collect();
    format!(
        "\n{} is stale in {}; convert again:\n{lines}",
        out.display(),
        counted(stale.len(), "file")
    )
}

fn paths_text(summary: &Summary, out: &Path) -> String {
    let left_out = match summary.objects_left_out {
        0 => String::new(),
        count => format!(" ({} left out)", counted(count, "object")),
    };
    let path = |name: &str| out.join(name).display().to_string();
    format!(
        "\nFiles:   {}\nDeploy:  {}{left_out}\nReport:  {}\n",
        path("sql"),
        path("deploy.sql"),
        path(terashift::REPORT_PAGE)
    )
}
