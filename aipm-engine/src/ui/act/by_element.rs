//! Acting on an element through its app, without focus or pointer, and reading the effect back.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::typed::field_holds;
use crate::platform::{Element, NumberRange, Role};
use crate::ui::values::Content;
use crate::ui::window::Target;
use crate::util::matching::SearchText;
use crate::util::sync::poll_until;
use crate::util::text::Keep;

/// How long an app is given to show a change that it has accepted.
const APPLY_TIMEOUT: Duration = Duration::from_millis(1500);
/// The same, where real input can still be tried.
pub(super) const SHORT_APPLY_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_OPTIONS_LISTED: usize = 30;

impl ActionContext {
    pub(super) async fn invoke(&self, target: &Target) -> Result<()> {
        let (window, before) = (self.accessible().await?, &target.element);
        if !self.click_or_select(target).await? {
            return Err(Error::new(ErrorKind::CannotInvoke, "the element has no click of its own"));
        }
        let mark = |it: &Element| (it.states.checked, it.states.mixed);
        let is_toggled = || async {
            Ok(window.is_now(target, |now| mark(now) != mark(before)).await? != Some(false))
        };
        if before.role == Role::CheckBox && !poll_until(APPLY_TIMEOUT, is_toggled).await? {
            // Not a mechanism error: a second, real click could toggle it back.
            let message = "the box was clicked but did not change";
            return Err(Error::new(ErrorKind::Accessibility, message)
                .with_next_action("Look at the window with get_ui_tree before clicking again."));
        }
        Ok(())
    }

    pub(super) async fn set_value(&self, target: &Target, value: &str) -> Result<()> {
        let (window, element) = (self.accessible().await?, &target.element);
        check_enabled(element)?;
        if element.takes_number() {
            return self.set_number(element, value).await;
        }
        if element.states.read_only {
            return Err(Error::new(ErrorKind::ReadOnly, "the field is read-only"));
        }
        if !element.traits.takes_text {
            let message = "the element takes no text through accessibility";
            return Err(Error::new(ErrorKind::CannotSetValue, message));
        }
        if value.contains('\0') {
            return Err(Error::new(ErrorKind::InvalidParams, "the text holds a NUL character"));
        }
        let before = window.content(element, 1 << 20, Keep::Start).await?;
        window.app.set_text(&self.permit, &element.node, value).await?;
        if poll_until(SHORT_APPLY_TIMEOUT, || field_holds(window, target, value)).await? {
            return Ok(());
        }
        if let Some(Content::Text { text, is_cut: false }) = before {
            window.app.set_text(&self.permit, &element.node, &text).await?;
        }
        Err(Error::new(ErrorKind::ValueNotApplied, "the field did not keep the text"))
    }

    async fn set_number(&self, Element { node, .. }: &Element, value: &str) -> Result<()> {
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
        app.set_number(&self.permit, node, wanted).await?;
        let is_close = |now: f64| (now - wanted).abs() <= 1e-6 * wanted.abs().max(1.0);
        let is_kept = || async { Ok(app.number(node).await?.is_some_and(is_close)) };
        match poll_until(APPLY_TIMEOUT, is_kept).await? {
            true => Ok(()),
            false => {
                Err(Error::new(ErrorKind::ValueNotApplied, "the element did not keep the number"))
            }
        }
    }

    pub(super) async fn select_option(&self, list: &Target, wanted: &str) -> Result<()> {
        let window = self.accessible().await?;
        check_enabled(&list.element)?;
        let tree = &window.subtree(list).await?.tree;
        let options = tree.below(0).map(|id| &tree[id]).filter(|it| it.role.is_option());
        let option = window.target(find_option(options.collect(), wanted)?);
        if !self.click_or_select(&option).await? {
            let message = "the option cannot be picked through accessibility";
            return Err(Error::new(ErrorKind::CannotSelect, message));
        }
        let is_applied = || async {
            if list.element.role == Role::ComboBox {
                let shown = window.value(&window.subtree(list).await?.tree, 0, usize::MAX).await?;
                return Ok(shown.is_some_and(|shown| shown.trim() == option.element.name()));
            }
            Ok(window.is_now(&option, |it| it.states.selected || it.states.checked).await?
                == Some(true))
        };
        if poll_until(APPLY_TIMEOUT, is_applied).await? {
            return Ok(());
        }
        Err(Error::new(ErrorKind::SelectionNotApplied, "the option was picked but is not selected")
            .with_next_action(
                "Call focus_window, click the list with ui_act, then use ui_send_keys.",
            ))
    }

    /// Whether the element has a click of its own, or else could be selected.
    async fn click_or_select(&self, target: &Target) -> Result<bool> {
        let (window, element) = (self.accessible().await?, &target.element);
        check_enabled(element)?;
        let is_selected =
            || async { Ok(window.is_now(target, |it| it.states.selected).await? == Some(true)) };
        Ok(window.app.click(&self.permit, element).await?
            || element.traits.selectable
                && window.app.select(&self.permit, &element.node).await?
                && poll_until(SHORT_APPLY_TIMEOUT, is_selected).await?)
    }
}

fn find_option<'a>(options: Vec<&'a Element>, wanted: &str) -> Result<&'a Element> {
    if options.is_empty() {
        return Err(Error::new(ErrorKind::CannotSelect, "the element shows no options"));
    }
    let fitting = SearchText::new(wanted).best_fitting(options.clone(), |it| it.name());
    fitting.first().copied().ok_or_else(|| {
        let names: Vec<_> = options.iter().take(MAX_OPTIONS_LISTED).map(|it| it.name()).collect();
        Error::new(ErrorKind::OptionNotFound, "no option has that text")
            .with_next_action("Call again with one of `options`.")
            .with_detail("options", names)
            .with_detail("options_total", options.len())
    })
}

fn check_enabled(element: &Element) -> Result<()> {
    match element.states.disabled {
        true => Err(Error::new(ErrorKind::ElementDisabled, "the control is disabled")),
        false => Ok(()),
    }
}
