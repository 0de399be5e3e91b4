//! The calls that start a session of the ScreenCast or the RemoteDesktop portal. `on_start` comes
//! just before the one that may raise a dialog.

use std::os::fd::OwnedFd;

use ashpd::{
    desktop::{
        PersistMode,
        remote_desktop::{DeviceType, RemoteDesktop, SelectDevicesOptions},
        screencast::{CursorMode, Screencast, SelectSourcesOptions, SourceType, Stream},
    },
    enumflags2::BitFlags,
};
use futures_util::StreamExt;
use zbus::Connection;

pub(super) struct Granted {
    pub(super) token: Option<String>,
    pub(super) streams: Vec<Stream>,
    /// `None` if the person went on without allowing anything.
    pub(super) socket: Option<ashpd::Result<OwnedFd>>,
}

pub(super) async fn screens(
    bus: Connection,
    token: Option<String>,
    several: bool,
    on_start: impl FnOnce(),
) -> ashpd::Result<Granted> {
    let portal = Screencast::with_connection(bus).await?;
    let start = async {
        let session = portal.create_session(Default::default()).await?;
        let sources = SelectSourcesOptions::default()
            .set_sources(BitFlags::from(SourceType::Monitor))
            .set_multiple(several)
            .set_cursor_mode(CursorMode::Hidden)
            .set_persist_mode(PersistMode::ExplicitlyRevoked)
            .set_restore_token(token.as_deref());
        portal.select_sources(&session, sources).await?.response()?;
        on_start();
        let started = portal.start(&session, None, Default::default()).await?.response()?;
        Ok(Granted {
            token: started.restore_token().map(str::to_owned),
            streams: started.streams().to_vec(),
            socket: Some(portal.open_pipe_wire_remote(&session, Default::default()).await),
        })
    };
    while_running(&portal, start).await
}

/// Input goes through libei, which needs no stream of the screen.
pub(super) async fn input(
    bus: Connection,
    token: Option<String>,
    on_start: impl FnOnce(),
) -> ashpd::Result<Granted> {
    let portal = RemoteDesktop::with_connection(bus).await?;
    if portal.version() < 2 {
        return Err(ashpd::Error::RequiresVersion(2, portal.version()));
    }
    let start = async {
        let session = portal.create_session(Default::default()).await?;
        let both = DeviceType::Keyboard | DeviceType::Pointer;
        let devices = SelectDevicesOptions::default()
            .set_devices(both)
            .set_persist_mode(PersistMode::ExplicitlyRevoked)
            .set_restore_token(token.as_deref());
        portal.select_devices(&session, devices).await?.response()?;
        on_start();
        let started = portal.start(&session, None, Default::default()).await?.response()?;
        let socket = match started.devices().contains(both) {
            true => Some(portal.connect_to_eis(&session, Default::default()).await),
            false => None,
        };
        let token = started.restore_token().map(str::to_owned);
        Ok(Granted { token, streams: Vec::new(), socket })
    };
    while_running(&portal, start).await
}

/// A portal that ends with its dialog open never answers.
async fn while_running(
    portal: &zbus::Proxy<'_>,
    start: impl Future<Output = ashpd::Result<Granted>>,
) -> ashpd::Result<Granted> {
    let mut owners = portal.receive_owner_changed().await?;
    let ended = async { while let Some(Some(_)) = owners.next().await {} };
    tokio::select! {
        granted = start => granted,
        () = ended => Err(ashpd::Error::NoResponse),
    }
}
