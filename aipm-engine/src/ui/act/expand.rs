//! Opening or closing a branch, whatever it was before.

use std::collections::HashSet;

use aipm_client::api::Mechanism;
use aipm_client::{Error, Point, Result};

use super::aim::{is_uncovered, reach};
use super::click::{click, click_with_pointer};
use super::effect::{Effect, confirm_state, lacks_state};
use super::hover::hover;
use super::pointer::{press_at, wait_out_double_click};
use super::timeouts::{APPLY_TIMEOUT, SHORT_TIMEOUT};
use super::{Attempt, LiveElement, Outcome, RealInput};
use crate::model::{Chord, Element, Role};
use crate::platform::{Action, Press};
use crate::ui::read::screen_rects;
use crate::ui::select::check_enabled;
use crate::util::Deadline;

pub(super) async fn set_open(branch: &LiveElement<'_>, open: bool) -> Result<Outcome> {
    if !branch.element.traits.expandable {
        let refusal = lacks_state("the element does not say that it opens and closes");
        return match open && branch.is_in_page() {
            true => branch.plan().real_input(open_by_hovering(branch, refusal)).run().await,
            false => Err(refusal),
        };
    }
    let holds = |now: &Element| now.states.expanded == open;
    if branch.is_now(holds).await? == Some(true) {
        return Ok(Outcome::default());
    }
    check_enabled(&branch.element)?;
    let arrow = arrow_of(branch);
    let through_app = async { branch.ask(Action::ToggleBranch).await.map(Attempt::from) };
    // The arrow keys work the branch that is current, and the click may do it all.
    let by_arrow_key = async {
        let clicked =
            click_with_pointer(arrow.as_ref().unwrap_or(branch), Press::default(), Effect::Unknown)
                .await?;
        if let Attempt::Done(_) = clicked
            && branch.comes_to(SHORT_TIMEOUT, holds).await? == Some(false)
        {
            let key = if open { Chord::RIGHT } else { Chord::LEFT };
            RealInput::acquire(branch.context).await?.press(vec![key]).await?;
        }
        Ok(clicked)
    };
    let plan = branch.plan();
    let outcome = match branch.element.role.is_clicked() {
        true => click(branch, plan.app(through_app)).await?,
        false if arrow.is_some() => plan.real_input(by_arrow_key).app(through_app).run().await?,
        false => {
            let by_margin = click_in_margin(branch, holds);
            plan.app(through_app).real_input(by_margin).real_input(by_arrow_key).run().await?
        }
    };
    let failure = "the element was worked, but did not open or close";
    match confirm_state(branch, holds, failure).await {
        Err(error)
            if open && branch.is_in_page() && outcome.mechanism != Some(Mechanism::RealInput) =>
        {
            branch.plan().real_input(open_by_hovering(branch, error)).run().await
        }
        confirmed => confirmed.map(|()| outcome),
    }
}

/// The icon that begins the name of a page's branch. The browser's own action clicks the row,
/// which may select it instead.
fn arrow_of<'a>(branch: &LiveElement<'a>) -> Option<LiveElement<'a>> {
    let (tree, id) = branch.as_seen().filter(|&(tree, id)| tree[id].role == Role::TreeItem)?;
    tree.leading_icon(id).map(|arrow| branch.other(&tree[arrow]))
}

/// A toolkit draws a branch's arrow just before the row. A click on the row itself would select it.
async fn click_in_margin(
    branch: &LiveElement<'_>,
    holds: impl Fn(&Element) -> bool,
) -> Result<Attempt> {
    const HALF_AN_INDENT: i32 = 10;
    if branch.element.cell.is_none_or(|(_, column)| column != 0) {
        return Ok(Attempt::NotApplicable);
    }
    let (input, located) = (RealInput::acquire(branch.context).await?, branch.locate().await?);
    let (tree, on_row) = (located.tree(), reach(&input, &located).await?);
    let ids = [located.id, tree[located.id].parent.unwrap_or(0)];
    let [Some(row), Some(list)] = screen_rects(branch.window, tree, &ids).await?[..] else {
        return Ok(Attempt::NotApplicable);
    };
    let arrow = Point { x: row.x.saturating_sub(HALF_AN_INDENT), ..on_row };
    if !list.contains(arrow) || !is_uncovered(&input, arrow, false).await? {
        return Ok(Attempt::NotApplicable);
    }
    wait_out_double_click(&input, arrow).await;
    press_at(&input, arrow, Press::default()).await?;
    Ok(match branch.comes_to(APPLY_TIMEOUT, holds).await? {
        Some(false) => Attempt::NotApplicable,
        _ => Attempt::done(),
    })
}

/// A page may open a menu under the pointer, and tell of that only by what it then shows.
async fn open_by_hovering(opener: &LiveElement<'_>, refusal: Error) -> Result<Attempt> {
    let before = opener.window.current_snapshot().await?;
    let known: HashSet<_> =
        before.tree.elements().filter(|it| !it.is_closed()).map(|it| &it.node).collect();
    let has_opened = || async {
        let tree = &opener.window.current_snapshot().await?.tree;
        let is_new = |id: usize| tree[id].is_shown() && !known.contains(&tree[id].node);
        Ok(tree
            .ids()
            .any(|id| tree[id].role.is_control() && tree.page_of(id).is_some() && is_new(id)))
    };
    hover(opener).await?;
    if Deadline::after(APPLY_TIMEOUT).until(has_opened).await? {
        return Ok(Attempt::done());
    } else if opener.element.traits.has_popup && !opener.context.has_sent() {
        click_with_pointer(opener, Press::default(), Effect::Unknown).await?;
        if Deadline::after(APPLY_TIMEOUT).until(has_opened).await? {
            return Ok(Attempt::done());
        }
    }
    Err(refusal)
}
