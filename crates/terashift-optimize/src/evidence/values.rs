//! Resolves expressions to the inputs' columns, and records what a statement does with each.

use terashift_ir::{Binding, DataType, Expr, ExprKind};

use super::restriction::Restriction;
use super::tracer::{InputKind, Reach, Tracer};

/// A value of one input's rows.
pub(super) struct Term {
    pub input: usize,
    /// Absent for a computed value, which hashes like no column.
    pub column: Option<u32>,
    pub ty: DataType,
    /// The same value in the input's branches, where it is a plain column there.
    pub inner: Vec<usize>,
    /// A term that it equals, on the way to its class's first; or itself.
    pub equals: usize,
    /// Rows are joined or grouped on it.
    pub is_key: bool,
    /// It is joined, here or in a block around.
    pub is_joined: bool,
    /// It outlives the joins.
    pub is_carried: bool,
    pub restriction: Restriction,
}

/// Where a column reference leads.
enum Target {
    Column { input: usize, position: u32 },
    Item { frame: usize, item: u32 },
}

impl<'a> Tracer<'a> {
    /// The term that `expr` is, if it is a column, under any number of names.
    pub fn term(&mut self, frame: usize, expr: &Expr) -> Option<usize> {
        let (mut frame, mut expr) = (frame, expr);
        loop {
            if let ExprKind::Cast(cast) = &expr.kind
                && expr.ty.data.is_numeric()
                && hash_alike(cast.operand.ty.data, expr.ty.data)
            {
                expr = &cast.operand;
                continue;
            }
            match self.target(frame, expr)? {
                Target::Column { input, position } => {
                    return Some(self.column(input, position, expr.ty.data));
                }
                Target::Item { frame: inner, item } => {
                    (frame, expr) = (inner, &self.frames[inner].items.get(item as usize)?.expr);
                }
            }
        }
    }

    /// The term that `expr` is, or else a computed one beside the first column that it reads.
    pub fn term_or_computed(&mut self, frame: usize, expr: &Expr) -> Option<usize> {
        self.term(frame, expr).or_else(|| {
            let input = self.first_input(frame, expr)?;
            Some(self.add_term(input, None, expr.ty.data, Vec::new()))
        })
    }

    pub fn first_input<'e>(&'e self, mut frame: usize, mut expr: &'e Expr) -> Option<usize> {
        loop {
            let mut found = None;
            expr.any(|part| {
                found = self.target(frame, part);
                found.is_some()
            });
            match found? {
                Target::Column { input, .. } => return Some(input),
                Target::Item { frame: inner, item } => {
                    (frame, expr) = (inner, &self.frames[inner].items.get(item as usize)?.expr);
                }
            }
        }
    }

    pub fn column(&mut self, input: usize, position: u32, ty: DataType) -> usize {
        let at = position as usize;
        if let Some(&Some(known)) = self.inputs[input].columns.get(at) {
            return known;
        }
        let mut inner = Vec::new();
        for branch in 0..self.branches(input).len() {
            let frame = self.branches(input)[branch];
            let item = self.frames[frame].items.get(at);
            inner.extend(item.and_then(|item| self.term(frame, &item.expr)));
        }
        let term = self.add_term(input, Some(position), ty, inner);
        let columns = &mut self.inputs[input].columns;
        columns.resize(columns.len().max(at + 1), None);
        columns[at] = Some(term);
        term
    }

    pub fn add_term(
        &mut self,
        input: usize,
        column: Option<u32>,
        ty: DataType,
        inner: Vec<usize>,
    ) -> usize {
        let id = self.terms.len();
        self.inputs[input].terms.push(id);
        self.terms.push(Term {
            input,
            column,
            ty,
            inner,
            equals: id,
            is_key: false,
            is_joined: false,
            is_carried: false,
            restriction: Restriction::default(),
        });
        id
    }

    pub fn equate(&mut self, mut a: usize, mut b: usize) {
        // In a correlation, the later block is the inner one.
        while self.draft_of(a) != self.draft_of(b) {
            let inner = if self.draft_of(a) > self.draft_of(b) { &mut a } else { &mut b };
            let Some(lifted) = self.lift(*inner) else { return };
            *inner = lifted;
        }
        self.use_as_key(a, true);
        self.use_as_key(b, true);
        let (a, b) = (self.first_equal(a), self.first_equal(b));
        self.terms[a.max(b)].equals = a.min(b);
    }

    pub fn first_equal(&self, mut term: usize) -> usize {
        while self.terms[term].equals != term {
            term = self.terms[term].equals;
        }
        term
    }

    /// The terms of a GROUP BY or a PARTITION BY.
    pub fn grouping<'e>(
        &mut self,
        frame: usize,
        keys: impl Iterator<Item = &'e Expr>,
    ) -> Vec<usize> {
        let draft = self.frames[frame].draft;
        let term = |key| {
            let term =
                self.term_or_computed(frame, key).filter(|&term| self.draft_of(term) == draft)?;
            self.use_as_key(term, false);
            self.carry_term(term);
            Some(term)
        };
        keys.filter_map(term).collect()
    }

    pub fn carry_all(&mut self, frame: usize) {
        (0..self.frames[frame].items.len() as u32).for_each(|item| self.carry_item(frame, item));
    }

    /// Marks the columns that `expr` reads as needed after the joins, and traces its subqueries.
    pub fn carry(&mut self, frame: usize, expr: &'a Expr) {
        // Most items are bare columns, which need no walk.
        if expr.as_column().is_some() {
            return self.carry_part(frame, expr);
        }
        expr.any(|part| {
            self.carry_part(frame, part);
            false
        });
        self.subqueries(frame, expr);
    }

    fn carry_part(&mut self, frame: usize, part: &Expr) {
        match self.target(frame, part) {
            Some(Target::Column { input, position }) => {
                let term = self.column(input, position, part.ty.data);
                self.carry_term(term);
            }
            Some(Target::Item { frame, item }) => self.carry_item(frame, item),
            None => {
                if let Some(window) = part.as_call().and_then(|call| call.window.as_ref()) {
                    self.window(frame, &window.partition_by);
                }
            }
        }
    }

    fn window(&mut self, frame: usize, partition: &[Expr]) {
        let keys = self.grouping(frame, partition.iter());
        let windows = &mut self.drafts[self.frames[frame].draft].windows;
        if !keys.is_empty() && !windows.contains(&keys) {
            windows.push(keys);
        }
    }

    pub fn carry_item(&mut self, frame: usize, item: u32) {
        if let Some(selected) = self.frames[frame].items.get(item as usize)
            && !std::mem::replace(&mut self.frames[frame].is_carried[item as usize], true)
        {
            self.carry(frame, &selected.expr);
        }
    }

    fn carry_term(&mut self, term: usize) {
        self.terms[term].is_carried = true;
        self.carry_inside(term);
    }

    /// What an input gives, its branches must keep.
    fn carry_inside(&mut self, term: usize) {
        if let Term { input, column: Some(position), .. } = self.terms[term] {
            for branch in 0..self.branches(input).len() {
                self.carry_item(self.branches(input)[branch], position);
            }
        }
    }

    fn use_as_key(&mut self, term: usize, is_joined: bool) {
        let own = &mut self.terms[term];
        if !own.is_key || is_joined && !own.is_joined {
            (own.is_key, own.is_joined) = (true, is_joined);
            self.carry_inside(term);
            self.terms[term]
                .inner
                .clone()
                .into_iter()
                .for_each(|inner| self.use_as_key(inner, is_joined));
        }
    }

    pub fn draft_of(&self, term: usize) -> usize {
        self.inputs[self.terms[term].input].draft
    }

    /// Makes a subquery give a value to the block around it, as a planner does to decorrelate it.
    fn lift(&mut self, term: usize) -> Option<usize> {
        let draft = self.draft_of(term);
        let input = self.drafts[draft].fills?;
        self.carry_term(term);
        self.drafts[draft].groups.iter_mut().for_each(|groups| groups.push(term));
        Some(self.add_term(input, None, self.terms[term].ty, vec![term]))
    }

    fn target(&self, frame: usize, expr: &Expr) -> Option<Target> {
        let binding = match &expr.kind {
            ExprKind::Column(column) => column.binding,
            ExprKind::Ordinal(n) => return Some(Target::Item { frame, item: n.checked_sub(1)? }),
            _ => return None,
        };
        let (source, position, origin) = match binding {
            Binding::Alias { item, depth: 0 } => return Some(Target::Item { frame, item }),
            Binding::Source { source, position, origin, .. } => (source, position, origin),
            Binding::Alias { .. } | Binding::Unresolved => return None,
        };
        let mut frames = std::iter::successors(Some(frame), |&at| self.frames[at].scope.outer);
        let own = |at: usize| self.frames[at].sources.iter().find(|(id, _)| *id == source);
        Some(match frames.find_map(own)?.1 {
            Reach::Merged(frame) => Target::Item { frame, item: position? },
            Reach::Input(input) => match self.inputs[input].kind {
                // A script's own version of a table may have its columns in other places.
                InputKind::Table(_) => Target::Column { input, position: origin?.position },
                InputKind::Branches(_) => Target::Column { input, position: position? },
                // The columns of a table that the repository lacks all count as one.
                InputKind::Fixed { .. } => {
                    Target::Column { input, position: position.unwrap_or(0) }
                }
            },
        })
    }
}

/// Whether equal values of these types fall on the same slice.
pub(super) fn hash_alike(a: DataType, b: DataType) -> bool {
    match (a.digits(), b.digits()) {
        (Some((_, ours)), Some((_, theirs))) => ours == theirs,
        _ => a.is_text() && b.is_text() || std::mem::discriminant(&a) == std::mem::discriminant(&b),
    }
}
