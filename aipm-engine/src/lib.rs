//! An open Linux engine for the AI Process Manager API.

#![cfg(unix)]
#![allow(dead_code, unused_imports, unused_macros)]

#[macro_use]
mod make;

mod audit;
mod controls;
mod folder;
mod matching;
mod pinned;
mod store;
mod sync;
mod system;
