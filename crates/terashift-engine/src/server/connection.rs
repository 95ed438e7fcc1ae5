//! One client's simple and extended queries, answered by its session.

use std::collections::VecDeque;
use std::rc::Rc;

use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use pgwire::error::ErrorInfo;
use pgwire::messages::data::{DataRow, NoData, ParameterDescription};
use pgwire::messages::extendedquery::{
    Bind, BindComplete, CloseComplete, Describe, Execute, Parse, ParseComplete, PortalSuspended,
    TARGET_TYPE_BYTE_STATEMENT,
};
use pgwire::messages::response::{
    CommandComplete, EmptyQueryResponse, ReadyForQuery, TransactionStatus,
};
use pgwire::messages::{PgWireBackendMessage as Reply, PgWireFrontendMessage as Request};
use rustc_hash::FxHashMap;

use super::encoding::{self, Formats};
use super::parameters::Parsed;
use super::psql;
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::syntax::{self, Tokens};
use crate::{Block, Outcome, ResultColumn, Session};

/// How the statements that may return rows start.
const QUERIES: &[&str] = &["select", "with", "(", "call", "show", "explain", "execute"];

pub struct Connection {
    session: Session,
    statements: FxHashMap<Option<String>, Prepared>,
    portals: FxHashMap<Option<String>, Portal>,
    replies: Vec<Reply>,
    /// Whether the open transaction is one that the client did not ask for.
    is_implicit: bool,
    /// After an error, an extended query's messages are ignored up to the next Sync.
    awaits_sync: bool,
}

#[derive(Clone)]
struct Prepared {
    parsed: Rc<Parsed>,
    /// What the client was told. Its rows must come in these types, whatever the parameters are.
    columns: Option<Vec<ResultColumn>>,
}

struct Portal {
    tokens: Vec<TokenWithSpan>,
    columns: Option<Vec<ResultColumn>>,
    formats: Formats,
    /// Once it has run: the rows yet to be sent, and the tag that follows them.
    rest: Option<(VecDeque<DataRow>, String)>,
}

impl Connection {
    pub fn new(session: Session) -> Self {
        Self {
            session,
            statements: FxHashMap::default(),
            portals: FxHashMap::default(),
            replies: Vec::new(),
            is_implicit: false,
            awaits_sync: false,
        }
    }

    /// Answers all that the client sent before it began to wait.
    pub fn answer(&mut self, batch: Vec<Request>) -> Vec<Reply> {
        let is_several = batch.iter().filter(|own| matches!(own, Request::Execute(_))).count() > 1;
        for request in batch {
            let done = match request {
                Request::Sync(_) => {
                    self.finish();
                    continue;
                }
                _ if self.awaits_sync => continue,
                Request::Query(query) => {
                    let done = self.query(&query.query);
                    self.report(done);
                    self.finish();
                    continue;
                }
                Request::Parse(parse) => self.parse(parse),
                Request::Bind(bind) => self.bind(bind),
                Request::Describe(describe) => self.describe(&describe),
                Request::Execute(execute) => self.execute(&execute, is_several),
                Request::Close(close) => {
                    match close.target_type {
                        TARGET_TYPE_BYTE_STATEMENT => drop(self.statements.remove(&close.name)),
                        _ => drop(self.portals.remove(&close.name)),
                    }
                    self.reply(Reply::CloseComplete(CloseComplete::new()))
                }
                _ => Ok(()),
            };
            self.report(done);
        }
        std::mem::take(&mut self.replies)
    }

    fn query(&mut self, sql: &str) -> Result<()> {
        if let Some(result) = psql::answer(&self.session, sql)? {
            return self.send(Outcome::rows("SELECT", result));
        }
        let tokens = self.session.tokens(sql)?;
        let statements: Vec<_> = statements(&tokens).collect();
        if statements.is_empty() {
            return self.reply(Reply::EmptyQueryResponse(EmptyQueryResponse::new()));
        }
        statements.iter().try_for_each(|tokens| {
            let outcome = self.run(tokens, statements.len() > 1)?;
            self.send(outcome)
        })
    }

    fn send(&mut self, outcome: Outcome) -> Result<()> {
        if let Some(result) = &outcome.result {
            let text = Formats::default();
            let rows = encoding::rows(&result.columns, &result.rows, &text)?;
            self.replies.push(Reply::RowDescription(encoding::description(&result.columns, &text)));
            self.replies.extend(rows.into_iter().map(Reply::DataRow));
        }
        self.reply(Reply::CommandComplete(CommandComplete::new(tag(&outcome))))
    }

    fn parse(&mut self, Parse { name, query, type_oids, .. }: Parse) -> Result<()> {
        let tokens = self.session.tokens(&query)?;
        if statements(&tokens).count() > 1 {
            reject!(SYNTAX_ERROR, "cannot insert multiple commands into a prepared statement");
        }
        let statement = statements(&tokens).next().unwrap_or_default();
        let parsed = Rc::new(Parsed::new(statement.to_vec(), type_oids));
        self.statements.insert(name, Prepared { parsed, columns: None });
        self.reply(Reply::ParseComplete(ParseComplete::new()))
    }

    fn bind(&mut self, bind: Bind) -> Result<()> {
        let Prepared { parsed, columns } = self.statement(&bind.statement_name)?.clone();
        let values: Vec<_> = bind.parameters.iter().map(Option::as_deref).collect();
        let tokens = parsed.with_values(&values, &Formats(bind.parameter_format_codes))?;
        let formats = Formats(bind.result_column_format_codes);
        self.portals.insert(bind.portal_name, Portal { tokens, columns, formats, rest: None });
        self.reply(Reply::BindComplete(BindComplete::new()))
    }

    fn describe(&mut self, Describe { target_type, name, .. }: &Describe) -> Result<()> {
        let description = if *target_type == TARGET_TYPE_BYTE_STATEMENT {
            let parsed = self.statement(name)?.parsed.clone();
            let columns = self.columns_of(&parsed.with_nulls()?)?;
            self.replies
                .push(Reply::ParameterDescription(ParameterDescription::new(parsed.oids())));
            let statement = self.statement(name)?;
            statement.columns = columns;
            statement.columns.as_ref().map(|own| encoding::description(own, &Formats::default()))
        } else {
            let tokens = self.portal(name)?.tokens.clone();
            let columns = self.columns_of(&tokens)?;
            let portal = self.portal(name)?;
            portal.columns = columns;
            portal.columns.as_ref().map(|own| encoding::description(own, &portal.formats))
        };
        self.reply(description.map_or(Reply::NoData(NoData::new()), Reply::RowDescription))
    }

    fn columns_of(&mut self, tokens: &[TokenWithSpan]) -> Result<Option<Vec<ResultColumn>>> {
        let outcome = match tokens {
            // Only the session itself has the cursor. Fetching no rows leaves it where it is.
            [.., cursor] if Tokens(tokens).at("fetch") => {
                let mut peek = syntax::tokens("FETCH FORWARD 0 FROM")?;
                peek.push(cursor.clone());
                self.run(&peek, false)?
            }
            _ if Tokens(tokens).eat_any(QUERIES).is_some() => {
                self.session.checking(|session| session.run(Tokens(tokens), None))?
            }
            _ => return Ok(None),
        };
        Ok(outcome.result.map(|result| result.columns))
    }

    fn execute(
        &mut self,
        Execute { name, max_rows, .. }: &Execute,
        is_several: bool,
    ) -> Result<()> {
        let portal = self.portal(name)?;
        if portal.tokens.is_empty() {
            return self.reply(Reply::EmptyQueryResponse(EmptyQueryResponse::new()));
        }
        let (mut rows, tag) = match portal.rest.take() {
            Some(rest) => rest,
            None => {
                let tokens = portal.tokens.clone();
                let outcome = self.run(&tokens, is_several)?;
                (self.portal(name)?.rows_of(&outcome)?.into(), tag(&outcome))
            }
        };
        let limit = usize::try_from(*max_rows).ok().filter(|&limit| limit > 0);
        let count = limit.map_or(rows.len(), |limit| limit.min(rows.len()));
        self.replies.extend(rows.drain(..count).map(Reply::DataRow));
        self.replies.push(match rows.is_empty() {
            true => Reply::CommandComplete(CommandComplete::new(tag.clone())),
            false => Reply::PortalSuspended(PortalSuspended::new()),
        });
        self.portal(name)?.rest = Some((rows, tag));
        Ok(())
    }

    /// Several statements that were sent together are one transaction, unless they say otherwise.
    fn run(&mut self, tokens: &[TokenWithSpan], is_several: bool) -> Result<Outcome> {
        if is_several && !self.session.in_block() {
            self.session.begin_block();
            self.is_implicit = true;
        }
        let mut outcome = self.session.as_statement(|session| session.run(Tokens(tokens), None))?;
        if self.is_implicit && ["BEGIN", "COMMIT", "ROLLBACK"].contains(&outcome.tag) {
            self.is_implicit = false;
            outcome.notices.clear();
        }
        let notice = |text| Reply::NoticeResponse(message("INFO", sqlstate::SUCCESS, text).into());
        self.replies.extend(outcome.notices.drain(..).map(notice));
        Ok(outcome)
    }

    /// Any error fails the transaction, be it the session's own or the protocol's.
    fn report(&mut self, done: Result<()>) {
        if let Err(error) = done {
            let reply = message("ERROR", error.sqlstate, error.message.clone());
            self.replies.push(Reply::ErrorResponse(reply.into()));
            _ = self.session.as_statement(|_| Err(error));
            self.awaits_sync = true;
        }
    }

    fn finish(&mut self) {
        if std::mem::take(&mut self.is_implicit) {
            let ended = self.session.execute("COMMIT");
            self.report(ended.map(drop));
        }
        let status = match self.session.block() {
            Block::None => TransactionStatus::Idle,
            Block::Open => TransactionStatus::Transaction,
            Block::Failed => TransactionStatus::Error,
        };
        if !self.session.in_block() {
            self.portals.clear();
        }
        self.awaits_sync = false;
        self.replies.push(Reply::ReadyForQuery(ReadyForQuery::new(status)));
    }

    fn reply(&mut self, reply: Reply) -> Result<()> {
        self.replies.push(reply);
        Ok(())
    }

    fn statement(&mut self, name: &Option<String>) -> Result<&mut Prepared> {
        let missing = || missing(sqlstate::INVALID_STATEMENT_NAME, "prepared statement", name);
        self.statements.get_mut(name).ok_or_else(missing)
    }

    fn portal(&mut self, name: &Option<String>) -> Result<&mut Portal> {
        let missing = || missing(sqlstate::INVALID_CURSOR_NAME, "portal", name);
        self.portals.get_mut(name).ok_or_else(missing)
    }
}

impl Portal {
    fn rows_of(&self, outcome: &Outcome) -> Result<Vec<DataRow>> {
        let Some(result) = &outcome.result else { return Ok(Vec::new()) };
        let columns = self.columns.as_ref().unwrap_or(&result.columns);
        if columns.len() != result.columns.len() {
            return Err(EngineError::not_in_redshift("cached plan must not change result type"));
        }
        encoding::rows(columns, &result.rows, &self.formats)
    }
}

fn statements(tokens: &[TokenWithSpan]) -> impl Iterator<Item = &[TokenWithSpan]> {
    tokens.split(|own| own.token == Token::SemiColon).filter(|tokens| !tokens.is_empty())
}

fn tag(outcome: &Outcome) -> String {
    match (outcome.tag, outcome.row_count) {
        ("INSERT", Some(count)) => format!("INSERT 0 {count}"),
        (tag @ ("SELECT" | "UPDATE" | "DELETE" | "MERGE" | "FETCH"), Some(count)) => {
            format!("{tag} {count}")
        }
        (tag, _) => tag.to_owned(),
    }
}

fn message(severity: &str, sqlstate: &str, text: String) -> ErrorInfo {
    // A NUL would end the field.
    ErrorInfo::new(severity.to_owned(), sqlstate.to_owned(), text.replace('\0', ""))
}

fn missing(sqlstate: &'static str, kind: &str, name: &Option<String>) -> EngineError {
    let name = name.as_deref().unwrap_or_default();
    EngineError::rejected(sqlstate, format!("{kind} \"{name}\" does not exist"))
}
