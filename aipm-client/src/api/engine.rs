use super::{Executor, Update, Warning};
use crate::{Seconds, Timestamp};

request! {
    /// Asks the engine what it is and which routes it has.
    GetIndex: Get "/" -> Index, 3 s {}
}

request! {
    /// Asks which routes already do something.
    FindRoutes: Get "/" -> RouteMatches, 3 s {
        /// What you want to do, in English or Portuguese words.
        intent: String [sent_as("q")],
    }
}

request! {
    /// Lists the latest requests. It works while the engine is paused.
    GetAudit: Get "/audit" -> Audit {}
    optional {
        /// The most requests, from 1 to 1,000.
        limit: u32 [range(1, 1000), clamps(), default(Self::DEFAULT_LIMIT)],
    }
}

impl GetAudit {
    /// What `limit` is when left out.
    pub const DEFAULT_LIMIT: u32 = 50;
}

request! {
    /// Asks which agents have been calling.
    GetActivity: Get "/activity" -> Activity {}
}

request! {
    /// Checks the hash chain of the ledger of actions.
    VerifyLedger: Get "/ledger/verify" -> LedgerCheck {}
}

reply! {
    /// The answer to [`GetIndex`].
    Index {
        /// The engine's name.
        name: Option<String>,
        /// Its version.
        version: Option<String>,
        /// Its state.
        status: Option<String>,
        /// Whether it looks for newer versions.
        update: Option<Update>,
        /// How it can act on this desktop.
        executor: Option<Executor>,
        /// What it lacks on this desktop.
        warnings: Vec<Warning>,
        /// The extensions that it takes, each as `path?parameter`, or as `path` for a whole route.
        capabilities: Vec<String>,
        /// Its routes.
        routes: Vec<Route>,
    }

    /// The answer to [`FindRoutes`].
    RouteMatches {
        /// The routes that fit, best first.
        routes: Vec<Route> as "encontrados" [required],
        /// What to do with them.
        next_action: Option<String>,
    }

    /// A route of the engine.
    Route {
        /// Its method and path, such as `GET /windows`.
        route: String,
        /// The MCP tool that calls it.
        tool: Option<String>,
        /// What it does.
        does: String,
        /// The names that its query takes.
        params: Vec<String>,
    }

    /// The answer to [`GetAudit`].
    Audit {
        /// Oldest first.
        entries: Vec<AuditEntry> [required],
        /// Whether earlier requests were left out.
        truncated: bool,
        /// How to see them.
        next_action: Option<String>,
    }

    /// A request that the engine answered.
    AuditEntry {
        /// When it came.
        at: Option<Timestamp>,
        /// Who sent it, by their own account.
        agent: Option<String>,
        /// Its method, path and query, with typed text as `***`.
        request: String,
        /// The reply's status, or `None` when the caller left before it.
        status: Option<u16>,
        /// How long it took.
        took: Option<Seconds> as "took_s",
    }

    /// The answer to [`GetActivity`].
    Activity {
        /// The latest caller first.
        agents: Vec<AgentActivity> [required],
        /// How many waits are open.
        open_waits: u64,
    }

    /// One agent's recent requests.
    AgentActivity {
        /// Its name, by its own account.
        agent: String,
        /// How many of the requests in the audit log are its own.
        requests: u64,
        /// When it last called.
        last_seen: Option<Timestamp>,
    }

    /// The answer to [`VerifyLedger`].
    LedgerCheck {
        /// Whether nothing was altered or cut.
        intact: bool [always],
        /// How many entries were found sound.
        entries: Option<u64>,
        /// The first line that was altered, counted from 1.
        first_altered_line: Option<u64>,
        /// What is wrong.
        problem: Option<String>,
    }
}
