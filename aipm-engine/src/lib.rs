//! An open Linux engine for the AI Process Manager API.

#![cfg(unix)]
#![allow(dead_code, unused_macros)]

#[macro_use]
mod make;

mod matching;
mod sync;
