//! Binds routines, their variables and the calls to them.

use std::sync::Arc;

use terashift_ir::{
    Block, CallRoutine, Children, CreateRoutine, DataType, DropObject, DropRoutine, Dynamic, Expr,
    Hole, HolePlace, Name, ObjectKind, ParameterMode, Query, RelationRef, Shape, Signature, Span,
    Statement, StatusVariable, Step, Type, Variable, Visitor, Walk,
};

use crate::binder::Binder;
use crate::catalog::Entry;
use crate::types;

impl Binder<'_> {
    /// The signature as callers see it: qualified and typed.
    pub fn signature(&mut self, signature: &mut Signature) -> Arc<Signature> {
        self.qualify(&mut signature.name);
        signature.effects.written.iter_mut().for_each(|table| self.qualify(table));
        for mut name in std::mem::take(&mut signature.effects.macros) {
            let callee = self.routine(&mut name, Span::NONE);
            let returned = callee.map_or(0, |callee| callee.effects.result_sets);
            signature.effects.result_sets = signature.effects.result_sets.saturating_add(returned);
        }
        let parameters = signature.parameters.iter_mut().map(|parameter| &mut parameter.definition);
        for definition in parameters.chain(&mut signature.returns) {
            definition.ty = types::declared(&definition.declared, self.options.mode);
            self.parts(definition);
        }
        Arc::new(signature.clone())
    }

    /// What the body creates or drops changes nothing for the script until the routine runs. Its
    /// volatile tables stay known, since a caller may read them.
    pub fn create_routine(&mut self, create: &mut CreateRoutine) {
        let signature = self.signature(&mut create.signature);
        let earlier =
            self.overlay.insert(signature.name.clone(), Entry::Routine(signature.clone()));
        if let Some(Entry::Routine(earlier)) = earlier {
            create.replaced = Some(earlier);
        }
        let has_ddl = signature.effects.may_commit;
        let outside = has_ddl
            .then(|| (self.overlay.clone(), self.volatile.clone(), self.default_database.clone()));
        let outer_variables = self.variables.len();
        if signature.kind == ObjectKind::Procedure {
            self.variables.extend(
                StatusVariable::ALL.iter().map(|status| (status.name().into(), status.ty())),
            );
        }
        let parameters = signature.parameters.iter().map(|parameter| &parameter.definition);
        self.variables.extend(
            parameters.map(|parameter| (parameter.name.clone().into(), parameter.ty.clone())),
        );
        self.statements(&mut create.body);
        self.variables.truncate(outer_variables);
        if let Some((overlay, volatile, default_database)) = outside {
            (self.overlay, self.default_database) = (overlay, default_database);
            self.volatile.extend(volatile);
        }
    }

    pub fn call(&mut self, call: &mut CallRoutine) {
        if self.catalog.is_some() {
            self.qualify(&mut call.name);
            call.routine = self.routine(&mut call.name, call.span);
            if call.routine.is_none() && !crate::system::is_system(&call.name) {
                self.note_missing(&call.name, call.span);
            }
        }
        for table in call.routine.iter().flat_map(|routine| &routine.effects.written) {
            let mut table = RelationRef::new(table.clone(), call.span);
            self.optional_relation(&mut table);
            call.written.push(table);
        }
        let is_in_routine = !self.variables.is_empty();
        for (position, argument) in call.args.iter_mut().enumerate() {
            let is_output = |value: &mut Expr| match &call.routine {
                Some(routine) => {
                    routine.parameters.get(position).is_some_and(|p| p.mode == ParameterMode::Out)
                }
                None => !call.is_macro && value.column_name().is_some(),
            };
            argument.value.take_if(|value| !is_in_routine && is_output(value));
            self.parts(argument);
        }
    }

    pub fn drop_routine(&mut self, drop: &mut DropObject) -> Step {
        self.qualify(&mut drop.name.name);
        let routine = self.routine(&mut drop.name.name, drop.name.span);
        self.overlay.remove(&drop.name.name);
        Step::DropRoutine(DropRoutine { name: drop.name.clone(), routine, header: None })
    }

    fn statements(&mut self, statements: &mut [Statement]) {
        statements.iter_mut().for_each(|statement| self.statement(statement));
    }

    pub fn step(&mut self, step: &mut Step) {
        let outer_variables = self.variables.len();
        match step {
            Step::Block(block) => self.block(block),
            Step::If { branches, otherwise } => {
                for branch in branches {
                    self.expr(&mut branch.condition);
                    self.statements(&mut branch.body);
                }
                self.statements(otherwise);
            }
            Step::Loop { condition, body, .. } => {
                self.parts(condition);
                self.statements(body);
            }
            Step::For { record, query, body, .. } => {
                self.query(query);
                self.declare_fields(record, query, body);
                self.statements(body);
            }
            Step::Dynamic(dynamic) => self.dynamic(dynamic),
            _ => self.parts(step),
        }
        self.variables.truncate(outer_variables);
    }

    fn block(&mut self, block: &mut Block) {
        for variable in &mut block.variables {
            variable.ty = types::declared(&variable.declared, self.options.mode);
            self.parts(variable);
            for record in [None].into_iter().chain(block.label.clone().map(Some)) {
                self.variables
                    .push((Variable { record, name: variable.name.clone() }, variable.ty.clone()));
            }
        }
        self.statements(&mut block.body);
        block.handlers.iter_mut().for_each(|handler| self.statement(&mut handler.action));
    }

    /// Where a star hides the query's columns, each field that the body names is taken on trust.
    fn declare_fields(&mut self, record: &Name, query: &Query, body: &[Statement]) {
        let field = |name: &Name| Variable { record: Some(record.clone()), name: name.clone() };
        if let Some(columns) = &query.columns {
            return self
                .variables
                .extend(columns.iter().map(|column| (field(&column.name), column.ty.clone())));
        }
        for used in read_in(body) {
            if used.record.as_ref() == Some(record) {
                self.variables.push((used, Type::default()));
            }
        }
    }

    fn dynamic(&mut self, dynamic: &mut Dynamic) {
        self.expr(&mut dynamic.text);
        for Shape { text, holes, statement } in &mut dynamic.shapes {
            self.expr(text);
            self.parts(holes);
            let marked = read_in(std::slice::from_ref(statement))
                .into_iter()
                .filter(|variable| variable.name.templated);
            let typed = marked.map(|variable| {
                let ty = self.marked_type(&variable.name, holes);
                (variable, ty)
            });
            // The procedure's own variables mean nothing inside the text.
            let inside = typed.collect();
            let (outside, missing) =
                (std::mem::replace(&mut self.variables, inside), self.uses.missing.len());
            self.statement(statement);
            self.variables = outside;
            let mut named = self.uses.missing.split_off(missing);
            named.retain(|(name, _)| !name.to_string().contains(Hole::MARKER_START));
            self.uses.missing.append(&mut named);
        }
    }

    /// The type of a string, a number or a `?` that holds holes.
    fn marked_type(&self, text: &Name, holes: &[Hole]) -> Type {
        let (mut length, mut last) = (0u32, None);
        for (fixed, index) in Hole::split(text.as_str()) {
            let hole = index.and_then(|index| holes.get(index));
            let filled = hole
                .map_or(0, |hole| hole.value.ty.data.text_length().unwrap_or(u32::from(u8::MAX)));
            length = length.saturating_add(filled).saturating_add(fixed.len() as u32);
            last = hole.or(last);
        }
        match last {
            Some(hole) if hole.place == HolePlace::Parameter => hole.value.ty.clone(),
            Some(hole) if hole.place == HolePlace::Expression => {
                hole.number_type().unwrap_or_default()
            }
            _ => types::declared(&DataType::VarChar(length).into(), self.options.mode),
        }
    }
}

/// The variables that the statements name, and the qualified columns, which may be fields.
fn read_in(statements: &[Statement]) -> Vec<Variable> {
    struct Named(Vec<Variable>);
    impl Visitor for Named {
        fn expr(&mut self, expr: &Expr) {
            self.0.extend(expr.as_variable().cloned());
            if let Some((table, column)) =
                expr.as_column().and_then(|column| Some((column.table.as_ref()?, column)))
            {
                self.0
                    .push(Variable { record: Some(table.name.clone()), name: column.name.clone() });
            }
            expr.walk_children(self);
        }
    }
    let mut named = Named(Vec::new());
    statements.walk(&mut named);
    named.0
}
