//! Replacing what a field holds: through the app, or else with the real keyboard.

use std::time::Duration;

use aipm_client::api::Mechanism;
use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::dates::{date_pieces, highest_by_name};
use super::focus::{click_into, enter_field, focus_element};
use super::keyboard::type_keys;
use super::numbers::{set_number, slide};
use super::pointer::press_on;
use super::retype::{check_typeable, not_verified, replace_text, typing_keys};
use super::secret::{check_tells_length, enter_secret};
use super::settle::settle_before_enter;
use super::timeouts::{APPLY_TIMEOUT, SHORT_TIMEOUT, SHOW_TIMEOUT};
use super::typed::{Held, Landing, read_back};
use super::{Attempt, LiveElement, Outcome, RealInput, Typing};
use crate::model::{Chord, Element, Keystrokes, Role, Tree};
use crate::platform::{Action, Press};
use crate::ui::read::{Content, read_content};
use crate::ui::select::check_enabled;
use crate::ui::window::AccessibleWindow;
use crate::util::{Deadline, Keep, pipelined};

pub(super) async fn fill_and_press(field: &LiveElement<'_>, typing: Typing<'_>) -> Result<Outcome> {
    let field = &whole_field(field, typing.text);
    let key = typing.key.filter(|&key| key != Keystrokes::ENTER || !ends_with_enter(field));
    let Some(key) = key else { return fill(field, typing).await };
    // A refusal should come before the text.
    RealInput::acquire(field.context).await?;
    let typed = fill(field, typing).await?;
    let press = async {
        if typed.mechanism != Some(Mechanism::RealInput) {
            let focused =
                focus_element(&inner_field(field).unwrap_or_else(|| field.clone())).await?;
            // A click for the focus may have stepped its number.
            if focused.mechanism == Some(Mechanism::RealInput) && field.element.takes_number() {
                fill(field, typing).await?;
            }
        }
        if let Some((before, _)) = field.as_seen().filter(|_| key == Keystrokes::ENTER) {
            settle_before_enter(field.window, before).await?;
        }
        RealInput::acquire(field.context).await?.press(key.chords()).await
    };
    press.await.map_err(|error| {
        let cause = error.message();
        Error::new(error.kind(), format!("the text was typed, but not the key: {cause}"))
            .with_advice_of(&error)
    })?;
    Ok(Outcome { mechanism: Some(Mechanism::RealInput), ..typed })
}

/// The label of a date or a time may name only its first part.
fn whole_field<'a>(field: &LiveElement<'a>, text: &str) -> LiveElement<'a> {
    let is_several = field.element.role == Role::Spinner
        && text.trim().parse::<f64>().is_err()
        && !text.is_empty();
    let whole = field.as_seen().filter(|_| is_several).and_then(|(tree, id)| {
        let holder = tree[id].parent.filter(|&it| tree.holds_parts(it))?;
        let mut parts = tree.below(holder).filter(|&it| tree[it].role == Role::Spinner);
        let is_unnamed = |it: usize| !tree[it].name().contains(char::is_alphanumeric);
        (parts.next() == Some(id) && parts.all(is_unnamed)).then(|| field.beside(&tree[holder]))
    });
    whole.unwrap_or_else(|| field.clone())
}

/// The field in a spinner, beside which a click may press its arrows.
fn inner_field<'a>(spinner: &LiveElement<'a>) -> Option<LiveElement<'a>> {
    let (tree, id) = spinner.as_seen().filter(|_| spinner.element.role == Role::Spinner)?;
    tree.below(id).find(|&it| tree[it].role == Role::Edit).map(|it| spinner.beside(&tree[it]))
}

/// A cell takes its text with Enter anyway, unless it has a field that is always open.
fn ends_with_enter(field: &LiveElement<'_>) -> bool {
    let is_closed_cell = |(tree, id): (&Tree, usize)| {
        tree[id].role == Role::DataItem
            && tree.page_of(id).is_some()
            && !tree.below(id).any(|it| tree[it].traits.editable)
    };
    field.element.traits.sheet_cell || field.as_seen().is_some_and(is_closed_cell)
}

async fn fill(field: &LiveElement<'_>, typing: Typing<'_>) -> Result<Outcome> {
    if let Some(secret) = typing.secret {
        check_writable(&field.element)?;
        return enter_secret(field, secret).await;
    }
    let mut plan = field.plan();
    let is_slider = field.element.role == Role::Slider;
    let by_keys = || async move {
        match is_slider {
            true => slide(field, typing.text).await,
            false => retype(field, typing).await.map(Landing::into_attempt),
        }
    };
    if field.prefers_real_input().await {
        plan = plan.real_input(by_keys());
    }
    let through_app = async {
        match set_value(field, typing.text).await? {
            // Keys do nothing more for a toolkit's slider that has moved.
            Attempt::Declined(error)
                if is_slider && !field.is_in_page() && field.context.has_sent() =>
            {
                Err(error.with_remedy(Remedy::Drag, "Send a number that it can take, or drag it."))
            }
            attempt => Ok(attempt),
        }
    };
    plan.app(through_app).real_input(by_keys()).run().await
}

async fn set_value(field: &LiveElement<'_>, value: &str) -> Result<Attempt> {
    let element = &field.element;
    if element.takes_number() {
        return set_number(field, value).await;
    }
    check_writable(element)?;
    if !element.traits.takes_text || element.traits.has_parts {
        let message = "the element takes no text through accessibility";
        return Ok(Attempt::Declined(Error::new(ErrorKind::CannotSetValue, message)));
    }
    if value.contains('\0') {
        return Err(Error::new(ErrorKind::InvalidParams, "the text holds a NUL character"));
    }
    let before = read_content(field.window, element, 1 << 20, Keep::Start).await?;
    field.ask(Action::SetText(value.into())).await?;
    if element.states.password && before.is_none() {
        check_tells_length(field).await?;
    }
    if let Ok(landing) = read_back(field, value.into(), SHORT_TIMEOUT).await? {
        return Ok(landing.into_attempt());
    }
    if let Some(Content::Text { text, is_cut: false }) = before {
        field.ask(Action::SetText(text.clone())).await?;
        field.context.note_sent(read_back(field, (*text).into(), SHORT_TIMEOUT).await?.is_err());
    }
    let error = Error::new(ErrorKind::ValueNotApplied, "the field did not keep the text");
    Ok(Attempt::Declined(match read_back(field, value.into(), Duration::ZERO).await? {
        Ok(_) => error,
        Err(held) => held.add_to(error),
    }))
}

async fn retype(whole: &LiveElement<'_>, typing: Typing<'_>) -> Result<Landing> {
    check_writable(&whole.element)?;
    if whole.element.traits.sheet_cell {
        return fill_cell(whole, typing).await;
    } else if whole.element.role == Role::DataItem && whole.is_in_page() {
        return edit_cell(whole, typing).await;
    }
    let mut shares = Vec::new();
    for (field, text) in share_out(whole, typing.text).await? {
        check_writable(&field.element)?;
        check_typeable(&field.element, &text)?;
        shares.push((field, text));
    }
    let input = RealInput::acquire(whole.context).await?;
    let (mut landing, has_parts) = (Landing::Exact, shares.len() > 1);
    for (field, text) in shares {
        enter_field(&input, &field).await?;
        landing = replace_text(&input, &field, &text, typing.confirm).await?;
    }
    Ok(if has_parts { Landing::Exact } else { landing })
}

/// A sheet's cell takes its text when Enter moves the cursor on.
async fn fill_cell(cell: &LiveElement<'_>, typing: Typing<'_>) -> Result<Landing> {
    // Delete drops what the sheet suggests from the cells above.
    let keys = [typing_keys(typing.text, false)?, vec![Chord::DELETE, Chord::ENTER]].concat();
    let input = RealInput::acquire(cell.context).await?;
    click_into(&input, cell).await?;
    type_keys(&input, keys).await?;
    let is_entered = cell.comes_to(APPLY_TIMEOUT, |now| !now.states.focused).await? != Some(false);
    let is_formula = is_entered && typing.text.starts_with('=');
    let limit = if is_formula { Duration::ZERO } else { APPLY_TIMEOUT };
    match read_back(cell, typing.text.into(), limit).await? {
        Err(Held(Some(result))) if is_formula => Ok(Landing::As(result)),
        Err(_) if !typing.confirm => Ok(Landing::Exact),
        reading => reading.map_err(not_verified),
    }
}

/// A page's grid opens an editor in a cell that is clicked twice.
async fn edit_cell(cell: &LiveElement<'_>, typing: Typing<'_>) -> Result<Landing> {
    let (input, located) = (RealInput::acquire(cell.context).await?, cell.locate().await?);
    let before = located.tree();
    let editor = || async {
        let tree = &cell.window.current_snapshot().await?.tree;
        let inside = tree.successor(before, located.id).into_iter().flat_map(|id| tree.below(id));
        let is_new =
            |&id: &usize| tree[id].states.focused && before.position(&tree[id].node).is_none();
        let mut fields = inside.chain(tree.ids().filter(is_new));
        Ok(fields.find(|&id| tree[id].traits.editable).map(|id| cell.other(&tree[id])))
    };
    let is_always_open = editor().await?.is_some();
    if !is_always_open {
        press_on(&input, &located, Press { twice: true, ..Press::default() }).await?;
    }
    let Some(editor) = Deadline::after(APPLY_TIMEOUT).poll(editor, Option::is_some).await? else {
        return Err(Error::new(
            ErrorKind::CannotSetValue,
            "a double click opened no field in the cell",
        )
        .with_remedy(Remedy::GetTree, "See what it did instead."));
    };
    enter_field(&input, &editor).await?;
    let landing = replace_text(&input, &editor, typing.text, typing.confirm).await?;
    if is_always_open {
        return Ok(landing);
    }
    input.press(vec![Chord::ENTER]).await?;
    let shown = || async {
        let tree = &cell.window.current_snapshot().await?.tree;
        let id = tree
            .successor(before, located.id)
            .filter(|_| tree.position(&editor.element.node).is_none());
        Ok(id.map(|id| tree[id].name().to_owned()))
    };
    let landing = |shown: &Option<String>| Landing::of(typing.text, shown.as_deref()?);
    let shown = Deadline::after(SHOW_TIMEOUT).poll(shown, |it| landing(it).is_some()).await?;
    landing(&shown)
        .or((!typing.confirm).then_some(Landing::Exact))
        .ok_or_else(|| not_verified(Held(shown)))
}

fn check_writable(element: &Element) -> Result<()> {
    match element.states.read_only {
        true => Err(Error::new(ErrorKind::ReadOnly, "the field is read-only")
            .with_remedy(Remedy::Find, "Choose a field that is not marked readonly.")),
        false => check_enabled(element),
    }
}

/// The fields that take the text: the element, the field of a combo box, or the parts of a date.
async fn share_out<'a>(
    whole: &LiveElement<'a>,
    text: &str,
) -> Result<Vec<(LiveElement<'a>, String)>> {
    let Element { role, traits, .. } = whole.element;
    let all_to = |field: &LiveElement<'a>| Ok(vec![(field.clone(), text.to_owned())]);
    let is_field = role.holds_text() || role == Role::ComboBox && traits.editable;
    if is_field && !traits.has_parts {
        return all_to(whole);
    }
    let tree = &whole.window.subtree(whole).await?.tree;
    let parts = tree.below(0).filter(|&id| tree[id].role.holds_text());
    let parts: Vec<_> = parts.map(|id| whole.other(&tree[id])).collect();
    let is_date = traits.has_parts
        || whole.as_seen().is_some_and(|(tree, id)| tree.holds_parts(id))
        || traits.editable && parts.iter().any(|part| part.element.role == Role::Spinner);
    match &parts[..] {
        [field] if role == Role::ComboBox => all_to(field),
        [] if is_field => all_to(whole),
        [_, ..] if is_date => {
            let pieces = share_out_date(whole.window, &parts, text).await?;
            Ok(parts.into_iter().zip(pieces).collect())
        }
        _ => {
            let error = Error::new(ErrorKind::CannotSetValue, "the element takes no typing");
            Err(match role {
                Role::ComboBox => error.with_remedy(Remedy::Act, "Use the intent select."),
                _ => error.with_remedy(Remedy::Find, "Search for the role Edit to see the fields."),
            })
        }
    }
}

async fn share_out_date(
    window: &AccessibleWindow,
    parts: &[LiveElement<'_>],
    text: &str,
) -> Result<Vec<String>> {
    let parts = Vec::from_iter(parts.iter().map(|part| &part.element));
    let ranges = pipelined(&parts, |part| window.app.number_range(&part.node)).await?;
    let highest = parts.iter().zip(ranges).map(|(part, range)| {
        range.map(|range| *range.end()).or_else(|| highest_by_name(part.name()))
    });
    date_pieces(text, &Vec::from_iter(highest)).ok_or_else(|| {
        Error::new(ErrorKind::InvalidParams, "the text does not fit the parts of this field")
            .with_next_action(
                "Send 2031-04-05, 21:30 or 2031-04-05T21:30, or one piece for each of `parts`, in order.",
            )
            .with_detail("parts", Vec::from_iter(parts.iter().map(|part| part.name())))
    })
}
