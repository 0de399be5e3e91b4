//! Clicking, selecting and typing through an app, without focus or pointer.

use std::time::Duration;

use aipm_client::{ErrorKind, Result};
use zbus::Connection;
use zbus::zvariant::Value;

use super::bus::CALL_TIMEOUT;
use super::peer::{Peer, optional};
use super::protocol::{
    ACCESSIBLE, ACTION, COMPONENT, EDITABLE_TEXT, PROPERTIES, SELECTION, TABLE, TEXT, VALUE,
};
use super::quirks::Quirks;
use super::toolkit::Toolkit;
use crate::model::{Element, NodeId, Role};
use crate::platform::{Action, Answer, Edge};
use crate::util::{lock, pipelined};

/// The actions that amount to a click, best first, in lower case.
const CLICKS: &str =
    "click press toggle check uncheck jump open select showmenu dodefault clickancestor";

/// How long the reply to a click is waited for, before a second call is sent after it.
const REPLY_HEAD_START: Duration = Duration::from_millis(200);

pub(super) async fn perform(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    element: &Element,
    action: Action,
) -> Result<Answer> {
    let node = &element.node;
    let is_accepted = match action {
        Action::Click => return click(peer, toolkit, element).await,
        Action::Select { alone } => select(peer, toolkit, element, alone).await,
        Action::ToggleBranch => toggle_branch(peer, node).await,
        Action::SetText(text) => peer.call(node, EDITABLE_TEXT, "SetTextContents", &text).await,
        Action::InsertText(text) => insert_text(peer, node, &text).await.map(|()| true),
        Action::SetNumber(number) => {
            let set = (VALUE, "CurrentValue", Value::from(number));
            peer.send(node, PROPERTIES, "Set", &set, CALL_TIMEOUT).await.map(|_| true)
        }
        Action::ScrollIntoView(edge) => {
            let kind: u32 = match edge {
                Edge::Top => 2,
                Edge::Bottom => 3,
                Edge::Nearest => 6,
            };
            peer.call(node, COMPONENT, "ScrollTo", &kind).await
        }
        Action::Focus => peer.call(node, COMPONENT, "GrabFocus", &()).await,
        Action::CloseMenu => toolkit.close_menu(peer, node).await.map(|()| true),
    };
    Ok(Answer::accepted_if(optional(is_accepted)? == Some(true)))
}

async fn click(peer: &Peer, toolkit: &dyn Toolkit, element: &Element) -> Result<Answer> {
    if !element.traits.has_action {
        return Ok(Answer::Unsupported);
    }
    let node = &element.node;
    let (names, unshared) = tokio::try_join!(action_names(peer, node), peer.unshared_connection())?;
    let clicked = async {
        let Some(at) = click_among(&names, element, &peer.quirks()) else {
            return Ok(Answer::Unsupported);
        };
        let is_translated = !CLICKS.split(' ').chain(["activate"]).any(|it| it == names[at]);
        let is_toggle = names[at] == "toggle" || is_translated && element.traits.checkable;
        if is_toggle && toolkit.toggles_in_vain(element) {
            return Ok(Answer::MarkNeedsPointer);
        }
        let unshared = unshared.as_ref().filter(|_| node.provider == peer.root.provider);
        let is_made = do_action(peer, node, at as i32, unshared).await?;
        Ok(Answer::accepted_if(is_made))
    };
    let clicked = clicked.await;
    *lock(&peer.spare) = unshared;
    clicked
}

fn click_among(names: &[String], element: &Element, quirks: &Quirks) -> Option<usize> {
    let Element { role, traits, states, .. } = element;
    let is_click = |name: &&str| match *name {
        "activate" => quirks.activate_is_click || role.is_clicked() && !traits.selectable,
        "toggle" => !(quirks.toggle_deselects && traits.selectable),
        // It would let go of a row that is selected.
        "select" => !states.selected,
        _ => true,
    };
    let mut wanted = CLICKS.split(' ').chain(["activate"]).filter(is_click);
    let is_translated = quirks.translates_actions
        && role.is_clicked()
        && !names.is_empty()
        && names[0] != "setfocus";
    wanted
        .find_map(|wanted| names.iter().position(|name| name == wanted))
        .or(is_translated.then_some(0))
}

/// In lower case, without spaces. `GetActions` would give translated names, and in Chromium none.
async fn action_names(peer: &Peer, object: &NodeId) -> Result<Vec<String>> {
    const MAX_ACTIONS: i32 = 32;
    let count = peer.property::<i32>(object, ACTION, "NActions").await?;
    let all: Vec<i32> = (0..count.unwrap_or(0).min(MAX_ACTIONS)).collect();
    let name = async |at: &i32| optional(peer.call::<String>(object, ACTION, "GetName", at).await);
    let names = pipelined(&all, name).await?.into_iter();
    Ok(names.map(|name| name.unwrap_or_default().to_lowercase().replace(' ', "")).collect())
}

/// A click may open a modal dialog, whose loop then runs inside the call. GTK 3 reads nothing more
/// from that connection meanwhile, so the call gets one of its own. Qt goes on reading but holds
/// back the reply, so a later call that overtakes it shows that the click was made.
pub(super) async fn do_action(
    peer: &Peer,
    object: &NodeId,
    action: i32,
    unshared: Option<&Connection>,
) -> Result<bool> {
    let connection = unshared.unwrap_or(&peer.bus);
    let reply = peer.send_on(connection, object, ACTION, "DoAction", &action, CALL_TIMEOUT);
    let overtaken = async {
        tokio::time::sleep(REPLY_HEAD_START).await;
        peer.ping().await
    };
    let reply = tokio::select! {
        biased;
        reply = reply => reply,
        Ok(()) = overtaken, if unshared.is_none() => return Ok(true),
    };
    match optional(reply) {
        Ok(reply) => Ok(reply.is_some_and(|it| it.body().deserialize().unwrap_or(true))),
        // As after a click on Quit.
        Err(error) if error.kind() == ErrorKind::AppExited => Ok(true),
        Err(error) => {
            Err(error.with_next_action("The click may still happen: look before you click again."))
        }
    }
}

async fn insert_text(peer: &Peer, field: &NodeId, text: &str) -> Result<()> {
    let selection = optional(peer.call::<(i32, i32)>(field, TEXT, "GetSelection", &0).await)?;
    let at = match selection.filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))) {
        Some(selected) => {
            optional(peer.call::<bool>(field, EDITABLE_TEXT, "DeleteText", &selected).await)?;
            selected.0
        }
        None => peer.property(field, TEXT, "CaretOffset").await?.unwrap_or(0),
    };
    let (length, width) = match peer.quirks().counts_utf16 {
        true => (text.encode_utf16().count(), text.encode_utf16().count()),
        false => (text.len(), text.chars().count()),
    };
    let insertion = (at, text, length as i32);
    optional(peer.call::<bool>(field, EDITABLE_TEXT, "InsertText", &insertion).await)?;
    let end = at.saturating_add(width as i32);
    optional(peer.call::<bool>(field, TEXT, "SetCaretOffset", &end).await).map(drop)
}

async fn toggle_branch(peer: &Peer, branch: &NodeId) -> Result<bool> {
    const TOGGLES: [&str; 4] = ["expandorcontract", "listitem.toggle-expand", "expand", "collapse"];
    let names = action_names(peer, branch).await?;
    match names.iter().position(|name| TOGGLES.contains(&name.as_str())) {
        Some(at) => do_action(peer, branch, at as i32, None).await,
        None => Ok(false),
    }
}

/// Selects a tab or a row through what holds it.
async fn select(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    element: &Element,
    alone: bool,
) -> Result<bool> {
    // A sheet would leave its cursor where it is.
    if peer.quirks().selects_only_tabs && element.role != Role::TabItem || element.traits.sheet_cell
    {
        return Ok(false);
    }
    let object = &element.node;
    let (parent, place) = tokio::try_join!(
        peer.parent(object),
        peer.call::<i32>(object, ACCESSIBLE, "GetIndexInParent", &()),
    )?;
    let Some(parent) = parent else { return Ok(false) };
    let add = || toolkit.select(peer, object, &parent, place);
    if !element.states.selected {
        add().await?;
    }
    if alone && element.role != Role::TabItem && clear_if_several(peer, &parent).await? {
        add().await?;
    }
    Ok(true)
}

/// A list that allows several selected rows adds to them.
async fn clear_if_several(peer: &Peer, list: &NodeId) -> Result<bool> {
    let rows: Option<Vec<i32>> = optional(peer.call(list, TABLE, "GetSelectedRows", &()).await)?;
    let count = match &rows {
        Some(rows) => rows.len() as i32,
        None => peer.property(list, SELECTION, "NSelectedChildren").await?.unwrap_or(0),
    };
    if count > 1 && optional(peer.call(list, SELECTION, "ClearSelection", &()).await)? != Some(true)
    {
        let remove =
            async |row: &i32| peer.call::<bool>(list, TABLE, "RemoveRowSelection", row).await;
        pipelined(&rows.unwrap_or_default(), remove).await?;
    }
    Ok(count > 1)
}
