//! Acting on an element through its app, without focus or pointer, and reading the effect back.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::effect::{APPLY_TIMEOUT, Effect, SHORT_APPLY_TIMEOUT};
use super::menus::needs_its_menu_open;
use super::refusals::{check_enabled, check_writable};
use super::typed::{Landing, read_back};
use crate::model::{Element, Role};
use crate::platform::{Action, Answer, NumberRange};
use crate::ui::values::Content;
use crate::ui::window::Target;
use crate::util::deadline::Deadline;
use crate::util::text::Keep;

impl ActionContext {
    /// Gives the effect to expect of a real click, if that is the only kind that the element takes.
    pub(super) async fn invoke(&self, target: &Target) -> Result<Option<Effect>> {
        let (window, element) = (self.accessible().await?, &target.element);
        if needs_its_menu_open(element) {
            return self.click_through_menus(target).await.map(|()| None);
        }
        check_enabled(element)?;
        let effect = Effect::of_click_on(element);
        Ok(match window.app.perform(&self.permit, element, Action::Click).await? {
            // A browser calls every cell of a grid selectable, whatever a click does to it.
            Answer::Accepted if element.role == Role::DataItem => None,
            Answer::Accepted => effect.confirm(window, &[element]).await.map(|()| None)?,
            Answer::Unsupported if self.select_item(target, true).await? => None,
            Answer::Unsupported => Some(effect),
            Answer::MarkNeedsPointer => Some(Effect::Toggled),
        })
    }

    /// Selects a row or a tab through what holds it, and says whether it then is selected.
    pub(super) async fn select_item(&self, target: &Target, alone: bool) -> Result<bool> {
        let (window, element) = (self.accessible().await?, &target.element);
        let is_selected =
            || async { Ok(window.is_now(target, |it| it.states.selected).await? == Some(true)) };
        Ok(element.traits.selectable
            && (window
                .app
                .perform(&self.permit, element, Action::Select { alone })
                .await?
                .is_accepted()
                || element.states.selected)
            && Deadline::after(SHORT_APPLY_TIMEOUT).until(is_selected).await?)
    }

    pub(super) async fn set_value(&self, target: &Target, value: &str) -> Result<Landing> {
        let (window, element) = (self.accessible().await?, &target.element);
        check_enabled(element)?;
        if element.takes_number() {
            return self.set_number(element, value).await.map(|()| Landing::Exact);
        }
        check_writable(element)?;
        if !element.traits.takes_text || element.traits.has_parts {
            let message = "the element takes no text through accessibility";
            return Err(Error::new(ErrorKind::CannotSetValue, message));
        }
        if value.contains('\0') {
            return Err(Error::new(ErrorKind::InvalidParams, "the text holds a NUL character"));
        }
        let before = window.content(element, 1 << 20, Keep::Start).await?;
        window.app.perform(&self.permit, element, Action::SetText(value.into())).await?;
        if let Ok(landing) = read_back(window, target, value, SHORT_APPLY_TIMEOUT).await? {
            return Ok(landing);
        }
        if let Some(Content::Text { text, is_cut: false }) = before {
            window.app.perform(&self.permit, element, Action::SetText(text.clone())).await?;
        }
        let error = Error::new(ErrorKind::ValueNotApplied, "the field did not keep the text");
        Err(match read_back(window, target, value, Duration::ZERO).await? {
            Ok(_) => error,
            Err(held) => held.add_to(error),
        })
    }

    async fn set_number(&self, element: &Element, value: &str) -> Result<()> {
        let node = &element.node;
        let app = &self.accessible().await?.app;
        let range = app.number_range(node).await?;
        let fits =
            |it: &f64| it.is_finite() && range.as_ref().is_none_or(|range| range.contains(it));
        let Some(wanted) = value.trim().parse().ok().filter(fits) else {
            let bounds =
                range.map(|it: NumberRange| format!(" from {} to {}", it.start(), it.end()));
            let message = format!("this element takes a number{}", bounds.unwrap_or_default());
            return Err(Error::new(ErrorKind::InvalidParams, message));
        };
        app.perform(&self.permit, element, Action::SetNumber(wanted)).await?;
        let is_close = |now: f64| (now - wanted).abs() <= 1e-6 * wanted.abs().max(1.0);
        let is_kept = || async { Ok(app.number(node).await?.is_some_and(is_close)) };
        if Deadline::after(APPLY_TIMEOUT).until(is_kept).await? {
            return Ok(());
        }
        let error = Error::new(ErrorKind::ValueNotApplied, "the element did not keep the number");
        Err(match app.number(node).await? {
            Some(now) => error.with_detail("value", now.to_string()),
            None => error,
        })
    }
}
