//! Declaring a tool.

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use futures_util::future::{BoxFuture, FutureExt};
use rmcp::model::{Tool as Listing, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Failure,
    arguments::{self, Arguments},
    outcome::Outcome,
    schema::{self, Field},
};

type Started = Result<BoxFuture<'static, Outcome>, Failure>;
type ErasedHandler = Box<dyn Fn(&[Field], Arguments, Call) -> Started + Send + Sync>;

/// A tool, ready for [`Server::tool`](crate::Server::tool).
pub struct Tool {
    /// Without its schema, to which the server may yet add hints.
    listing: Listing,
    fields: Vec<Field>,
    start: ErasedHandler,
}

/// A tool that still lacks its handler. See [`Tool::new`].
#[derive(Debug)]
#[must_use = "finish the tool with `run`"]
pub struct ToolBuilder {
    listing: Listing,
    annotations: ToolAnnotations,
    hints: Vec<(String, String)>,
    listed: Vec<String>,
    unlisted: Vec<String>,
    unchecked: Vec<String>,
}

/// What is known about a call besides its arguments.
#[derive(Clone, Debug)]
pub struct Call {
    pub(crate) client: Option<String>,
    /// The fields of the failure that the client gets if the server stops first.
    pub(crate) if_stopped: Arc<Mutex<Arguments>>,
}

impl Call {
    /// The name that the client gives itself, if any. It is unchecked text.
    pub fn client(&self) -> Option<&str> {
        self.client.as_deref()
    }

    /// Says how far the call has got. If the server is stopped before the call ends, the failure
    /// has this field, with its latest value.
    pub fn note_progress(&self, field: &str, value: impl Into<Value>) {
        let mut fields = self.if_stopped.lock().unwrap_or_else(PoisonError::into_inner);
        fields.insert(field.to_owned(), value.into());
    }

    pub(crate) fn progress(&self) -> Arguments {
        self.if_stopped.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Tool {
    /// Begins a tool. `title` is for people; `description` tells a model when to use it.
    ///
    /// Unless told otherwise, a tool changes something, destroys nothing and stays on this machine.
    #[expect(clippy::new_ret_no_self, reason = "a tool is whole only once it has a handler")]
    pub fn new(
        name: impl Into<String>,
        title: impl Into<String>,
        description: impl Into<String>,
    ) -> ToolBuilder {
        ToolBuilder {
            listing: Listing::new(name.into(), description.into(), Arguments::new())
                .with_title(title),
            annotations: ToolAnnotations::new().read_only(false).destructive(false),
            hints: Vec::new(),
            listed: Vec::new(),
            unlisted: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.listing.name
    }

    /// `hints` are for the arguments that have none of their own.
    pub(crate) fn listing(&self, hints: &[(String, String)]) -> Listing {
        let (mut listing, mut fields) = (self.listing.clone(), self.fields.clone());
        for field in fields.iter_mut().filter(|field| field.hint.is_none()) {
            field.hint = hints.iter().find(|(name, _)| *name == field.name).map(|it| it.1.clone());
        }
        listing.input_schema = schema::object_schema(&fields).into();
        listing
    }

    pub(crate) async fn call(
        &self,
        sent: Arguments,
        call: Call,
        ignored: &mut Vec<String>,
    ) -> Outcome {
        let clean = arguments::clean_object(&self.fields, sent, "", ignored)?;
        (self.start)(&self.fields, clean, call)?.await
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl ToolBuilder {
    /// Says that the tool changes nothing.
    pub fn read_only(mut self) -> Self {
        self.annotations.read_only_hint = Some(true);
        self.annotations.destructive_hint = None;
        self
    }

    /// Says that what the tool does may be impossible to undo.
    pub fn destructive(mut self) -> Self {
        self.annotations.destructive_hint = Some(true);
        self
    }

    /// Says that a second, equal call changes nothing more.
    pub fn idempotent(mut self) -> Self {
        self.annotations.idempotent_hint = Some(true);
        self
    }

    /// Of the optional arguments, lists only these, to save tokens. The others are still accepted.
    ///
    /// A path such as `steps.text` does the same for the members of an object, or of a list's objects.
    pub fn listing_only(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.listed.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Leaves an optional argument out of the list, to save tokens. It is still accepted.
    pub fn unlisted(mut self, argument: impl Into<String>) -> Self {
        self.unlisted.push(argument.into());
        self
    }

    /// Leaves the checking of an argument to its type, for one that words its errors better.
    pub fn unchecked(mut self, argument: impl Into<String>) -> Self {
        self.unchecked.push(argument.into());
        self
    }

    /// Describes an argument to the model, or a member of one by a path such as `steps.text`.
    pub fn hint(mut self, argument: impl Into<String>, hint: impl Into<String>) -> Self {
        self.hints.push((argument.into(), hint.into()));
        self
    }

    /// Finishes the tool with what it does.
    ///
    /// The arguments are the fields of `A`, flattened ones included, with the ranges, lengths and
    /// defaults of their `#[schemars]` attributes. A field that may be a number or a string is
    /// listed, and arrives, as a string. For no arguments, use a struct with empty braces.
    ///
    /// The future is dropped when the call is cancelled or the server exits, so what it starts
    /// should end on drop. It must not block its thread.
    ///
    /// # Panics
    ///
    /// If the builder was given the name of an argument that `A` does not have.
    pub fn run<A, R, F>(self, handler: impl Fn(A, Call) -> F + Send + Sync + 'static) -> Tool
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize,
        F: Future<Output = Result<R, Failure>> + Send + 'static,
    {
        let start: ErasedHandler = Box::new(move |fields, clean, call| {
            let running = handler(arguments::parse(fields, clean)?, call);
            Ok(running.map(|reply| serde_json::to_value(reply?).map_err(Failure::internal)).boxed())
        });
        self.finish(schema::fields_of::<A>(), start)
    }

    fn finish(self, mut fields: Vec<Field>, start: ErasedHandler) -> Tool {
        let mut edit = |path: &str, change: &dyn Fn(&mut [Field], usize)| {
            let Some((beside, at)) = schema::locate(&mut fields, path) else {
                panic!("{} has no argument `{path}`", self.listing.name)
            };
            change(beside, at);
        };
        for path in &self.listed {
            edit(path, &|beside, _| beside.iter_mut().for_each(|field| field.is_listed = false));
        }
        for path in &self.listed {
            edit(path, &|beside, at| beside[at].is_listed = true);
        }
        for path in &self.unlisted {
            edit(path, &|beside, at| beside[at].is_listed = false);
        }
        for path in &self.unchecked {
            edit(path, &|beside, at| beside[at].is_checked = false);
        }
        for (path, hint) in &self.hints {
            edit(path, &|beside, at| beside[at].hint = Some(hint.clone()));
        }
        let listing = self.listing.with_annotations(self.annotations.open_world(false));
        Tool { listing, fields, start }
    }
}
