//! What kind of private desktop is wanted.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Options {
    pub(super) is_wayland: bool,
    pub(super) is_shown: bool,
}
