//! Keeps the protocol's two streams away from child processes and stray prints.

use std::{
    fs::File,
    io::{self, stdin, stdout},
};

/// The only handles on what the client connected to standard input and output.
pub(crate) struct Streams {
    pub(crate) input: File,
    pub(crate) output: File,
}

impl Streams {
    /// From here on, standard input is empty and standard output is standard error.
    #[cfg(unix)]
    pub(crate) fn take() -> io::Result<Self> {
        use std::os::fd::AsFd;

        let input = stdin().as_fd().try_clone_to_owned()?.into();
        let output = stdout().as_fd().try_clone_to_owned()?.into();
        rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
        rustix::stdio::dup2_stdout(io::stderr())?;
        Ok(Self { input, output })
    }

    /// From here on, standard input is empty and standard output is standard error.
    #[cfg(windows)]
    #[expect(unsafe_code, reason = "the standard library cannot replace a standard handle")]
    pub(crate) fn take() -> io::Result<Self> {
        use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};
        use windows_sys::Win32::{
            Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
            System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle},
        };

        let input = stdin().as_handle().try_clone_to_owned()?.into();
        let output = stdout().as_handle().try_clone_to_owned()?.into();
        let empty = File::open("NUL")?.into_raw_handle();
        // SAFETY: these calls take no pointers, and every handle stays open until the process ends.
        unsafe {
            SetHandleInformation(stdin().as_raw_handle(), HANDLE_FLAG_INHERIT, 0);
            SetHandleInformation(stdout().as_raw_handle(), HANDLE_FLAG_INHERIT, 0);
            SetStdHandle(STD_INPUT_HANDLE, empty);
            SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle());
        }
        Ok(Self { input, output })
    }
}
