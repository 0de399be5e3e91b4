//! Why a command ends with a status other than 0.

use aipm_client::{Error, ErrorKind};

pub(super) enum Failure {
    CommandLine(Error),
    Other(Error),
    /// It has said why, and ends with this status.
    Reported(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub(super) fn wrong(problem: impl Into<String>) -> Failure {
    let error = Error::new(ErrorKind::InvalidParams, problem);
    Failure::CommandLine(error.with_next_action("This command's --help has an example."))
}
