//! Automate a desktop without screenshots: find a window, work its controls, follow a terminal.
//!
//! This crate is the client. It needs an engine: `aipm_engine::in_process()` gives a `Client` that
//! brings its own, and `Client::from_env()` finds one that runs, be that `aipm serve` or the
//! vendor's `AIProcessManager.exe`. The project's tests run each example below on a real desktop.
//!
//! # Working a window
//!
//! A `WindowHandle` stays with one window. An `ElementLocator` describes a control by its [`Role`]
//! and its name, waits until that is there and enabled, and fails if several fit. Text is read back
//! before `fill` returns, so there is nothing to sleep for.
//!
//! ```no_run
//! # #[cfg(feature = "http")]
//! # async fn run() -> aipm_client::Result<()> {
//! use aipm_client::{Client, Role, Window};
//!
//! let aipm = Client::from_env()?;
//! let form = aipm.window(Window::titled("Sign up")).await?;
//! form.element(Role::Edit, "Name").fill("Zoë").await?;
//! form.element(Role::ComboBox, "Country").select("Japan").await?;
//! form.element(Role::Button, "Submit").click().await?;
//! assert!(!form.element(Role::CheckBox, "Agree").is_checked().await?);
//! # Ok(()) }
//! ```
//!
//! A list of steps is one call, and follows the app into a dialog and back.
//!
//! ```no_run
//! # #[cfg(feature = "http")]
//! # async fn run(form: aipm_client::WindowHandle) -> aipm_client::Result<()> {
//! # use aipm_client::Role;
//! form.steps()
//!     .check(Role::CheckBox, "Agree")
//!     .click(Role::Button, "Confirm")
//!     .click(Role::Button, "Yes") // in the dialog that opened
//!     .click(Role::Button, "Submit")
//!     .await?;
//! # Ok(()) }
//! ```
//!
//! # When it fails
//!
//! An [`Error`] has a kind, the cause and the next step. The person allows actions app by app, so
//! expect a refusal and pass its next step on.
//!
//! ```no_run
//! # #[cfg(feature = "http")]
//! # async fn run(form: aipm_client::WindowHandle) -> aipm_client::Result<()> {
//! # use {aipm_client::Role, std::time::Duration};
//! let locked = form.element(Role::Button, "Locked").with_timeout(Duration::from_secs(1));
//! match locked.click().await {
//!     Ok(_) => println!("clicked"),
//!     Err(error) if error.is_denied() => println!("{}", error.next_action()),
//!     Err(error) => assert_eq!(error.message(), r#"Button "Locked" is disabled"#),
//! }
//! # Ok(()) }
//! ```
//!
//! # Following a job
//!
//! A terminal's lines are a `Stream`, as are `Client::events` and `Client::notes`. Each goes on
//! through a change of engine, and says where it may have missed something.
//!
//! ```no_run
//! # #[cfg(feature = "http")]
//! # async fn run(aipm: aipm_client::Client) -> aipm_client::Result<()> {
//! use aipm_client::{Received, Window};
//!
//! let mut lines = aipm.window(Window::titled("render")).await?.follow();
//! while let Some(line) = lines.try_next().await? {
//!     match line {
//!         Received::Item(text) => println!("{text}"),
//!         _ => eprintln!("some lines went by unseen"),
//!     }
//! }
//! # Ok(()) }
//! ```
//!
//! # Without async
//!
//! The async calls run on `tokio`. The module `blocking` has the same types for other programs.
//!
//! ```no_run
//! # #[cfg(feature = "blocking")] {
//! use aipm_client::{Role, Window, blocking};
//!
//! let aipm = blocking::Client::from_env()?;
//! let form = aipm.window(Window::titled("Sign up"))?;
//! println!("{}", form.element(Role::ComboBox, "Country").value()?);
//! # }
//! # Ok::<(), aipm_client::Error>(())
//! ```
//!
//! # Requests are values
//!
//! Below the handles, `Client` has methods for processes, files, waits, trees, the clipboard and
//! more. Each route has a type in [`api`] that knows its method, path, query, time limit and reply,
//! and `Client::send` takes any. It is built and checked without I/O, and engines parse the same type.
//!
//! ```
//! use aipm_client::{Request, Window, api::ReadWindow};
//!
//! let request = ReadWindow::new(Window::titled("a & b")).max_chars(500);
//! assert_eq!(request.path_and_query()?, "/window/text?title_contains=a%20%26%20b&max_chars=500");
//! assert!(request.max_chars(5).path_and_query().is_err());
//! # Ok::<(), aipm_client::Error>(())
//! ```
//!
//! # Replies lose nothing
//!
//! The vendor does not publish its replies, so a field may be missing, null or of another shape
//! there. Such a field reads as `None` or empty, and the reply's [`Extra`] says so and keeps what
//! came instead. A reply without the list that was asked for is an error. Serializing a reply gives
//! back the body that was received, so its `next_action` is in the engine's words, for a model.
//!
//! Options marked *extension* exist only on `aipm-engine`. The vendor's engine would ignore them
//! and answer as if all were well, so the client refuses them there with
//! [`ErrorKind::Unsupported`].
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `http` (default) | `Client` with its handles and streams, on `reqwest` and `tokio` |
//! | `blocking` | the module `blocking`, for programs without an async runtime |
//! | `schemars` | `JsonSchema` for every request, to offer it to a model as a tool |

#[macro_use]
mod macros;

pub mod api;
#[cfg(feature = "blocking")]
pub mod blocking;
#[cfg(feature = "http")]
mod deadline;
mod error;
mod extra;
#[cfg(feature = "http")]
mod handles;
#[cfg(feature = "http")]
mod http;
mod job;
mod key;
pub mod local;
#[cfg(feature = "http")]
mod lookups;
#[cfg(feature = "http")]
mod methods;
pub mod naming;
mod param;
mod placeholders;
#[cfg(feature = "http")]
pub mod readiness;
mod remedy;
mod request;
mod roles;
mod scalar;
#[cfg(feature = "http")]
mod streams;
mod target;
mod values;

pub use api::Until;
pub use error::{Error, ErrorKind, Result};
pub use extra::Extra;
#[cfg(feature = "http")]
pub use handles::{ElementLocator, StepsBuilder, WindowHandle};
#[cfg(feature = "http")]
pub use http::{Call, Client, ClientBuilder, DirectCall, DirectReply, Locator};
pub use job::Job;
pub use key::Key;
pub use placeholders::Values;
pub use remedy::Remedy;
pub use request::{MAX_BODY_BYTES, Method, Request, body_object};
pub use roles::{Role, State, StateSet};
#[cfg(feature = "http")]
pub use streams::{Received, Subscription};
pub use target::{Element, Window};
pub use values::{Cursor, ElementIndex, Hwnd, Pid, Point, Rect, Seconds, Seq, Timestamp};
