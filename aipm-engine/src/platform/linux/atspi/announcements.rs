//! What pages announce in their live regions. A toast is read as it comes, since it soon goes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use aipm_client::Result;
use atspi::{Role, State};
use tokio::sync::{mpsc, oneshot};
use zbus::Message;
use zbus::zvariant::{Structure, Value};

use super::peer::Peer;
use super::protocol::{TEXT, object_at};
use crate::model::{Element, NodeId};
use crate::util::{clip, lock};

const KEPT: usize = 3;
const MAX_CHARS: usize = 200;
const MAX_PARTS: usize = 24;
/// With the pause, this bounds the calls that a busy page gets.
const MAX_WAITING: usize = 32;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub(super) struct Announcements {
    hints: mpsc::Sender<Hint>,
    heard: Arc<Mutex<VecDeque<String>>>,
}

#[derive(Debug)]
enum Hint {
    /// An object that has new text, or has just been added.
    Changed(NodeId),
    /// Answered when all before it have been read.
    Flush(oneshot::Sender<()>),
}

impl Announcements {
    pub(super) fn new(peer: Weak<Peer>) -> Self {
        let (hints, waiting) = mpsc::channel(MAX_WAITING);
        let heard = Arc::default();
        tokio::spawn(read_each(peer, waiting, Arc::clone(&heard)));
        Self { hints, heard }
    }

    pub(super) fn hear(&self, event: &Message) {
        if let Some(object) = changed_by(event) {
            _ = self.hints.try_send(Hint::Changed(object));
        }
    }

    /// The latest, which are then forgotten.
    pub(super) async fn take(&self) -> Vec<String> {
        let (done, flushed) = oneshot::channel();
        if self.hints.send(Hint::Flush(done)).await.is_ok() {
            _ = flushed.await;
        }
        lock(&self.heard).drain(..).collect()
    }
}

async fn read_each(
    peer: Weak<Peer>,
    mut hints: mpsc::Receiver<Hint>,
    heard: Arc<Mutex<VecDeque<String>>>,
) {
    let mut batch = Vec::new();
    while hints.recv_many(&mut batch, MAX_WAITING).await > 0
        && let Some(peer) = peer.upgrade()
    {
        let (mut asked, is_busy) = (Vec::new(), batch.len() == MAX_WAITING);
        for hint in batch.drain(..) {
            match hint {
                Hint::Flush(done) => _ = done.send(()),
                Hint::Changed(object) if asked.contains(&object) => {}
                Hint::Changed(object) => {
                    match message_of(&peer, &object).await {
                        Ok(message) => {
                            message.into_iter().for_each(|it| keep(&mut lock(&heard), it))
                        }
                        Err(_) => break,
                    }
                    asked.push(object);
                }
            }
        }
        if is_busy {
            tokio::time::sleep(PAUSE).await;
        }
    }
}

/// One change is often told of for a region and for its parts.
fn keep(heard: &mut VecDeque<String>, message: String) {
    if heard.iter().all(|old| !old.contains(&message)) {
        heard.retain(|old| !message.contains(old));
        heard.push_back(message);
        heard.drain(..heard.len().saturating_sub(KEPT));
    }
}

/// Browsers tell of an alert by saying that it shows.
fn changed_by(event: &Message) -> Option<NodeId> {
    let (header, body) = (event.header(), event.body());
    let source = || object_at(header.sender()?, header.path()?);
    let body = body.deserialize::<Structure<'_>>().ok()?;
    let [Value::Str(detail), Value::I32(is_on), _, data, ..] = body.fields() else { return None };
    match (header.member()?.as_str(), detail.split([':', '/']).next()?) {
        ("StateChanged", "showing") if *is_on == 1 => source(),
        // A new child is told of by an event of its own.
        ("TextChanged", "insert") => {
            let text: &str = data.downcast_ref().ok()?;
            source().filter(|_| text.contains(char::is_alphanumeric))
        }
        ("ChildrenChanged", "add") => match data.downcast_ref::<&Structure<'_>>().ok()?.fields() {
            [_, Value::ObjectPath(path)] => object_at(header.sender()?, path),
            _ => None,
        },
        _ => None,
    }
}

/// `None` outside a live region.
async fn message_of(peer: &Peer, object: &NodeId) -> Result<Option<String>> {
    let attributes = peer.attributes(object).await?;
    let is = |name, values: &[&str]| attributes.get(name).is_some_and(|it| values.contains(&&**it));
    if !is("container-live", &["polite", "assertive"]) && !is("xml-roles", &["alert", "status"]) {
        return Ok(None);
    }
    let (mut words, mut pending) = (String::new(), vec![object.clone()]);
    for nth in 0..MAX_PARTS {
        let Some(part) = pending.pop() else { break };
        let Some(read) = peer.read(&part).await? else { continue };
        // A field may hold a password, and a run of text is in its parent's.
        let is_repeated = nth > 0 && read.role == Role::Static;
        if read.is(State::Editable)
            || matches!(read.role, Role::PasswordText | Role::Entry | Role::Button)
            || is_repeated
        {
            continue;
        }
        if read.has(TEXT) {
            let length = peer.text_length(&part).await?.unwrap_or(0).min(2 * MAX_CHARS);
            words.extend(peer.text(&part, 0..length).await?.map(|text| text + " "));
        }
        pending.extend(peer.children(&part).await?.into_iter().rev());
    }
    let words = words.replace(Element::CHILD_PLACEHOLDER, " ");
    let words = Vec::from_iter(words.split_whitespace()).join(" ");
    Ok(Some(clip(&words, MAX_CHARS)).filter(|it| !it.is_empty()))
}
