//! The engine's rules, tested through its routes on the platform in memory, with a paused clock.

mod aiming;
mod choosing;
mod clipboard;
mod confirming;
mod engine;
mod gate;
mod launching;
mod lent_dialogs;
mod managing;
mod naming;
mod notifications;
mod panels;
mod reading;
mod shifting;
mod steps;
mod surprises;
mod turns;
mod waiting;
mod waiting_for_jobs;
