//! What the settings files mean, and the refusals that follow from them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use aipm_client::{Error, ErrorKind, Result};

use super::asking::person_is_deciding;
use super::password_managers::password_manager;
use super::syntax::{self, Line, app_key};
use super::temporary::{self, Grants, TEMPORARY_FILE};
use crate::platform::{Os, System};

pub(super) const ACTIONS_FILE: &str = "actions.cfg";
pub(super) const HIDDEN_FILE: &str = "hidden.cfg";
pub(super) const SHARING_FILE: &str = "sharing.cfg";

/// The detail of a denial that names what the person would have to allow.
pub(crate) const APP_TO_ALLOW: &str = "app";

/// What agents get only once the person has switched it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shared {
    Clipboard,
    Notifications,
}

impl Shared {
    pub(crate) const ALL: [Self; 2] = [Self::Clipboard, Self::Notifications];

    /// Its key in the file, and its command.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Clipboard => "clipboard",
            Self::Notifications => "notifications",
        }
    }
}

/// The text of the files, or why one cannot be read.
#[derive(Debug, PartialEq)]
pub(super) struct Texts {
    pub(super) actions: Result<String, String>,
    pub(super) hidden: Result<String, String>,
    pub(super) sharing: Result<String, String>,
    pub(super) temporary: Result<String, String>,
    pub(super) allowed_here: String,
    pub(super) paused: bool,
    pub(super) asking: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Settings {
    paused: bool,
    /// Whether aipm's own window is open.
    asking: bool,
    actions_on: bool,
    shared: BTreeMap<Shared, bool>,
    /// Folded, as are `denied` and `hidden`.
    pub(crate) allowed: BTreeSet<String>,
    denied: BTreeSet<String>,
    pub(crate) hidden: BTreeSet<String>,
    /// The password managers that are not hidden, by their usual names.
    pub(crate) unhidden: BTreeSet<&'static str>,
    /// Set once a password manager was left out. Until then no answer needs to mention them.
    met_password_manager: OnceLock<()>,
    /// The apps that are allowed for now, even while actions are off.
    pub(crate) allowed_until: Grants,
    /// The apps that are allowed on this private desktop, even while actions are off.
    pub(crate) allowed_here: BTreeSet<String>,
    /// Each names a file, and a line where there is one.
    pub(crate) problems: Vec<String>,
    /// Lines that were understood, but may not be what the person meant.
    pub(crate) warnings: Vec<String>,
    /// Why it is not known what to hide.
    hidden_unknown: Option<String>,
}

impl Settings {
    pub(super) fn parse(files: &Texts) -> Self {
        let (mut tier, mut denied) = (None, BTreeSet::new());
        let (mut allowed, mut hidden) = (BTreeSet::new(), BTreeSet::new());

        let actions = read(ACTIONS_FILE, &files.actions, |key, values| match key {
            "actions" => {
                let said = only_switch(values);
                // Of lines that disagree, the stricter one holds.
                tier = Some(tier != Some(false) && said == Some(true));
                said.map(drop).ok_or("write `actions = on` or `actions = off`")
            }
            "allow" => add_apps(&mut allowed, values?),
            "deny" => add_apps(&mut denied, values?),
            _ => Err("expected `actions = on`, `actions = off` or `allow = APP`"),
        });
        let mut unhidden = BTreeSet::new();
        let hiding = read(HIDDEN_FILE, &files.hidden, |key, values| match key {
            "hide" => add_apps(&mut hidden, values?),
            "unhide" => add_apps(&mut unhidden, values?),
            _ => Err("expected `hide = APP` or `unhide = APP`"),
        });
        let mut shared = BTreeMap::new();
        let sharing = read(SHARING_FILE, &files.sharing, |key, values| {
            let what = Shared::ALL.into_iter().find(|it| it.name() == key);
            let what = what.ok_or("expected `clipboard = …` or `notifications = …`")?;
            let said = only_switch(values);
            *shared.entry(what).or_insert(true) &= said == Some(true);
            said.map(drop).ok_or("write `on` or `off`")
        });
        shared.retain(|_, _| sharing.version_known);
        let mut grants = Grants::new();
        let granting = read(TEMPORARY_FILE, &files.temporary, |key, values| match key {
            temporary::KEY => temporary::add_line(&mut grants, &values?),
            _ => Err("expected `until = TIME, APP`"),
        });
        let actions_on = tier == Some(true) && actions.version_known;
        // A `deny` line may be in what cannot be read.
        let is_clear = granting.version_known && actions.version_known && files.actions.is_ok();
        grants.retain(|app, _| {
            let is_allowed_for_good = actions_on && allowed.contains(app);
            is_clear && !is_allowed_for_good && !denied.contains(app)
        });

        Self {
            paused: files.paused,
            asking: files.asking,
            actions_on,
            allowed: &allowed - &denied,
            denied,
            allowed_until: grants,
            allowed_here: files.allowed_here.lines().map(|app| app_key(app.trim())).collect(),
            shared,
            hidden,
            unhidden: unhidden.iter().filter_map(|app| password_manager(app)).collect(),
            met_password_manager: OnceLock::new(),
            hidden_unknown: hiding.problems.first().cloned(),
            problems: [actions.problems, hiding.problems, sharing.problems, granting.problems]
                .concat(),
            warnings: hiding.warnings,
        }
    }

    /// Refuses while paused, and while it is unknown which apps are hidden.
    pub(crate) fn check_running(&self) -> Result<()> {
        let (cause, step) = match &self.hidden_unknown {
            _ if self.paused => ("the person paused the engine".into(), "run `aipm resume`"),
            Some(problem) => (
                format!("paused, because it is not clear which apps are hidden: {problem}"),
                "run `aipm status` and correct the file",
            ),
            None => return Ok(()),
        };
        Err(refusal(ErrorKind::Paused, cause, step))
    }

    pub(crate) fn check_not_asking(&self) -> Result<()> {
        if self.asking { Err(person_is_deciding()) } else { Ok(()) }
    }

    /// Whether agents may act in the app now, unless it is hidden or all is paused.
    pub(crate) fn allows(&self, app: &str) -> bool {
        self.actions_on && self.lists(app)
            || self.allowed_until.contains_key(&app_key(app))
            || self.allowed_here.contains(&app_key(app))
    }

    /// Whether the app has a `deny` line, which also holds for the dialogs that it draws for others.
    pub(crate) fn denies(&self, app: &str) -> bool {
        self.denied.contains(&app_key(app))
    }

    /// Whether the app is on the list, for good or for now.
    pub(crate) fn lists(&self, app: &str) -> bool {
        let app = app_key(app);
        self.allowed.contains(&app)
            || self.allowed_here.contains(&app)
            || self.allowed_until.contains_key(&app)
    }

    pub(crate) fn listed(&self) -> BTreeSet<&str> {
        self.allowed
            .iter()
            .chain(&self.allowed_here)
            .chain(self.allowed_until.keys())
            .map(String::as_str)
            .collect()
    }

    pub(crate) fn actions_on(&self) -> bool {
        self.actions_on
    }

    pub(crate) fn check_actions_on(&self) -> Result<()> {
        if self.actions_on {
            return Ok(());
        }
        let step = "run `aipm actions on` and `aipm allow APP` in a terminal";
        Err(refusal(ErrorKind::ActionDenied, "actions are off".into(), step))
    }

    pub(crate) fn check_may_act_anywhere(&self) -> Result<()> {
        let has_exception = !self.allowed_until.is_empty() || !self.allowed_here.is_empty();
        if has_exception { Ok(()) } else { self.check_actions_on() }
    }

    pub(crate) fn shares(&self, what: Shared) -> bool {
        self.shared.get(&what) == Some(&true)
    }

    pub(crate) fn check_shared(&self, what: Shared) -> Result<()> {
        self.check_running()?;
        if self.shares(what) {
            return Ok(());
        }
        let step = format!("run `aipm {} on` in a terminal", what.name());
        let cause = format!("access to the {} is off", what.name());
        Err(refusal(ErrorKind::ActionDenied, cause, &step))
    }

    /// Whether actions are allowed in an app. `None` is a window whose owner is unknown.
    pub(crate) fn permits(&self, app: Option<&str>) -> Result<()> {
        self.check_running()?;
        let Some(app) = app else {
            let cause = "it cannot be established which app owns this window".into();
            return Err(refusal(ErrorKind::ActionDenied, cause, "do this step"));
        };
        self.check_visible(app)?;
        if self.allows(app) {
            return Ok(());
        }
        let allow = format!("`aipm allow {}`", shell_word(app));
        let (cause, commands) = match (self.actions_on, self.lists(app)) {
            (true, _) => (format!("actions are not allowed in {app:?}"), allow),
            (false, true) => ("actions are off".into(), "`aipm actions on`".into()),
            (false, false) => ("actions are off".into(), format!("`aipm actions on` and {allow}")),
        };
        let mistakes = if self.problems.is_empty() {
            ""
        } else {
            " (`aipm status` shows mistakes in the settings)"
        };
        let step = format!("run {commands} in a terminal");
        Err(refusal(ErrorKind::ActionDenied, cause + mistakes, &step)
            .with_detail(APP_TO_ALLOW, app))
    }

    pub(crate) fn hides(&self, app: &str) -> bool {
        self.hides_by_choice(app) || self.hides_as_password_manager(app)
    }

    fn hides_by_choice(&self, app: &str) -> bool {
        self.hidden_unknown.is_some()
            || (!self.hidden.is_empty() && self.hidden.contains(&app_key(app)))
    }

    pub(crate) fn hides_as_password_manager(&self, app: &str) -> bool {
        let is_hidden = password_manager(app).is_some_and(|it| !self.unhidden.contains(it));
        if is_hidden {
            _ = self.met_password_manager.set(());
        }
        is_hidden
    }

    /// Goes with every "there is none", whatever was asked, so that it gives nothing away. Ask for
    /// it after looking.
    pub(crate) fn hidden_note(&self) -> Option<String> {
        let note = match self.hidden.is_empty() {
            true => self.met_password_manager.get().map(|()| "Password managers are left out."),
            false => Some("Apps that the person hid are left out."),
        };
        note.map(str::to_owned)
    }

    pub(crate) fn check_visible(&self, app: &str) -> Result<()> {
        let cause = if self.hides_by_choice(app) {
            format!("the person hid {app:?}")
        } else if self.hides_as_password_manager(app) {
            format!("{app:?} is a password manager, and those are hidden")
        } else {
            return Ok(());
        };
        let step = format!("run `aipm unhide {}` if the task needs it", shell_word(app));
        Err(refusal(ErrorKind::AppHidden, cause, &step))
    }
}

pub(in crate::policy) fn refusal(kind: ErrorKind, cause: String, step: &str) -> Error {
    Error::new(kind, cause).with_next_action(format!("Ask the person to {step}."))
}

struct Findings {
    problems: Vec<String>,
    warnings: Vec<String>,
    version_known: bool,
}

const SPLIT_WARNING: &str = "a name has spaces, so the whole name and each word are hidden; put \
                             commas between names, or quotes around one";

type Understood<T = ()> = Result<T, &'static str>;

/// Gives each line to `take`, and collects what is not understood.
fn read(
    file: &str,
    text: &Result<String, String>,
    mut take: impl FnMut(&str, Understood<Vec<&str>>) -> Understood,
) -> Findings {
    let mut findings = Findings { problems: Vec::new(), warnings: Vec::new(), version_known: true };
    if let Err(cause) = text {
        findings.problems.push(format!("{file} cannot be read: {cause}"));
    }
    for (line, number) in text.as_deref().unwrap_or_default().lines().zip(1..) {
        let understood = match syntax::parse(line) {
            None => Ok(()),
            Some(Line { key, values, was_split, .. }) if key != "version" => {
                let warning = || format!("{file}, line {number}: {SPLIT_WARNING}");
                findings.warnings.extend(was_split.then(warning));
                take(&key, values)
            }
            Some(Line { values: Ok(values), .. }) if values == [syntax::VERSION] => Ok(()),
            Some(_) => {
                findings.version_known = false;
                Err("this aipm reads `version = 1` only")
            }
        };
        if let Err(advice) = understood {
            findings.problems.push(format!("{file}, line {number}: {advice}"));
        }
    }
    findings
}

fn only_switch(values: Understood<Vec<&str>>) -> Option<bool> {
    values.ok().filter(|words| words.len() == 1).and_then(|words| syntax::switch(words[0]))
}

fn add_apps(apps: &mut BTreeSet<String>, names: Vec<&str>) -> Understood {
    names.iter().try_for_each(|name| syntax::check_app_name(name))?;
    apps.extend(names.into_iter().map(app_key));
    Ok(())
}

/// An app chooses its own name, and the person may paste the command that holds it.
pub(crate) fn shell_word(name: &str) -> String {
    let ends_options = if name.starts_with('-') { "-- " } else { "" };
    if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c)) {
        return format!("{ends_options}{name}");
    }
    format!(
        "{ends_options}{}",
        Os::quote(&name.replace(|c: char| c.is_control() || c == '`' || c == '\\', "?"))
    )
}
