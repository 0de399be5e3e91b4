//! Which of an X server's keyboards and pointers is meant.

/// The ids of a master pointer and its keyboard.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Devices {
    pub(crate) pointer: u16,
    pub(crate) keyboard: u16,
}

impl Devices {
    /// The pair that every X server starts with.
    pub(crate) const PERSONS: Self = Self { pointer: 2, keyboard: 3 };
}
