//! Plans a block as an MPP planner would for a given design, and counts the bytes that change nodes.
//!
//! Planning under each design, rather than weighing table pairs, sees what pairs cannot: that a
//! fact table which has been redistributed for one join has lost its key for the next.

use terashift_ir::ObjectId;

use super::{Block, Classes, Input, Inputs, Link, Regrouping, Role, Source, members};
use crate::Cluster;

/// Where a table's rows are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    Scattered,
    Everywhere,
    /// Hashed on a table's column; or, within a block, on a class.
    Key(u32),
}

/// A join of two sets of inputs, on the classes `keys`.
pub(crate) struct Step<'b> {
    pub block: &'b Block,
    pub left: Inputs,
    pub right: Inputs,
    pub keys: Classes,
    /// Of the side with fewer.
    pub fewer_rows: f64,
    pub bytes: f64,
}

pub(crate) struct Estimator<L, O> {
    cluster: Cluster,
    layout: L,
    observe: O,
    moved: f64,
}

/// Some of a block's inputs, joined.
#[derive(Clone, Copy)]
struct Part {
    inputs: Inputs,
    classes: Classes,
    role: Role,
    rows: f64,
    /// Of its largest input, before filters.
    base_rows: f64,
    /// Without the classes.
    width: f64,
    bytes: f64,
    layout: Layout,
}

impl<L: Fn(ObjectId) -> Layout, O: FnMut(Step)> Estimator<L, O> {
    pub fn new(cluster: Cluster, layout: L, observe: O) -> Self {
        Estimator { cluster, layout, observe, moved: 0.0 }
    }

    pub fn bytes_moved(mut self, block: &Block) -> f64 {
        self.block(block);
        self.moved
    }

    pub fn rows(mut self, block: &Block) -> f64 {
        self.block(block).0
    }

    fn block(&mut self, block: &Block) -> (f64, Layout) {
        let mut result = match &block.inputs[..] {
            [] => return (1.0, Layout::Everywhere),
            [only] => self.input(block, 0, only),
            _ => self.joined(block),
        };
        block.regroupings.iter().for_each(|regrouping| self.regroup(&mut result, regrouping));
        (result.rows, result.layout)
    }

    fn joined(&mut self, block: &Block) -> Part {
        let inputs = block.inputs.iter().enumerate();
        let mut parts: Vec<_> = inputs.map(|(at, input)| self.input(block, at, input)).collect();
        while let Some((left, right, joined, bytes)) = self.next_join(block, &parts) {
            let (a, b) = (parts[left], parts.remove(right));
            let (keys, fewer_rows) = (a.classes & b.classes, a.rows.min(b.rows));
            (self.observe)(Step {
                block,
                left: a.inputs,
                right: b.inputs,
                keys,
                fewer_rows,
                bytes,
            });
            parts[left] = joined;
            self.moved += bytes;
        }
        parts[0]
    }

    fn input(&mut self, block: &Block, at: usize, input: &Input) -> Part {
        let layout = match &input.source {
            Source::Table(scan) => through((self.layout)(scan.table), &scan.links),
            Source::Fixed(key) => key.map_or(Layout::Scattered, |class| Layout::Key(class.into())),
            Source::Branches(branches) => {
                let layouts =
                    branches.iter().map(|(block, links)| through(self.block(block).1, links));
                let united = layouts.reduce(|a, b| if a == b { a } else { Layout::Scattered });
                united.unwrap_or(Layout::Everywhere)
            }
        };
        sized(
            block,
            Part {
                inputs: 1 << at,
                classes: input.classes,
                role: input.role,
                rows: input.rows as f64,
                base_rows: input.unfiltered_rows as f64,
                width: input.width.into(),
                bytes: 0.0,
                layout,
            },
        )
    }

    /// The join that moves least and multiplies rows least. Products come last.
    fn next_join(&self, block: &Block, parts: &[Part]) -> Option<(usize, usize, Part, f64)> {
        let mut best: Option<(f64, _)> = None;
        for (left, a) in parts.iter().enumerate() {
            for (right, b) in parts.iter().enumerate().skip(left + 1) {
                if a.classes & b.classes == 0 || a.role != Role::Inner && b.role != Role::Inner {
                    continue;
                }
                let (joined, moved) = self.join(block, a, b);
                let growth = (joined.bytes - a.bytes - b.bytes).max(0.0);
                if moved == 0.0 && joined.rows <= a.rows.max(b.rows) {
                    return Some((left, right, joined, moved));
                } else if best.is_none_or(|(least, _)| moved + growth < least) {
                    best = Some((moved + growth, (left, right, joined, moved)));
                }
            }
        }
        best.map(|(_, join)| join).or_else(|| {
            let (joined, moved) = self.join(block, parts.first()?, parts.get(1)?);
            Some((0, 1, joined, moved))
        })
    }

    fn join(&self, block: &Block, a: &Part, b: &Part) -> (Part, f64) {
        // From here on, if either side is only probed, it is `b`.
        let (a, b) = if a.role == Role::Inner { (a, b) } else { (b, a) };
        let keys = a.classes & b.classes;
        let distinct = || members(keys).map(|class| block.classes[class].distinct as f64);
        // The columns of a composite key together have no more values than their table has rows.
        let most = distinct().fold(a.base_rows.min(b.base_rows), f64::max);
        let pairs = a.rows * b.rows / distinct().product::<f64>().min(most).max(1.0);
        let (moved, layout) = self.bring_together(a, b, keys);
        let joined = Part {
            inputs: a.inputs | b.inputs,
            classes: a.classes | b.classes,
            role: a.role,
            rows: match b.role {
                Role::Inner => pairs.clamp(1.0, MAX_ROWS),
                Role::Optional => pairs.max(a.rows).min(MAX_ROWS),
                Role::Test => pairs.min(a.rows).max(1.0),
            },
            base_rows: a.base_rows.max(b.base_rows),
            width: if b.role == Role::Test { a.width } else { a.width + b.width },
            bytes: 0.0,
            layout,
        };
        (sized(block, joined), moved)
    }

    fn bring_together(&self, a: &Part, b: &Part, keys: Classes) -> (f64, Layout) {
        // An outer join or a test must see each of `a`'s rows on exactly one slice.
        let may_copy_a = b.role == Role::Inner;
        let is_aligned = |part: &Part| is_hashed_on(part.layout, keys);
        match (a.layout, b.layout) {
            (layout, Layout::Everywhere) => return (0.0, layout),
            (Layout::Everywhere, layout) if may_copy_a => return (0.0, layout),
            (Layout::Everywhere, _) => return (self.redistributed(b.bytes), Layout::Scattered),
            (ours, theirs) if ours == theirs && is_aligned(a) => return (0.0, ours),
            _ => {}
        }
        let copies = self.cluster.other_nodes();
        let ways = [
            is_aligned(a).then(|| (self.redistributed(b.bytes), a.layout)),
            is_aligned(b).then(|| (self.redistributed(a.bytes), b.layout)),
            may_copy_a.then_some((a.bytes * copies, b.layout)),
            (keys != 0).then(|| (self.redistributed(a.bytes + b.bytes), hashed(keys))),
        ];
        let cheaper =
            |best: (f64, Layout), way: (f64, Layout)| if way.0 < best.0 { way } else { best };
        ways.into_iter().flatten().fold((b.bytes * copies, a.layout), cheaper)
    }

    fn regroup(&mut self, part: &mut Part, regrouping: &Regrouping) {
        let width = part.bytes / part.rows;
        let groups = regrouping.groups.map_or(part.rows, |groups| part.rows.min(groups as f64));
        if part.layout != Layout::Everywhere && !is_hashed_on(part.layout, regrouping.classes) {
            // Each slice sends one row for each group that it has seen.
            let sent = part.rows.min(groups * self.cluster.slices());
            self.moved += self.redistributed(sent * width);
            part.layout = hashed(regrouping.classes);
        }
        (part.rows, part.bytes) = (groups, groups * width);
    }

    /// Some rows hash to the node that they are already on.
    fn redistributed(&self, bytes: f64) -> f64 {
        let others = self.cluster.other_nodes();
        bytes * others / (others + 1.0)
    }
}

/// Keeps products of products finite.
const MAX_ROWS: f64 = 1e15;

fn sized(block: &Block, part: Part) -> Part {
    let classes = members(part.classes).map(|class| block.classes[class]);
    let needed = classes.filter(|class| class.is_carried || class.inputs & !part.inputs != 0);
    let width = part.width + needed.map(|class| f64::from(class.width)).sum::<f64>();
    Part { bytes: part.rows * width, ..part }
}

fn through(layout: Layout, links: &[Link]) -> Layout {
    let Layout::Key(key) = layout else { return layout };
    let link = links.iter().find(|link| link.from == key);
    link.map_or(Layout::Scattered, |link| Layout::Key(link.class.into()))
}

fn is_hashed_on(layout: Layout, classes: Classes) -> bool {
    matches!(layout, Layout::Key(class) if classes >> class & 1 == 1)
}

/// A hash of several columns lines up with no table's key.
fn hashed(classes: Classes) -> Layout {
    if classes.is_power_of_two() {
        Layout::Key(classes.trailing_zeros())
    } else {
        Layout::Scattered
    }
}
