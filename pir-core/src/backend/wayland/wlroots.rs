//! Compositors that let any program copy an output: those built on wlroots, Hyprland, niri and COSMIC.
//!
//! Their protocols report damage only along with a copy. So while anybody watches, each watched
//! output has one *probe*: a copy of the box around its watched areas, made when something is drawn. The waits that
//! a probe wakes capture from the probe's own pixels, and so do not wait for another frame.

use std::{
    os::fd::BorrowedFd,
    path::PathBuf,
    time::{Duration, Instant},
};

use wayland_client::Proxy;

use super::{
    client::{Address, Client, Copier},
    copy::{Pools, Screencopy, When},
    layout::{self, Output},
    progress::Status,
};
use crate::{
    Error, ErrorKind, Rect, Result,
    backend::{
        Backend, Grid, Request,
        worker::{Display, Watcher, Worker},
    },
};

/// How long a copy may serve other captures: half a frame at 60 Hz.
const MAX_COPY_AGE: Duration = Duration::from_millis(8);
/// The pause after a probe that woke no wait, as when a video plays elsewhere on the output.
const PROBE_PAUSE: Duration = Duration::from_millis(30);
/// A copy fails when its output changes, and a change can come in several steps.
const MAX_ATTEMPTS: usize = 3;

pub(crate) fn spawn_wlroots(socket: PathBuf, timeout: Duration) -> Result<impl Backend> {
    Worker::<Compositor>::spawn(Address { socket, timeout })
}

struct Compositor {
    client: Client,
    pools: Pools,
    probes: Vec<Screencopy>,
    /// Finished copies, each with the time at which it is too old to use.
    fresh: Vec<(Screencopy, Instant)>,
    paused_until: Option<Instant>,
}

impl Display for Compositor {
    const NAME: &'static str = "wlroots";
    type Address = Address;

    fn connect(address: &Address) -> Result<Self> {
        let mut client = Client::connect(address)?;
        client.copier()?;
        client.take_outputs_changed();
        Ok(Self {
            client,
            pools: Pools::default(),
            probes: vec![],
            fresh: vec![],
            paused_until: None,
        })
    }

    fn socket(&self) -> BorrowedFd<'_> {
        self.client.socket()
    }

    fn reports_damage(&self) -> bool {
        !matches!(self.client.copier(), Ok((_, Copier::Screencopy(manager))) if manager.version() < 2)
    }

    fn process_events(&mut self, watchers: &[Watcher]) -> Result<Option<Instant>> {
        if !watchers.is_empty() {
            self.client.exchange()?;
        }
        // Sending a probe or wiping reads from the socket, so more may have come in by the end.
        loop {
            self.deliver(watchers);
            let now = Instant::now();
            self.discard(|_, expiry| watchers.is_empty() || expiry <= now);
            self.paused_until.take_if(|&mut until| watchers.is_empty() || until <= now);
            self.update_probes(watchers)?;
            self.client.flush()?;
            self.pools.wipe(&mut self.client)?;
            if self.client.take_outputs_changed() {
                watchers.iter().for_each(|watcher| watcher.damage.report());
            }
            if self.probes.iter().all(|probe| probe.status() == Status::Pending) {
                self.client.flush()?;
                let expiries = self.fresh.iter().map(|&(_, expiry)| expiry);
                return Ok(expiries.chain(self.paused_until).min());
            }
        }
    }

    fn capture(&mut self, request: Request, watchers: &[Watcher]) -> Result<Grid> {
        let now = Instant::now();
        self.discard(|_, expiry| expiry <= now);
        for attempt in 0..MAX_ATTEMPTS {
            // A fresh copy means that the list of outputs is fresh too.
            if attempt > 0 || self.fresh.is_empty() {
                self.client.refresh()?;
            }
            let outputs = self.client.outputs();
            let part_on = |output: &Output| Some((*output, output.rect.intersect(request.area)?));
            let mut parts: Vec<_> = outputs.iter().filter_map(part_on).collect();
            // A mirrored output shows nothing new.
            parts.dedup_by_key(|&mut (_, part)| part);
            if parts.is_empty() {
                return Err(request.off_screen(outputs.iter().map(|output| output.rect)));
            }
            self.copy(&parts, watchers)?;
            let copies = parts.iter().map(|&(output, part)| self.fresh_copy(output, part));
            if let Some(copies) = copies.collect::<Option<Vec<_>>>() {
                let images: Result<Vec<_>> = copies.into_iter().map(Screencopy::image).collect();
                return layout::compose(request, &images?);
            }
        }
        let message = "the compositor refused the capture: the output is off, or capture is denied";
        Err(Error::new(ErrorKind::NotVisible, message).with_next_action(
            "Try again when the screen is on. If it is, allow this program to capture it, or \
             set PIR_CAPTURE_CMD to grim.",
        ))
    }
}

impl Compositor {
    fn fresh_copy(&self, output: Output, part: Rect) -> Option<&Screencopy> {
        self.fresh.iter().map(|(copy, _)| copy).find(|copy| copy.shows(output, part))
    }

    /// Gets a fresh copy of each part that lacks one, from all outputs at once.
    fn copy(&mut self, parts: &[(Output, Rect)], watchers: &[Watcher]) -> Result<()> {
        let mut copies = Vec::new();
        for &(output, part) in parts {
            if self.fresh_copy(output, part).is_none() {
                // Other waits may be about to capture, and would each wait for a frame in turn.
                let wanted = watched_box(output, watchers).map_or(part, |all| all.union(part));
                let Self { client, pools, .. } = self;
                copies.extend(Screencopy::start(client, pools, output, wanted, When::NextFrame)?);
            }
        }
        if !copies.is_empty() {
            self.client
                .wait_until(|| copies.iter().all(|copy| copy.status() != Status::Pending))?;
        }
        copies.into_iter().for_each(|copy| self.keep(copy));
        Ok(())
    }

    /// Makes a finished copy the only fresh one of its output.
    fn keep(&mut self, copy: Screencopy) {
        self.discard(|older, _| older.output.name == copy.output.name);
        match copy.status() {
            Status::Ready => self.fresh.push((copy, Instant::now() + MAX_COPY_AGE)),
            _ => self.pools.release(copy),
        }
    }

    fn discard(&mut self, is_stale: impl Fn(&Screencopy, Instant) -> bool) {
        let stale = self.fresh.extract_if(.., |(copy, expiry)| is_stale(copy, *expiry));
        stale.for_each(|(copy, _)| self.pools.release(copy));
    }

    /// Wakes the waits that the finished probes concern.
    fn deliver(&mut self, watchers: &[Watcher]) {
        let finished: Vec<_> =
            self.probes.extract_if(.., |probe| probe.status() != Status::Pending).collect();
        for probe in finished {
            let mut woke_a_wait = false;
            for watcher in watchers.iter().filter(|watcher| probe.is_damaged_in(watcher.area)) {
                woke_a_wait |= !watcher.damage.is_pending();
                watcher.damage.report();
            }
            if !woke_a_wait {
                self.paused_until = Some(Instant::now() + PROBE_PAUSE);
            }
            self.keep(probe);
        }
    }

    /// Keeps a probe on each output on which a wait has yet to be woken, and on no other.
    fn update_probes(&mut self, watchers: &[Watcher]) -> Result<()> {
        let asleep = || watchers.iter().filter(|watcher| !watcher.damage.is_pending());
        let outputs = self.client.outputs();
        let wanted: Vec<_> =
            outputs.iter().filter_map(|&o| Some((o, watched_box(o, asleep())?))).collect();

        // Cancelling a probe can lose the damage that it had gathered, so one is cancelled only when
        // no wait watches its output, or that has changed, which wakes every wait.
        let unwanted = self.probes.extract_if(.., |probe| {
            !outputs.contains(&probe.output) || watched_box(probe.output, watchers).is_none()
        });
        unwanted.for_each(|probe| self.pools.release(probe));
        self.client.end_watch_sessions(|output| watched_box(output, watchers).is_none());

        for (output, part) in wanted {
            let is_covered = self.probes.iter().any(|probe| probe.shows(output, part));
            if is_covered || self.paused_until.is_some() {
                continue;
            }
            // If the first probe has become too small, a second covers all that can follow.
            let is_second = self.probes.iter().any(|probe| probe.output == output);
            let all = watched_box(output, watchers).filter(|_| !is_second).unwrap_or(output.rect);
            let Self { client, pools, .. } = self;
            match Screencopy::start(client, pools, output, all, When::Damaged)? {
                Some(probe) => self.probes.push(probe),
                // The output is off, which the waits find out by capturing.
                None => asleep().filter(|w| w.area.overlaps(part)).for_each(|w| w.damage.report()),
            }
        }
        Ok(())
    }
}

/// The box around what `watchers` watch of `output`.
fn watched_box<'a>(
    output: Output,
    watchers: impl IntoIterator<Item = &'a Watcher>,
) -> Option<Rect> {
    let parts = watchers.into_iter().filter_map(|watcher| watcher.area.intersect(output.rect));
    parts.reduce(Rect::union)
}
