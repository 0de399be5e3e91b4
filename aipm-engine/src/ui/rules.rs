//! What the layers below `policy` need to know of the person's decisions.

use std::fmt::Debug;

use aipm_client::Result;

use crate::platform::{Owner, Window};

pub(crate) trait Rules: Debug + Send + Sync {
    /// Takes in the person's latest changes. It blocks.
    fn reload(&self);

    fn is_paused(&self) -> bool;

    /// The name under which the person hid this app, if they did.
    fn hidden_as<'a>(&self, owner: &'a Owner) -> Option<&'a str>;

    /// Whether the person allows actions in the app that really owns this window.
    fn check_may_act(&self, window: &Window) -> Result<()>;
}
