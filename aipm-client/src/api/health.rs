request! {
    /// Asks after ForgePilot, the program that gives the vendor's engine real input.
    GetForgePilot: Get "/forgepilot/status" -> ForgePilot {}
}

reply! {
    /// What works here, as `Client::health_check` finds it.
    Health {
        /// True: the engine answers.
        ok: bool [always],
        /// Where it listens.
        api_url: String,
        /// Which engine it is.
        backend: Backend [always],
        /// How it can act.
        executor: Executor [always],
        /// The state of the vendor's real-input program, on the vendor's engine.
        forgepilot: Option<ForgePilot>,
        /// What is missing, each with its remedy.
        warnings: Vec<Warning> [always],
    }

    /// An engine.
    Backend {
        /// Its name.
        name: Option<String>,
        /// Its version.
        version: Option<String>,
        /// Its state.
        status: Option<String>,
        /// Whether it looks for newer versions.
        update: Option<Update>,
    }

    /// An engine's check for newer versions. `aipm-engine` makes none.
    Update {
        /// Whether it checks.
        enabled: bool [always],
        /// The running version.
        current: Option<String>,
        /// The newest version.
        latest: Option<String>,
        /// Whether that is newer.
        update_available: Option<bool>,
    }

    /// How an engine can act.
    Executor {
        /// Whether it reaches accessibility.
        accessibility: Option<bool> as "uia",
        /// Whether it can make real input.
        real_input: Option<bool>,
        /// The tools that choose between the two.
        by_intent: Vec<String>,
        /// The tools that work behind other windows.
        by_element: Vec<String>,
        /// The tools that use a real keyboard or pointer.
        by_synthetic_input: Vec<String>,
    }

    /// The answer to [`GetForgePilot`].
    ForgePilot {
        /// Whether it is installed.
        installed: Option<bool>,
        /// Whether its process runs.
        running: Option<bool>,
        /// Whether it answers.
        port_responding: Option<bool>,
        /// Where it listens.
        url: Option<String>,
    }

    /// Something that does not work here.
    Warning {
        /// A stable name for it.
        code: String,
        /// What is missing.
        message: String,
        /// How to mend it.
        next_action: String,
    }
}
