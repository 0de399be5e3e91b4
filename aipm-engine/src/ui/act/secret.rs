//! Entering a secret: only into the password field that it is meant for, and never by pasting.

use aipm_client::{Error, ErrorKind, Result};

use super::focus::enter_field;
use super::timeouts::{SHORT_TIMEOUT, SHOW_TIMEOUT};
use super::{Attempt, LiveElement, Outcome, RealInput};
use crate::model::{Chord, Secret, origin_of};
use crate::platform::Action;
use crate::util::{Deadline, fold};

pub(super) async fn enter_secret(field: &LiveElement<'_>, secret: &Secret) -> Result<Outcome> {
    check_is_meant(field, secret).await?;
    let (by_keys, mut plan) = (|| type_key_by_key(field, &secret.value), field.plan());
    if field.prefers_real_input().await {
        plan = plan.real_input(by_keys());
    }
    plan.app(set_through_app(field, &secret.value)).real_input(by_keys()).run().await
}

async fn check_is_meant(field: &LiveElement<'_>, secret: &Secret) -> Result<()> {
    let refuse = |cause: String| {
        Err(Error::new(ErrorKind::SecretRefused, format!("the secret was not entered: {cause}")))
    };
    let owner = field.context.window.owner.as_ref().filter(|owner| owner.verified);
    if owner.is_none_or(|owner| fold(&owner.app) != fold(secret.app())) {
        return refuse(format!("it is only for the app {}", secret.app()));
    }
    let located = field.locate_now().await?;
    let tree = located.tree();
    let is_in_page = tree.page_of(located.id).is_some();
    // Having the name or the look of a password field is not enough.
    if field.is_now(|now| now.states.password).await? != Some(true)
        || is_in_page && field.window.app.only_looks_secret(&field.element.node).await?
    {
        return refuse("the element is no password field".into());
    }
    let sites = secret.sites().join(", ");
    if is_in_page == sites.is_empty() {
        return refuse(match is_in_page {
            true => "it was stored without a site, and this field is in a web page".into(),
            false => format!("it is only for pages of {sites}"),
        });
    }
    // A page can take the keys of a frame that it holds.
    for page in tree.above(located.id).filter(|&id| tree[id].traits.web_page) {
        match field.window.app.page_address(&tree[page].node).await?.as_deref().and_then(origin_of)
        {
            Some(origin) if secret.sites().contains(&origin) => {}
            Some(origin) => {
                return refuse(format!("it is only for {sites}, and this page is of {origin}"));
            }
            None => return refuse("it cannot be told which site this page is of".into()),
        }
    }
    Ok(())
}

async fn set_through_app(field: &LiveElement<'_>, value: &str) -> Result<Attempt> {
    let is_taken = field.element.traits.takes_text
        && field.ask(Action::SetText(value.into())).await?.is_accepted()
        && check_tells_length(field).await.map(|()| true)?
        && Deadline::after(SHORT_TIMEOUT).until(|| has_length_of(field, value)).await?;
    let message = "the field takes no text through accessibility";
    Ok(if is_taken {
        Attempt::done()
    } else {
        Attempt::Declined(Error::new(ErrorKind::CannotSetValue, message))
    })
}

/// For a password that has been set. Typing it as well would tell no more.
pub(super) async fn check_tells_length(field: &LiveElement<'_>) -> Result<()> {
    let has_length = field.window.app.text_length(&field.element.node).await?.is_some();
    if has_length || field.is_now(|_| true).await?.is_none() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::WriteNotVerified, "the password was set, but cannot be checked")
        .with_next_action("Do not enter it again: go on, and see whether the app takes it."))
}

/// Each key waits until the one before it has arrived, so that a page which moves the keyboard
/// elsewhere gets no more of them.
async fn type_key_by_key(field: &LiveElement<'_>, value: &str) -> Result<Attempt> {
    let (input, keys) = (RealInput::acquire(field.context).await?, Chord::typing(value, false)?);
    if !input.lacking(keys.clone()).await?.is_empty() {
        let message = "the keyboard lacks some of the secret's characters, and it is never pasted";
        return Err(Error::new(ErrorKind::Unsupported, message)
            .with_next_action("Ask the person to type it."));
    }
    enter_field(&input, field).await?;
    input.press(vec![Chord::SELECT_ALL, Chord::BACKSPACE]).await?;
    for ((typed, _), key) in value.char_indices().zip(keys) {
        wait_for_arrival(field, &value[..typed]).await?;
        if field.is_now(|now| now.states.focused && now.states.password).await? != Some(true) {
            return Err(stopped("the field lost the keyboard"));
        }
        input.press(vec![key]).await?;
    }
    wait_for_arrival(field, value).await.map(|()| Attempt::done())
}

async fn wait_for_arrival(field: &LiveElement<'_>, typed: &str) -> Result<()> {
    match Deadline::after(SHOW_TIMEOUT).until(|| has_length_of(field, typed)).await? {
        true => Ok(()),
        false => Err(stopped("the field did not take a key")),
    }
}

async fn has_length_of(field: &LiveElement<'_>, text: &str) -> Result<bool> {
    let length = field.window.app.text_length(&field.element.node).await?;
    Ok(length.is_some_and(|it| it == text.chars().count() || it == text.encode_utf16().count()))
}

fn stopped(cause: &str) -> Error {
    Error::new(ErrorKind::WriteNotVerified, format!("the secret was not all entered: {cause}"))
        .with_next_action("Look at the window. Entering it again replaces what the field holds.")
}
