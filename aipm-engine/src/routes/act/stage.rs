//! A window that may be acted on, and the element in it that is meant.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::Candidate;
use aipm_client::{Element, Error, ErrorKind, Result};
use tokio::sync::OnceCell;

use crate::desktop::{Snapshot, Surface, Target};
use crate::gate::Permit;
use crate::routes::find::placed;
use crate::state::Call;
use crate::sync::holds_within;
use crate::ui::{Filter, Purpose};
use crate::window_choice::MOST_CANDIDATES;

const TIME_TO_ENABLE: Duration = Duration::from_millis(700);

pub(super) struct Stage {
    pub(super) call: Call,
    pub(super) permit: Permit,
    surface: OnceCell<Result<Surface>>,
    snapshot: OnceCell<Arc<Snapshot>>,
}

#[derive(Clone, Copy)]
pub(super) struct Aim<'a> {
    pub(super) element: Option<&'a Element>,
    pub(super) role: Option<&'a str>,
    /// `ui_act` refuses an ambiguous name, and falls back to real input. The others do neither.
    pub(super) by_intent: bool,
}

impl<'a> Aim<'a> {
    pub(super) fn at(element: &'a Element) -> Self {
        Self { element: Some(element), role: None, by_intent: false }
    }
}

impl Stage {
    pub(super) fn new(call: Call, permit: Permit) -> Self {
        Self { call, permit, surface: OnceCell::new(), snapshot: OnceCell::new() }
    }

    pub(super) async fn surface(&self) -> Result<&Surface> {
        let open = || self.call.desktop.surface(self.permit.window(), self.permit.windows());
        let surface = self.surface.get_or_init(open).await.as_ref().map_err(Error::clone)?;
        if surface.guessed {
            return Err(Error::new(
                ErrorKind::Ambiguous,
                "this window cannot be told from its twin for certain",
            )
            .with_next_action("Call focus_window on it once, then try again."));
        }
        Ok(surface)
    }

    /// The surface, for an action that can also do without.
    pub(super) async fn surface_if_any(&self) -> Result<Option<&Surface>> {
        match self.surface().await {
            Err(error)
                if matches!(error.kind(), ErrorKind::NoAccessibility | ErrorKind::Ambiguous) =>
            {
                Ok(None)
            }
            found => found.map(Some),
        }
    }

    /// The window before the action, read once for both aiming and observing.
    pub(super) async fn snapshot(&self) -> Result<&Snapshot> {
        let surface = self.surface().await?;
        Ok(self.snapshot.get_or_try_init(|| surface.snapshot()).await?)
    }

    /// A form often enables its button a moment after the last field is filled.
    pub(super) async fn once_enabled(&self, target: Target) -> Result<Target> {
        if !target.element.states.disabled {
            return Ok(target);
        }
        let surface = self.surface().await?;
        let enabled =
            || async { Ok(surface.refresh(&target).await?.is_none_or(|now| !now.states.disabled)) };
        holds_within(TIME_TO_ENABLE, enabled).await?;
        surface.target_at(target.index).await
    }

    /// The element that is meant, and how many fitted as well as it.
    pub(super) async fn aim(&self, aim: Aim<'_>, purpose: Purpose) -> Result<(Target, usize)> {
        let surface = self.surface().await?;
        let name = match aim.element {
            Some(Element::Index(index)) => return Ok((surface.target_at(*index).await?, 1)),
            Some(Element::Named(name)) => Some(name.as_str()),
            _ => None,
        };
        let filter = Filter::new(name, aim.role)?;
        let snapshot = self.snapshot().await?;
        match &filter.aim(&snapshot.tree, purpose)[..] {
            [] => {
                let doubt =
                    snapshot.incomplete.map(|why| format!(", but {why}")).unwrap_or_default();
                Err(Error::new(ErrorKind::ElementNotFound, format!("no element matches{doubt}")))
            }
            several @ [_, _, ..] if aim.by_intent => {
                let nodes =
                    placed(surface, snapshot, &several[..several.len().min(MOST_CANDIDATES)])
                        .await?;
                let candidates = nodes.into_iter().map(|it| {
                    make!(Candidate {
                        element_index: it.element_index,
                        role: it.role,
                        name: it.name,
                        rect: it.rect
                    })
                });
                Err(Error::new(ErrorKind::Ambiguous, format!("{} elements match", several.len()))
                    .with_next_action("Call again with the element_index of one of `candidates`.")
                    .with_detail("candidates", candidates.collect::<Vec<_>>()))
            }
            fitting @ [first, ..] => Ok((surface.target(snapshot, *first), fitting.len())),
        }
    }
}
