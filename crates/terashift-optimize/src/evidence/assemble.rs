//! Turns a traced statement into blocks, with estimates of their rows and widths.

use itertools::{Itertools, izip};

use super::restriction::Restriction;
use super::tracer::{InputKind, Tracer};
use crate::Cluster;
use crate::model::{
    Block, Class, Classes, Estimator, Filter, Input, Layout, Link, Regrouping, Scan, Source,
    members,
};
use crate::schema::{ASSUMED_ROWS, Profile, typical_width};

/// For a grouping column without statistics. Few groups move little, so a guess decides nothing.
const ASSUMED_GROUPS: u64 = 20;
const KEPT_BY_HAVING: f64 = 0.25;

struct Assembler<'t, 'a> {
    tracer: &'t Tracer<'a>,
    /// By term.
    class_of: Vec<Option<u8>>,
}

impl Tracer<'_> {
    /// The statement's block.
    pub fn assemble(&self) -> Block {
        Assembler { tracer: self, class_of: vec![None; self.terms.len()] }.block(0)
    }

    /// How many rows the block of a draft gives.
    pub fn rows(&self, draft: usize, block: &Block) -> f64 {
        let any_cluster = Cluster { nodes: 1, slices_per_node: 1 };
        let rows = Estimator::new(any_cluster, |_| Layout::Everywhere, |_| {}).rows(block);
        rows * if self.drafts[draft].discards_groups { KEPT_BY_HAVING } else { 1.0 }
    }

    fn base_column(&self, term: usize) -> Option<(&Profile<'_>, u32)> {
        let term = &self.terms[term];
        match self.inputs[term.input].kind {
            InputKind::Table(table) => Some((&self.schema[table], term.column?)),
            InputKind::Branches(_) | InputKind::Fixed { .. } => None,
        }
    }

    fn distinct(&self, term: usize) -> Option<f64> {
        match self.base_column(term) {
            Some((table, column)) => table.distinct(column),
            None => {
                self.terms[term].inner.iter().filter_map(|&t| self.distinct(t)).reduce(f64::max)
            }
        }
    }

    fn width(&self, term: usize) -> f64 {
        let declared = || typical_width(self.terms[term].ty);
        self.base_column(term).map_or_else(declared, |(table, column)| table.width(column))
    }
}

impl Assembler<'_, '_> {
    fn block(&mut self, draft: usize) -> Block {
        let draft = &self.tracer.drafts[draft];
        let restrictions = self.number_classes(&draft.inputs);
        let inputs: Vec<_> = draft.inputs.iter().map(|&id| self.input(id, &restrictions)).collect();
        let classes = self.describe_classes(&draft.inputs, &inputs, &restrictions);
        let grouping = draft.groups.iter().map(|keys| {
            let keys = self.classes(keys);
            Regrouping { classes: keys, groups: Some(group_count(keys, &inputs, &classes)) }
        });
        let windows = draft
            .windows
            .iter()
            .map(|keys| Regrouping { classes: self.classes(keys), groups: None });
        let regroupings = grouping.chain(windows).collect();
        Block { inputs, classes, regroupings }
    }

    /// Returns each class's restriction, since what holds for one member holds for all.
    fn number_classes(&mut self, inputs: &[usize]) -> Vec<Restriction> {
        let tracer = self.tracer;
        let mut restrictions: Vec<Restriction> = Vec::new();
        let terms = inputs.iter().flat_map(|&input| &tracer.inputs[input].terms);
        for &term in terms.filter(|&&term| tracer.terms[term].is_key) {
            let first = tracer.first_equal(term);
            if self.class_of[first].is_none() && restrictions.len() < Classes::BITS as usize {
                self.class_of[first] = Some(restrictions.len() as u8);
                restrictions.push(Restriction::default());
            }
            self.class_of[term] = self.class_of[first];
            if let Some(class) = self.class_of[term].map(usize::from) {
                restrictions[class] = restrictions[class].and(tracer.terms[term].restriction);
            }
        }
        restrictions
    }

    fn describe_classes(
        &self,
        ids: &[usize],
        inputs: &[Input],
        restrictions: &[Restriction],
    ) -> Vec<Class> {
        let tracer = self.tracer;
        let mut classes = vec![Class::default(); restrictions.len()];
        // By class: the fewest values of any member, and the most that any has after its filters.
        let mut counted = vec![None::<(f64, f64)>; restrictions.len()];
        let mut is_joined = vec![false; restrictions.len()];
        for (at, &input) in ids.iter().enumerate() {
            for &id in &tracer.inputs[input].terms {
                let Some(number) = self.class_of[id].map(usize::from) else { continue };
                let (class, term) = (&mut classes[number], &tracer.terms[id]);
                if let Some(distinct) = tracer.distinct(id) {
                    let allowed = distinct
                        * restrictions[number].kept(term.ty, Some(distinct)).unwrap_or(1.0);
                    let (fewest, most) = counted[number].get_or_insert((allowed, 0.0));
                    (*fewest, *most) =
                        (fewest.min(allowed), most.max(allowed.min(inputs[at].rows as f64)));
                }
                is_joined[number] |= term.is_joined;
                class.inputs |= 1 << at;
                class.width = class.width.max(tracer.width(id) as u32);
                class.is_carried |= term.is_carried;
            }
        }
        for (class, counted, is_joined) in izip!(&mut classes, counted, is_joined) {
            // Failing statistics, a join is from a foreign key to the smaller table.
            let smallest = members(class.inputs.into()).map(|at| inputs[at].unfiltered_rows).min();
            let assumed = smallest.filter(|_| is_joined).unwrap_or(ASSUMED_GROUPS);
            // A filter on a dimension picks values that the facts use, as one on a calendar does.
            class.distinct =
                counted.map_or(assumed, |(fewest, most)| fewest.max(most).ceil() as u64);
        }
        classes
    }

    fn input(&mut self, id: usize, restrictions: &[Restriction]) -> Input {
        let tracer = self.tracer;
        let input = &tracer.inputs[id];
        let (mut kept, mut filters) = (input.kept, Vec::new());
        let (mut width, mut read_width) = (0.0, 0.0);
        for &id in &input.terms {
            let (term, class, own_width) = (&tracer.terms[id], self.class_of[id], tracer.width(id));
            read_width += own_width;
            if term.is_carried && class.is_none() {
                width += own_width;
            }
            let restriction =
                class.map_or(&term.restriction, |class| &restrictions[usize::from(class)]);
            if restriction.is_any()
                && let Some(share) = restriction.kept(term.ty, tracer.distinct(id))
            {
                kept *= share;
                filters.extend(term.column.map(|column| Filter {
                    column,
                    percent_kept: (share * 100.0).round() as u8,
                    is_range: restriction.is_range(),
                    is_cast: restriction.is_cast,
                }));
            }
        }
        let mut keys = input
            .terms
            .iter()
            .filter_map(|&id| Some((tracer.terms[id].column?, self.class_of[id]?)));
        let (source, rows) = match &input.kind {
            &InputKind::Table(table) => {
                let links = keys.map(|(from, class)| Link { from, class }).collect();
                let scan = Scan { table, links, filters, width: read_width as u32 };
                (Source::Table(scan), tracer.schema[table].rows)
            }
            InputKind::Fixed { key } => {
                let class = keys.find(|(column, _)| Some(*column) == *key);
                (Source::Fixed(class.map(|(_, class)| class)), ASSUMED_ROWS)
            }
            InputKind::Branches(frames) => self.branches(id, frames),
        };
        Input {
            source,
            role: input.role,
            rows: rounded(rows * kept),
            unfiltered_rows: rows.max(1.0) as u64,
            width: width as u32,
            classes: self.classes(&input.terms),
        }
    }

    fn branches(&mut self, input: usize, frames: &[usize]) -> (Source, f64) {
        let tracer = self.tracer;
        let drafts: Vec<_> = frames.iter().map(|&frame| tracer.frames[frame].draft).collect();
        let (mut branches, mut rows) = (Vec::new(), 0.0);
        for &draft in &drafts {
            let block = self.block(draft);
            rows += tracer.rows(draft, &block);
            branches.push((block, Vec::new()));
        }
        for &term in &tracer.inputs[input].terms {
            for &inner in &tracer.terms[term].inner {
                let branch = drafts.binary_search(&tracer.draft_of(inner));
                if let (Ok(branch), Some(from), Some(class)) =
                    (branch, self.class_of[inner], self.class_of[term])
                {
                    branches[branch].1.push(Link { from: from.into(), class });
                }
            }
        }
        (Source::Branches(branches), rows)
    }

    fn classes(&self, terms: &[usize]) -> Classes {
        terms.iter().filter_map(|&term| self.class_of[term]).fold(0, |all, class| all | 1 << class)
    }
}

/// One input's columns together have no more values than it has rows.
fn group_count(mut keys: Classes, inputs: &[Input], classes: &[Class]) -> u64 {
    let of_input = |input: &Input| {
        let own = members(keys & input.classes).map(|class| classes[class].distinct as f64);
        keys &= !input.classes;
        own.product::<f64>().min(input.rows as f64)
    };
    inputs.iter().sorted_by_key(|input| input.rows).map(of_input).product::<f64>() as u64
}

/// To four significant bits, so that near-equal ranges make one pattern.
fn rounded(rows: f64) -> u64 {
    let rows = rows.max(1.0);
    let unit = (rows.log2().floor() - 3.0).max(0.0).exp2();
    ((rows / unit).round() * unit) as u64
}
