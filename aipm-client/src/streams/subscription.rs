//! The stream type, and the loop that feeds it.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::stream::{self, Stream, StreamExt, TryStreamExt};

use crate::api::Waited;
use crate::deadline::{Deadline, may_pass};
use crate::readiness::MAX_PAUSE;
use crate::{Client, Error, Result, Until};

/// How long one request waits for news, before the stream looks by itself.
const WAIT: Duration = Duration::from_secs(10);

/// A [`Stream`] of a terminal's lines, of events or of notes.
///
/// - It goes on through a change of engine, and gives up when there is none for the client's
///   [timeout](Client::with_timeout). After an error it ends.
/// - What it may have missed is a [`Received::Gap`] in its place.
/// - It runs no task and no thread. Dropping it closes its request, which ends the engine's work.
/// - Dropping the future of one [`try_next`](Self::try_next), as `select!` does, loses nothing.
#[must_use = "a stream does nothing until it is polled"]
pub struct Subscription<T>(Pin<Box<dyn Stream<Item = Result<Received<T>>> + Send>>);

/// What a [`Subscription`] gives.
///
/// # Example
///
/// ```
/// use aipm_client::Received;
///
/// assert_eq!(Received::Item("error: it broke").to_string(), "error: it broke");
/// assert_eq!(Received::<&str>::Gap.to_string(), "[something may have been missed here]");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Received<T> {
    /// The next line, event or note.
    Item(T),
    /// Some may have been missed here: they came too fast, or while no engine watched.
    Gap,
}

impl<T> Received<T> {
    /// The item, unless this is a gap.
    pub fn item(self) -> Option<T> {
        match self {
            Self::Item(item) => Some(item),
            Self::Gap => None,
        }
    }
}

impl<T: fmt::Display> fmt::Display for Received<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item(item) => item.fmt(f),
            Self::Gap => f.write_str("[something may have been missed here]"),
        }
    }
}

impl<T> Subscription<T> {
    /// Waits for what comes next. `None` is the end.
    ///
    /// # Errors
    ///
    /// As [`Client::send`], such as when the person pauses the engine or hides the app.
    pub async fn try_next(&mut self) -> Result<Option<Received<T>>> {
        self.0.try_next().await
    }
}

impl<T> Stream for Subscription<T> {
    type Item = Result<Received<T>>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.as_mut().poll_next(context)
    }
}

impl<T> fmt::Debug for Subscription<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}

/// Where a stream's items come from. It keeps its place when a call fails.
pub(crate) trait Source: Send + 'static {
    type Item: Send + 'static;

    /// What is new, which may be nothing. `None` is the end.
    fn next(&mut self) -> impl Future<Output = Result<Option<Vec<Received<Self::Item>>>>> + Send;
}

/// The stream gives up once an outage has lasted for `patience`.
pub(crate) fn subscribe<S: Source>(source: S, patience: Duration) -> Subscription<S::Item> {
    let batches = stream::try_unfold(source, move |mut source| async move {
        let batch = next_despite_outages(&mut source, patience).await?;
        Ok::<_, Error>(batch.map(|batch| (stream::iter(batch).map(Ok), source)))
    });
    Subscription(Box::pin(batches.try_flatten().fuse()))
}

pub(super) async fn next_despite_outages<S: Source>(
    source: &mut S,
    patience: Duration,
) -> Result<Option<Vec<Received<S::Item>>>> {
    let mut outage = None;
    loop {
        let error = match source.next().await {
            Err(error) if may_pass(&error) => error,
            batch => return batch,
        };
        if !outage.get_or_insert_with(|| Deadline::after(patience)).pause(MAX_PAUSE).await {
            return Err(error);
        }
    }
}

/// One wait for news. It is not sent on to another engine, where a gap may be due at once.
pub(super) async fn wait_once(client: &Client, until: Until) -> Result<Option<Waited>> {
    match client.send_once(&until.timeout(WAIT), None).await {
        // The read that follows says whether the trouble lasts.
        Err(error) if may_pass(&error) => {
            tokio::time::sleep(Duration::from_millis(20)).await;
            Ok(None)
        }
        waited => waited.map(Some),
    }
}
