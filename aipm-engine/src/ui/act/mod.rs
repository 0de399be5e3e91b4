//! Acting in a window, and confirming that it happened.
//!
//! [`perform`] is the one path of an action on an element. `select` says which element is meant
//! and waits until it is ready. The intent's own file then puts its means in a `means::Plan`,
//! which tries them in turn and says what came of it.

mod perform;

// The intents.
mod at_point;
mod check;
mod click;
mod drag;
mod expand;
mod fill;
mod focus;
mod hover;
mod keys;
mod manage;
mod scroll;
mod secret;
mod select;

// What some intents need besides.
mod dates;
mod drop_down;
mod effect;
mod face;
mod menus;
mod numbers;
mod open_list;
mod retype;
mod scroll_bar;
mod shown_text;
mod typed;

// The means.
mod aim;
mod highlight;
mod insertion;
mod keyboard;
mod means;
mod pointer;
mod real_input;

// What all of them work with.
mod action;
mod context;
mod element;
mod news;
mod observe;
mod settle;
mod timeouts;
mod turn_end;

pub(crate) use action::{ElementAction, Typing};
pub(crate) use at_point::act_at;
pub(crate) use context::ActionContext;
pub(crate) use drag::drag;
use element::{LiveElement, Located};
pub(crate) use focus::{focus_window, show_window};
pub(crate) use keys::{send_keys, unconfirmed_text};
pub(crate) use manage::{Closing, change_window, close_window};
pub(crate) use means::Means;
use means::{Attempt, Outcome, Plan};
pub(crate) use news::{Lookout, News, Sequel};
pub(crate) use observe::Observation;
pub(crate) use perform::perform;
use real_input::{RealInput, decline_if_unsent};
pub(crate) use scroll::scroll_window;
pub(crate) use turn_end::end_turn;
