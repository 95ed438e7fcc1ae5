//! Follows one statement through its views, CTEs and derived tables to the base tables.
//!
//! A column of a view is resolved only when something uses it, so a wide view costs no more than
//! the table under it, and filters and column pruning reach the scans as they will on Redshift.

use terashift_bind::types::is_aggregate;
use terashift_ir::{
    Cte, Distribution, Expr, ExprKind, JoinKind, ObjectId, Query, QueryBody, RelationKind,
    RelationRef, Select, SelectItem, SourceId, TableKind, TableRef,
};

use super::values::Term;
use crate::model::{Inputs, Role};
use crate::schema::Schema;

/// Views that read views twice over grow exponentially, so a statement is followed only this far.
const MAX_FRAMES: usize = 1024;
const MAX_DEPTH: usize = 64;
/// Room for this many from the start spares most statements any growth.
const USUAL_TERMS: usize = 32;

/// A block in the making.
#[derive(Default)]
pub(super) struct Draft {
    /// The input of an outer block that this one fills.
    pub fills: Option<usize>,
    pub inputs: Vec<usize>,
    pub groups: Option<Vec<usize>>,
    pub windows: Vec<Vec<usize>>,
    /// It has a HAVING or a QUALIFY.
    pub discards_groups: bool,
}

pub(super) struct DraftInput {
    pub draft: usize,
    pub kind: InputKind,
    pub role: Role,
    pub terms: Vec<usize>,
    /// By position, the terms of the columns that are used. It ends with the last of them.
    pub columns: Vec<Option<usize>>,
    /// The share of rows that pass its conditions on more than a bare column.
    pub kept: f64,
}

pub(super) enum InputKind {
    Table(ObjectId),
    /// The frame of each branch.
    Branches(Vec<usize>),
    Fixed {
        key: Option<u32>,
    },
}

/// One use of a SELECT.
pub(super) struct Frame<'a> {
    pub draft: usize,
    pub items: &'a [SelectItem],
    /// By item, whether it is known to outlive the joins.
    pub is_carried: Vec<bool>,
    pub sources: Vec<(SourceId, Reach)>,
    pub scope: Scope,
}

/// How a source's columns are reached.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Input(usize),
    /// As the select list of a frame of the same block.
    Merged(usize),
}

/// What a query can see outside itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    pub outer: Option<usize>,
    last_cte: Option<usize>,
    depth: usize,
}

pub(super) struct Tracer<'a> {
    pub schema: &'a Schema<'a>,
    /// The first is the statement's own.
    pub drafts: Vec<Draft>,
    pub inputs: Vec<DraftInput>,
    pub frames: Vec<Frame<'a>>,
    pub terms: Vec<Term>,
    pub views: Vec<ObjectId>,
    /// Each with the scope of its own query.
    ctes: Vec<(&'a Cte, Scope)>,
}

impl<'a> Tracer<'a> {
    pub fn new(schema: &'a Schema<'a>) -> Self {
        Tracer {
            schema,
            drafts: vec![Draft::default()],
            inputs: Vec::new(),
            frames: Vec::new(),
            terms: Vec::with_capacity(USUAL_TERMS),
            views: Vec::new(),
            ctes: Vec::new(),
        }
    }

    /// A query of which every column is wanted.
    pub fn result(&mut self, query: &'a Query) {
        let frames = match self.derive(0, query, Scope::default(), Role::Inner) {
            Some(Reach::Merged(frame)) => vec![frame],
            Some(Reach::Input(input)) => self.branches(input).to_vec(),
            None => Vec::new(),
        };
        frames.into_iter().for_each(|frame| self.carry_all(frame));
    }

    pub fn write(&mut self, target: &'a TableRef, others: &'a [TableRef], on: Option<&'a Expr>) {
        let frame = self.open(0, &[], Scope::default());
        self.read_from(frame, std::iter::once(target).chain(others), on, Role::Inner);
    }

    /// Makes `query` an input of the frame's block.
    pub fn subquery(&mut self, frame: usize, query: &'a Query) -> Option<usize> {
        let Frame { draft, scope, .. } = self.frames[frame];
        let scope = self.enter(query, Scope { outer: Some(frame), ..scope })?;
        self.nest(draft, &query.body, scope, Role::Test)
    }

    pub fn branches(&self, input: usize) -> &[usize] {
        match &self.inputs[input].kind {
            InputKind::Branches(frames) => frames,
            InputKind::Table(_) | InputKind::Fixed { .. } => &[],
        }
    }

    fn open(&mut self, draft: usize, items: &'a [SelectItem], scope: Scope) -> usize {
        let is_carried = vec![false; items.len()];
        self.frames.push(Frame { draft, items, is_carried, sources: Vec::new(), scope });
        self.frames.len() - 1
    }

    fn enter(&mut self, query: &'a Query, mut scope: Scope) -> Option<Scope> {
        scope.depth += 1;
        for cte in &query.with {
            self.ctes.push((cte, scope));
            scope.last_cte = Some(self.ctes.len() - 1);
        }
        (scope.depth < MAX_DEPTH && self.frames.len() < MAX_FRAMES).then_some(scope)
    }

    fn derive(
        &mut self,
        draft: usize,
        query: &'a Query,
        scope: Scope,
        role: Role,
    ) -> Option<Reach> {
        let scope = self.enter(query, scope)?;
        match &query.body {
            QueryBody::Select(select) if can_merge(select, role) => {
                Some(Reach::Merged(self.select(draft, select, scope, role)))
            }
            body => self.nest(draft, body, scope, role).map(Reach::Input),
        }
    }

    fn nest(
        &mut self,
        draft: usize,
        body: &'a QueryBody,
        scope: Scope,
        role: Role,
    ) -> Option<usize> {
        let input = self.add_input(draft, InputKind::Branches(Vec::new()), role)?;
        let branch = |select| {
            self.drafts.push(Draft { fills: Some(input), ..Draft::default() });
            self.select(self.drafts.len() - 1, select, scope, Role::Inner)
        };
        let frames = body.selects().into_iter().map(branch).collect();
        self.inputs[input].kind = InputKind::Branches(frames);
        Some(input)
    }

    fn add_input(&mut self, draft: usize, kind: InputKind, role: Role) -> Option<usize> {
        let inputs = &mut self.drafts[draft].inputs;
        (inputs.len() < Inputs::BITS as usize).then(|| {
            inputs.push(self.inputs.len());
            let (terms, columns) =
                (Vec::with_capacity(USUAL_TERMS), Vec::with_capacity(USUAL_TERMS));
            self.inputs.push(DraftInput { draft, kind, role, terms, columns, kept: 1.0 });
            self.inputs.len() - 1
        })
    }

    fn select(&mut self, draft: usize, select: &'a Select, scope: Scope, role: Role) -> usize {
        let frame = self.open(draft, &select.items, scope);
        let is_grouped = is_grouped(select);
        if is_grouped {
            // Before the conditions, since a correlation adds a grouping column.
            self.drafts[draft].groups = Some(Vec::new());
        }
        self.read_from(frame, &select.from, select.filter.as_ref(), role);
        if is_grouped {
            let is_distinct = select.distinct && select.group_by.is_empty();
            let distinct = select.items.iter().filter(|_| is_distinct).map(|item| &item.expr);
            let keys = self.grouping(frame, select.group_by.iter().chain(distinct));
            self.drafts[draft].groups.get_or_insert_default().extend(keys);
        }
        for condition in select.having.iter().chain(&select.qualify) {
            self.drafts[draft].discards_groups = true;
            self.carry(frame, condition);
        }
        frame
    }

    fn read_from(
        &mut self,
        frame: usize,
        tables: impl IntoIterator<Item = &'a TableRef>,
        filter: Option<&'a Expr>,
        role: Role,
    ) {
        let mut conditions = Vec::from_iter(filter);
        tables.into_iter().for_each(|table| self.table(frame, table, role, &mut conditions));
        conditions.into_iter().for_each(|condition| self.condition(frame, condition));
    }

    fn table(&mut self, frame: usize, table: &'a TableRef, role: Role, on: &mut Vec<&'a Expr>) {
        let Frame { draft, scope, .. } = self.frames[frame];
        let reach = match &table.kind {
            TableKind::Join(join) => {
                let is_right = join.steps.first().is_some_and(|step| step.kind == JoinKind::Right);
                self.table(frame, &join.first, if is_right { Role::Optional } else { role }, on);
                for step in &join.steps {
                    let is_optional = matches!(step.kind, JoinKind::Left | JoinKind::Full);
                    self.table(
                        frame,
                        &step.table,
                        if is_optional { Role::Optional } else { role },
                        on,
                    );
                    on.extend(&step.on);
                }
                return;
            }
            TableKind::Named(reference) => self.named(draft, reference, scope, role),
            TableKind::Derived(query) => self.derive(draft, query, scope, role),
            TableKind::Cte(name) => {
                let visible = std::iter::successors(scope.last_cte, |&at| self.ctes[at].1.last_cte);
                let cte = visible.map(|at| self.ctes[at]).find(|(cte, _)| cte.name == *name);
                let deeper = |own| Scope { depth: scope.depth, ..own };
                cte.and_then(|(cte, own)| self.derive(draft, &cte.query, deeper(own), role))
            }
            TableKind::Pivot(_) | TableKind::Unpivot(_) | TableKind::Function(_) => None,
        };
        let unknown =
            || self.add_input(draft, InputKind::Fixed { key: None }, role).map(Reach::Input);
        if let Some(reach) = reach.or_else(unknown) {
            self.frames[frame].sources.push((table.id, reach));
        }
    }

    fn named(
        &mut self,
        draft: usize,
        name: &'a RelationRef,
        scope: Scope,
        role: Role,
    ) -> Option<Reach> {
        let relation = name.relation.as_deref()?;
        let kind = match &relation.kind {
            RelationKind::View { query, .. } => {
                self.views.extend(self.schema.catalog.find(&relation.name));
                return self.derive(
                    draft,
                    query,
                    Scope { depth: scope.depth, ..Scope::default() },
                    role,
                );
            }
            RelationKind::System => return None,
            RelationKind::Table(table) => {
                let origin = relation.columns.as_ref()?.iter().find_map(|column| column.origin);
                match origin.and_then(|origin| self.schema.get(origin.table)) {
                    Some(profile) => InputKind::Table(profile.id),
                    None => InputKind::Fixed { key: mechanical_key(table) },
                }
            }
        };
        self.add_input(draft, kind, role).map(Reach::Input)
    }
}

fn mechanical_key(table: &terashift_ir::Table) -> Option<u32> {
    let Distribution::Key(key) = terashift_convert::table_design(table).distribution else {
        return None;
    };
    table.columns.iter().position(|column| column.name == key).map(|at| at as u32)
}

/// The optional side of an outer join is joined as a whole.
fn can_merge(select: &Select, role: Role) -> bool {
    let is_one_table =
        matches!(&select.from[..], [table] if !matches!(table.kind, TableKind::Join(_)));
    (role == Role::Inner || is_one_table) && select.qualify.is_none() && !is_grouped(select)
}

/// Without GROUP BY, either every item that is not a constant aggregates, or none does.
pub(crate) fn is_grouped(select: &Select) -> bool {
    let aggregates = |expr: &Expr| expr.any(|part| part.as_call().is_some_and(is_aggregate));
    let mut items =
        select.items.iter().filter(|item| !matches!(item.expr.kind, ExprKind::Literal(_)));
    select.distinct
        || !select.group_by.is_empty()
        || items.next().is_some_and(|item| aggregates(&item.expr))
}
