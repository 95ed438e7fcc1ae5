//! Checks the engine against TPC-H's published answers, and times it beside stock DataFusion.
//!
//! `cargo run --release -p terashift --example tpch -- --help`

#[path = "../../../tests/tpch/stock.rs"]
mod stock;
#[path = "../../../tests/tpch/mod.rs"]
mod tpch;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use cpu_time::ProcessTime;
use itertools::Itertools;
use terashift_engine::{Engine, Options, Session};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    /// The published answers are checked at 1
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Each query's time is the least of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Run only these queries
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u8).range(1..=22))]
    queries: Vec<u8>,
    /// Leave out stock DataFusion, as when measuring memory
    #[arg(long)]
    alone: bool,
    /// Print each query's plan
    #[arg(long)]
    explain: bool,
    /// Only write the tables and queries to this folder, for benchmarks/tpch_duckdb.py
    #[arg(long)]
    export: Option<PathBuf>,
}

/// In milliseconds.
#[derive(Clone, Copy, Default)]
struct Time {
    cpu: f64,
    elapsed: f64,
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    if let Some(folder) = &arguments.export {
        return export(folder, arguments.scale);
    }
    let mut session = Engine::new(Options::default()).session();
    tpch::create(&mut session);
    tpch::load(&mut session, arguments.scale);
    let stock = (!arguments.alone).then(|| stock::Stock::load(arguments.scale));

    println!("query  engine CPU   elapsed   stock CPU   elapsed (ms)");
    let mut totals = [Time::default(); 2];
    for number in
        (1..=22).filter(|number| arguments.queries.is_empty() || arguments.queries.contains(number))
    {
        let number = usize::from(number);
        let rows = tpch::run(&mut session, number).result.unwrap_or_default().rows;
        if let Some(stock) = &stock {
            assert_eq!(tpch::difference(&rows, &stock.run(number)), None, "query {number}");
        }
        if arguments.scale == 1.0 {
            assert_eq!(difference_from_published(number, rows), None, "query {number}");
        }
        let ours = least(arguments.runs, || drop(tpch::run(&mut session, number)));
        let theirs = stock.as_ref().map(|stock| least(arguments.runs, || drop(stock.run(number))));
        let times = [ours, theirs.unwrap_or_default()];
        print_row(&number.to_string(), times);
        for (total, time) in totals.iter_mut().zip(times) {
            *total = Time { cpu: total.cpu + time.cpu, elapsed: total.elapsed + time.elapsed };
        }
        if arguments.explain {
            explain(&mut session, number);
        }
    }
    print_row("total", totals);
    Ok(())
}

fn least(runs: u32, mut work: impl FnMut()) -> Time {
    let times = (0..runs).map(|_| {
        let (cpu, clock) = (ProcessTime::now(), Instant::now());
        work();
        Time {
            cpu: cpu.elapsed().as_secs_f64() * 1e3,
            elapsed: clock.elapsed().as_secs_f64() * 1e3,
        }
    });
    times
        .reduce(|a, b| Time { cpu: a.cpu.min(b.cpu), elapsed: a.elapsed.min(b.elapsed) })
        .unwrap_or_default()
}

fn print_row(label: &str, times: [Time; 2]) {
    println!(
        "{label:>5}{}",
        times.iter().map(|time| format!("{:12.0}{:10.0}", time.cpu, time.elapsed)).join("")
    );
}

/// Allows for two flaws in the answers that `tpchgen` carries, where stock DataFusion is the check.
fn difference_from_published(number: usize, mut rows: Vec<tpch::Row>) -> Option<String> {
    let answer = tpchgen::q_and_a::answers_sf1::answer(number as i32).unwrap_or_default();
    // Query 17's answer is three cents off the exact quotient.
    let answer = if number == 17 { answer.replace(".02", ".05") } else { answer.to_owned() };
    // Query 11's keys have lost their last two digits.
    for key in rows.iter_mut().filter(|_| number == 11).filter_map(|row| row[0].as_mut()) {
        key.truncate(key.len().saturating_sub(2));
    }
    let row = |line: &str| line.split('|').map(|cell| Some(cell.to_owned())).collect();
    tpch::difference(&rows, &answer.trim().lines().skip(1).map(row).collect_vec())
}

fn explain(session: &mut Session, number: usize) {
    for sql in tpch::statements(number) {
        let sql = if sql.starts_with("select") { format!("EXPLAIN {sql}") } else { sql };
        let lines = session.execute(&sql).unwrap().result.unwrap_or_default().rows;
        lines.into_iter().flatten().flatten().for_each(|line| println!("{line}"));
    }
}

fn export(folder: &Path, scale: f64) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("schema.sql"), tpch::definitions().join(";\n"))?;
    for number in 1..=22 {
        fs::write(folder.join(format!("{number}.sql")), tpch::statements(number).join(";\n"))?;
    }
    for (table, _) in tpch::TABLES {
        let mut file = BufWriter::new(File::create(folder.join(format!("{table}.tbl")))?);
        tpch::lines(table, scale).try_for_each(|line| writeln!(file, "{line}"))?;
        file.flush()?;
    }
    Ok(())
}
