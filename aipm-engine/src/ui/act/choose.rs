//! Which element an action means.

use std::time::Duration;

use aipm_client::api::Candidate;
use aipm_client::{Element, Error, ErrorKind, Result};

use super::context::ActionContext;
use crate::platform::Snapshot;
use crate::ui::search::{Filter, Purpose};
use crate::ui::window::Target;
use crate::util::sync::poll_until;

pub(crate) const MAX_CANDIDATES: usize = 20;
/// A form often enables its button a moment after the last field is filled.
const ENABLE_TIMEOUT: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, Debug)]
pub(crate) struct ElementQuery<'a> {
    pub(crate) element: Option<&'a Element>,
    pub(crate) role: Option<&'a str>,
    /// `ui_act` refuses an ambiguous name, and falls back to real input. The others do neither.
    pub(crate) by_intent: bool,
}

impl<'a> ElementQuery<'a> {
    pub(crate) fn of(element: &'a Element) -> Self {
        Self { element: Some(element), role: None, by_intent: false }
    }

    pub(crate) fn name(&self) -> Option<&'a str> {
        match self.element {
            Some(Element::Named(name)) => Some(name),
            _ => None,
        }
    }
}

impl ActionContext {
    /// The element that is meant, and how many fitted as well as it.
    pub(super) async fn choose(
        &self,
        query: ElementQuery<'_>,
        purpose: Purpose,
    ) -> Result<(Target, usize)> {
        let window = self.accessible().await?;
        if let Some(Element::Index(index)) = query.element {
            return Ok((self.once_enabled(window.target_at(*index).await?).await?, 1));
        }
        let filter = Filter::new(query.name(), query.role)?;
        let Snapshot { tree, incomplete } = self.snapshot().await?;
        match &filter.best(tree, purpose)[..] {
            [] => {
                let doubt = incomplete.map(|why| format!(", but {why}")).unwrap_or_default();
                Err(Error::new(ErrorKind::ElementNotFound, format!("no element matches{doubt}")))
            }
            several @ [_, _, ..] if query.by_intent => {
                let listed = &several[..several.len().min(MAX_CANDIDATES)];
                let candidates = window.placed_nodes(tree, listed).await?.into_iter().map(|it| {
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
            fitting @ [first, ..] => {
                Ok((self.once_enabled(window.target(&tree[*first])).await?, fitting.len()))
            }
        }
    }

    async fn once_enabled(&self, target: Target) -> Result<Target> {
        if !target.element.states.disabled {
            return Ok(target);
        }
        let window = self.accessible().await?;
        let is_enabled = || async {
            Ok(window.is_now(&target, |it| !it.states.disabled).await?.unwrap_or(true))
        };
        poll_until(ENABLE_TIMEOUT, is_enabled).await?;
        window.target_at(target.index).await
    }
}
