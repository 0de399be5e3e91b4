//! Opening or closing a branch, whatever it was before.

use aipm_client::Result;

use super::click::{click, click_with_pointer};
use super::effect::{Effect, confirm_state, lacks_state};
use super::timeouts::SHORT_TIMEOUT;
use super::{Attempt, LiveElement, Outcome, RealInput};
use crate::model::{Chord, Element};
use crate::platform::{Action, Press};
use crate::ui::select::check_enabled;

pub(super) async fn set_open(branch: &LiveElement<'_>, open: bool) -> Result<Outcome> {
    if !branch.element.traits.expandable {
        return Err(lacks_state("the element does not say that it opens and closes"));
    }
    let holds = |now: &Element| now.states.expanded == open;
    if branch.is_now(holds).await? == Some(true) {
        return Ok(Outcome::default());
    }
    check_enabled(&branch.element)?;
    let through_app = async { branch.ask(Action::ToggleBranch).await.map(Attempt::from) };
    // The arrow keys work the branch that is current, and the click may do it all.
    let by_arrow_key = async {
        let clicked = click_with_pointer(branch, Press::default(), Effect::Unknown).await?;
        if let Attempt::Done(_) = clicked
            && branch.comes_to(SHORT_TIMEOUT, holds).await? == Some(false)
        {
            let arrow = if open { Chord::RIGHT } else { Chord::LEFT };
            RealInput::acquire(branch.context).await?.press(vec![arrow]).await?;
        }
        Ok(clicked)
    };
    let plan = branch.plan().app(through_app);
    let outcome = match branch.element.role.is_clicked() {
        true => click(branch, plan).await?,
        false => plan.real_input(by_arrow_key).run().await?,
    };
    let failure = "the element was worked, but did not open or close";
    confirm_state(branch, holds, failure).await.map(|()| outcome)
}
