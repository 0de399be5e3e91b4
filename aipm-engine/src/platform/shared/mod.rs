//! What two or more platforms are built from. Nothing above `platform` uses it.

#[cfg(any(target_os = "linux", windows))]
pub(super) mod key_bytes;
pub(super) mod load;
#[cfg(any(test, not(any(target_os = "linux", windows))))]
pub(super) mod no_terminals;
pub(super) mod process_names;
#[cfg(any(target_os = "linux", windows))]
pub(super) mod real_input;
#[cfg(any(target_os = "linux", windows))]
pub(super) mod runs;
#[cfg(unix)]
pub(super) mod unix;
