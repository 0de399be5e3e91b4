//! The server and its client against the known contract of the vendor's engine, which cannot run
//! here. These tests also run on Windows.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

mod discovery;
mod library;
mod profiles;
mod replies;
mod requests;
mod session;
mod stand_in;
