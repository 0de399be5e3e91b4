//! One session of screen sharing: which stream shows which part of the layout.

use std::{
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use desktop_session::portal::{Monitor, Portal, Sharing};

use super::{
    feed::Feed,
    pipewire::{PipeWire, StreamId},
};
use crate::{
    Error, ErrorKind, Rect, Result,
    backend::{
        Damage, Grid, Request,
        wayland::{
            client::{Address, Client},
            layout::{self, Orientation, Output, OutputImage},
        },
    },
};

/// The longest that a call waits for the person to answer the desktop's dialog.
const CONSENT_WAIT: Duration = Duration::from_secs(8);

pub(super) struct Cast {
    // Fields are dropped in this order, so the streams end before the session does.
    pipewire: PipeWire,
    sharing: Sharing,
    screens: Vec<Screen>,
    client: Client,
    /// The layout that `screens` was worked out for.
    outputs: Vec<Output>,
    timeout: Duration,
    /// Whether the last capture asked the compositor if it is alive and unlocked.
    has_asked: bool,
}

struct Screen {
    node: u32,
    rect: Rect,
    feed: Arc<Feed>,
    /// Connected when the screen is first captured.
    stream: Option<StreamId>,
}

impl Cast {
    pub(super) fn start(portal: &Portal, address: &Address) -> Result<Self> {
        let (timeout, client) = (address.timeout, Client::connect(address)?);
        PipeWire::check_installed()?;
        // Each takes tens of milliseconds.
        let (shared, pipewire) = thread::scope(|scope| {
            let pipewire = scope.spawn(PipeWire::new);
            (portal.open(CONSENT_WAIT.min(timeout.mul_f32(0.8))), pipewire.join())
        });
        let (sharing, socket) = shared.map_err(Error::from_portal)?;
        let mut pipewire = pipewire.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        pipewire.connect(socket)?;

        let outputs = client.outputs();
        let screen = |monitor: &Monitor| {
            let name = || pipewire.media_name(monitor.node, timeout);
            let rect = place(monitor, name, &outputs, |output| client.connector(output))?;
            Some(Screen { node: monitor.node, rect, feed: Arc::new(Feed::new(rect)), stream: None })
        };
        let mut screens: Vec<_> = sharing.monitors().iter().filter_map(screen).collect();
        // A mirrored monitor shows nothing new, and nor does one beside the whole workspace.
        screens.sort_by_key(|screen| std::cmp::Reverse(screen.rect.size()));
        let rects: Vec<_> = screens.iter().map(|screen| screen.rect).collect();
        let mut larger = (0..).map(|count| &rects[..count]);
        screens.retain(|it| {
            larger.next().is_some_and(|all| !all.iter().any(|rect| rect.overlaps(it.rect)))
        });
        Ok(Self { pipewire, sharing, screens, client, outputs, timeout, has_asked: false })
    }

    pub(super) fn watch(&self, area: Rect, damage: &Weak<Damage>) {
        self.screens.iter().for_each(|screen| screen.feed.watch(area, damage));
    }

    pub(super) fn capture(&mut self, request: Request) -> Result<Grid> {
        self.check_visible(request)?;
        let deadline = Instant::now() + self.timeout;
        let Self { pipewire, screens, .. } = self;
        let mut needed: Vec<_> =
            screens.iter_mut().filter(|it| it.rect.overlaps(request.area)).collect();
        for Screen { node, feed, stream, .. } in needed.iter_mut().filter(|it| it.stream.is_none())
        {
            *stream = Some(pipewire.subscribe(*node, feed.clone())?);
        }
        for Screen { feed, stream, .. } in &needed {
            feed.settle(deadline, |on| stream.iter().for_each(|&it| pipewire.set_active(it, on)));
        }
        let pictures =
            needed.iter().map(|screen| screen.feed.picture()).collect::<Result<Vec<_>>>();
        // GNOME stops sharing when it locks.
        let pictures = pictures.or_else(|error| {
            self.sharing.check_unlocked().map_err(Error::from_portal).and(Err(error))
        })?;
        let images = needed.iter().zip(&pictures).map(|(screen, picture)| {
            let frame = picture.frame()?;
            Ok(OutputImage { extent: screen.rect, frame, orientation: Orientation::default() })
        });
        layout::compose(request, &images.collect::<Result<Vec<_>>>()?)
    }

    /// A stream that shows something else, or nothing new, looks the same as one of a still screen.
    fn check_visible(&mut self, request: Request) -> Result<()> {
        // After a frame KWin is busy for a while. A lock screen would be a change, so one capture
        // may leave the questions to the next.
        self.has_asked =
            !(self.has_asked && self.screens.iter().any(|it| it.feed.has_just_drawn()));
        if self.has_asked {
            self.client.refresh()?;
            self.sharing.check_unlocked().map_err(Error::from_portal)?;
        } else {
            self.client.exchange()?;
        }
        if self.client.outputs() != self.outputs {
            let message = "the monitors were rearranged during the call";
            return Err(Error::new(ErrorKind::NotVisible, message)
                .with_next_action("Check the coordinates, and try again."));
        }
        let parts =
            self.outputs.iter().filter_map(|&it| Some((it, it.rect.intersect(request.area)?)));
        if parts.clone().next().is_none() {
            return Err(request.off_screen(self.outputs.iter().map(|output| output.rect)));
        }
        for (output, part) in parts {
            if self.client.is_off(output) {
                return Err(Error::new(ErrorKind::NotVisible, "the screen is switched off"));
            } else if !self.screens.iter().any(|screen| screen.rect.contains(part)) {
                let message = format!("the person does not share the monitor at {}", output.rect);
                return Err(Error::new(ErrorKind::NotVisible, message).with_next_action(
                    "To let them choose that monitor too, call `Sensor::ask_consent`.",
                ));
            }
        }
        Ok(())
    }
}

/// The part of the layout that a stream shows. KWin says that only in the stream's name: a
/// connector, or a rectangle.
fn place<'a>(
    monitor: &Monitor,
    name: impl FnOnce() -> Option<String>,
    outputs: &[Output],
    connector: impl Fn(Output) -> Option<&'a str>,
) -> Option<Rect> {
    let size = monitor.size.and_then(|(w, h)| Some((w.try_into().ok()?, h.try_into().ok()?)));
    if let (Some((x, y)), Some((w, h))) = (monitor.position, size) {
        return Some(Rect::new(x, y, w, h));
    }
    let name = name().unwrap_or_default();
    match (name.strip_prefix("kwin-screencast-"), outputs) {
        (Some(name), _) => {
            let named = outputs.iter().find(|&&output| connector(output) == Some(name));
            named.map(|output| output.rect).or_else(|| name.parse().ok())
        }
        (None, [only]) => Some(only.rect),
        (None, _) => None,
    }
}
