//! Finds the accessible frame of a window. No protocol links the two, so it goes by evidence.

use std::sync::Arc;
use std::time::{Duration, Instant};

use aipm_client::{Error, ErrorKind, Hwnd, Rect, Result};
use atspi::State;

use super::Bus;
use super::app::{App, optional, pipelined};
use super::frames::is_open;
use super::raw::{ACCESSIBLE, Object, Raw, States, Toolkit};
use super::surface::Surface;
use crate::desktop::Window;
use crate::sync::lock;

/// A window can be on the screen before its app is on the bus.
const TIME_TO_JOIN: Duration = Duration::from_millis(1500);
/// How far, in pixels, a title bar or a shadow can put a frame from its window.
const DECORATIONS: u32 = 120;
/// Differences of distance below this tell nothing.
const SLACK: u32 = 6;

struct Candidate {
    frame: Raw,
    extents: Option<Rect>,
}

/// What told a window's frame from the app's others.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    NoOther,
    Likeness,
    OrderOfOpening,
}

impl Bus {
    /// `list_again` gives the windows as they are by then, where a window system lists them.
    pub(in crate::desktop) async fn surface<F>(
        &self,
        window: &Window,
        all: &[Window],
        on_x11: bool,
        list_again: impl Fn() -> F,
    ) -> Result<Surface>
    where
        F: Future<Output = Result<Option<Vec<Window>>>>,
    {
        let started = Instant::now();
        let surface = |app, frame, guessed| Surface {
            app,
            frame,
            guessed,
            on_x11,
            window: window.clone(),
            registration: self.registration.clone(),
        };
        if let Some((app, frame)) = self.remembered(window) {
            app.prepare().await?;
            let states: Option<Vec<u32>> =
                optional(app.call(&frame, ACCESSIBLE, "GetState", &()).await)?;
            if states.is_some_and(|states| is_open(States::of(&states))) {
                return Ok(surface(app, frame, false));
            }
            lock(&app.frames).paired.remove(&window.hwnd);
        }
        let mut all = all.to_vec();
        loop {
            let Some((app, frame, evidence)) = self.frame_of(window, &all, on_x11).await? else {
                if started.elapsed() > TIME_TO_JOIN {
                    return Err(inaccessible(window));
                }
                self.announced.get_or_init(|| self.announce()).await;
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            // Likeness misleads if the windows changed while their frames were being read.
            let now = if evidence == Evidence::Likeness { list_again().await? } else { None };
            let changed = now.filter(|now| !layout(now, window).eq(layout(&all, window)));
            let guessed = changed.is_some() || evidence == Evidence::OrderOfOpening;
            if let Some(now) = changed.filter(|_| started.elapsed() <= TIME_TO_JOIN) {
                all = now;
                continue;
            }
            if !guessed {
                lock(&app.frames).paired.insert(window.hwnd, frame.clone());
            }
            return Ok(surface(app, frame, guessed));
        }
    }

    async fn frame_of(
        &self,
        window: &Window,
        all: &[Window],
        on_x11: bool,
    ) -> Result<Option<(Arc<App>, Object, Evidence)>> {
        let listed = all.iter().find(|it| it.hwnd == window.hwnd).unwrap_or(window);
        for app in self.apps_of(window).await? {
            app.prepare().await?;
            if let Some((frame, evidence)) = pair(&app, listed, all, on_x11).await? {
                return Ok(Some((app, frame, evidence)));
            }
        }
        Ok(None)
    }

    fn remembered(&self, window: &Window) -> Option<(Arc<App>, Object)> {
        let apps = lock(&self.apps);
        let mut of_owner = apps.values().filter(|app| Some(app.owner.pid) == window.pid());
        of_owner.find_map(|app| {
            Some((app.clone(), lock(&app.frames).paired.get(&window.hwnd)?.clone()))
        })
    }

    async fn apps_of(&self, window: &Window) -> Result<Vec<Arc<App>>> {
        let Some(owner) = &window.owner else { return Ok(Vec::new()) };
        // A Flatpak reaches the bus through a proxy, which has its id but not its pid.
        let same = |app: &App| {
            app.owner.pid == owner.pid || owner.is_flatpak && app.owner.app == owner.app
        };
        Ok(self.apps().await?.into_iter().filter(|app| same(app)).collect())
    }
}

/// The places and the focus of the windows of `window`'s app.
fn layout(all: &[Window], window: &Window) -> impl Iterator<Item = (Hwnd, Option<Rect>, bool)> {
    all.iter().filter(|it| it.pid() == window.pid()).map(|it| (it.hwnd, it.rect, it.focused))
}

async fn pair(
    app: &App,
    window: &Window,
    all: &[Window],
    on_x11: bool,
) -> Result<Option<(Object, Evidence)>> {
    let mut frames = app.frames().await?;
    let mut rivals: Vec<_> =
        all.iter().filter(|it| it.pid() == window.pid() && it.hwnd != window.hwnd).collect();
    {
        let paired = &mut lock(&app.frames).paired;
        paired.retain(|hwnd, _| rivals.iter().any(|rival| rival.hwnd == *hwnd));
        frames.retain(|frame| !paired.values().any(|taken| *taken == frame.object));
        rivals.retain(|rival| !paired.contains_key(&rival.hwnd));
    }
    let frame_count = frames.len();
    let extents = pipelined(&frames, |frame| app.extents(&frame.object)).await?;
    let mut fitting: Vec<_> = frames
        .into_iter()
        .zip(extents)
        .map(|(frame, extents)| Candidate { frame, extents })
        .collect();

    let knows_place = on_x11 && app.toolkit() != Toolkit::Gtk4;
    let apart = |other: Option<Rect>| Some(distance(window.rect?, other?, knows_place));
    let distance = |it: &Candidate| apart(it.extents);
    // Chromium adds the profile's name to its frame's.
    let titled =
        |it: &Candidate| !window.title.is_empty() && it.frame.name.starts_with(&window.title);
    if fitting.len() > 1 || !rivals.is_empty() {
        fitting.retain(|it| titled(it) || distance(it).is_some_and(|far| far <= DECORATIONS));
    }
    narrow(&mut fitting, |it| it.frame.name == window.title);
    narrow(&mut fitting, titled);
    let twins: Vec<_> = rivals.iter().filter(|it| it.title == window.title).collect();
    // While one twin still lacks its frame, the frame that is there may be either's.
    let all_have_frames = twins.is_empty() || frame_count > twins.len();
    // Where a twin has the same shape, a frame that fits better has only been resized sooner.
    if twins.iter().all(|twin| apart(twin.rect).is_none_or(|far| far > SLACK)) {
        let nearest = fitting.iter().filter_map(distance).min().unwrap_or_default();
        let is_near = |far| far <= nearest.saturating_add(SLACK);
        narrow(&mut fitting, |it| distance(it).is_some_and(is_near));
    }

    if window.focused || rivals.iter().any(|rival| rival.focused) {
        narrow(&mut fitting, |it| it.frame.is(State::Active) == window.focused);
    }

    if all_have_frames && let [only] = &fitting[..] {
        let evidence = if frame_count == 1 { Evidence::NoOther } else { Evidence::Likeness };
        return Ok(Some((only.frame.object.clone(), evidence)));
    }
    let older_twins = twins.iter().filter(|it| it.hwnd < window.hwnd);
    Ok(fitting
        .get(older_twins.count())
        .or(fitting.last())
        .map(|it| (it.frame.object.clone(), Evidence::OrderOfOpening)))
}

/// Keeps the candidates that pass, unless none does.
fn narrow(candidates: &mut Vec<Candidate>, passes: impl Fn(&Candidate) -> bool) {
    if candidates.iter().any(&passes) {
        candidates.retain(passes);
    }
}

fn distance(window: Rect, frame: Rect, knows_place: bool) -> u32 {
    let (a, b) = (window.center(), frame.center());
    let apart = if knows_place { a.x.abs_diff(b.x).saturating_add(a.y.abs_diff(b.y)) } else { 0 };
    apart.saturating_add(window.w.abs_diff(frame.w)).saturating_add(window.h.abs_diff(frame.h))
}

fn inaccessible(window: &Window) -> Error {
    let app = window.app().unwrap_or("its unknown owner");
    Error::new(
        ErrorKind::NoAccessibility,
        format!("{app:?} exposes nothing of this window to accessibility"),
    )
    .with_next_action(
        "Chromium, Electron and Qt apps do once the person has restarted them. xterm, \
             foot, kitty and Alacritty never do: use a VTE terminal such as xfce4-terminal, or \
             have the job write a log file.",
    )
}
