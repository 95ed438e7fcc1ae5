use itertools::Itertools;
use rand::rngs::StdRng;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use terashift_ir::{ColumnOrigin, Distribution};

use super::*;
use crate::Cluster;
use crate::model::{Block, Class, Estimator, Input, Layout, Link, Role, Scan, Source};

const CLUSTER: Cluster = Cluster { nodes: 4, slices_per_node: 4 };
const KEYS: u32 = 3;

/// Tables of very different sizes, and queries that join two to four of them on random columns.
struct RandomSchema {
    candidates: Vec<Candidates>,
    blocks: Vec<(Block, f64)>,
    meetings: Vec<Meeting>,
}

impl RandomSchema {
    fn new(seed: u64, tables: usize, queries: usize) -> RandomSchema {
        let random = &mut StdRng::seed_from_u64(seed);
        let rows = (0..tables).map(|_| 10_f64.powf(random.random_range(5.0..9.0))).collect_vec();
        let candidates = rows.iter().map(|&rows| {
            let choice = |layout, price| Choice { distribution: Distribution::Even, layout, price };
            let keys = (0..KEYS).map(|key| choice(Layout::Key(key), f64::from(key)));
            let replica = (rows < 1e6).then(|| choice(Layout::Everywhere, rows * 300.0));
            Candidates { choices: keys.chain(replica).collect(), ..Candidates::default() }
        });
        let mut schema = RandomSchema {
            candidates: candidates.collect(),
            blocks: Vec::new(),
            meetings: Vec::new(),
        };
        (0..queries).for_each(|_| schema.add_query(&rows, random));
        schema
    }

    fn add_query(&mut self, rows: &[f64], random: &mut StdRng) {
        let width = random.random_range(2..=4);
        let tables = sample(random, rows.len(), width).into_vec();
        let (mut links, mut classes) = (vec![Vec::new(); width], Vec::new());
        for input in 1..width {
            let pair = [random.random_range(0..input), input];
            let class = classes.len() as u8;
            let columns = pair.map(|side| {
                let position = random.random_range(0..KEYS);
                links[side].push(Link { from: position, class });
                ColumnOrigin { table: ObjectId(tables[side] as u32), position }
            });
            self.meetings.push(Meeting {
                columns: columns.into_iter().sorted().collect(),
                join_runs: 1.0,
                weight: 1.0,
            });
            let distinct = rows[tables[pair[0]]].min(rows[tables[pair[1]]]) as u64;
            classes.push(Class {
                inputs: 1 << pair[0] | 1 << pair[1],
                width: 4,
                distinct,
                is_carried: false,
            });
        }
        let input = |(&table, links): (&usize, Vec<Link>)| Input {
            role: Role::Inner,
            rows: (rows[table] * random.random_range(0.1..1.0)) as u64,
            unfiltered_rows: rows[table] as u64,
            width: random.random_range(0..40),
            classes: links.iter().fold(0, |all, link| all | 1 << link.class),
            source: Source::Table(Scan {
                table: ObjectId(table as u32),
                links,
                filters: Vec::new(),
                width: 0,
            }),
        };
        let inputs = tables.iter().zip(links).map(input).collect();
        self.blocks.push((
            Block { inputs, classes, regroupings: Vec::new() },
            random.random_range(1.0..100.0),
        ));
    }

    fn demands(&self) -> Vec<Demand<'_>> {
        self.blocks.iter().map(|(block, runs)| Demand::new(block, *runs, CLUSTER)).collect()
    }

    fn solve(&self, exact_combinations: f64) -> Solution {
        let (candidates, meetings) = (&self.candidates, &self.meetings);
        Problem { candidates, demands: &self.demands(), meetings }.solve_up_to(exact_combinations)
    }

    fn cost(&self, picks: &[usize]) -> f64 {
        let choice = |table: usize| &self.candidates[table].choices[picks[table]];
        let moved = |(block, runs): &(Block, f64)| {
            let layout = |table: ObjectId| choice(table.0 as usize).layout;
            runs * Estimator::new(CLUSTER, layout, |_| {}).bytes_moved(block)
        };
        (0..picks.len()).map(|table| choice(table).price).chain(self.blocks.iter().map(moved)).sum()
    }
}

#[test]
fn small_schemas_get_what_exhaustive_search_finds() {
    for seed in 0..60 {
        let schema = RandomSchema::new(seed, 5, 6);
        let designs =
            schema.candidates.iter().map(|table| 0..table.choices.len()).multi_cartesian_product();
        let least = designs.map(|picks| schema.cost(&picks)).fold(f64::MAX, f64::min);
        let solution = schema.solve(MAX_EXACT_COMBINATIONS);
        let found = schema.cost(&solution.picks);
        assert!(
            solution.is_exact && found <= least * (1.0 + 1e-9),
            "seed {seed}: {found} for {least}"
        );
    }
}

#[test]
fn the_heuristic_alone_comes_close_to_the_best() {
    let excess = |seed| {
        let schema = RandomSchema::new(seed, 10, 20);
        let (heuristic, best) = (schema.solve(0.0), schema.solve(f64::MAX));
        assert!(!heuristic.is_exact);
        schema.cost(&heuristic.picks) / schema.cost(&best.picks) - 1.0
    };
    let excesses = (0..40).map(excess).collect_vec();
    let (mean, worst) =
        (excesses.iter().sum::<f64>() / 40.0, excesses.iter().copied().fold(0.0, f64::max));
    println!(
        "mean {mean:.4}, worst {worst:.4}, best in {}",
        excesses.iter().filter(|&&over| over < 1e-9).count()
    );
    assert!(mean < 0.02 && worst < 0.25, "{excesses:?}");
}
