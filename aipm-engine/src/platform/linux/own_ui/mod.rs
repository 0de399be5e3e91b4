//! What aipm itself shows: its window, and its icon in the panel.

mod dbusmenu;
mod dialog;
mod gtk;
mod login;
mod notices;
mod tray;
