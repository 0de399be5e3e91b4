use crate::{Hwnd, Pid, Rect};

request! {
    /// Lists the open windows.
    ListWindows: Get "/windows" -> WindowList {}
    optional {
        /// Also the terminals that have no window of their own: tmux panes, and commands under
        /// `aipm run`. *Extension.*
        include_headless: bool [extension()],
    }
}

request! {
    /// Lists pinned and running apps, as a taskbar shows them.
    GetTaskbar: Get "/taskbar" -> Taskbar {}
}

reply! {
    /// The answer to [`ListWindows`].
    WindowList {
        /// Topmost first.
        windows: Vec<WindowInfo> [required],
        /// Whether the desktop shows the engine only the windows that have accessibility, without
        /// their places or stacking order.
        partial: bool,
        /// What is missing from a partial list.
        note: Option<String>,
    }

    /// An open window.
    WindowInfo {
        /// Its id.
        hwnd: Hwnd,
        /// Its title, empty when it has none.
        title: String,
        /// The name of the app that owns it, by which the person allows actions.
        process: Option<String>,
        /// The process that owns it.
        pid: Option<Pid>,
        /// Where its content is, without the frame.
        rect: Option<Rect>,
        /// Whether it has the keyboard.
        focused: bool,
        /// Whether it is minimized.
        minimized: bool,
        /// Whether it is on a workspace, or a window manager's tab, that is not shown.
        other_workspace: bool,
        /// Whether it is maximized or full screen.
        maximized: bool,
        /// Whether it is a terminal without a window of its own.
        headless: bool,
    }

    /// The answer to [`GetTaskbar`].
    Taskbar {
        /// The apps pinned to the dock or panel.
        pinned: Vec<String> [required],
        /// The apps with windows.
        running: Vec<RunningApp> [required],
        /// What could not be found out.
        note: Option<String>,
    }

    /// An app with windows.
    RunningApp {
        /// Its name.
        process: String,
        /// The titles of its windows, topmost first.
        titles: Vec<String>,
    }
}
