//! Starts the server, and exits within a second of a signal or the end of input.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    thread,
    time::Duration,
};

use futures_util::future::BoxFuture;
use rmcp::{ServiceExt, service::ServerInitializeError};
use tokio::{
    runtime,
    time::{sleep, timeout},
};
use tokio_util::{io::SyncIoBridge, sync::CancellationToken};

use crate::{arguments, handler::Handler, output::Output, streams::Streams};

// The stages of an exit. Each ends as soon as it has nothing to wait for.
/// Lets the quick calls of `cat requests | server` finish after the input has ended.
const CALLS_GRACE_PERIOD: Duration = Duration::from_millis(400);
const REPLIES_GRACE_PERIOD: Duration = Duration::from_millis(250);
const CLEAN_UP_TIMEOUT: Duration = Duration::from_millis(200);
const RUNTIME_SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(100);

pub(crate) fn run(handler: Handler, clean_up: BoxFuture<'static, ()>) -> io::Result<()> {
    let streams = Streams::take()?;
    // A server mostly waits, so a thread for each of many cores would only cost memory.
    let runtime = runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let served = runtime.block_on(async {
        let served = serve(handler, streams).await;
        if timeout(CLEAN_UP_TIMEOUT, clean_up).await.is_err() {
            tracing::warn!("the clean-up took too long and was dropped");
        }
        served
    });
    runtime.shutdown_timeout(RUNTIME_SHUTDOWN_TIMEOUT);
    served
}

async fn serve(handler: Handler, Streams { input, output }: Streams) -> io::Result<()> {
    let signalled = stop_signal()?;
    let (input_ended, stop) = (CancellationToken::new(), CancellationToken::new());

    // A read of standard input cannot be cancelled, so it gets a thread that nobody waits for.
    let (requests, feed) = tokio::io::duplex(64 * 1024);
    let (mut feed, on_end) = (SyncIoBridge::new(feed), input_ended.clone().drop_guard());
    thread::Builder::new().name("stdin".into()).spawn(move || {
        if let Err(error) = forward(input, &mut feed) {
            tracing::debug!(%error, "stopped reading requests");
        }
        drop(on_end);
    })?;

    let session = async {
        let transport = (requests, Output(output));
        match handler.serve_with_ct(transport, stop.clone()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {
                Ok(())
            }
            Err(error) => Err(io::Error::other(error)),
        }
    };
    let deadline = async {
        tokio::select! {
            () = signalled => {}
            () = async { input_ended.cancelled().await; sleep(CALLS_GRACE_PERIOD).await } => {}
        }
        stop.cancel();
        sleep(REPLIES_GRACE_PERIOD).await;
    };
    tokio::select! {
        served = session => served,
        () = deadline => Ok(()),
    }
}

fn forward(input: impl Read, feed: &mut impl Write) -> io::Result<()> {
    // A longer line goes on in pieces, for `rmcp` to take or refuse.
    const MAX_REPAIRED_LINE_BYTES: u64 = 1 << 20;
    let (mut input, mut line) = (BufReader::new(input), Vec::new());
    while input.by_ref().take(MAX_REPAIRED_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        feed.write_all(arguments::repair(&line).as_ref().unwrap_or(&line))?;
        line.clear();
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
