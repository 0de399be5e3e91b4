//! The first questions of AT-SPI, the protocol by which apps describe themselves over D-Bus.
//!
//! They are enough to find apps and their windows, which is how plain GNOME's are listed. A
//! [`Question`] is a value, so that a client with connections and time limits of its own can send it.

use serde::{Serialize, de::DeserializeOwned};
use zbus::{
    Connection, Message, Result,
    zvariant::{OwnedObjectPath, OwnedValue, Type},
};

use crate::{
    Rect,
    bus::{DAEMON, call},
};

/// The interface of every object.
pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
/// The interface of an object that has a place.
pub const COMPONENT: &str = "org.a11y.atspi.Component";
/// D-Bus's own interface for properties.
pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
/// The service that lists the apps.
pub const REGISTRY: &str = "org.a11y.atspi.Registry";
/// The service on the session bus that starts the accessibility bus, and its object.
pub const LAUNCHER: (&str, &str) = ("org.a11y.Bus", "/org/a11y/bus");

/// A connection's name, and one of its objects.
pub type Reference = (String, OwnedObjectPath);

/// A call to an object, and the way to read its reply.
#[derive(Debug)]
#[non_exhaustive]
pub struct Question<Body, Answer> {
    /// The interface that has the method.
    pub interface: &'static str,
    /// The method's name.
    pub method: &'static str,
    /// Its arguments.
    pub body: Body,
    /// Reads the reply.
    pub read: fn(&Message) -> Result<Answer>,
}

impl<Body: Serialize + Type, Answer> Question<Body, Answer> {
    /// Asks an object, with no time limit.
    ///
    /// # Errors
    ///
    /// If the call fails, or its reply has the wrong type.
    pub async fn ask(&self, bus: &Connection, service: &str, path: &str) -> Result<Answer> {
        let Self { interface, method, body, read } = self;
        read(&bus.call_method(Some(service), path, Some(*interface), *method, body).await?)
    }
}

const fn plain<Answer: DeserializeOwned + Type>(method: &'static str) -> Question<(), Answer> {
    Question { interface: ACCESSIBLE, method, body: (), read: |reply| reply.body().deserialize() }
}

/// The number of an object's role.
pub const ROLE: Question<(), u32> = plain("GetRole");

/// All of an object's children.
pub const CHILDREN: Question<(), Vec<Reference>> = plain("GetChildren");

/// An object's name.
pub const NAME: Question<(&str, &str), String> = Question {
    interface: PROPERTIES,
    method: "Get",
    body: (ACCESSIBLE, "Name"),
    read: |reply| Ok(reply.body().deserialize::<OwnedValue>()?.try_into()?),
};

/// An object's states, each as the bit of its number.
pub const STATES: Question<(), u64> = Question {
    interface: ACCESSIBLE,
    method: "GetState",
    body: (),
    read: |reply| Ok(state_bits(&reply.body().deserialize::<Vec<u32>>()?)),
};

/// Joins the words in which states travel.
pub fn state_bits(words: &[u32]) -> u64 {
    words.iter().take(2).rev().fold(0, |all, &word| all << 32 | u64::from(word))
}

/// An object's place in its window, or else on the screen. It is empty if the object has none.
pub fn extents(in_window: bool) -> Question<u32, Rect> {
    const MAX_COORDINATE: u32 = 1 << 24;
    let read = |reply: &Message| {
        let (x, y, w, h): (i32, i32, i32, i32) = reply.body().deserialize()?;
        let is_real = [x, y, w, h].iter().all(|number| number.unsigned_abs() < MAX_COORDINATE);
        Ok(if is_real { Rect::new(x, y, w, h) } else { Rect::default() })
    };
    Question { interface: COMPONENT, method: "GetExtents", body: in_window.into(), read }
}

/// Whether a child of an app's root is a menu or a tooltip, and not a window.
pub fn is_popup(role: u32, name: &str) -> bool {
    const MENU: u32 = 33;
    const POPUP_MENU: u32 = 41;
    const TOOLTIP: u32 = 64;
    const PLAIN_WINDOW: u32 = 69;
    matches!(role, MENU | POPUP_MENU | TOOLTIP) || role == PLAIN_WINDOW && name.is_empty()
}

/// The address of the accessibility bus, which this starts if need be.
///
/// # Errors
///
/// If the session has no such service.
pub async fn address(session_bus: &Connection) -> Result<String> {
    call(session_bus, (LAUNCHER.0, LAUNCHER.1, LAUNCHER.0), "GetAddress", &()).await
}

/// The root object of each app. No app is called.
///
/// # Errors
///
/// If the registry does not answer.
pub async fn roots(bus: &Connection) -> Result<Vec<Reference>> {
    CHILDREN.ask(bus, REGISTRY, "/org/a11y/atspi/accessible/root").await
}

/// As [`roots`], with those of `known` that are still on the bus. From at-spi2-core 2.60 on, the
/// registry drops an app that is busy for ten seconds.
///
/// # Errors
///
/// If the registry does not answer.
pub async fn roots_keeping(bus: &Connection, known: &[Reference]) -> Result<Vec<Reference>> {
    let mut listed = roots(bus).await?;
    for root in known {
        if !listed.contains(root) && pid_of(bus, &root.0).await.is_some() {
            listed.push(root.clone());
        }
    }
    Ok(listed)
}

/// The process behind a connection's name, as the bus itself knows it. `None` if that has left.
pub async fn pid_of(bus: &Connection, name: &str) -> Option<u32> {
    call(bus, DAEMON, "GetConnectionUnixProcessID", &name).await.ok()
}
