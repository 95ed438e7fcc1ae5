//! The parameters that SET changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{EngineError, Result, reject};
use crate::query;

/// What a parameter accepts.
#[derive(Clone, Copy)]
enum Domain {
    Switch,
    Number,
    Text,
    /// The engine behaves only as with the default, of which these are the spellings.
    Fixed(&'static [&'static str]),
}

const ON: Domain = Domain::Fixed(&["on", "true", "1", "yes"]);
const OFF: Domain = Domain::Fixed(&["off", "false", "0", "no"]);

/// Each parameter with its default.
const PARAMETERS: &[(&str, &str, Domain)] = &[
    ("analyze_threshold_percent", "10", Domain::Number),
    ("application_name", "", Domain::Text),
    ("cast_super_null_on_error", "on", ON),
    ("client_encoding", "UTF8", Domain::Fixed(&["utf8", "utf-8", "unicode"])),
    ("client_min_messages", "notice", Domain::Text),
    ("datestyle", "ISO, MDY", Domain::Fixed(&["iso", "iso, mdy", "iso,mdy", "mdy"])),
    ("describe_field_name_in_uppercase", "off", OFF),
    ("downcase_delimited_identifier", "on", ON),
    ("enable_case_sensitive_identifier", "off", Domain::Switch),
    ("enable_case_sensitive_super_attribute", "off", OFF),
    ("enable_numeric_rounding", "off", Domain::Switch),
    ("enable_result_cache_for_session", "on", Domain::Switch),
    ("enable_vacuum_boost", "off", Domain::Switch),
    ("error_on_nondeterministic_update", "off", Domain::Switch),
    ("extra_float_digits", "0", Domain::Text),
    ("interval_forbid_composite_literals", "off", OFF),
    ("intervalstyle", "postgres", Domain::Fixed(&["postgres"])),
    ("json_serialization_enable", "off", OFF),
    ("max_recursion_rows", "10000000", Domain::Number),
    ("mv_enable_aqmv_for_session", "on", Domain::Switch),
    ("navigate_super_null_on_error", "on", ON),
    ("parse_super_null_on_error", "off", OFF),
    ("query_group", "default", Domain::Text),
    ("search_path", "$user, public", Domain::Text),
    ("seed", "0", Domain::Text),
    ("server_version", "8.0.2", Domain::Fixed(&[])),
    ("statement_timeout", "0", Domain::Number),
    ("stored_proc_log_min_messages", "log", Domain::Text),
    ("timezone", "UTC", Domain::Fixed(&["utc", "gmt", "etc/utc", "0"])),
    ("transaction_isolation", "serializable", Domain::Fixed(&["serializable"])),
    ("wlm_query_slot_count", "1", Domain::Number),
];

/// The parameters that are not at their default.
type Values = Arc<BTreeMap<String, String>>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    user: String,
    current: Values,
    /// What a commit leaves, which lacks what SET LOCAL did.
    on_commit: Values,
    on_rollback: Values,
}

impl Settings {
    pub(super) fn new(user: &str) -> Self {
        Self { user: user.to_owned(), ..Self::default() }
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        PARAMETERS.iter().map(|(name, ..)| *name)
    }

    pub fn get(&self, name: &str) -> Result<&str> {
        self.current.get(name).map_or_else(|| Ok(parameter(name)?.0), |value| Ok(value))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Ok("on")
    }

    /// `None` restores the default. A name with a dot is a context variable of the user's own.
    pub fn set(&mut self, name: &str, value: Option<String>, local: bool) -> Result<()> {
        let domain = if name.contains('.') { Domain::Text } else { parameter(name)?.1 };
        let value = value.map(|value| checked(name, value, domain)).transpose()?.flatten();
        for values in
            [&mut self.current, &mut self.on_commit].into_iter().take(if local { 1 } else { 2 })
        {
            match &value {
                Some(value) => Arc::make_mut(values).insert(name.to_owned(), value.clone()),
                None => Arc::make_mut(values).remove(name),
            };
        }
        Ok(())
    }

    pub fn reset(&mut self) {
        (self.current, self.on_commit) = Default::default();
    }

    pub fn search_path(&self) -> Arc<[String]> {
        let schemas = self.get("search_path").unwrap_or_default().split(", ");
        schemas
            .map(|schema| if schema == "$user" { &self.user } else { schema }.to_owned())
            .collect()
    }

    pub(super) fn for_queries(&self) -> query::Settings {
        let default = query::Settings::default();
        let limit = self.get("max_recursion_rows").ok().and_then(|rows| rows.parse().ok());
        query::Settings {
            enable_numeric_rounding: self.is_on("enable_numeric_rounding"),
            max_recursion_rows: limit.unwrap_or(default.max_recursion_rows),
        }
    }

    pub(super) fn end_transaction(&mut self, committed: bool) {
        self.current = if committed { &self.on_commit } else { &self.on_rollback }.clone();
        (self.on_commit, self.on_rollback) = (self.current.clone(), self.current.clone());
    }
}

fn parameter(name: &str) -> Result<(&'static str, Domain)> {
    match PARAMETERS.iter().find(|(known, ..)| *known == name) {
        Some(&(_, default, domain)) => Ok((default, domain)),
        None => reject!(UNDEFINED_OBJECT, "unrecognized configuration parameter \"{name}\""),
    }
}

/// The value to keep, or `None` for the default.
fn checked(name: &str, value: String, domain: Domain) -> Result<Option<String>> {
    match (domain, value.to_lowercase().as_str()) {
        (Domain::Text, _) => Ok(Some(value)),
        (Domain::Switch, "on" | "true" | "yes" | "1") => Ok(Some("on".to_owned())),
        (Domain::Switch, "off" | "false" | "no" | "0") => Ok(Some("off".to_owned())),
        (Domain::Number, digits) if digits.parse::<u64>().is_ok() => Ok(Some(value)),
        (Domain::Fixed(spellings), word) if spellings.contains(&word) => Ok(None),
        (Domain::Fixed(_), _) => {
            Err(EngineError::not_modelled(format!("setting {name} to {value}")))
        }
        _ => {
            reject!(INVALID_PARAMETER_VALUE, "invalid value for parameter \"{name}\": \"{value}\"")
        }
    }
}
