//! Acting on elements through their app, without focus or pointer.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use atspi::State;
use zbus::Connection;
use zbus::zvariant::Value;

use super::app::{Reference, optional, pipelined};
use super::raw::{
    ACCESSIBLE, ACTION, COMPONENT, EDITABLE_TEXT, Object, Raw, SELECTION, TABLE, Toolkit, VALUE,
};
use super::surface::{Surface, Target};
use super::values::Content;
use super::{PATIENCE, PROPERTIES};
use crate::gate::Permit;
use crate::matching::Needle;
use crate::prose::Keep;
use crate::sync::{holds_within, lock};
use crate::ui::Role;

/// The actions that amount to a click, best first, in lower case.
const CLICKS: [&str; 11] = [
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "jump",
    "open",
    "select",
    "showmenu",
    "dodefault",
    "clickancestor",
];

/// How long an app is given to show a change that it has accepted.
const TIME_TO_APPLY: Duration = Duration::from_millis(1500);

impl Surface {
    pub(crate) async fn invoke(&self, _: &Permit, target: &Target) -> Result<()> {
        let Target { element, raw, .. } = target;
        usable(target)?;
        if !self.click(raw, element.role).await? && !self.select_in_parent(raw).await? {
            return Err(Error::new(ErrorKind::CannotInvoke, "the element has no click of its own"));
        }
        if element.role == Role::CheckBox {
            let marks = |states: crate::ui::States| (states.checked, states.mixed);
            let toggled = || async {
                Ok(self
                    .refresh(target)
                    .await?
                    .is_none_or(|now| marks(now.states) != marks(element.states)))
            };
            if !holds_within(TIME_TO_APPLY, toggled).await? {
                // Not a mechanism error: a second, real click could toggle it back.
                return Err(Error::new(
                    ErrorKind::Accessibility,
                    "the box was clicked but did not change",
                )
                .with_next_action("Look at the window with get_ui_tree before clicking again."));
            }
        }
        Ok(())
    }

    pub(crate) async fn set_value(&self, _: &Permit, target: &Target, value: &str) -> Result<()> {
        let Target { element, raw, .. } = target;
        usable(target)?;
        if matches!(element.role, Role::Slider | Role::Spinner) && raw.has(VALUE) {
            return self.set_number(raw, value).await;
        }
        if element.states.read_only {
            return Err(Error::new(ErrorKind::ReadOnly, "the field is read-only"));
        }
        if !raw.has(EDITABLE_TEXT) {
            return Err(Error::new(
                ErrorKind::CannotSetValue,
                "the element takes no text through accessibility",
            ));
        }
        if value.contains('\0') {
            return Err(Error::new(ErrorKind::InvalidParams, "the text holds a NUL character"));
        }
        let write = async |text: &str| {
            optional(
                self.app.call::<bool>(&raw.object, EDITABLE_TEXT, "SetTextContents", &text).await,
            )
        };
        let before = self.app.content(raw, 1 << 20, Keep::Start).await?;
        write(value).await?;
        if holds_within(TIME_TO_APPLY / 3, || self.holds(target, value)).await? {
            return Ok(());
        }
        if let Some(Content::Text { text, cut: false }) = before {
            write(&text).await?;
        }
        Err(Error::new(ErrorKind::ValueNotApplied, "the field did not keep the text"))
    }

    async fn set_number(&self, raw: &Raw, value: &str) -> Result<()> {
        let number = |property| self.app.number(&raw.object, property);
        let (low, high) = tokio::try_join!(number("MinimumValue"), number("MaximumValue"))?;
        let range = match (low, high) {
            (Some(low), Some(high)) if low < high => low..=high,
            _ => f64::MIN..=f64::MAX,
        };
        let Some(wanted) = value.trim().parse().ok().filter(|number| range.contains(number)) else {
            let bounds = low
                .zip(high)
                .filter(|(low, high)| low < high)
                .map(|(l, h)| format!(" from {l} to {h}"));
            let message = format!("this element takes a number{}", bounds.unwrap_or_default());
            return Err(Error::new(ErrorKind::InvalidParams, message));
        };
        let set = (VALUE, "CurrentValue", Value::from(wanted));
        optional(self.app.send(&raw.object, PROPERTIES, "Set", &set, PATIENCE).await)?;
        let close = |now: f64| (now - wanted).abs() <= 1e-6 * wanted.abs().max(1.0);
        match holds_within(TIME_TO_APPLY, || async {
            Ok(number("CurrentValue").await?.is_some_and(close))
        })
        .await?
        {
            true => Ok(()),
            false => {
                Err(Error::new(ErrorKind::ValueNotApplied, "the element did not keep the number"))
            }
        }
    }

    pub(crate) async fn select(&self, _: &Permit, target: &Target, option: &str) -> Result<()> {
        usable(target)?;
        let list = self.subtree(target).await?;
        let is_option = |role| {
            matches!(
                role,
                Role::MenuItem
                    | Role::ListItem
                    | Role::TabItem
                    | Role::TreeItem
                    | Role::DataItem
                    | Role::RadioButton
            )
        };
        let options: Vec<usize> =
            list.tree.below(0).filter(|&id| is_option(list.tree[id].role)).collect();
        if options.is_empty() {
            return Err(Error::new(ErrorKind::CannotSelect, "the element shows no options"));
        }
        let fitting = Needle::new(option)
            .best(options.iter().map(|&id| (id, &list.tree[id].name)).collect(), |it| it.1);
        let Some(&(id, name)) = fitting.first() else {
            let names: Vec<_> = options.iter().take(30).map(|&id| &list.tree[id].name).collect();
            return Err(Error::new(ErrorKind::OptionNotFound, "no option has that text")
                .with_next_action("Call again with one of `options`.")
                .with_detail("options", names)
                .with_detail("options_total", options.len()));
        };
        let item = self.target(&list, id);
        usable(&item)?;
        if !self.click(&item.raw, item.element.role).await?
            && !self.select_in_parent(&item.raw).await?
        {
            return Err(Error::new(
                ErrorKind::CannotSelect,
                "the option cannot be picked through accessibility",
            ));
        }
        let applied = || async {
            if target.element.role == Role::ComboBox {
                let shown = self.value(&self.subtree(target).await?, 0, usize::MAX).await?;
                return Ok(shown.is_some_and(|shown| shown.trim() == name));
            }
            Ok(self
                .refresh(&item)
                .await?
                .is_some_and(|now| now.states.selected || now.states.checked))
        };
        match holds_within(TIME_TO_APPLY, applied).await? {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::SelectionNotApplied,
                "the option was picked but is not selected",
            )
            .with_next_action(
                "Call focus_window, click the list with ui_act, then use ui_send_keys.",
            )),
        }
    }

    /// Asks the app to bring an element into view, for real input to reach it.
    pub(crate) async fn reveal(&self, _: &Permit, target: &Target) -> Result<()> {
        const ANYWHERE: u32 = 6;
        optional(
            self.app.call::<bool>(&target.raw.object, COMPONENT, "ScrollTo", &ANYWHERE).await,
        )?;
        let shown = || async {
            Ok(self.app.read(&target.raw.object).await?.is_none_or(|it| it.is(State::Showing)))
        };
        holds_within(TIME_TO_APPLY / 3, shown).await.map(drop)
    }

    /// Does the action that amounts to a click, and says whether there is one.
    async fn click(&self, raw: &Raw, role: Role) -> Result<bool> {
        if !raw.has(ACTION) {
            return Ok(false);
        }
        let (names, own) =
            tokio::try_join!(self.action_names(&raw.object), self.app.unshared_connection())?;
        // In a GTK field `activate` presses Enter, and on a row it is a double click.
        let activates = self.app.toolkit() == Toolkit::Chromium
            || role.is_clicked() && !raw.is(State::Selectable);
        let mut wanted = CLICKS.iter().chain(activates.then_some(&"activate"));
        let clicked = match wanted.find_map(|wanted| names.iter().position(|name| name == wanted)) {
            Some(at) => {
                let own = own.as_ref().filter(|_| raw.object.bus == self.app.root.bus);
                self.perform(&raw.object, at as i32, own).await
            }
            None => Ok(false),
        };
        *lock(&self.app.spare) = own;
        clicked
    }

    /// In lower case. `GetActions` would give translated names, and in Chromium none.
    async fn action_names(&self, object: &Object) -> Result<Vec<String>> {
        const MOST_ACTIONS: i32 = 32;
        let count = optional(self.app.property::<i32>(object, ACTION, "NActions").await)?;
        let all: Vec<i32> = (0..count.unwrap_or(0).min(MOST_ACTIONS)).collect();
        let name =
            async |at: &i32| optional(self.app.call::<String>(object, ACTION, "GetName", at).await);
        let names = pipelined(&all, name).await?.into_iter();
        Ok(names.map(|name| name.unwrap_or_default().to_lowercase()).collect())
    }

    /// A click may open a modal dialog, whose loop then runs inside the call. GTK 3 reads nothing
    /// more from that connection meanwhile, so the call gets one of its own; Qt goes on reading but
    /// holds back the reply, so a later call that overtakes it shows that the click was made.
    async fn perform(
        &self,
        object: &Object,
        action: i32,
        own: Option<&Connection>,
    ) -> Result<bool> {
        let reply = self.app.send_on(
            own.unwrap_or(&self.app.bus),
            object,
            ACTION,
            "DoAction",
            &action,
            PATIENCE,
        );
        let overtaken = async {
            tokio::time::sleep(Duration::from_millis(200)).await;
            self.app.ping().await
        };
        tokio::select! {
            biased;
            reply = reply => match optional(reply) {
                Ok(reply) => Ok(reply.is_some_and(|it| it.body().deserialize().unwrap_or(true))),
                // As after a click on Quit.
                Err(error) if error.kind() == ErrorKind::AppExited => Ok(true),
                Err(error) => Err(error.with_next_action("The click may still happen: look before you click again.")),
            },
            Ok(()) = overtaken, if own.is_none() => Ok(true),
        }
    }

    /// Selects a tab or a row through what holds it, and says whether it is then selected.
    async fn select_in_parent(&self, raw: &Raw) -> Result<bool> {
        if !raw.is(State::Selectable) {
            return Ok(false);
        }
        let attempt = async {
            let (parent, place) = tokio::try_join!(
                self.app.property::<Reference>(&raw.object, ACCESSIBLE, "Parent"),
                self.app.call::<i32>(&raw.object, ACCESSIBLE, "GetIndexInParent", &()),
            )?;
            let Some(parent) = Object::new(&parent.0, &parent.1) else { return Ok(false) };
            if optional(self.app.call(&parent, SELECTION, "SelectChild", &place).await)?
                != Some(true)
            {
                let row: i32 = self.app.call(&parent, TABLE, "GetRowAtIndex", &place).await?;
                self.app.call::<bool>(&parent, TABLE, "AddRowSelection", &row).await?;
            }
            let selected = || async {
                Ok(self.app.read(&raw.object).await?.is_some_and(|it| it.is(State::Selected)))
            };
            holds_within(TIME_TO_APPLY / 3, selected).await
        };
        Ok(optional(attempt.await)?.unwrap_or(false))
    }
}

fn usable(target: &Target) -> Result<()> {
    match target.element.states.disabled {
        true => Err(Error::new(ErrorKind::ElementDisabled, "the control is disabled")),
        false => Ok(()),
    }
}
