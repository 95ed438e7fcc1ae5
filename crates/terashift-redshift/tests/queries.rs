//! The layout of queries, which reviewers read as diffs. The inputs are valid in both dialects.

use insta::assert_snapshot;
use terashift_ir::{Converted, Statement};
use terashift_redshift::print_script;
use terashift_teradata::{ParseOptions, parse_script};

fn print(source: &str) -> String {
    let unchanged = |mut statement: Statement| Converted {
        span: statement.span,
        comments: std::mem::take(&mut statement.comments),
        findings: std::mem::take(&mut statement.findings),
        output: vec![statement],
        support: Vec::new(),
    };
    let statements = parse_script(source, &ParseOptions::default());
    print_script(source, &mut statements.into_iter().map(unchanged).collect::<Vec<_>>()).text
}

/// Printing must keep the tree, and settle at once.
fn layout(source: &str) -> String {
    let printed = print(source);
    let trees = |text| {
        let statements = parse_script(text, &ParseOptions::default());
        statements.into_iter().map(|statement| statement.kind).collect::<Vec<_>>()
    };
    assert_eq!(trees(&printed), trees(source));
    assert_eq!(print(&printed), printed);
    printed
}

#[test]
fn a_clause_a_line_and_a_column_a_line() {
    assert_snapshot!(layout(
        "select distinct a, count(*) n from t, u where a > 1 and (b = 2 or c = 3) group by 1
         having count(*) > 1 qualify rank() over (order by n) = 1 order by 1, 2 desc nulls last;"
    ));
}

#[test]
fn joins_and_subqueries_break_only_when_long() {
    assert_snapshot!(layout(
        "select o.id from orders o left join (select id from buyers) b on b.id = o.buyer
         join (select shop, max(amount) as largest_amount, min(amount) as smallest_amount from sales group by shop) s
           on s.shop = o.shop and s.largest_amount > o.amount and s.smallest_amount < o.amount and o.amount > 0
         full join (a join c on a.k = c.k) on a.k = o.id
         where o.id in (select id from kept);"
    ));
}

#[test]
fn set_operations_have_only_the_parentheses_that_they_need() {
    assert_snapshot!(layout(
        "select a from t union all select a from u except select a from v;
         select a from t except (select a from u union select a from v);
         (select a from t union select a from u) intersect select a from v;"
    ));
}

#[test]
fn comments_stay_beside_what_they_describe() {
    assert_snapshot!(layout(
        "-- totals
         with recent as (select id, -- the key
           /* in cents */ amount from sales)
         select id from recent -- this year's
         where id > 1 -- not the test row
           -- and id < 5
           and amount > 0
         union all
         -- the rest
         select id from older except select id from void;"
    ));
}
