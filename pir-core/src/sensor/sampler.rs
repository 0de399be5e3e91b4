//! Takes one sample of a region: locates it, captures it, and says what covers it.

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::region_state::RegionState;
use crate::{
    Error, ErrorKind, Metric, Occlusion, Rect, Result, Settings, Visibility, Warning, WindowId,
    backend::{Damage, Request, Watch, read_ppm},
    desktop::Desktop,
    measure::{Crop, Grid, Masking, Masks},
    region::{Target, check_size},
    shell::{with_id, with_rect},
    window::{Exposure, Placement},
};

/// Added to the time limit, so that a back end's own, more exact timeout error comes first.
const TIMEOUT_MARGIN: Duration = Duration::from_millis(500);
const MAX_OPENING_TIME: Duration = Duration::from_secs(1);
const OPENING_POLL: Duration = Duration::from_millis(10);

pub(super) struct Sampler<'a> {
    settings: &'a Settings,
    desktop: &'a Desktop,
    state: &'a RegionState,
    /// `Some` during a wait.
    damage: Option<Damage>,
    watching: Option<(Rect, Option<Watch>)>,
    /// The window's other id, as of the last look-up.
    alias: Option<WindowId>,
}

/// Where a region is, and what is in the way.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) area: Rect,
    /// The whole window, of which the area may be a part.
    window: Rect,
    pub(super) occlusion: Option<Occlusion>,
}

impl View {
    pub(super) fn is_blocked(&self) -> bool {
        self.occlusion.is_some_and(|occlusion| occlusion.affects_score)
    }

    fn position(&self) -> (Rect, bool) {
        (self.area, self.is_blocked())
    }
}

impl<'a> Sampler<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        desktop: &'a Desktop,
        state: &'a RegionState,
    ) -> Self {
        Self { settings, desktop, state, damage: None, watching: None, alias: None }
    }

    /// Asks the back end to report drawing in the region, and follows the region when it moves.
    pub(super) fn with_damage(self) -> Self {
        Self { damage: Some(Damage::new()), ..self }
    }

    /// The damage signal, if the back end reports drawing.
    pub(super) fn damage(&self) -> Option<&Damage> {
        self.damage.as_ref().filter(|_| matches!(self.watching, Some((_, Some(_)))))
    }

    /// Captures the region, or leaves the grid out if its window is blocked and `skip_blocked`.
    pub(super) async fn sample(&mut self, skip_blocked: bool) -> Result<(View, Option<Arc<Grid>>)> {
        let desktop = self.desktop;
        // Side by side, so that the question adds no time. A lock also explains a failed capture.
        let (sample, unlocked) = tokio::join!(self.look(skip_blocked), desktop.check_unlocked());
        unlocked.and(sample)
    }

    async fn look(&mut self, skip_blocked: bool) -> Result<(View, Option<Arc<Grid>>)> {
        let mut view = self.locate().await?;
        if matches!(self.state.region.target, Target::Screen(_)) {
            return Ok((view, Some(self.capture(view).await?)));
        }
        let deadline = Instant::now() + self.settings.capture_timeout;
        while Instant::now() < deadline {
            let redrawn_at = self.state.history().record_position(view.area, view.is_blocked());
            if skip_blocked && view.is_blocked() {
                self.watching = None;
                return Ok((view, None));
            }
            if redrawn_at > Instant::now() {
                sleep_until(redrawn_at).await;
                view = self.locate().await?;
                continue;
            }
            let grid = self.capture(view).await?;
            // A difference may only mean that the window left between the look-up and the capture.
            let latest = self.state.history().latest.clone();
            if latest.is_none_or(|(latest, _)| !latest.matches(&grid)) {
                let captured = std::mem::replace(&mut view, self.locate().await?);
                if view.position() != captured.position() {
                    continue;
                }
            }
            if grid.off_screen > 0.0 && !view.is_blocked() {
                view.occlusion = Some(Occlusion {
                    state: Visibility::Covered,
                    covered_fraction: grid.off_screen,
                    affects_score: true,
                });
            }
            return Ok((view, Some(grid)));
        }
        Err(Error::new(ErrorKind::TimedOut, "the window does not stay in one place")
            .with_next_action("Try again when it is no longer being moved."))
    }

    pub(super) async fn locate(&mut self) -> Result<View> {
        let id = match &self.state.region.target {
            &Target::Screen(area) => return Ok(View { area, window: area, occlusion: None }),
            Target::Window(id) => id,
        };
        let Placement { rect: window, exposure, alias } = self.placement(id).await?;
        self.alias = alias;
        let area = match self.state.region.anchor {
            None => window,
            Some(anchor) => anchor.placed_in(window).intersect(window).ok_or_else(|| {
                let Rect { w, h, .. } = window;
                let message = format!("the anchor {anchor} lies outside the {w}x{h} window");
                Error::new(ErrorKind::NotVisible, message)
                    .with_next_action("Measure the anchor from the window's top left corner.")
            })?,
        };
        let occlusion = self.occlusion(area, exposure);
        Ok(View { area, window, occlusion })
    }

    /// An app can name its window before the window manager shows it, so a window region that was
    /// only just defined gets a moment to appear.
    async fn placement(&self, id: &WindowId) -> Result<Placement> {
        loop {
            let found = with_timeout(self.settings, self.desktop.windows.locate(id)).await;
            let found = found.map_err(|error| self.desktop.explain(error))?;
            let is_new = self.state.defined_at.elapsed() < MAX_OPENING_TIME;
            if !is_new || found.exposure != Exposure::MaybeOpening {
                return Ok(found);
            }
            sleep(OPENING_POLL).await;
        }
    }

    fn occlusion(&self, area: Rect, exposure: Exposure) -> Option<Occlusion> {
        let (state, covered_fraction, shows) = match exposure {
            Exposure::Unknown => return None,
            Exposure::Hidden | Exposure::MaybeOpening => (Visibility::Hidden, 1.0, true),
            Exposure::Below(covers) => {
                let covered = area.size_under(covers.iter().copied());
                let masks = || self.state.region.masks.iter().map(|mask| mask.placed_in(area));
                let shows = area.size_under(masks().chain(covers)) > area.size_under(masks());
                let state = if covered > 0 { Visibility::Covered } else { Visibility::Visible };
                (state, covered as f64 / area.size().max(1) as f64, shows)
            }
        };
        let affects_score = shows && self.window_capture().is_none();
        Some(Occlusion { state, covered_fraction, affects_score })
    }

    fn window_capture(&self) -> Option<(&'a str, &'a WindowId)> {
        match (&self.desktop.setup.window_capture_command, &self.state.region.target) {
            (Some(template), Target::Window(id)) => Some((template, id)),
            _ => None,
        }
    }

    async fn capture(&mut self, View { area, window, .. }: View) -> Result<Arc<Grid>> {
        check_size("the window", area)?;
        let masks = Masks::new(&self.state.region.masks, area);
        let request = Request { area, max_cells: self.settings.max_cells, masks };
        let grid = if let Some((template, id)) = self.window_capture() {
            let alias =
                self.alias.as_ref().filter(|_| self.desktop.windows.captures_by_alias(template));
            let line = with_rect(&with_id(template, alias.unwrap_or(id)), window);
            let shell = &self.desktop.shell;
            let command =
                shell.command("the window capture command", "PIR_WINDOW_CAPTURE_CMD", &line);
            let crop = Crop { part: area.relative_to(window), whole: (window.w, window.h) };
            read_ppm(command, request, Some(crop)).await?
        } else {
            let backend = self.desktop.backend.as_ref().map_err(Error::clone)?;
            if let Some(damage) = &self.damage {
                // Before the capture, so that no drawing falls between the two.
                if self.watching.as_ref().is_none_or(|&(watched, _)| watched != area) {
                    let watch =
                        with_timeout(self.settings, backend.watch(area, damage.clone())).await?;
                    self.watching = Some((area, watch));
                }
                damage.clear();
            }
            with_timeout(self.settings, backend.capture(request)).await?
        };
        Ok(Arc::new(grid.masked(&self.state.region.masks, area)))
    }

    /// The warnings that concern the sample itself, and not a verdict on it.
    pub(super) fn warnings(&self, view: &View, grid: &Grid, metric: Metric) -> Vec<Warning> {
        let is_window = matches!(self.state.region.target, Target::Window(_));
        let unknown = is_window && view.occlusion.is_none() && self.window_capture().is_none();
        let masking = match metric {
            Metric::Auto => Masking::of_pixels(&self.state.region.masks, view.area),
            _ => grid.masking,
        };
        let masking = match masking {
            Masking::Effective => None,
            Masking::MissesEveryCell(mask) => Some(Warning::MaskCoversNoCell(mask)),
            Masking::HidesEveryCell => Some(Warning::MasksCoverEveryCell),
        };
        let warnings = [
            grid.flat.then_some(Warning::FlatFrame),
            masking,
            (grid.off_screen > 0.0).then_some(Warning::PartlyOffScreen),
            unknown.then_some(Warning::OcclusionUnknown),
        ];
        warnings.into_iter().flatten().collect()
    }
}

/// Limits a call to the desktop to the capture timeout.
pub(super) async fn with_timeout<T>(
    settings: &Settings,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let limit = settings.capture_timeout;
    timeout(limit + TIMEOUT_MARGIN, work).await.unwrap_or_else(|_| {
        let message = format!("the desktop did not answer in {} ms", limit.as_millis());
        Err(Error::new(ErrorKind::TimedOut, message))
    })
}
