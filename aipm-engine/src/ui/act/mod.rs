//! Acting in a window, and confirming that it happened.

mod aim;
mod at_point;
mod by_element;
mod choose;
mod contents;
mod context;
mod dates;
mod effect;
mod fill;
mod highlight;
mod keyless;
mod manage;
mod menus;
mod observe;
mod options;
mod perform;
mod readiness;
mod real_input;
mod refusals;
mod scroll;
mod scroll_bar;
mod select;
mod settle;
mod steady;
mod toggle;
mod typed;

pub(crate) use choose::{ElementQuery, MAX_CANDIDATES};
pub(crate) use context::ActionContext;
pub(crate) use observe::Observation;
pub(crate) use perform::{ElementAction, Typing};
pub(crate) use readiness::{Readiness, Sighting};
pub(crate) use real_input::unconfirmed_text;
