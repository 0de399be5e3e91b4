//! Proof that the person allows an action.

/// Every call that acts on the desktop takes one.
#[derive(Clone, Debug)]
pub(crate) struct Permit(());

/// The only source of permits. Each platform comes with one, and the gate keeps it private.
#[derive(Debug)]
pub(crate) struct PermitIssuer(());

impl PermitIssuer {
    pub(super) fn new() -> Self {
        Self(())
    }

    pub(crate) fn issue(&self) -> Permit {
        Permit(())
    }
}
