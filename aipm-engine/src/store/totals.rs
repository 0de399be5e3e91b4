//! What the records add up to, in a bounded space and without I/O.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aipm_client::api::{
    ActionStat, ActionStats, Assumptions, CommonFailure, Economy, Knowledge, MeasuredEconomy,
    Recipe, ReportedEconomy, StoreInfo, UiShape,
};
use serde::{Deserialize, Serialize};

use super::record::{Action, Reason, Target, key};

const APPS: usize = 100;
const TARGETS_PER_APP: usize = 200;
const ACTIONS_PER_APP: usize = 32;
const STATS_LISTED: usize = 500;

const TOKENS_PER_SCREENSHOT: u64 = 2765;
const TOKENS_PER_QUERY: u64 = 60;
/// The routes whose answer an agent would otherwise look for in a screenshot.
const SCREENSHOT_ROUTES: [&str; 9] = [
    "/processes",
    "/windows",
    "/system",
    "/taskbar",
    "/window/text",
    "/ui/tree",
    "/ui/find",
    "/wait",
    "/filesystem/watch",
];

/// Something to learn from.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
pub(super) enum Record {
    Query {
        agent: String,
        path: String,
        query: String,
        status: u16,
    },
    Action {
        #[serde(flatten)]
        action: Action,
        /// Absent for a success.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<Reason>,
        #[serde(skip_serializing_if = "Option::is_none")]
        ms: Option<u64>,
    },
    Task(Task),
    Shape {
        app: String,
        shape: UiShape,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Task {
    pub(super) agent: Option<String>,
    pub(super) app: String,
    pub(super) task: Option<String>,
    pub(super) success: Option<bool>,
    pub(super) steps: Option<u32>,
    pub(super) tokens_estimated: Option<u64>,
    pub(super) ms: Option<u64>,
    pub(super) screenshots_avoided: Option<u32>,
    pub(super) notes: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Totals {
    /// The `seq` of the last record counted.
    pub(super) through: u64,
    queries: u64,
    looks: u64,
    tasks: u64,
    tasks_succeeded: u64,
    screenshots_avoided: u64,
    apps: BTreeMap<String, App>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct App {
    last: u64,
    shape: Option<UiShape>,
    actions: BTreeMap<String, Tally>,
    targets: Vec<TargetStats>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Tally {
    successes: u64,
    failures: u64,
}

#[derive(Debug, Serialize, Deserialize)]
struct TargetStats {
    #[serde(flatten)]
    target: Target,
    last: u64,
    successes: u64,
    failures: BTreeMap<Reason, u64>,
}

impl TargetStats {
    fn failed(&self) -> u64 {
        self.failures.values().sum()
    }
}

impl Totals {
    pub(super) fn add(&mut self, seq: u64, record: Record) {
        self.through = seq;
        match record {
            Record::Query { path, status, .. } => {
                self.queries += 1;
                self.looks += u64::from(status == 200 && SCREENSHOT_ROUTES.contains(&&*path));
            }
            Record::Task(task) => {
                self.tasks += 1;
                self.tasks_succeeded += u64::from(task.success == Some(true));
                self.screenshots_avoided += u64::from(task.screenshots_avoided.unwrap_or(0));
            }
            Record::Shape { app, shape } => self.app(&app).shape = Some(shape),
            Record::Action { action: Action { app: Some(app), target, .. }, reason, .. } => {
                self.app(&app).learn(target, reason);
            }
            Record::Action { .. } => {}
        }
    }

    /// Makes room by forgetting the app that was used longest ago.
    fn app(&mut self, name: &str) -> &mut App {
        let key = key(name);
        if self.apps.len() >= APPS && !self.apps.contains_key(&key) {
            let oldest = self.apps.values().map(|app| app.last).min();
            self.apps.retain(|_, app| Some(app.last) != oldest);
        }
        let app = self.apps.entry(key).or_default();
        app.last = self.through;
        app
    }

    /// Whether the record would teach nothing.
    pub(super) fn already_knows(&self, record: &Record) -> bool {
        matches!(record, Record::Shape { app, shape }
            if self.apps.get(&key(app)).is_some_and(|app| app.shape.as_ref() == Some(shape)))
    }

    pub(super) fn knowledge(&self, name: &str) -> Knowledge {
        let Some(app) = self.apps.get(&key(name)) else { return Knowledge::default() };
        let (mut recipes, mut common_failures) = (Vec::new(), Vec::new());
        for stats @ TargetStats { target, successes, failures, .. } in &app.targets {
            if *successes > 0 {
                recipes.push(make!(Recipe {
                    element_role: target.role.clone(),
                    element_name: target.name.clone(),
                    action: target.action.clone(),
                    successes: *successes,
                    failures: stats.failed(),
                }));
            }
            common_failures.extend(failures.iter().map(|(reason, &count)| {
                make!(CommonFailure {
                    element_role: target.role.clone(),
                    element_name: target.name.clone(),
                    action: target.action.clone(),
                    reason: reason.code().to_owned(),
                    count,
                })
            }));
        }
        recipes.sort_by_key(|recipe| Reverse(recipe.successes));
        common_failures.sort_by_key(|failure| Reverse(failure.count));
        let known = !app.targets.is_empty();
        make!(Knowledge { known, recipes, common_failures, ui_shape: app.shape.clone() })
    }

    pub(super) fn action_stats(&self) -> ActionStats {
        let mut actions = Vec::new();
        for (name, app) in &self.apps {
            actions.extend(app.actions.iter().map(|(action, &Tally { successes, failures })| {
                make!(ActionStat { app: name, action, successes, failures })
            }));
        }
        actions.sort_by_key(|stat| Reverse(stat.successes + stat.failures));
        let truncated = actions.len() > STATS_LISTED;
        actions.truncate(STATS_LISTED);
        let next_action = truncated.then(|| "Ask get_app_knowledge about one app.".to_owned());
        make!(ActionStats { actions, truncated, next_action })
    }

    pub(super) fn economy(&self, store: StoreInfo) -> Economy {
        let saved = |looks: u64| looks.saturating_mul(TOKENS_PER_SCREENSHOT - TOKENS_PER_QUERY);
        make!(Economy {
            measured: make!(MeasuredEconomy {
                queries: self.looks,
                tokens_saved: saved(self.looks)
            }),
            reported: make!(ReportedEconomy {
                tasks: self.tasks,
                succeeded: self.tasks_succeeded,
                screenshots_avoided: self.screenshots_avoided,
                tokens_saved: saved(self.screenshots_avoided),
            }),
            store,
            assumptions: make!(Assumptions {
                tokens_per_screenshot: TOKENS_PER_SCREENSHOT,
                tokens_per_query: TOKENS_PER_QUERY,
                note: "Assumptions, not measurements. The two savings overlap: never add them."
                    .to_owned(),
            }),
        })
    }
}

impl App {
    fn learn(&mut self, target: Target, reason: Option<Reason>) {
        let listed =
            self.actions.len() < ACTIONS_PER_APP || self.actions.contains_key(&target.action);
        let tally =
            self.actions.entry(if listed { &target.action } else { "outro" }.into()).or_default();
        *if reason.is_some() { &mut tally.failures } else { &mut tally.successes } += 1;

        let known = self.targets.iter().position(|stats| stats.target == target);
        let mut stats = match known {
            Some(index) => self.targets.swap_remove(index),
            None => TargetStats { target, last: 0, successes: 0, failures: BTreeMap::new() },
        };
        stats.last = self.last;
        match reason {
            Some(reason) => *stats.failures.entry(reason).or_default() += 1,
            None => stats.successes += 1,
        }
        // What happened once goes first, so that a run of one-offs cannot push out a habit.
        let worth = |it: &TargetStats| (it.successes + it.failed() > 1, it.last);
        if self.targets.len() >= TARGETS_PER_APP
            && let Some(least) = (0..self.targets.len()).min_by_key(|&i| worth(&self.targets[i]))
        {
            self.targets.swap_remove(least);
        }
        self.targets.push(stats);
    }
}
