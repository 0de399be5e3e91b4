//! Typed client for the AI Process Manager API: the desktop as structured state.
