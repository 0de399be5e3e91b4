//! aipm on real desktops, with real apps, through the built server.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

mod acting;
mod aiming;
mod apps;
mod clipboard;
mod confirming;
mod conformance;
mod desktop_jobs;
mod differences;
mod fast_clicks;
mod hiding;
mod keyboard_state;
mod launching;
mod limits;
mod managing;
mod notifications;
mod observing;
mod pages;
mod reading;
mod real_input;
mod real_jobs;
mod refusals;
mod scene;
mod seeing;
mod toolkits;
mod waiting;
mod windows;
