//! Apps that are allowed for ten minutes, whether or not actions are on for the others.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::syntax::{self, app_key};

pub(super) const TEMPORARY_FILE: &str = "temporary.cfg";
pub(super) const KEY: &str = "until";

const LENGTH: SignedDuration = SignedDuration::from_mins(10);
const HEADING: &str = "\
# Each `until = TIME, APP` line allows an app for the ten minutes before that time.
version = 1
";

/// When each app's permission ends. The names are folded.
pub(crate) type Grants = BTreeMap<String, Timestamp>;

pub(super) fn add_line(grants: &mut Grants, values: &[&str]) -> Result<(), &'static str> {
    const ADVICE: &str = "write `until = TIME, APP`, with a time such as 2030-01-31T12:00:00Z";
    let [end, app] = values else { return Err(ADVICE) };
    let end = end.parse().map_err(|_| ADVICE)?;
    syntax::check_app_name(app)?;
    grants.extend(holds(end).then(|| (app_key(app), end)));
    Ok(())
}

/// A clock that is set back ends a permission, and does not prolong it.
pub(super) fn holds(end: Timestamp) -> bool {
    let left = end.duration_since(Timestamp::now());
    left.is_positive() && left <= LENGTH
}

pub(super) fn grant(grants: &mut Grants, app: &str) {
    let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
    grants.insert(app_key(app), now + LENGTH);
}

pub(super) fn write(grants: &Grants) -> String {
    let line =
        |(app, end): (&String, &Timestamp)| syntax::write(KEY, &[&end.to_string(), app]) + "\n";
    HEADING.to_owned() + &grants.iter().map(line).collect::<String>()
}
