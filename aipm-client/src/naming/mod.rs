//! Which control or window a name means. Handles and `aipm-engine` both decide it here, without I/O.
//!
//! [`Name::fit`] says how well one name fits what was asked for, and [`choose`] picks among
//! controls. It never breaks a tie: its caller refuses to act unless exactly one control is left.
//! [`Title`] does the same for windows and terminals.
//!
//! # Example
//!
//! ```
//! use aipm_client::Role;
//! use aipm_client::naming::{Control, Name, Usage, choose};
//!
//! let buttons = ["Don't Save", "Save as…", "Autosave"];
//! let meant = |text| {
//!     let name = Name::new(text);
//!     let fitting = buttons.iter().filter_map(|&button| {
//!         Some((button, Control::new(Role::Button, name.fit(button)?)))
//!     });
//!     choose(fitting, Usage::Press).meant
//! };
//! assert_eq!(meant("save"), ["Save as…"]);
//! assert!(meant("auto").is_empty());
//! ```

mod choice;
mod name;
mod title;

pub use choice::{Choice, Control, Kind, Usage, choose};
pub use name::{Fit, LEVEL_SEPARATOR, Name, fold};
pub use title::Title;
