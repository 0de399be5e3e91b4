//! Picking an option: through the app where it can be, or else as a person would.

use std::collections::HashSet;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use tokio::time::{Instant, sleep};

use super::context::ActionContext;
use super::effect::{APPLY_TIMEOUT, Effect};
use super::highlight::highlight;
use super::options::{Choice, Options};
use super::refusals::{check_enabled, with_remedy};
use crate::model::{Chord, NodeId, Presence, Role, Tree};
use crate::platform::{Action, Answer, InputDevice, Press, Scope};
use crate::ui::window::{AccessibleWindow, Target};
use crate::util::deadline::Deadline;

const USE_UI_ACT: &str =
    "Call ui_act with the intent select: it falls back to real input by itself.";
const OPEN_TIMEOUT: Duration = Duration::from_secs(3);
const FILL_PAUSE: Duration = Duration::from_millis(100);

impl ActionContext {
    /// Gives the option's text.
    pub(super) async fn select_option(&self, list: &Target, wanted: &str) -> Result<String> {
        let window = self.accessible().await?;
        check_enabled(&list.element)?;
        let mut options = Options::of(window, list, wanted).await?;
        let cannot =
            |message| Err(with_remedy(Error::new(ErrorKind::CannotSelect, message), USE_UI_ACT));
        if options.all.is_empty() && list.element.role == Role::ComboBox {
            return cannot("the list has its options only while it is open");
        }
        let at = options.find(window, wanted).await?;
        let option = options.all.swap_remove(at);
        check_enabled(&option.target.element)?;
        if list.element.role == Role::ComboBox && list.element.traits.prefers_real_input {
            return match is_chosen(window, list, &option).await? {
                true => Ok(option.text),
                false => cannot("this list takes no choice through accessibility"),
            };
        }
        if window.app.perform(&self.permit, &option.target.element, Action::Click).await?
            != Answer::Accepted
            && !self.select_item(&option.target, false).await?
        {
            return cannot("the option cannot be picked through accessibility");
        }
        confirm(window, list, option, USE_UI_ACT).await
    }

    pub(super) async fn select_by_real_input(&self, list: &Target, wanted: &str) -> Result<String> {
        let window = self.accessible().await?;
        if list.element.role != Role::ComboBox {
            let mut options = Options::of(window, list, wanted).await?;
            let at = options.find(window, wanted).await?;
            let option = options.all.swap_remove(at);
            return self.click(&option.target, Effect::Selected, None).await.map(|()| option.text);
        }
        let device = self.input_device().await?;
        let mut options = self.open_list(&*device, list, wanted).await?;
        let picked = async {
            let at = options.find(window, wanted).await?;
            check_enabled(&options.all[at].target.element)?;
            if window
                .app
                .perform(&self.permit, &options.all[at].target.element, Action::Click)
                .await?
                != Answer::Accepted
            {
                let elements = Vec::from_iter(options.all.iter().map(|it| &it.target.element));
                if !highlight(window, &*device, &elements, at).await? {
                    let message = "the open list would not move to the option";
                    return Err(with_remedy(
                        Error::new(ErrorKind::SelectionNotApplied, message),
                        "Open the list with a click of ui_act, then click the option.",
                    ));
                }
                device.press(vec![Chord::ENTER]).await?;
            }
            Ok(at)
        };
        match picked.await {
            Ok(at) => {
                confirm(
                    window,
                    list,
                    options.all.swap_remove(at),
                    "Look at the list with get_ui_tree.",
                )
                .await
            }
            Err(error) => device.press(vec![Chord::ESCAPE]).await.and(Err(error)),
        }
    }

    /// Opens a combo box, and gives the options that then show. They may be anywhere in the window.
    async fn open_list(
        &self,
        device: &dyn InputDevice,
        list: &Target,
        wanted: &str,
    ) -> Result<Options> {
        let (window, located) = (self.accessible().await?, self.locate(list, None).await?);
        let open_options = |tree: &Tree| -> Vec<usize> {
            let is_open = |&id: &usize| tree[id].presence != Presence::Closed;
            tree.below(0)
                .filter(|&id| matches!(tree[id].role, Role::ListItem | Role::MenuItem))
                .filter(is_open)
                .collect()
        };
        let (before, was_open) = (located.tree(), list.element.states.expanded);
        let is_its_own =
            |id| before.path(id).any(|it| it == located.id) || before.popup_of(id).is_some();
        let others = open_options(before).into_iter().filter(|&id| !(was_open && is_its_own(id)));
        let others: HashSet<&NodeId> = others.map(|id| &before[id].node).collect();
        // A click on one that can also be typed in would reach its field.
        let field = before.below(located.id).find(|&id| before[id].role.holds_text());
        let focused = field.map_or_else(|| list.clone(), |id| window.target(&before[id]));
        if was_open {
            // Another key or click would close it.
        } else if self.give_focus(&focused).await? {
            device.press(vec![Chord::OPEN_LIST]).await?;
        } else {
            self.press_on(device, &located, Press::default()).await?;
        }

        let (started, mut options) = (Instant::now(), Options::default());
        while started.elapsed() < OPEN_TIMEOUT {
            let snapshot = window.snapshot(Scope::Window).await?;
            let tree = &snapshot.tree;
            let mut new = open_options(tree);
            new.retain(|&id| !others.contains(&tree[id].node));
            let own: Vec<_> = tree.position(&list.element.node).map_or(Vec::new(), |it| {
                tree.below(it).filter(|&id| tree[id].role.is_option()).collect()
            });
            // Not every app says that its list is open, but then the list has a place.
            let holder = own.first().and_then(|&id| tree[id].parent).map(|it| &tree[it]);
            let are_own = own.iter().any(|id| new.contains(id))
                || match holder.filter(|it| it.role == Role::List) {
                    Some(holder) => window.app.own_rect(&holder.node).await?.is_some(),
                    None => false,
                };
            let earlier = std::mem::replace(
                &mut options,
                Options::among(window, snapshot.clone(), if are_own { own } else { new }),
            );
            // A list fills in steps, so only an exact match ends the wait before it holds still.
            let is_still = options.texts().eq(earlier.texts());
            if options.has_exactly(wanted)
                || is_still && options.texts().any(|text| !text.is_empty())
            {
                break;
            }
            sleep(FILL_PAUSE).await;
        }
        if !options.all.is_empty() {
            return Ok(options);
        }
        let error =
            Error::new(ErrorKind::CannotSelect, "the list showed no options when it was opened");
        Err(with_remedy(error, "If it offers them as you type, call ui_act with the intent type."))
    }
}

async fn confirm(
    window: &AccessibleWindow,
    list: &Target,
    option: Choice,
    remedy: &str,
) -> Result<String> {
    if Deadline::after(APPLY_TIMEOUT).until(|| is_chosen(window, list, &option)).await? {
        return Ok(option.text);
    }
    let error =
        Error::new(ErrorKind::SelectionNotApplied, "the option was picked but is not selected");
    Err(with_remedy(error, remedy))
}

async fn is_chosen(window: &AccessibleWindow, list: &Target, option: &Choice) -> Result<bool> {
    if list.element.role != Role::ComboBox {
        let is_on = window.is_now(&option.target, |it| it.states.selected || it.states.checked);
        return Ok(is_on.await? == Some(true));
    }
    let tree = &window.subtree(list).await?.tree;
    let is_namesake = |&id: &usize| tree[id].role.is_option() && tree[id].name() == option.text;
    let namesakes = Vec::from_iter(tree.below(0).filter(is_namesake));
    if let Some(selected) = namesakes.iter().position(|&id| tree[id].states.selected)
        && selected != option.namesakes_before
    {
        return Ok(false);
    }
    let shown = window.value(tree, 0, usize::MAX).await?;
    // Some draw the choice as a label among others.
    let is_label = |id: usize| {
        tree[id].role == Role::Text && !tree.above(id).any(|it| tree[it].role.is_option())
    };
    Ok(shown.is_some_and(|shown| shown.trim() == option.text)
        || tree.below(0).any(|id| is_label(id) && tree[id].name() == option.text))
}
