use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};

use crate::Error;

/// Lets `?` convert x11rb's errors, without a public `From` that would put x11rb in the API.
pub(super) struct RequestError(Error);

macro_rules! from_x11rb {
    ($($source:ty),*) => {$(
        impl From<$source> for RequestError {
            fn from(error: $source) -> Self {
                Self(Error::from_session(error.into()))
            }
        }
    )*};
}
from_x11rb!(ConnectionError, ReplyError, ReplyOrIdError);

impl From<Error> for RequestError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<RequestError> for Error {
    fn from(error: RequestError) -> Self {
        error.0
    }
}
