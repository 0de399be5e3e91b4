//! Reads and edits TOML, and keeps the rest of its text.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use super::edit::Edit;

/// The strings, lists and tables under a top-level key, or null.
pub(super) fn read(text: &str, section: &str) -> Result<Value, String> {
    let value = parse(text)?.remove(section).and_then(|item| item.into_value().ok());
    Ok(value.as_ref().map_or(Value::Null, to_json))
}

pub(super) fn edit(text: &str, section: &str, edits: &[Edit]) -> Result<String, String> {
    edits.iter().try_fold(text.to_owned(), |text, edit| {
        let mut document = parse(&text)?;
        let before = document.to_string();
        apply(&mut document, section, edit)?;
        let after = document.to_string();
        let means_the_same =
            |new: &String| parse(new).is_ok_and(|it| it.to_string().lines().eq(after.lines()));
        let new = patched(&text, &before, &after).filter(means_the_same);
        new.ok_or_else(|| "changing it would also change other lines".into())
    })
}

fn apply(document: &mut DocumentMut, section: &str, edit: &Edit) -> Result<(), String> {
    let Edit { parents, key, new, .. } = edit;
    let mut table = child(document.as_table_mut(), section)?;
    for name in parents {
        table = child(table, name)?;
    }
    match (table.get_mut(key), from_json(new)) {
        (Some(Item::Value(old)), mut new) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (_, toml_edit::Value::InlineTable(new)) => drop(table.insert(key, new.into_table().into())),
        (_, new) => drop(table.insert(key, new.into())),
    }
    Ok(())
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    // The library's own message quotes the line, which may hold a secret.
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        format!("{} on line {}", error.message(), before.filter(|&it| it == b'\n').count() + 1)
    })
}

fn child<'a>(table: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike, String> {
    if !table.contains_key(name) {
        let mut new = Table::new();
        new.set_implicit(true);
        table.insert(name, new.into());
    }
    let found = table.get_mut(name).and_then(Item::as_table_like_mut);
    found.ok_or_else(|| format!("{name} is not a table"))
}

/// Makes in `text` the one change that turned `before` into `after`. Those are as the library
/// writes them: it ends every line with LF, and gathers dotted keys that are written apart.
fn patched(text: &str, before: &str, after: &str) -> Option<String> {
    let mut numbers = HashMap::<_, VecDeque<_>>::new();
    for (number, line) in text.lines().enumerate() {
        numbers.entry(line).or_default().push_back(number);
    }
    let (before, after) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
    let numbers: Option<Vec<_>> =
        before.iter().map(|it| numbers.get_mut(it)?.pop_front()).collect();
    let numbers = numbers?;

    let start = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let ends = before[start..].iter().rev().zip(after[start..].iter().rev());
    let kept = ends.take_while(|(old, new)| old == new).count();
    let (removed, added) =
        (&numbers[start..before.len() - kept], &after[start..after.len() - kept]);
    let after_start = numbers[..start].iter().max().map_or(0, |last| last + 1);
    let place = removed.iter().min().copied().unwrap_or(after_start);

    let usual_end = if text.split('\n').next()?.ends_with('\r') { "\r\n" } else { "\n" };
    let ended = |line: &str| format!("{line}{}", if line.ends_with('\n') { "" } else { usual_end });
    let old = text.split_inclusive('\n').enumerate().filter(|(it, _)| !removed.contains(it));
    let mut lines: Vec<_> = old.map(|(_, line)| ended(line)).collect();
    lines.splice(place..place, added.iter().map(|line| ended(line)));
    Some(lines.concat())
}

fn to_json(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Array(items) => items.iter().map(to_json).collect(),
        toml_edit::Value::InlineTable(table) => {
            table.iter().map(|(k, v)| (k, to_json(v))).collect()
        }
        other => other.to_string().into(),
    }
}

fn from_json(value: &Value) -> toml_edit::Value {
    match value {
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(from_json).collect(),
        Value::Object(members) => {
            members.iter().map(|(k, v)| (k, from_json(v))).collect::<InlineTable>().into()
        }
        other => other.to_string().into(),
    }
}
