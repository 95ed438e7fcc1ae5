//! Prints table definitions and changes to them.

use terashift_ir::{
    CaseRule, Distribution, ExternalTable, Name, ObjectName, RedshiftAlter, RedshiftColumn,
    RedshiftKey, RedshiftTable, Span, TableChange, TableContents, TableDesign,
};

use crate::printer::Printer;

impl Printer<'_> {
    pub fn create_table(&mut self, table: &RedshiftTable, span: Span) {
        for remark in &table.remarks {
            self.remark(remark);
            self.newline();
        }
        self.text(if table.temporary { "CREATE TEMP TABLE " } else { "CREATE TABLE " });
        self.text_if(table.if_not_exists, "IF NOT EXISTS ");
        self.object_name(&table.name.name);
        match &table.contents {
            TableContents::Columns(columns) => self.columns(table, columns, span),
            TableContents::Like(parent) => {
                self.text(" (LIKE ");
                self.object_name(&parent.name);
                self.text(" INCLUDING DEFAULTS)");
                self.design(&table.design, false);
            }
            TableContents::Query { column_names, query } => {
                self.optional_name_list(column_names);
                self.design(&table.design, false);
                self.newline();
                self.text("AS");
                self.line_before(query.span, " ");
                self.query(query);
            }
        }
    }

    /// Three statements: the external schema, the table in it, and the view.
    pub fn external_table(&mut self, ExternalTable { name, columns, location }: &ExternalTable) {
        let home = name.name.database.clone().unwrap_or_else(|| "public".into());
        let schema = home.with_suffix("_external");
        self.named("CREATE EXTERNAL SCHEMA IF NOT EXISTS ", &schema);
        self.newline();
        self.text("FROM DATA CATALOG DATABASE ");
        self.string(schema.as_str());
        self.text(" IAM_ROLE ");
        self.string(&location.iam_role);
        self.newline();
        self.text("CREATE EXTERNAL DATABASE IF NOT EXISTS;");
        self.newline();

        let external = ObjectName { database: Some(schema), name: name.name.name.clone() };
        self.text("CREATE EXTERNAL TABLE ");
        self.object_name(&external);
        self.text(" (");
        self.lines(
            columns,
            "",
            |column| column.span,
            |printer, column| {
                printer.name(&column.name);
                printer.display(format_args!(" {}", column.ty));
            },
        );
        self.newline();
        self.text(") STORED AS PARQUET LOCATION ");
        self.string(&location.url);
        self.text(";");
        self.newline();

        self.text("CREATE VIEW ");
        self.object_name(&name.name);
        self.text(" AS SELECT ");
        self.separated(columns, ", ", |printer, column| {
            if column.collation == Some(CaseRule::Blind) {
                printer.named("COLLATE(", &column.name);
                printer.text(", 'case_insensitive') AS ");
            }
            printer.name(&column.name);
        });
        self.newline();
        self.text("FROM ");
        self.object_name(&external);
        self.text(" WITH NO SCHEMA BINDING");
    }

    /// Where the design comes from elsewhere, saying AUTO would override it.
    pub fn design(&mut self, design: &TableDesign, says_auto: bool) {
        if design.skips_backup {
            self.newline();
            self.text("BACKUP NO");
        }
        if says_auto || design.distribution != Distribution::Auto {
            self.newline();
            match &design.distribution {
                Distribution::Key(column) => {
                    self.key_columns("DISTKEY(", std::slice::from_ref(column))
                }
                style => self.display(style),
            }
        }
        if !design.sort_key.is_empty() {
            self.newline();
            self.text(match design.sort_key.len() {
                _ if design.interleaved => "INTERLEAVED ",
                1 => "",
                _ => "COMPOUND ",
            });
            self.key_columns("SORTKEY(", &design.sort_key);
        }
    }

    pub fn alter_table(&mut self, alter: &RedshiftAlter) {
        self.text("ALTER TABLE ");
        self.object_name(&alter.table.name);
        match &alter.change {
            TableChange::AddColumn(column) => {
                self.text(" ADD COLUMN ");
                self.column(column);
            }
            TableChange::DropColumn(name) => self.named(" DROP COLUMN ", name),
            TableChange::RenameColumn { from, to } => {
                self.named(" RENAME COLUMN ", from);
                self.named(" TO ", to);
            }
            TableChange::RenameTo(name) => self.named(" RENAME TO ", name),
            TableChange::ResizeColumn { column, ty } => {
                self.named(" ALTER COLUMN ", column);
                self.display(format_args!(" TYPE {ty}"));
            }
            TableChange::EncodeColumn { column, encoding } => {
                self.named(" ALTER COLUMN ", column);
                self.display(format_args!(" ENCODE {encoding}"));
            }
            TableChange::AddKey(key) => {
                self.text(" ADD ");
                self.key(key);
            }
            TableChange::DropConstraint(name) => self.named(" DROP CONSTRAINT ", name),
            TableChange::Distribute(Distribution::Key(column)) => {
                self.named(" ALTER DISTSTYLE KEY DISTKEY ", column)
            }
            TableChange::Distribute(style) => self.display(format_args!(" ALTER {style}")),
            TableChange::Sort(columns) if columns.is_empty() => self.text(" ALTER SORTKEY NONE"),
            TableChange::Sort(columns) => self.key_columns(" ALTER COMPOUND SORTKEY(", columns),
        }
    }

    pub fn named(&mut self, words: &str, name: &Name) {
        self.text(words);
        self.name(name);
    }

    fn key_columns(&mut self, opening: &str, columns: &[Name]) {
        self.text(opening);
        self.separated(columns, ", ", Self::name);
        self.text(")");
    }

    fn columns(&mut self, table: &RedshiftTable, columns: &[RedshiftColumn], span: Span) {
        self.text(" (");
        self.lines(columns, "", |column| column.span, Self::column);
        self.indented(|printer| {
            for key in &table.keys {
                printer.text(",");
                printer.comments_before(span.end);
                printer.newline();
                printer.key(key);
            }
            printer.comments_before(span.end);
        });
        self.newline();
        self.text(")");
        self.design(&table.design, true);
        // Naming one encoding would otherwise stop Redshift from tuning any column.
        if columns.iter().any(|column| column.encoding.is_some()) {
            self.newline();
            self.text("ENCODE AUTO");
        }
    }

    fn column(&mut self, column: &RedshiftColumn) {
        self.name(&column.name);
        self.text(" ");
        self.display(column.ty);
        if let Some(default) = &column.default {
            self.text(" DEFAULT ");
            self.expr(default);
        }
        if let Some(identity) = column.identity {
            self.text_if(identity.by_default, " GENERATED BY DEFAULT AS");
            self.display(format_args!(" IDENTITY({}, {})", identity.seed, identity.step));
        }
        if let Some(encoding) = column.encoding {
            self.text(" ENCODE ");
            self.text(encoding.into());
        }
        match column.collation {
            Some(CaseRule::Blind) => self.text(" COLLATE CASE_INSENSITIVE"),
            Some(CaseRule::Specific) => self.text(" COLLATE CASE_SENSITIVE"),
            None => {}
        }
        self.text_if(column.not_null, " NOT NULL");
    }

    fn key(&mut self, key: &RedshiftKey) {
        match key {
            RedshiftKey::Primary(columns) => self.key_columns("PRIMARY KEY (", columns),
            RedshiftKey::Unique(columns) => self.key_columns("UNIQUE (", columns),
            RedshiftKey::Foreign { columns, parent, parent_columns } => {
                self.key_columns("FOREIGN KEY (", columns);
                self.text(" REFERENCES ");
                self.object_name(&parent.name);
                self.optional_name_list(parent_columns);
            }
        }
    }
}
