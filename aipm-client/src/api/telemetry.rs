use std::time::Duration;

use crate::param::Unit;

request! {
    /// Records how a whole task went, on this machine only.
    ReportTask: Post "/telemetry/task" -> Recorded {
        /// The app, by its process name.
        app: String,
    }
    optional {
        /// A short name for the task.
        task: String,
        /// Whether it succeeded.
        success: bool,
        /// How many steps it took.
        steps: u32,
        /// How many tokens it cost, by the agent's estimate.
        tokens_estimated: u64,
        /// How long it took.
        duration: Duration [named("duration_s")],
        /// How many screenshots it would otherwise have taken.
        screenshots_avoided: u32,
        /// Anything else worth keeping.
        notes: String,
        /// Who reports; by default the client's name.
        agent: String [not_for_tools()],
    }
}

request! {
    /// Records an action done by other means, so that later agents learn from it.
    ReportAction: Post "/telemetry/action" -> Recorded {
        /// The app, by its process name.
        app: String,
        /// The action, such as `invoke` or `set_value`.
        action: String,
    }
    optional {
        /// The role of the element.
        element_role: String,
        /// The name of the element.
        element_name: String,
        /// Whether it worked.
        ok: bool,
        /// How long it took.
        duration: Duration [named("ms"), unit(Unit::Millis)],
        /// Why it failed, as an error code.
        reason: String,
        /// Who reports; by default the client's name.
        agent: String [not_for_tools()],
    }
}

request! {
    /// Asks how many tokens structured state has saved over screenshots.
    GetEconomy: Get "/analytics/summary" -> Economy {}
}

request! {
    /// Asks how actions have fared, by app and action.
    GetActionStats: Get "/analytics/actions" -> ActionStats {}
}

reply! {
    /// The answer to [`ReportTask`] and [`ReportAction`].
    Recorded {
        /// True: the record is stored.
        ok: bool [always],
        /// What was stored in place of a reason that is not an error code.
        reason_normalized: Option<String>,
        /// The reasons that are stored as given.
        vocabulary: Vec<String> as "vocabulario",
    }

    /// The answer to [`GetEconomy`]. The two savings overlap, so never add them.
    Economy {
        /// What the engine counted.
        measured: Option<MeasuredEconomy> as "economy_measured_by_api",
        /// What agents said.
        reported: Option<ReportedEconomy> as "economy_reported_by_agents",
        /// Where the figures are kept.
        store: Option<StoreInfo>,
        /// What the savings are reckoned with.
        assumptions: Option<Assumptions>,
    }

    /// Savings reckoned from the queries that the engine answered.
    MeasuredEconomy {
        /// How many queries stood in for a screenshot.
        queries: u64 [always],
        /// The tokens saved, under the assumptions.
        tokens_saved: u64 [always],
    }

    /// Savings reckoned from [`ReportTask`].
    ReportedEconomy {
        /// How many tasks were reported.
        tasks: u64 [always],
        /// How many of them succeeded.
        succeeded: u64 [always],
        /// How many screenshots they avoided.
        screenshots_avoided: u64 [always],
        /// The tokens saved, under the assumptions.
        tokens_saved: u64 [always],
    }

    /// The folder that holds what the engine learned.
    StoreInfo {
        /// Its path.
        path: Option<String>,
        /// Its size.
        bytes: Option<u64>,
    }

    /// Figures that are assumed, not measured.
    Assumptions {
        /// The cost of a screenshot.
        tokens_per_screenshot: Option<u64>,
        /// The cost of a query.
        tokens_per_query: Option<u64>,
        /// Says that these are assumptions.
        note: Option<String>,
    }

    /// The answer to [`GetActionStats`].
    ActionStats {
        /// Most used first.
        actions: Vec<ActionStat> [required],
        /// Whether some were left out.
        truncated: bool,
        /// How to see them.
        next_action: Option<String>,
    }

    /// How one action has fared in one app.
    ActionStat {
        /// The app.
        app: String,
        /// The action.
        action: String,
        /// How often it worked.
        successes: u64 [always],
        /// How often it did not.
        failures: u64 [always],
    }
}
