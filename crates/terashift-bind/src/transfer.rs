//! Binds a load, whose statements see the fields of a record as variables.

use terashift_ir::{Load, Variable};

use crate::binder::Binder;
use crate::types;

impl Binder<'_> {
    pub fn load(&mut self, load: &mut Load) {
        let outer_variables = self.variables.len();
        for field in load.fields.iter_mut().map(|field| &mut field.definition) {
            field.ty = types::declared(&field.declared, self.options.mode);
            let variable = Variable { record: None, name: field.name.clone() };
            self.variables.push((variable, field.ty.clone()));
        }
        self.parts(&mut load.fields);
        for step in &mut load.steps {
            self.parts(&mut step.condition);
            self.statement(&mut step.statement);
        }
        self.variables.truncate(outer_variables);
        load.error_tables.iter_mut().for_each(|table| self.qualify(&mut table.name));
    }
}
