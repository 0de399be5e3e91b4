//! The HTTP side. It knows nothing of the desktop.

use std::convert::Infallible;
use std::sync::Arc;

use aipm_client::api::{OnProgress, StepsLine, StepsProgress};
use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request, connect_info::Connected};
use axum::http::{Method, StatusCode, header};
use axum::serve::IncomingStream;
use futures_util::stream::{self, PollNext};
use futures_util::{FutureExt, StreamExt, future};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};

use super::answer::{Incoming, answer};
use super::guards::{self, Peer};
use crate::services::State;

/// Each request that may act has a receiver, until it is answered.
pub(super) type OpenActions = watch::Sender<()>;

/// Never returns, unless the listener fails.
pub(super) async fn serve(
    listener: TcpListener,
    state: Arc<State>,
    open_actions: OpenActions,
) -> std::io::Result<()> {
    let respond = async move |ConnectInfo(peer): ConnectInfo<Peer>, request: Request| {
        let (head, body) = request.into_parts();
        let open = (head.method == Method::POST).then(|| open_actions.subscribe());
        let admitted = guards::check(&head, &peer).await;
        let wants_progress = admitted.is_ok()
            && head.headers.get(header::ACCEPT).is_some_and(|it| it == StepsProgress::MEDIA_TYPE);
        let respond = |on_progress| async move {
            let _open = open;
            let request = Incoming {
                method: head.method.as_str(),
                path: head.uri.path(),
                query: head.uri.query().unwrap_or_default(),
                user_agent: head.headers.get(header::USER_AGENT).and_then(|it| it.to_str().ok()),
                body,
                on_progress,
            };
            answer(state, request, admitted).await
        };
        let (status, media_type, body) = if wants_progress {
            (StatusCode::OK, StepsProgress::MEDIA_TYPE, with_progress(respond))
        } else {
            let (status, body) = respond(None).await;
            (status, "application/json; charset=utf-8", body.into())
        };
        (status, [(header::CONTENT_TYPE, media_type)], body)
    };
    let service = Router::new().fallback(respond).into_make_service_with_connect_info::<Peer>();
    axum::serve(listener, service).await
}

/// A line for each progress, and one for the answer. The body itself runs the request, so that
/// closing the connection cancels it.
fn with_progress<F>(respond: impl FnOnce(Option<OnProgress>) -> F) -> Body
where
    F: Future<Output = (StatusCode, Vec<u8>)> + Send + 'static,
{
    let (sender, mut lines) = mpsc::unbounded_channel();
    let progress = sender.clone();
    let on_progress = move |latest| _ = progress.send(StepsLine::Progress(Box::new(latest)));
    let answering = respond(Some(OnProgress(Arc::new(on_progress)))).map(move |(status, body)| {
        let body = serde_json::from_slice(&body).unwrap_or_default();
        _ = sender.send(StepsLine::Reply { status: status.as_u16(), body });
    });
    let lines = stream::select_with_strategy(
        answering.into_stream().filter_map(|()| future::ready(None)),
        stream::poll_fn(move |context| lines.poll_recv(context)),
        // So that a line goes out in the very poll that made it.
        |(): &mut ()| PollNext::Left,
    );
    Body::from_stream(
        lines.map(|line| {
            Ok::<_, Infallible>(serde_json::to_string(&line).unwrap_or_default() + "\n")
        }),
    )
}

impl Connected<IncomingStream<'_, TcpListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        let _ = stream.io().set_nodelay(true);
        Self::of(stream.io())
    }
}
