//! One change to a client's servers, whatever the format of its file.

use serde_json::Value;

/// Sets one value.
#[derive(Debug, PartialEq)]
pub(super) struct Edit {
    /// The tables that lead to it from the list of servers. Missing ones are made.
    pub(super) parents: Vec<String>,
    pub(super) key: String,
    /// As it may be shown, without any secret.
    pub(super) old: Option<Value>,
    pub(super) new: Value,
}

impl Edit {
    /// The lines that the person sees. They hold nothing else of the file, which has other
    /// servers' secrets.
    pub(super) fn describe(&self, section: &str) -> Vec<String> {
        let parents: String = self.parents.iter().map(|name| format!(".{name}")).collect();
        let line =
            |sign, value: &Value| format!("{sign} {section}{parents}.{} = {value}", self.key);
        self.old.iter().map(|old| line('-', old)).chain([line('+', &self.new)]).collect()
    }
}
