use super::WindowInfo;

request! {
    /// Starts an installed app, and waits for its window. The app outlives the engine. *Extension.*
    LaunchApp: Post "/apps/launch" -> Launched, 60 s {
        /// The id or the name of its desktop entry, or its program's name. Never a command line.
        app: String [range(1, 255)],
    }
    optional {
        /// An http or https URL, or the absolute path of a file or folder that exists.
        open: String,
        /// Also gives the outline of the window.
        observe: bool,
    }
    impl Request {
        const IS_EXTENSION: bool = true;
    }
}

reply! {
    /// The answer to [`LaunchApp`].
    Launched {
        /// The id of the desktop entry that was started.
        app: String,
        /// The window that opened, or the one that an app which was running already gave a new
        /// title. `None` when neither was seen.
        window: Option<WindowInfo>,
        /// With `observe`: its elements, as in [`Tree::outline`](super::Tree::outline).
        outline: Option<String>,
        /// Why there is no window, or what is unusual about it.
        note: Option<String>,
    }
}
