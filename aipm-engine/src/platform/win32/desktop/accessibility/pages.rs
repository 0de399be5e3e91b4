//! What a browser tells of a web page beyond the usual properties, and when it keeps the page back.

use windows::Win32::UI::WindowsAndMessaging::{GW_OWNER, WS_SIZEBOX};

use crate::model::{Element, Role, Sorted, Tree};
use crate::platform::win32::desktop::window_handle::Handle;

/// The class of the window in which Chromium draws a page.
pub(super) const PAGE_WINDOW: &str = "Chrome_RenderWidgetHostHWND";

/// An element's `AriaRole` and `AriaProperties`. Only a browser's have any.
#[derive(Clone, Copy)]
pub(super) struct Aria<'a> {
    pub(super) role: &'a str,
    /// As in `busy=true;sort=ascending`.
    pub(super) properties: &'a str,
}

impl Aria<'_> {
    /// A page's own words have a backslash before each `=`, so they give no key.
    fn get(&self, key: &str) -> Option<&str> {
        let mut pairs = self.properties.split(';').filter_map(|it| it.split_once('='));
        pairs.find(|it| it.0 == key).map(|it| it.1).filter(|it| !matches!(*it, "false" | "none"))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub(super) fn add_to(&self, Element { role, states, traits, .. }: &mut Element) {
        traits.loading = traits.web_page && self.has("busy");
        states.busy = !traits.web_page && self.has("busy");
        states.current = self.has("current");
        states.invalid = self.has("invalid");
        states.required = self.has("required");
        states.sorted = self.get("sort").map(|order| match order {
            "ascending" => Sorted::Ascending,
            "descending" => Sorted::Descending,
            _ => Sorted::Otherwise,
        });
        traits.has_popup = self.has("haspopup");
        traits.multiline |= *role == Role::Edit && self.has("multiline");
        // These have the type of a text too, and stand on lines of their own.
        traits.inline = *role == Role::Text && !matches!(self.role, "heading" | "alert");
        if matches!(self.role, "columnheader" | "rowheader") {
            *role = Role::HeaderItem;
        }
    }
}

/// Marks the pieces of an element's sentence, once its children are read.
pub(super) fn mark_runs(tree: &mut Tree, id: usize) {
    let children = tree[id].children.clone();
    let has_words = children.iter().any(|&it| tree[it].traits.inline);
    for child in children {
        let Element { role, traits, children, .. } = &mut tree[child];
        traits.text_run = traits.inline && children.is_empty();
        traits.inline |= has_words && *role == Role::Hyperlink;
    }
}

/// Whether a window of Chromium's should have a page, and has none. It takes the page out of the
/// tree while the window is covered or minimised, and puts it in only when it is first asked.
pub(super) fn lacks_page(frame: Handle, tree: &Tree) -> bool {
    // Its bubbles and dialogs have the same class.
    let is_main = frame.has_style(WS_SIZEBOX) && frame.related(GW_OWNER).is_none();
    let may_be_blank = Handle::foreground() == Some(frame);
    let is_page = |it: &Element| it.traits.web_page && (may_be_blank || !it.children.is_empty());
    is_main && frame.class().starts_with("Chrome_WidgetWin_") && !tree.elements().any(is_page)
}
