//! Clicking and selecting through an app, without focus or pointer.

use std::time::Duration;

use aipm_client::{ErrorKind, Result};
use zbus::Connection;

use super::bus::CALL_TIMEOUT;
use super::peer::{Peer, Reference, optional};
use super::protocol::{ACCESSIBLE, ACTION, SELECTION, TABLE, Toolkit, object_at};
use crate::platform::element::{Element, NodeId};
use crate::util::sync::{lock, pipelined};

/// The actions that amount to a click, best first, in lower case.
const CLICKS: &str =
    "click press toggle check uncheck jump open select showmenu dodefault clickancestor";

/// Does the action that amounts to a click, and says whether there is one.
pub(super) async fn click(peer: &Peer, element: &Element) -> Result<bool> {
    let Element { node, role, traits, .. } = element;
    if !traits.has_action {
        return Ok(false);
    }
    let (names, unshared) = tokio::try_join!(action_names(peer, node), peer.unshared_connection())?;
    // In a GTK field `activate` presses Enter, and on a row it is a double click.
    let activates = peer.toolkit() == Toolkit::Chromium || role.is_clicked() && !traits.selectable;
    let mut wanted = CLICKS.split(' ').chain(activates.then_some("activate"));
    let clicked = match wanted.find_map(|wanted| names.iter().position(|name| name == wanted)) {
        Some(at) => {
            let unshared = unshared.as_ref().filter(|_| node.provider == peer.root.provider);
            do_action(peer, node, at as i32, unshared).await
        }
        None => Ok(false),
    };
    *lock(&peer.spare) = unshared;
    clicked
}

/// In lower case. `GetActions` would give translated names, and in Chromium none.
async fn action_names(peer: &Peer, object: &NodeId) -> Result<Vec<String>> {
    const MAX_ACTIONS: i32 = 32;
    let count = optional(peer.property::<i32>(object, ACTION, "NActions").await)?;
    let all: Vec<i32> = (0..count.unwrap_or(0).min(MAX_ACTIONS)).collect();
    let name = async |at: &i32| optional(peer.call::<String>(object, ACTION, "GetName", at).await);
    let names = pipelined(&all, name).await?.into_iter();
    Ok(names.map(|name| name.unwrap_or_default().to_lowercase()).collect())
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

/// Selects a tab or a row through what holds it.
pub(super) async fn select_in_parent(peer: &Peer, object: &NodeId) -> Result<bool> {
    let ((bus, path), place) = tokio::try_join!(
        peer.property::<Reference>(object, ACCESSIBLE, "Parent"),
        peer.call::<i32>(object, ACCESSIBLE, "GetIndexInParent", &()),
    )?;
    let Some(parent) = object_at(&bus, &path) else { return Ok(false) };
    if optional(peer.call(&parent, SELECTION, "SelectChild", &place).await)? != Some(true) {
        let row: i32 = peer.call(&parent, TABLE, "GetRowAtIndex", &place).await?;
        peer.call::<bool>(&parent, TABLE, "AddRowSelection", &row).await?;
    }
    Ok(true)
}
