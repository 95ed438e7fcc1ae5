//! Prints queries: a clause a line and a column a line, except in a short subquery.

use terashift_ir::{
    Cte, Expr, Join, JoinKind, Name, Pivot, Query, QueryBody, Select, SelectItem, SetOperator,
    Span, TableKind, TableRef, Unpivot,
};

use crate::printer::Printer;

impl Printer<'_> {
    pub fn query(&mut self, query: &Query) {
        if !query.with.is_empty() {
            self.insist_on_breaks();
            self.text(if query.with.iter().any(|cte| cte.recursive) {
                "WITH RECURSIVE "
            } else {
                "WITH "
            });
            self.separated(&query.with, ", ", Self::cte);
            self.line();
        }
        self.body(&query.body);
        self.list_clause("ORDER BY", &query.order_by, |key| key.expr.span, Self::order_key);
        self.clause("LIMIT ", query.limit.as_ref());
    }

    pub fn subquery(&mut self, query: &Query) {
        self.enclosed(query.span, |printer| printer.query(query));
    }

    /// A clause on a line of its own, if it is there.
    pub fn clause(&mut self, keyword: &str, condition: Option<&Expr>) {
        if let Some(condition) = condition {
            self.line_before(condition.span, " ");
            self.text(keyword);
            self.condition(condition);
        }
    }

    /// FROM or USING with its tables, if there are any.
    pub fn tables(&mut self, keyword: &str, tables: &[TableRef]) {
        let Some((first, rest)) = tables.split_first() else { return };
        self.line_before(first.span, " ");
        self.text(keyword);
        self.table(first);
        if !rest.is_empty() {
            self.text(",");
            self.lines(rest, " ", |table| table.span, Self::table);
        }
    }

    pub fn table(&mut self, table: &TableRef) {
        if !table.temporal.is_empty() {
            return self.refuse("this temporal qualifier", table.span);
        }
        match &table.kind {
            TableKind::Named(reference) => self.object_name(&reference.name),
            TableKind::Cte(name) => self.name(name),
            TableKind::Derived(query) => self.subquery(query),
            TableKind::Join(join) => self.join(join),
            TableKind::Pivot(pivot) => self.pivot(pivot, table.span),
            TableKind::Unpivot(unpivot) => self.unpivot(unpivot, table.span),
            TableKind::Function(_) => self.refuse("this table function", table.span),
        }
        self.alias(table.alias.as_ref());
        self.optional_name_list(&table.column_aliases);
    }

    fn alias(&mut self, alias: Option<&Name>) {
        if let Some(alias) = alias {
            self.text(" AS ");
            self.name(alias);
        }
    }

    fn enclosed(&mut self, span: Span, print: impl Fn(&mut Self)) {
        self.group(span, |printer| {
            if printer.has_overflowed() {
                return;
            }
            printer.text("(");
            printer.indented(|printer| {
                printer.line_before(span, "");
                print(printer);
            });
            printer.line_before(Span::NONE, "");
            printer.text(")");
        });
    }

    fn list_clause<T>(
        &mut self,
        keyword: &str,
        items: &[T],
        span: impl Fn(&T) -> Span,
        print: impl Fn(&mut Self, &T),
    ) {
        if let (Some(first), Some(last)) = (items.first(), items.last()) {
            self.line_before(span(first), " ");
            self.text(keyword);
            self.group(span(last), |printer| printer.lines(items, " ", &span, &print));
        }
    }

    fn cte(&mut self, cte: &Cte) {
        self.name(&cte.name);
        self.optional_name_list(&cte.column_names);
        self.text(" AS ");
        self.enclosed(cte.query.span, |printer| {
            printer.insist_on_breaks();
            printer.query(&cte.query);
        });
    }

    fn body(&mut self, body: &QueryBody) {
        let (op, all, branches) = match body {
            QueryBody::Select(select) => return self.select(select),
            QueryBody::Nested(query) => return self.subquery(query),
            QueryBody::SetOperation { op, all, branches } => (*op, *all, branches),
        };
        let keyword = match op {
            SetOperator::Union if all => "UNION ALL",
            SetOperator::Union => "UNION",
            _ if all => return self.refuse("EXCEPT ALL or INTERSECT ALL", Span::NONE),
            SetOperator::Intersect => "INTERSECT",
            SetOperator::Except => "EXCEPT",
        };
        let mut is_first = true;
        self.separated(branches, "", |printer, branch| {
            let leads = std::mem::take(&mut is_first);
            if !leads {
                printer.line();
                printer.text(keyword);
                printer.line_before(span_of(branch), " ");
            }
            match branch {
                // Operators apply from the left, but INTERSECT before the others.
                QueryBody::SetOperation { .. } if !leads || op == SetOperator::Intersect => {
                    printer.enclosed(span_of(branch), |printer| printer.body(branch))
                }
                _ => printer.body(branch),
            }
        });
    }

    fn select(&mut self, select: &Select) {
        if select.normalize.is_some()
            || select.sample.is_some()
            || select.expand.is_some()
            || !select.temporal.is_empty()
        {
            return self
                .refuse("this NORMALIZE, SAMPLE, EXPAND ON or temporal qualifier", select.span);
        }
        self.text("SELECT");
        match &select.top {
            Some(top) if top.percent || top.with_ties => {
                self.refuse("TOP with PERCENT or TIES", select.span)
            }
            Some(top) => {
                self.text(" TOP ");
                self.expr(&top.count);
            }
            None => {}
        }
        self.text_if(select.distinct, " DISTINCT");
        let items = |printer: &mut Self| {
            printer.lines(&select.items, " ", |item| item.expr.span, Self::select_item)
        };
        match &select.items[..] {
            [only] => self.group(only.expr.span, items),
            _ => items(self),
        }
        self.tables("FROM ", &select.from);
        self.clause("WHERE ", select.filter.as_ref());
        self.list_clause("GROUP BY", &select.group_by, |key| key.span, Self::expr);
        self.clause("HAVING ", select.having.as_ref());
        self.clause("QUALIFY ", select.qualify.as_ref());
    }

    fn select_item(&mut self, item: &SelectItem) {
        self.expr(&item.expr);
        self.alias(item.alias.as_ref());
    }

    fn join(&mut self, join: &Join) {
        self.table(&join.first);
        self.separated(&join.steps, "", |printer, step| {
            printer.line_before(step.table.span, " ");
            printer.text(match step.kind {
                JoinKind::Inner => "JOIN ",
                JoinKind::Left => "LEFT JOIN ",
                JoinKind::Right => "RIGHT JOIN ",
                JoinKind::Full => "FULL JOIN ",
                JoinKind::Cross => "CROSS JOIN ",
            });
            match step.table.kind {
                TableKind::Join(_) => {
                    printer.enclosed(step.table.span, |printer| printer.table(&step.table))
                }
                _ => printer.table(&step.table),
            }
            if let Some(on) = &step.on {
                printer.group(on.span, |printer| {
                    printer.indented(|printer| printer.clause("ON ", Some(on)))
                });
            }
        });
    }

    fn pivot(&mut self, pivot: &Pivot, span: Span) {
        let ([aggregate], [key], None) =
            (&pivot.aggregates[..], &pivot.keys[..], &pivot.values_query)
        else {
            return self.refuse("this PIVOT", span);
        };
        self.table(&pivot.source);
        self.text(" PIVOT (");
        self.select_item(aggregate);
        self.text(" FOR ");
        self.expr(key);
        self.text(" IN ");
        self.parenthesised(&pivot.values, |value| value.expr.span, Self::select_item);
        self.text(")");
    }

    fn unpivot(&mut self, unpivot: &Unpivot, span: Span) {
        let [value] = &unpivot.value_columns[..] else { return self.refuse("this UNPIVOT", span) };
        self.table(&unpivot.source);
        self.text(if unpivot.include_nulls { " UNPIVOT INCLUDE NULLS (" } else { " UNPIVOT (" });
        self.name(value);
        self.text(" FOR ");
        self.name(&unpivot.label_column);
        self.text(" IN ");
        self.parenthesised(
            &unpivot.groups,
            |_| Span::NONE,
            |printer, group| {
                printer.separated(&group.columns, ", ", Self::name);
                if let Some(label) = &group.label {
                    printer.text(" AS ");
                    printer.expr(label);
                }
            },
        );
        self.text(")");
    }
}

fn span_of(body: &QueryBody) -> Span {
    match body {
        QueryBody::Select(select) => select.span,
        QueryBody::Nested(query) => query.span,
        QueryBody::SetOperation { branches, .. } => {
            let [first, last] =
                [branches.first(), branches.last()].map(|end| end.map_or(Span::NONE, span_of));
            first.to(last)
        }
    }
}
