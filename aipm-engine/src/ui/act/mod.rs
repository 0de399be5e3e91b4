//! Acting in a window, and confirming that it happened.

mod aim;
mod by_element;
mod choose;
mod contents;
mod context;
mod effect;
mod fill;
mod manage;
mod menus;
mod observe;
mod perform;
mod real_input;
mod refusals;
mod select;
mod settle;
mod typed;

pub(crate) use choose::{ElementQuery, MAX_CANDIDATES};
pub(crate) use context::ActionContext;
pub(crate) use observe::Observation;
pub(crate) use perform::ElementAction;
