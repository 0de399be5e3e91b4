//! The work of the other sections, timed on this build and on another commit's.

use benches::{Mib, compare_builds, median, resident_mib};
use e2e::{Desktop, Sandbox};

use crate::comparisons::{
    PAGE_ROWS, spawn_idle_processes, time_check_process, time_click, time_find, time_list_windows,
    time_terminal_text, time_tree,
};
use crate::peers::Contender;
use crate::server::time_to_list;
use crate::{apps, waits};

pub(crate) const SECTIONS: &[(&str, fn())] = &[
    ("aipm-windows", list_windows),
    ("aipm-tree", tree),
    ("aipm-find", find),
    ("aipm-terminal", terminal),
    ("aipm-click", click),
    ("aipm-processes", processes),
    ("aipm-waits", wake_up),
    ("aipm-start", start),
];

fn list_windows() {
    let desktop = apps::desktop();
    let _windows = apps::five_windows(&desktop);
    compare_builds(["list five windows"], 15, |build| [time_list_windows(&desktop, build.into())]);
}

fn tree() {
    let desktop = apps::desktop();
    let names = ["whole tree of `gtk3-widget-factory`, first read", "that tree, later"];
    compare_builds(names, 5, |build| {
        let (app, contender) = (apps::widget_factory(&desktop), Contender::from(build));
        let server = contender.start(&desktop);
        let read = || time_tree(&server, contender, &app).0;
        [read(), median(11, read)]
    });
}

fn find() {
    let desktop = apps::desktop();
    let names = ["find one button among 1,747 Chromium nodes, first read", "that find, later"];
    compare_builds(names, 5, |build| {
        let (app, contender) = (apps::chromium(&desktop, PAGE_ROWS), Contender::from(build));
        let server = contender.start(&desktop);
        let find = || time_find(&server, contender, &app);
        [find(), median(51, find)]
    });
}

fn terminal() {
    let desktop = apps::desktop();
    let app = apps::terminal_with_log(&desktop);
    compare_builds(["terminal text"], 15, |build| {
        [time_terminal_text(&desktop, build.into(), &app)]
    });
}

fn click() {
    let desktop = apps::desktop();
    compare_builds(["click in a background window"], 3, |build| {
        [time_click(&desktop, build.into())]
    });
}

fn processes() {
    let sandbox = Sandbox::new();
    let _processes = spawn_idle_processes(&sandbox, 2000);
    compare_builds(["`check_process` among 2,000 processes"], 3, |build| {
        [time_check_process(&sandbox.mcp(&mut Contender::from(build).command(&sandbox)))]
    });
}

fn wake_up() {
    let names = waits::CAUSES.map(|cause| format!("from {cause} to the reply"));
    compare_builds(names.each_ref().map(String::as_str), 3, |build| {
        let desktop = apps::desktop();
        waits::time_wake_ups(&desktop, &Contender::from(build).start(&desktop), 3)
    });
}

fn start() {
    let desktop = Desktop::x11();
    compare_builds(["start to tool list", "start to tool list, pir"], 15, |build| {
        let servers = [("aipm-mcp", "list_windows"), ("pir-mcp", "pir_sample")];
        servers.map(|(program, tool)| {
            median(3, || time_to_list(&desktop, desktop.command(build.binary(program)), tool))
        })
    });
    compare_builds(["idle memory, after one call"], 5, |build| {
        [Mib(resident_mib(Contender::from(build).start(&desktop).pid()))]
    });
}
