//! Finds the accessible frame of a window. Where nothing links the two, it goes by evidence.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Rect, Remedy, Result};
use tokio::time::{Instant, sleep};

use super::accessible::{AccessibleWindow, window_closed};
use super::app::{App, Apps};
use super::shell::HiddenApps;
use crate::model::{Element, NodeId};
use crate::platform::{Platform, Window};
use crate::util::{Deadline, lock, pipelined};

/// A window can be on the screen before its app exposes it.
const JOIN_TIMEOUT: Duration = Duration::from_millis(1500);
/// For how long the window list may still show a window that its app has closed.
const LIST_DELAY: Duration = Duration::from_millis(150);
/// How far, in pixels, a title bar or a shadow can put a frame from its window.
const DECORATIONS: u32 = 120;
/// Differences of distance below this tell nothing.
const TOLERANCE: u32 = 6;

struct Candidate {
    frame: Element,
    rect: Option<Rect>,
}

struct Match {
    app: Arc<App>,
    frame: NodeId,
    has_title: bool,
    evidence: Evidence,
}

/// What told a window's frame from the app's others.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Link,
    OnlyFrame,
    Likeness,
    OrderOfOpening,
}

pub(super) async fn find_frame(
    platform: &Platform,
    apps: &Apps,
    window: &Window,
    all: &[Window],
) -> Result<AccessibleWindow> {
    if let Some((app, frame)) = apps.paired_with(window) {
        app.prepare().await?;
        if app.is_open(&frame).await? {
            return Ok(AccessibleWindow::new(app, frame, window, all, false));
        }
        lock(&app.paired).remove(&window.hwnd);
    }
    let (deadline, mut all) = (Instant::now() + JOIN_TIMEOUT, all.to_vec());
    loop {
        let found = best_match(apps, window, &all).await?;
        // A frame with another title may be that of the window that the app opened next.
        match &found {
            Some(Match { has_title: true, .. }) => {}
            Some(_) => sleep(LIST_DELAY).await,
            None => {
                platform.accessibility.enable().await?;
                sleep(LIST_DELAY / 3).await;
            }
        }
        // A window that is still open was so while the frames were read, so its own was among them.
        let now = platform.windows.list().await?.unwrap_or_default();
        if !now.iter().any(|it| it.hwnd == window.hwnd && it.pid() == window.pid()) {
            return Err(window_closed());
        }
        let has_moved = !layout(&now, window).eq(layout(&all, window));
        let is_late = Instant::now() > deadline;
        all = now;
        let Some(Match { app, frame, evidence, has_title }) = found else {
            if is_late {
                return Err(inaccessible(platform, apps, window).await?);
            }
            continue;
        };
        // Likeness misleads if the windows changed while their frames were being read.
        let is_stale = has_moved && (evidence == Evidence::Likeness || !has_title);
        if is_stale && !is_late {
            continue;
        }
        let is_guess = is_stale || evidence == Evidence::OrderOfOpening;
        if !is_guess {
            lock(&app.paired).insert(window.hwnd, frame.clone());
        }
        return Ok(AccessibleWindow::new(app, frame, window, &all, is_guess));
    }
}

/// The panels have no frame of their own, so their app's root stands for one.
pub(super) async fn find_shell(
    apps: &Apps,
    shell: &Window,
    hidden: HiddenApps,
) -> Result<AccessibleWindow> {
    let mut deadline = Deadline::after(JOIN_TIMEOUT);
    loop {
        for app in apps.all().await? {
            if let Some(root) = app.shell_root().filter(|_| Some(app.owner().pid) == shell.pid()) {
                app.prepare().await?;
                return Ok(AccessibleWindow::of_shell(app, root, shell, hidden));
            }
        }
        hidden.platform.accessibility.enable().await?;
        if !deadline.pause().await {
            return Err(hidden.platform.accessibility.inaccessible(shell));
        }
    }
}

/// An app that exposes its other windows would not expose this one after a restart either.
async fn inaccessible(platform: &Platform, apps: &Apps, window: &Window) -> Result<Error> {
    for app in apps.all().await? {
        if window.owner.as_ref().is_some_and(|it| app.belongs_to(it))
            && !app.frames().await?.is_empty()
        {
            let message = "the app exposes its other windows to accessibility, but not this one";
            return Ok(Error::new(ErrorKind::NoAccessibility, message).with_remedy(
                Remedy::SendKeys,
                "Work it with keys and `confirm: false`. In Chromium's file dialog, type \
                 the file's absolute path with the key alt+o: there, enter cancels.",
            ));
        }
    }
    Ok(platform.accessibility.inaccessible(window))
}

async fn best_match(apps: &Apps, window: &Window, all: &[Window]) -> Result<Option<Match>> {
    let Some(owner) = &window.owner else { return Ok(None) };
    let listed = all.iter().find(|it| it.hwnd == window.hwnd).unwrap_or(window);
    for app in apps.all().await? {
        if app.belongs_to(owner) {
            app.prepare().await?;
            if let Some(frame) = app.frame_of(window.hwnd) {
                return Ok(Some(Match { app, frame, has_title: true, evidence: Evidence::Link }));
            }
            if let Some((frame, evidence)) = pair(&app, listed, all).await? {
                let has_title = has_title_of(&frame, listed) || are_both_untitled(&frame, listed);
                return Ok(Some(Match { app, frame: frame.node, has_title, evidence }));
            }
            if let Some(frame) = menu_shown_as(&app, listed).await? {
                return Ok(Some(Match {
                    app,
                    frame,
                    has_title: true,
                    evidence: Evidence::Likeness,
                }));
            }
        }
    }
    Ok(None)
}

/// On Wayland, a menu that names no parent or that no real input opened may become a window.
async fn menu_shown_as(app: &App, window: &Window) -> Result<Option<NodeId>> {
    for menu in app.open_menus().await? {
        let both = window.rect.zip(app.own_rect(&menu).await?);
        if both.is_some_and(|(window, own)| distance(window, own, false) <= DECORATIONS) {
            return Ok(Some(menu));
        }
    }
    Ok(None)
}

/// The places and the focus of the windows of `window`'s app.
fn layout(all: &[Window], window: &Window) -> impl Iterator<Item = (Hwnd, Option<Rect>, bool)> {
    all.iter().filter(|it| it.pid() == window.pid()).map(|it| (it.hwnd, it.rect, it.focused))
}

/// A browser adds the profile's name to its frame's, and Qt adds the app's name to its window's.
fn has_title_of(frame: &Element, window: &Window) -> bool {
    let rest = frame.label.strip_prefix(&window.title).filter(|_| !window.title.is_empty());
    let added = window.title.strip_prefix(&frame.label).filter(|_| !frame.label.is_empty());
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        || added
            .and_then(|it| it.strip_prefix(" — "))
            .is_some_and(|name| window.has_app_named(name))
}

/// A toolkit gives a window without a title its program's name, and leaves the frame nameless.
fn are_both_untitled(frame: &Element, window: &Window) -> bool {
    frame.label.is_empty() && (window.title.is_empty() || window.has_app_named(&window.title))
}

async fn pair(app: &App, window: &Window, all: &[Window]) -> Result<Option<(Element, Evidence)>> {
    let mut frames = app.frames().await?;
    let mut rivals: Vec<_> =
        all.iter().filter(|it| it.pid() == window.pid() && it.hwnd != window.hwnd).collect();
    {
        let mut paired = lock(&app.paired);
        paired.retain(|hwnd, _| rivals.iter().any(|rival| rival.hwnd == *hwnd));
        frames.retain(|frame| !paired.values().any(|taken| *taken == frame.node));
        rivals.retain(|rival| !paired.contains_key(&rival.hwnd));
    }
    let frame_count = frames.len();
    let rects = pipelined(&frames, |frame| app.own_rect(&frame.node)).await?;
    let mut fitting: Vec<_> =
        frames.into_iter().zip(rects).map(|(frame, rect)| Candidate { frame, rect }).collect();

    let knows_place = app.knows_screen_places();
    let apart = |other: Option<Rect>| Some(distance(window.rect?, other?, knows_place));
    let distance = |it: &Candidate| apart(it.rect);
    let titled = |it: &Candidate| has_title_of(&it.frame, window);
    if fitting.len() > 1 || !rivals.is_empty() {
        let is_rivals = |it: &Candidate| rivals.iter().any(|rival| has_title_of(&it.frame, rival));
        let is_close = |it: &Candidate| distance(it).is_some_and(|far| far <= DECORATIONS);
        fitting.retain(|it| titled(it) || is_close(it) && !is_rivals(it));
    }
    narrow(&mut fitting, |it| it.frame.label == window.title);
    narrow(&mut fitting, titled);
    let twins: Vec<_> = rivals.iter().filter(|it| it.title == window.title).collect();
    // While one twin still lacks its frame, the frame that is there may be either's.
    let all_have_frames = twins.is_empty() || frame_count > twins.len();
    // Where a twin has the same shape, a frame that fits better has only been resized sooner.
    if twins.iter().all(|twin| apart(twin.rect).is_none_or(|far| far > TOLERANCE)) {
        let nearest = fitting.iter().filter_map(distance).min().unwrap_or_default();
        let is_near = |far| far <= nearest.saturating_add(TOLERANCE);
        narrow(&mut fitting, |it| distance(it).is_some_and(is_near));
    }
    if window.focused || rivals.iter().any(|rival| rival.focused) {
        narrow(&mut fitting, |it| it.frame.traits.active == window.focused);
    }

    let evidence = match (all_have_frames && fitting.len() == 1, frame_count) {
        (true, 1) => Evidence::OnlyFrame,
        (true, _) => Evidence::Likeness,
        (false, _) => Evidence::OrderOfOpening,
    };
    let older_twins = twins.iter().filter(|it| it.hwnd < window.hwnd).count();
    Ok(fitting.into_iter().take(older_twins + 1).next_back().map(|it| (it.frame, evidence)))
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
