//! An open Linux engine for the AI Process Manager API.
