//! Statements that run the Teradata system, and have no Redshift form.

use terashift_ir::{Administration, Finding, Span};

const RULE: &str = "administration";

/// The leading words of statements that can change no result of a script.
const HARMLESS: [&str; 9] = [
    "DIAGNOSTIC",
    "CHECKPOINT",
    "BEGIN QUERY",
    "END QUERY",
    "REPLACE QUERY",
    "FLUSH QUERY",
    "RELEASE",
    "COLLECT DEMOGRAPHICS",
    "LOCK",
];

/// Words of a statement, and what to do on Redshift. The first that fits is used.
const COUNTERPARTS: [(&str, &str); 16] = [
    ("HELP STAT", "Query SVV_TABLE_INFO, whose stats_off says how stale the statistics are."),
    ("SHOW STAT", "Query SVV_TABLE_INFO, whose stats_off says how stale the statistics are."),
    ("HELP", "Query SVV_TABLES and SVV_COLUMNS, or use SHOW TABLES and SHOW COLUMNS."),
    ("SHOW", "Use SHOW TABLE, SHOW VIEW or SHOW PROCEDURE, which print Redshift's definition."),
    ("TRIGGER", "Move the trigger's action into the jobs that write to the table."),
    ("DELETE DATABASE", "Use DROP SCHEMA … CASCADE, then create the schema and its grants again."),
    ("DELETE USER", "Use DROP SCHEMA … CASCADE, then create the schema and its grants again."),
    ("MODIFY DATABASE", "Space is ALTER SCHEMA … QUOTA; the other options have no counterpart."),
    ("MODIFY USER", "Use ALTER USER, which sets the password, search_path and connection limit."),
    ("GIVE", "Use ALTER SCHEMA … OWNER TO."),
    ("LOGGING", "Turn on the cluster's audit logging."),
    ("LOGON", "Use ALTER USER, with PASSWORD DISABLE to stop a user from signing in."),
    (
        "SERVER",
        "For PostgreSQL and MySQL, use CREATE EXTERNAL SCHEMA name FROM POSTGRES (or MYSQL) DATABASE \
         '…' URI '…' IAM_ROLE '…' SECRET_ARN '…'. Export other sources to S3 and read them with Spectrum.",
    ),
    ("AUTHORIZATION", "Attach an IAM role to the cluster, and name it in IAM_ROLE."),
    (
        "ERROR TABLE",
        "Check the rows in a staging table; COPY logs its own in SYS_LOAD_ERROR_DETAIL.",
    ),
    ("TYPE", "Use the type that it is built on, or SUPER for an array or a structure."),
];

pub(super) fn finding(statement: &Administration, span: Span) -> Finding {
    let verb = &statement.verb;
    if HARMLESS.iter().any(|words| verb.starts_with(words)) {
        return Finding::note(RULE, span, format!("{verb} changes no result, and is dropped"));
    }
    let finding = Finding::manual(RULE, span, format!("Redshift has no {verb}"));
    match COUNTERPARTS.iter().find(|(words, _)| verb.contains(words)) {
        Some((_, remedy)) => finding.with_remedy(*remedy),
        None => finding,
    }
}
