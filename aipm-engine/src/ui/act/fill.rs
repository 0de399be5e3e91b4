//! Replacing what a field holds: through the app, or else with the real keyboard.

use std::time::Duration;

use aipm_client::api::Mechanism;
use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::dates::{date_pieces, highest_by_name};
use super::focus::{ask_for_focus, click_into, focus_element};
use super::keyboard::type_keys;
use super::timeouts::{APPLY_TIMEOUT, SHORT_TIMEOUT, SHOW_TIMEOUT};
use super::typed::{Held, Landing, read_back};
use super::{Attempt, LiveElement, Outcome, RealInput, Typing};
use crate::model::{Chord, Element, Role};
use crate::platform::Action;
use crate::ui::read::{Content, read_content};
use crate::ui::select::check_enabled;
use crate::ui::window::AccessibleWindow;
use crate::util::{Deadline, Keep, pipelined};

const MAX_TYPED: usize = 4000;

pub(super) async fn fill_and_press(field: &LiveElement<'_>, typing: Typing<'_>) -> Result<Outcome> {
    // A sheet's cell takes its text with Enter anyway.
    let key = typing.key.filter(|&key| key != Chord::ENTER || !field.element.traits.sheet_cell);
    let Some(key) = key else { return fill(field, typing).await };
    // A refusal should come before the text.
    RealInput::acquire(field.context).await?;
    let typed = fill(field, typing).await?;
    let press = async {
        if typed.mechanism != Some(Mechanism::RealInput) {
            focus_element(field).await?;
        }
        RealInput::acquire(field.context).await?.press(vec![key]).await
    };
    press.await.map_err(|error| {
        let cause = error.message();
        Error::new(error.kind(), format!("the text was typed, but not the key: {cause}"))
            .with_advice_of(&error)
    })?;
    Ok(Outcome { mechanism: Some(Mechanism::RealInput), ..typed })
}

async fn fill(field: &LiveElement<'_>, typing: Typing<'_>) -> Result<Outcome> {
    let mut plan = field.plan();
    let by_keys = || async { retype(field, typing).await.map(Landing::into_attempt) };
    if field.prefers_real_input().await {
        plan = plan.real_input(by_keys());
    }
    let through_app = async {
        match set_value(field, typing.text).await? {
            // Keys do nothing more for a slider.
            Attempt::Declined(error) if field.element.role == Role::Slider => {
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
    if let Ok(landing) = read_back(field, value, SHORT_TIMEOUT).await? {
        return Ok(landing.into_attempt());
    }
    if let Some(Content::Text { text, is_cut: false }) = before {
        field.ask(Action::SetText(text)).await?;
    }
    let error = Error::new(ErrorKind::ValueNotApplied, "the field did not keep the text");
    Ok(Attempt::Declined(match read_back(field, value, Duration::ZERO).await? {
        Ok(_) => error,
        Err(held) => held.add_to(error),
    }))
}

async fn set_number(field: &LiveElement<'_>, value: &str) -> Result<Attempt> {
    let (app, node) = (&field.window.app, &field.element.node);
    let range = app.number_range(node).await?;
    let fits = |number: &f64| {
        number.is_finite() && range.as_ref().is_none_or(|range| range.contains(number))
    };
    let Some(wanted) = value.trim().parse().ok().filter(fits) else {
        let bounds = range.map(|range| format!(" from {} to {}", range.start(), range.end()));
        let message = format!("this element takes a number{}", bounds.unwrap_or_default());
        return Err(Error::new(ErrorKind::InvalidParams, message));
    };
    field.ask(Action::SetNumber(wanted)).await?;
    let is_kept = |now: &Option<f64>| {
        now.is_some_and(|now| (now - wanted).abs() <= 1e-6 * wanted.abs().max(1.0))
    };
    let now = Deadline::after(APPLY_TIMEOUT).poll(|| app.number(node), is_kept).await?;
    if is_kept(&now) {
        return Ok(Attempt::done());
    }
    let error = Error::new(ErrorKind::ValueNotApplied, "the element did not keep the number");
    Ok(Attempt::Declined(Held(now.map(|now| now.to_string())).add_to(error)))
}

async fn retype(whole: &LiveElement<'_>, typing: Typing<'_>) -> Result<Landing> {
    check_writable(&whole.element)?;
    if whole.element.traits.sheet_cell {
        return fill_cell(whole, typing).await;
    }
    let mut shares = Vec::new();
    for (field, text) in share_out(whole, typing.text).await? {
        check_writable(&field.element)?;
        shares.push((replacing_keys(&field.element, &text)?, field, text));
    }
    let input = RealInput::acquire(whole.context).await?;
    let mut landing = Landing::Exact;
    for (keys, field, text) in shares {
        if !ask_for_focus(&field).await? {
            click_into(&input, &field).await?;
        }
        type_keys(&input, keys).await?;
        if typing.confirm {
            landing = read_back(&field, &text, SHOW_TIMEOUT).await?.map_err(not_verified)?;
        }
    }
    Ok(if whole.element.traits.has_parts { Landing::Exact } else { landing })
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
    match read_back(cell, typing.text, limit).await? {
        Err(Held(Some(result))) if is_formula => Ok(Landing::As(result)),
        Err(_) if !typing.confirm => Ok(Landing::Exact),
        reading => reading.map_err(not_verified),
    }
}

fn check_writable(element: &Element) -> Result<()> {
    match element.states.read_only {
        true => Err(Error::new(ErrorKind::ReadOnly, "the field is read-only")
            .with_remedy(Remedy::Find, "Choose a field that is not marked readonly.")),
        false => check_enabled(element),
    }
}

fn not_verified(held: Held) -> Error {
    let message = "the text was typed, but the field now holds something else";
    held.add_to(Error::new(ErrorKind::WriteNotVerified, message))
}

fn typing_keys(text: &str, takes_lines: bool) -> Result<Vec<Chord>> {
    let keys = Chord::typing(text, true)?;
    let leaves_field = text.contains('\t') || text.contains('\n') && !takes_lines;
    if leaves_field || keys.len() > MAX_TYPED {
        let message = "this field takes text only as real typing, in which a tab or a line \
                       break would leave it, and at most 4,000 characters";
        return Err(Error::new(ErrorKind::InvalidParams, message)
            .with_next_action("Send text without them, or less of it."));
    }
    Ok(keys)
}

fn replacing_keys(field: &Element, text: &str) -> Result<Vec<Chord>> {
    let keys = typing_keys(text, field.traits.multiline)?;
    let replacement = if keys.is_empty() { vec![Chord::BACKSPACE] } else { keys };
    // Typing replaces a date's part by itself, and there Select All would select the page.
    let select_all = field.traits.editable.then_some(Chord::SELECT_ALL);
    Ok(select_all.into_iter().chain(replacement).collect())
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
