//! The HTTP side. It knows nothing of the desktop.

use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request, connect_info::Connected};
use axum::http::header;
use axum::serve::IncomingStream;
use tokio::net::TcpListener;

use super::answer::{Incoming, answer};
use super::guards::{self, Peer};
use crate::services::State;

/// Never returns, unless the listener fails.
pub(super) async fn serve(listener: TcpListener, state: Arc<State>) -> std::io::Result<()> {
    let respond = async move |ConnectInfo(peer): ConnectInfo<Peer>, request: Request| {
        let (head, body) = request.into_parts();
        let admitted = guards::check(&head, &peer).await;
        let request = Incoming {
            method: head.method.as_str(),
            path: head.uri.path(),
            query: head.uri.query().unwrap_or_default(),
            user_agent: head.headers.get(header::USER_AGENT).and_then(|it| it.to_str().ok()),
            body,
        };
        let (status, body) = answer(state, request, admitted).await;
        (status, [(header::CONTENT_TYPE, "application/json; charset=utf-8")], body)
    };
    let service = Router::new().fallback(respond).into_make_service_with_connect_info::<Peer>();
    axum::serve(listener, service).await
}

impl Connected<IncomingStream<'_, TcpListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        let _ = stream.io().set_nodelay(true);
        Self::of(stream.io())
    }
}
