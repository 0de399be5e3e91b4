//! Clicking, selecting and typing through an app, without focus or pointer.

use std::time::Duration;

use aipm_client::{ErrorKind, Result};
use atspi::State;
use zbus::Connection;
use zbus::zvariant::Value;

use super::bus::CALL_TIMEOUT;
use super::peer::{Peer, optional};
use super::protocol::{
    ACCESSIBLE, ACTION, COMPONENT, EDITABLE_TEXT, PROPERTIES, SELECTION, TABLE, TEXT, Toolkit,
    VALUE,
};
use crate::model::{Element, NodeId, Role};
use crate::platform::accessibility::{Action, Answer, Edge};
use crate::util::sync::{lock, pipelined};

/// The actions that amount to a click, best first, in lower case.
const CLICKS: &str =
    "click press toggle check uncheck jump open select showmenu dodefault clickancestor";

pub(super) async fn perform(peer: &Peer, element: &Element, action: Action) -> Result<Answer> {
    let node = &element.node;
    let is_accepted = match action {
        Action::Click => return click(peer, element).await,
        Action::Select { alone } => select(peer, element, alone).await,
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
        Action::CloseMenu => close_menu(peer, node).await.map(|()| true),
    };
    Ok(Answer::accepted_if(optional(is_accepted)? == Some(true)))
}

async fn click(peer: &Peer, element: &Element) -> Result<Answer> {
    if !element.traits.has_action {
        return Ok(Answer::Unsupported);
    }
    let node = &element.node;
    let (names, unshared) = tokio::try_join!(action_names(peer, node), peer.unshared_connection())?;
    let clicked = async {
        let Some(at) = click_among(&names, element, peer.toolkit()) else {
            return Ok(Answer::Unsupported);
        };
        if names[at] == "toggle" && toggles_in_vain(peer, element).await? {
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

fn click_among(names: &[String], element: &Element, toolkit: Toolkit) -> Option<usize> {
    let Element { role, traits, states, .. } = element;
    let is_click = |name: &&str| match *name {
        // In a GTK field this presses Enter, and on a row it is a double click.
        "activate" => toolkit == Toolkit::Chromium || role.is_clicked() && !traits.selectable,
        // These would let go of a row that is selected.
        "toggle" => !(toolkit == Toolkit::Qt && traits.selectable),
        "select" => !states.selected,
        _ => true,
    };
    let mut wanted = CLICKS.split(' ').chain(["activate"]).filter(is_click);
    // Qt 6 translates the names, and puts the main action first.
    let is_translated =
        toolkit == Toolkit::Qt && role.is_clicked() && !names.is_empty() && names[0] != "setfocus";
    wanted
        .find_map(|wanted| names.iter().position(|name| name == wanted))
        .or(is_translated.then_some(0))
}

/// GTK 3 accepts this for a check box in a table and does nothing. Qt 5 changes a tool button's
/// mark without running its command; unlike a check box, that takes no focus.
async fn toggles_in_vain(peer: &Peer, element: &Element) -> Result<bool> {
    Ok(match peer.toolkit() {
        Toolkit::Gtk3 => element.role == Role::DataItem,
        Toolkit::Qt => !peer.states(&element.node).await?.has(State::Focusable),
        _ => false,
    })
}

/// In lower case, without spaces. `GetActions` would give translated names, and in Chromium none.
async fn action_names(peer: &Peer, object: &NodeId) -> Result<Vec<String>> {
    const MAX_ACTIONS: i32 = 32;
    let count = optional(peer.property::<i32>(object, ACTION, "NActions").await)?;
    let all: Vec<i32> = (0..count.unwrap_or(0).min(MAX_ACTIONS)).collect();
    let name = async |at: &i32| optional(peer.call::<String>(object, ACTION, "GetName", at).await);
    let names = pipelined(&all, name).await?.into_iter();
    Ok(names.map(|name| name.unwrap_or_default().to_lowercase().replace(' ', "")).collect())
}

/// A click may open a modal dialog, whose loop then runs inside the call. GTK 3 reads nothing more
/// from that connection meanwhile, so the call gets one of its own. Qt goes on reading but holds
/// back the reply, so a later call that overtakes it shows that the click was made.
async fn do_action(
    peer: &Peer,
    object: &NodeId,
    action: i32,
    unshared: Option<&Connection>,
) -> Result<bool> {
    let connection = unshared.unwrap_or(&peer.bus);
    let reply = peer.send_on(connection, object, ACTION, "DoAction", &action, CALL_TIMEOUT);
    let overtaken = async {
        tokio::time::sleep(Duration::from_millis(200)).await;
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
        None => optional(peer.property(field, TEXT, "CaretOffset").await)?.unwrap_or(0),
    };
    // Qt counts in UTF-16. GTK takes a length in bytes, and places in characters.
    let (length, width) = match peer.toolkit() {
        Toolkit::Qt => (text.encode_utf16().count(), text.encode_utf16().count()),
        _ => (text.len(), text.chars().count()),
    };
    optional(
        peer.call::<bool>(field, EDITABLE_TEXT, "InsertText", &(at, text, length as i32)).await,
    )?;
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
async fn select(peer: &Peer, element: &Element, alone: bool) -> Result<bool> {
    // Firefox would not tell the page, and a sheet would leave its cursor where it is.
    if peer.toolkit() == Toolkit::Firefox && element.role != Role::TabItem
        || element.traits.sheet_cell
    {
        return Ok(false);
    }
    let object = &element.node;
    let (parent, place) = tokio::try_join!(
        peer.parent(object),
        peer.call::<i32>(object, ACCESSIBLE, "GetIndexInParent", &()),
    )?;
    let Some(parent) = parent else { return Ok(false) };
    let is_qt = peer.toolkit() == Toolkit::Qt;
    // In a Qt tree, a row's own action counts from its branch, and so selects another row.
    let is_qt_tree = is_qt && peer.role(&parent).await? == atspi::Role::Tree as u32;
    let add = async || {
        if is_qt && !is_qt_tree {
            return do_action(peer, object, 0, None).await.map(drop);
        } else if is_qt_tree
            || optional(peer.call(&parent, SELECTION, "SelectChild", &place).await)? != Some(true)
        {
            let row: i32 = peer.call(&parent, TABLE, "GetRowAtIndex", &place).await?;
            peer.call::<bool>(&parent, TABLE, "AddRowSelection", &row).await?;
        }
        Ok(())
    };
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
        None => optional(peer.property(list, SELECTION, "NSelectedChildren").await)?.unwrap_or(0),
    };
    if count > 1 && optional(peer.call(list, SELECTION, "ClearSelection", &()).await)? != Some(true)
    {
        let remove =
            async |row: &i32| peer.call::<bool>(list, TABLE, "RemoveRowSelection", row).await;
        pipelined(&rows.unwrap_or_default(), remove).await?;
    }
    Ok(count > 1)
}

async fn close_menu(peer: &Peer, opener: &NodeId) -> Result<()> {
    let (inside, _) = peer.children(opener).await?;
    if peer.toolkit() != Toolkit::Qt {
        if let Some(bar) = peer.parent(opener).await?
            && peer.states(opener).await?.has(State::Selected)
        {
            peer.call::<bool>(&bar, SELECTION, "ClearSelection", &()).await?;
        }
    } else if let Some(menu) = inside.first()
        && peer.states(menu).await?.has(State::Showing)
    {
        // The action that opens a menu also closes it.
        do_action(peer, opener, 0, None).await?;
    }
    Ok(())
}
