//! Offers the skill, which teaches an agent the commands, to the clients that take skills.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use aipm_client::Result;
use serde_json::{Value, json};

use super::clients::Client;
use super::config_file::replace;
use crate::cli::consent::{can_ask, confirm};
use crate::cli::output::{Report, remedy};
use crate::cli::table::Table;
use crate::platform::{Os, System};
use crate::store::folder::{self, failure, if_present};

pub(in crate::cli) const SKILL: &str = include_str!("../../../skills/aipm/SKILL.md");

pub(super) fn offer(clients: &[Client]) -> Report {
    let mut readers = BTreeMap::<PathBuf, Vec<&str>>::new();
    for (name, skills) in clients.iter().filter_map(|it| Some((it.name, it.skills.as_ref()?))) {
        readers.entry(skills.join("aipm").join("SKILL.md")).or_default().push(name);
    }
    let (mut table, mut listed, mut passed) = (Table::default(), Vec::new(), true);
    for (file, names) in readers {
        let (state, detail) = install(&file, &names.join(", ")).unwrap_or_else(|error| {
            passed &= !can_ask();
            ("failed", format!("{}. {}", error.message(), remedy(&error)))
        });
        table.row([state, &format!("the skill for {}", names.join(", ")), &detail]);
        listed.push(json!({ "file": file.to_string_lossy(), "clients": names, "state": state }));
    }
    Report { text: table.render(), json: Value::Array(listed), passed }
}

fn install(file: &Path, readers: &str) -> Result<(&'static str, String)> {
    let old = if_present(fs::read_to_string(file)).map_err(|error| failure(file, &error))?;
    if old.as_deref() == Some(SKILL) {
        return Ok(("unchanged", "nothing to do".into()));
    } else if !can_ask() {
        return Ok(("pending", "to add it, the person must run this in a terminal".into()));
    }
    let verb = if old.is_some() { "Replace" } else { "Add" };
    eprintln!("\nA skill teaches {readers} the `aipm` command. `aipm skill` shows it.");
    if confirm(&format!("{verb} {}?", file.display())).is_err() {
        return Ok(("declined", "left as it was".into()));
    }
    let write = || -> io::Result<String> {
        file.parent().map_or(Ok(()), Os::create_folder)?;
        match &old {
            Some(old) => Ok(format!("the old one is {}", replace(file, old, SKILL)?.display())),
            None => folder::replace(file, SKILL.as_bytes()).map(|()| file.display().to_string()),
        }
    };
    Ok(("changed", write().map_err(|error| failure(file, &error))?))
}
