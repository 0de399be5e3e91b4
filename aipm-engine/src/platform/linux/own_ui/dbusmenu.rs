//! The tray's menu, which the panel reads and draws.

use std::collections::HashMap;

use tokio::sync::mpsc::UnboundedSender;
use zbus::object_server::SignalEmitter;
use zbus::zvariant::Value;
use zbus::{fdo, interface};

use crate::platform::{ItemId, ItemKind, MenuItem};

pub(super) const PATH: &str = "/MenuBar";

type Properties = HashMap<&'static str, Value<'static>>;
/// An item's id, its properties, and its children, each of them a layout again.
type Layout = (i32, Properties, Vec<Value<'static>>);

pub(super) struct Menu {
    root: MenuItem,
    revision: u32,
    chosen: UnboundedSender<ItemId>,
}

impl Menu {
    pub(super) fn new(items: Vec<MenuItem>, chosen: UnboundedSender<ItemId>) -> Self {
        let root = MenuItem { id: 0, label: String::new(), kind: ItemKind::Submenu(items) };
        Self { root, revision: 1, chosen }
    }

    pub(super) async fn replace(
        &mut self,
        items: Vec<MenuItem>,
        emitter: &SignalEmitter<'_>,
    ) -> zbus::Result<()> {
        if children(&self.root) == items {
            return Ok(());
        }
        self.root.kind = ItemKind::Submenu(items);
        self.revision += 1;
        // Some panels keep the properties of an item that they know, whatever the layout says.
        Self::items_properties_updated(emitter, self.properties_of(&[]), Vec::new()).await?;
        Self::layout_updated(emitter, self.revision, 0).await
    }

    fn find(&self, id: i32) -> fdo::Result<&MenuItem> {
        let found = with_descendants(&self.root).into_iter().find(|it| i32::from(it.id) == id);
        found.ok_or_else(|| fdo::Error::InvalidArgs(format!("there is no item {id}")))
    }

    /// No ids means all.
    fn properties_of(&self, ids: &[i32]) -> Vec<(i32, Properties)> {
        let all = with_descendants(&self.root).into_iter().map(|it| (it.id.into(), properties(it)));
        all.filter(|(id, _)| ids.is_empty() || ids.contains(id)).collect()
    }
}

/// A panel may name the properties that it wants, and is given all.
#[interface(name = "com.canonical.dbusmenu")]
impl Menu {
    fn get_layout(
        &self,
        parent: i32,
        depth: i32,
        _names: Vec<String>,
    ) -> fdo::Result<(u32, Layout)> {
        Ok((self.revision, layout(self.find(parent)?, depth)))
    }

    fn get_group_properties(&self, ids: Vec<i32>, _names: Vec<String>) -> Vec<(i32, Properties)> {
        self.properties_of(&ids)
    }

    fn get_property(&self, id: i32, name: &str) -> fdo::Result<Value<'static>> {
        let value = properties(self.find(id)?).remove(name);
        value.ok_or_else(|| fdo::Error::InvalidArgs("there is no such property".into()))
    }

    fn event(&self, id: i32, event: &str, _data: Value<'_>, _time: u32) {
        if let ("clicked", Ok(id)) = (event, id.try_into()) {
            let _ = self.chosen.send(id);
        }
    }

    fn event_group(&self, events: Vec<(i32, String, Value<'_>, u32)>) -> Vec<i32> {
        for (id, event, data, time) in events {
            self.event(id, &event, data, time);
        }
        Vec::new()
    }

    fn about_to_show(&self, _id: i32) -> bool {
        false
    }

    fn about_to_show_group(&self, _ids: Vec<i32>) -> (Vec<i32>, Vec<i32>) {
        Default::default()
    }

    #[zbus(property)]
    fn version(&self) -> u32 {
        3
    }

    #[zbus(property)]
    fn status(&self) -> &str {
        "normal"
    }

    #[zbus(signal)]
    async fn layout_updated(
        emitter: &SignalEmitter<'_>,
        revision: u32,
        parent: i32,
    ) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn items_properties_updated(
        emitter: &SignalEmitter<'_>,
        updated: Vec<(i32, Properties)>,
        removed: Vec<(i32, Vec<String>)>,
    ) -> zbus::Result<()>;
}

fn children(item: &MenuItem) -> &[MenuItem] {
    match &item.kind {
        ItemKind::Submenu(items) => items,
        _ => &[],
    }
}

fn with_descendants(item: &MenuItem) -> Vec<&MenuItem> {
    [item].into_iter().chain(children(item).iter().flat_map(with_descendants)).collect()
}

/// A negative depth has no limit.
fn layout(item: &MenuItem, depth: i32) -> Layout {
    let shown = children(item).iter().filter(|_| depth != 0);
    let below = shown.map(|child| layout(child, depth.saturating_sub(1)).into());
    (item.id.into(), properties(item), below.collect())
}

fn properties(item: &MenuItem) -> Properties {
    let mut properties = Properties::from([
        // A single `_` would mark a mnemonic.
        ("label", item.label.replace('_', "__").into()),
        ("enabled", (item.kind != ItemKind::Caption).into()),
    ]);
    match item.kind {
        ItemKind::Command | ItemKind::Caption => {}
        ItemKind::Check(on) => properties
            .extend([("toggle-type", "checkmark".into()), ("toggle-state", i32::from(on).into())]),
        ItemKind::Separator => properties.extend([("type", "separator".into())]),
        ItemKind::Submenu(_) => properties.extend([("children-display", "submenu".into())]),
    }
    properties
}
