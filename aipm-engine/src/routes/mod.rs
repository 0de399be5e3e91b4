//! The routes: each takes one of the client's requests and gives its reply.

mod clipboard;
mod index;
mod machine;
mod records;
mod route;
mod table;

pub(crate) use route::Route;
pub(crate) use table::TABLE;
