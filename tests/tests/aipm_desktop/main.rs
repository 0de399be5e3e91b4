//! aipm on real desktops, with real apps, through the built server.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

/// Makes a test of a function on X11, Sway, GNOME and KDE.
macro_rules! on_all_desktops {
    ($($job:ident),* $(,)?) => {$(
        mod $job {
            #[test]
            fn on_x11() {
                super::$job(&crate::scene::Scene::x11());
            }

            #[test]
            fn on_sway() {
                super::$job(&crate::scene::Scene::sway());
            }

            with_portals!($job: on_gnome = gnome, on_kde = kde);
        }
    )*};
}

macro_rules! on_gnome_and_kde {
    ($($job:ident),* $(,)?) => {$(
        mod $job {
            with_portals!($job: on_gnome = gnome, on_kde = kde);
        }
    )*};
}

macro_rules! with_portals {
    ($job:ident: $($name:ident = $desktop:ident),*) => {$(
        #[test]
        #[ignore = "scripts/test --all runs it"]
        fn $name() {
            super::$job(&crate::scene::Scene::with_consent(e2e::Desktop::$desktop()));
        }
    )*};
}

mod acting;
mod aiming;
mod apps;
mod beside;
mod clicking;
mod clipboard;
mod confirming;
mod conformance;
mod consent;
mod desktop_jobs;
mod differences;
mod drop_downs;
mod fast_clicks;
mod gnome_and_kde;
mod hiding;
mod intents;
mod keyboard_state;
mod large_pages;
mod launching;
mod library;
mod limits;
mod managing;
mod naming;
mod news;
mod niri;
mod notifications;
mod observing;
mod pages;
mod panels;
mod permission;
mod plain_gnome;
mod private_desktop;
mod reading;
mod real_input;
mod real_jobs;
mod refusals;
mod sandboxed_apps;
mod saved_jobs;
mod scene;
mod scripted_controls;
mod secrets;
mod seeing;
mod selftest;
mod several_agents;
mod shell;
mod short_steps;
mod steps_in_apps;
mod steps_in_browsers;
mod stock_apps;
mod surprises;
mod terminals;
mod toolkits;
mod tray;
mod typing;
mod waiting;
mod whole_reads;
mod windows;
