//! FastExport's and TPT's exports, as UNLOAD.

use terashift_ir::{
    Column, DataType, Export, Expr, FileLayout, Finding, Query, QueryBody, RecordFormat, Span,
    Statement, StatementKind, Top, Unload, format_text,
};

use super::{load, settings};
use crate::{Context, convert_statement};

const RULE: &str = "export-job";

pub(super) fn convert(
    job: Export,
    span: Span,
    cx: &mut Context,
) -> Result<Vec<Statement>, Finding> {
    let Export { file, queries, limit } = job;
    let location = settings::location(&file.path, span, cx);
    let has_parts = queries.len() > 1;
    if has_parts {
        let consequence = "each query's rows go to a file of their own, numbered in order";
        cx.report(Finding::review(RULE, span, consequence));
    }
    let mut output = Vec::new();
    for (index, mut statement) in queries.into_iter().enumerate() {
        let StatementKind::Query(query) = &mut statement.kind else {
            return Err(Finding::manual(RULE, span, "UNLOAD writes only the rows of a SELECT"));
        };
        let layout = layout(&file.format, query.columns.as_deref(), span, cx)?;
        if let Some(rows) = limit {
            take_first(query, Expr::integer(rows.try_into().unwrap_or(i64::MAX)), span)?;
        }
        let mut location = location.clone();
        if has_parts {
            location.url = format_text!("{}.{:02}.", location.url, index + 1);
        }
        for mut step in convert_statement(statement, cx) {
            if let StatementKind::Query(mut query) = step.kind {
                // UNLOAD takes TOP, and no LIMIT.
                if let Some(rows) = query.limit.take() {
                    take_first(&mut query, rows, span)?;
                }
                let (location, layout) = (location.clone(), layout.clone());
                step.kind =
                    StatementKind::Unload(Box::new(Unload { query: *query, location, layout }));
            }
            output.push(step);
        }
    }
    Ok(output)
}

fn take_first(query: &mut Query, count: Expr, span: Span) -> Result<(), Finding> {
    match &mut query.body {
        QueryBody::Select(select) if select.top.is_none() => {
            select.top = Some(Box::new(Top { count, percent: false, with_ties: false }));
            Ok(())
        }
        _ => Err(Finding::manual(RULE, span, "UNLOAD can limit only the rows of a plain SELECT")),
    }
}

fn layout(
    format: &RecordFormat,
    columns: Option<&[Column]>,
    span: Span,
    cx: &mut Context,
) -> Result<FileLayout, Finding> {
    let types = || columns.into_iter().flatten().map(|column| column.ty.data);
    if let Some(layout) = load::delimited_layout(format, span, cx)? {
        let reads_alike = |data: DataType| data.is_text() || data.is_integer();
        if let Some(data) = types().find(|data| !reads_alike(*data) && *data != DataType::Unknown) {
            let consequence = format!("a {data} column is written in Redshift's spelling");
            cx.report(Finding::review(RULE, span, consequence));
        }
        return Ok(layout);
    }
    let width = |data| if let DataType::Char(width) = data { Some(width) } else { None };
    if let Some(widths) = columns.and(types().map(width).collect()) {
        return Ok(FileLayout::FixedWidth(widths));
    }
    let consequence = "Teradata writes any column but a CHAR in binary, or after its length; this \
                       writes lines of text with a bar between columns";
    cx.report(Finding::review(RULE, span, consequence));
    Ok(FileLayout::Delimited { delimiter: '|', escaped: false })
}
