use std::collections::BTreeMap;

use serde_json::Value;

use crate::Result;
use crate::request::parse_reply;

request! {
    /// Asks what has worked and what has failed in an app before.
    GetKnowledge: Get "/knowledge/app" -> Knowledge {
        /// The app, by its process name.
        name: String,
    }
    optional {
        /// The most recipes, and the most failures, from 1 to 500; 8 by default.
        top: u32 [not_sent(), range(1, 500), default(Self::DEFAULT_TOP)],
        /// Only recipes for this role, or for any.
        role: String [not_sent()],
        /// Only recipes for this action, or for any.
        action: String [not_sent()],
        /// Also gives [`Knowledge::ui_shape`].
        include_shape: bool [not_sent()],
    }
    impl Request {
        fn reply(&self, body: Value) -> Result<Knowledge> {
            let mut known: Knowledge = parse_reply(body)?;
            let top = self.top.unwrap_or(Self::DEFAULT_TOP) as usize;
            let fits = |wanted: &Option<String>, found: &Option<String>| match (wanted, found) {
                (Some(wanted), Some(found)) => wanted.eq_ignore_ascii_case(found),
                _ => true,
            };

            let total = known.recipes.len() as u64;
            known.recipes.retain(|recipe| {
                fits(&self.role, &recipe.element_role) && fits(&self.action, &recipe.action)
            });
            let matched = known.recipes.len() as u64;
            known.recipes.truncate(top);
            if (known.recipes.len() as u64) < total {
                known.recipes_total = Some(total);
                known.recipes_matched = Some(matched);
                known.recipes_omitted = Some(matched - known.recipes.len() as u64);
            }
            if known.common_failures.len() > top {
                known.common_failures_omitted = Some((known.common_failures.len() - top) as u64);
                known.common_failures.truncate(top);
            }
            if self.include_shape != Some(true) {
                let untyped = known.extra.remove("ui_shape").filter(|shape| !shape.is_null());
                known.ui_shape_omitted = known.ui_shape.take().is_some() || untyped.is_some();
            }
            Ok(known)
        }
    }
}

impl GetKnowledge {
    const DEFAULT_TOP: u32 = 8;
}

reply! {
    /// The answer to [`GetKnowledge`].
    Knowledge {
        /// Whether any action in this app is on record.
        known: bool [always],
        /// What has worked, most often first.
        recipes: Vec<Recipe> [always],
        /// What has failed, most often first. Never filtered.
        common_failures: Vec<CommonFailure>,
        /// The jobs that were saved in this app.
        jobs: Vec<SavedJob>,
        /// The outline of the app's interface, when asked for.
        ui_shape: Option<UiShape>,
        /// When some were left out: how many recipes there are.
        recipes_total: Option<u64>,
        /// When some were left out: how many passed the filters.
        recipes_matched: Option<u64>,
        /// When some were left out: how many of those `top` cut.
        recipes_omitted: Option<u64>,
        /// How many failures `top` cut.
        common_failures_omitted: Option<u64>,
        /// Whether there is a shape that was not asked for.
        ui_shape_omitted: bool,
    }

    /// A job that [`RunJob`](super::RunJob) can run.
    SavedJob {
        /// Its name.
        job: String,
        /// The parameters that it needs values for.
        with: Vec<String>,
    }

    /// An action that has worked.
    Recipe {
        /// The role that the agent asked for.
        element_role: Option<String>,
        /// The name that the agent asked for.
        element_name: Option<String>,
        /// The action.
        action: Option<String>,
        /// How often it worked.
        successes: u64,
        /// How often it did not.
        failures: u64,
    }

    /// An action that has failed.
    CommonFailure {
        /// The role that the agent asked for.
        element_role: Option<String>,
        /// The name that the agent asked for.
        element_name: Option<String>,
        /// The action.
        action: Option<String>,
        /// The error code.
        reason: Option<String>,
        /// How often.
        count: u64,
    }

    /// Counts that describe an app's interface, without any of its text.
    UiShape {
        /// How many elements it has.
        nodes: u64,
        /// How deeply they nest.
        depth: u32,
        /// How many elements have each role.
        roles: BTreeMap<String, u64>,
        /// Whether it has text to read.
        exposes_text: bool [always],
        /// How many controls have a name.
        named_controls: u64 [always],
    }
}
