//! What apps say of their windows, and what they can be asked to do there.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Error, Hwnd, Point, Rect, Result};
use async_trait::async_trait;
use tokio::sync::watch;

use super::{Owner, Permit, Transcript, Window};
use crate::model::{CellPlace, Element, NodeId, Run, Tree};

/// The limits of one [`Snapshot`], and what it says when it has reached one.
pub(super) const MAX_NODES: usize = 50_000;
pub(super) const MAX_DEPTH: usize = 200;
pub(super) const TOO_LARGE: &str = "part of the window is too large or too deep to read";

/// A window, or a part of one, as it was read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    pub(crate) tree: Tree,
    /// Why some of it is missing, if any is.
    pub(crate) incomplete: Option<&'static str>,
    /// Set if what is out of view was not read anew, but kept up to date by the app's reports.
    pub(crate) kept: Option<Kept>,
}

/// How much is kept of a window that is too large to read anew each time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "no window is kept there"))]
pub(crate) enum Kept {
    Whole,
    /// What is in view, and a part of the rest that grows.
    Growing,
    /// What is in view, and as much of the start as the limit allows.
    UpToLimit,
}

/// How much of a tree is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    Window,
    /// One element and all below it.
    Subtree,
    /// A window that may lack its menus and tool bars, which are most of a terminal's elements.
    Text,
}

/// What an app can be asked to do with an element.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// The element's own action that amounts to a click.
    Click,
    /// Of a tab, a row or an option, through what holds it. `alone` lets go of all others, as a
    /// click does.
    Select {
        alone: bool,
    },
    /// Opens a branch that is closed or closes one that is open, where that is no click.
    ToggleBranch,
    SetText(String),
    /// At the caret, in place of what is selected, as typing would.
    InsertText(String),
    SetNumber(f64),
    ScrollIntoView(Edge),
    /// It may also raise the window, so it is only for one that is in front.
    Focus,
    /// Closes the menu that a click on this item of a menu bar opened, if it is still open.
    CloseMenu,
}

/// What came of asking for an [`Action`]. Only a later read tells whether it had an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Answer {
    Accepted,
    /// The element has no such action, or is gone.
    #[default]
    Unsupported,
    /// It has a mark, which only a real click changes in a way that the app acts on.
    #[cfg_attr(windows, allow(dead_code, reason = "no toolkit there is known to need it"))]
    MarkNeedsPointer,
}

impl Action {
    /// Whether it changes more than the view and the focus.
    pub(crate) fn is_input(&self) -> bool {
        !matches!(self, Self::ScrollIntoView(_) | Self::Focus | Self::CloseMenu)
    }
}

impl Answer {
    pub(super) fn accepted_if(is_accepted: bool) -> Self {
        if is_accepted { Self::Accepted } else { Self::Unsupported }
    }

    pub(crate) fn is_accepted(self) -> bool {
        self == Self::Accepted
    }
}

/// The edge of its view that an element is scrolled to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Edge {
    Nearest,
    Top,
    Bottom,
}

/// What a person can do with an element, beyond what its role says.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Offers {
    pub(crate) click: bool,
    pub(crate) drag: bool,
}

/// The paragraphs of a document that lie before and after those in view, with their texts.
#[derive(Debug, Default)]
pub(crate) struct OtherPages {
    pub(crate) before: Vec<(NodeId, String)>,
    pub(crate) after: Vec<(NodeId, String)>,
    pub(crate) are_whole: bool,
}

/// The ends of a slider, a spinner or a progress bar.
pub(crate) type NumberRange = std::ops::RangeInclusive<f64>;

#[async_trait]
pub(crate) trait Accessibility: Debug + Send + Sync {
    /// The interface in use, for `aipm doctor`. No app is called.
    async fn name(&self) -> Result<&'static str>;

    /// Tells the apps that start from now on to expose their windows.
    async fn enable(&self) -> Result<()>;

    /// Whether the desktop forgets that at each login, and nothing makes up for it yet.
    async fn is_off_at_login(&self) -> bool {
        false
    }

    /// Makes up for it. Ask the person first.
    fn turn_on_at_login(&self) -> Result<()> {
        Ok(())
    }

    /// Makes apps report their windows to `WindowSystem::changes`,
    /// for a desktop that does not list them.
    async fn follow_windows(&self) -> Result<()>;

    /// The root of each app. No app is called.
    async fn roots(&self) -> Result<Vec<NodeId>>;

    /// `None` when the app has left. It is not called until it is asked something.
    async fn app(&self, root: &NodeId) -> Result<Option<Arc<dyn AccessibleApp>>>;

    /// Whether a running app that exposes nothing would do so after a restart. It blocks.
    fn needs_restart(&self, _owner: &Owner) -> bool {
        false
    }

    /// The error for a window whose app exposes nothing of it, with this platform's remedy.
    fn inaccessible(&self, window: &Window) -> Error;
}

/// One app. A call gives `None` or `false` when one element refused or is gone, and an error only
/// when the whole app failed.
#[async_trait]
pub(crate) trait AccessibleApp: Debug + Send + Sync {
    fn owner(&self) -> &Owner;

    /// False once this can never answer again.
    fn is_connected(&self) -> bool;

    /// Gets ready for reads of its windows' contents, unless that is done.
    async fn prepare(&self) -> Result<()>;

    /// Returns once the app's main loop has come round.
    async fn ping(&self) -> Result<()>;

    /// Signals when its interface may have changed.
    async fn changes(&self) -> Result<watch::Receiver<u64>>;

    /// The last few messages that its pages have announced while it was listened to, once each.
    async fn take_announcements(&self) -> Vec<String> {
        Vec::new()
    }

    /// For how long it may take to carry out a click, or to report a change.
    fn reporting_delay(&self) -> Duration;

    /// The root element of each of its windows, oldest first.
    async fn frames(&self) -> Result<Vec<Element>>;

    /// The frame of one of its windows, where the system links the two.
    fn frame_of(&self, _window: Hwnd) -> Option<NodeId> {
        None
    }

    /// Its open menus, which the desktop may show as windows of their own.
    async fn open_menus(&self) -> Result<Vec<NodeId>> {
        Ok(Vec::new())
    }

    /// The root of the desktop's own panels, if this is the app that draws them.
    fn shell_root(&self) -> Option<NodeId> {
        None
    }

    /// Those of its other frames that are modal.
    async fn modal_frames(&self, except: &NodeId) -> Result<Vec<Element>>;

    /// Whether a frame is known to be a dialog for opening or saving a file.
    async fn is_file_chooser(&self, _frame: &NodeId) -> Result<bool> {
        Ok(false)
    }

    /// Whether a dialog can be part of a window's tree, as a web page's is.
    fn has_inner_dialogs(&self) -> bool;

    /// Whether one of [`frames`](Self::frames) is still open.
    async fn is_open(&self, frame: &NodeId) -> Result<bool>;

    /// An element's rectangle in the app's own terms, which are good only for comparing.
    async fn own_rect(&self, node: &NodeId) -> Result<Option<Rect>>;

    /// Whether [`own_rect`](Self::own_rect) counts from the corner of the screen.
    fn knows_screen_places(&self) -> bool;

    /// Where elements of a frame's tree are on the screen, given where its window is.
    async fn rects(&self, window: Rect, tree: &Tree, ids: &[usize]) -> Result<Vec<Option<Rect>>>;

    /// The deepest node from `root` down at a point of the screen. `None` if the app cannot tell.
    async fn node_at(
        &self,
        window: Rect,
        tree: &Tree,
        root: usize,
        point: Point,
    ) -> Result<Option<NodeId>>;

    /// For this long after it was asked about a point, [`node_at`](Self::node_at) may give only a
    /// guess. Nothing tells a guess from the true answer.
    fn hit_test_delay(&self) -> Duration {
        Duration::ZERO
    }

    /// `with_popups` adds the app's open menus and tooltips below the root.
    async fn snapshot(
        &self,
        root: &NodeId,
        scope: Scope,
        with_popups: bool,
    ) -> Result<Option<Arc<Snapshot>>>;

    /// To call before a window that nobody can see is read. An app may put off its reports until then.
    async fn wake_hidden(&self, _frame: &NodeId) -> Result<()> {
        Ok(())
    }

    /// Like [`snapshot`](Self::snapshot), but it does not wait for one that is [`Kept::Growing`].
    async fn quick_snapshot(
        &self,
        frame: &NodeId,
        scope: Scope,
        with_popups: bool,
    ) -> Result<Option<Arc<Snapshot>>> {
        self.snapshot(frame, scope, with_popups).await
    }

    /// Whether these elements of a [`Kept`] window still have their places among their siblings. If
    /// not, the next snapshot has the new order.
    async fn confirm_order(&self, _tree: &Tree, _ids: &[usize]) -> Result<bool> {
        Ok(true)
    }

    /// The frame's last snapshot, if the app reports all its changes and has reported none since.
    async fn unchanged_snapshot(&self, _frame: &NodeId) -> Result<Option<Arc<Snapshot>>> {
        Ok(None)
    }

    /// One element as it is now, without its children.
    async fn element(&self, node: &NodeId) -> Result<Option<Element>>;

    /// A cheaper question than `element`, where there is one. `false` proves nothing.
    async fn surely_keeps_name(&self, _element: &Element) -> Result<bool> {
        Ok(false)
    }

    /// A number that grows with the depth of a tree's row. `head` is what opens the row, or would.
    async fn depth(&self, head: &Element) -> Result<Option<i32>> {
        Ok(self.own_rect(&head.node).await?.map(|indented| indented.x))
    }

    /// How many characters its text has.
    async fn text_length(&self, node: &NodeId) -> Result<Option<usize>>;

    /// It gives a password away, so only `ui::values` calls it.
    async fn text(&self, node: &NodeId, chars: Range<usize>) -> Result<Option<String>>;

    /// How the first `length` characters of its text are set, as far as the app tells.
    async fn runs(&self, _node: &NodeId, _length: usize) -> Result<Vec<Run>> {
        Ok(Vec::new())
    }

    /// The rest of a document that has other pages. The view does not move.
    async fn other_pages(&self, _tree: &Tree, _document: usize) -> Result<OtherPages> {
        Ok(OtherPages::default())
    }

    async fn offers(&self, _node: &NodeId) -> Result<Offers> {
        Ok(Offers::default())
    }

    /// The address of a web page, as its browser has it.
    async fn page_address(&self, _page: &NodeId) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether a page's field hides its text by its style alone.
    async fn only_looks_secret(&self, _field: &NodeId) -> Result<bool> {
        Ok(false)
    }

    /// Whether a landmark is its site's header, navigation or footer.
    async fn is_site_wide(&self, _landmark: &NodeId) -> Result<bool> {
        Ok(false)
    }

    /// All the lines of a terminal that gives its history. `None` for one that gives its screen.
    async fn history(&self, _terminal: &Element) -> Result<Option<Transcript>> {
        Ok(None)
    }

    /// What a field draws, in an app that does not mark its password fields.
    async fn drawn_text(&self, _field: &Element) -> Result<Option<String>> {
        Ok(None)
    }

    async fn number(&self, node: &NodeId) -> Result<Option<f64>>;

    /// The word that stands for its number, such as PM.
    async fn number_text(&self, _node: &NodeId) -> Result<Option<String>> {
        Ok(None)
    }

    async fn selected_text(&self, node: &NodeId) -> Result<Option<Range<usize>>>;

    async fn number_range(&self, node: &NodeId) -> Result<Option<NumberRange>>;

    /// By how much an arrow of a scroll bar moves it.
    async fn number_step(&self, node: &NodeId) -> Result<Option<f64>>;

    /// A spreadsheet's cell, in view or not, without its text. The app is not called.
    fn sheet_cell(&self, _sheet: &NodeId, _place: CellPlace) -> Option<Element> {
        None
    }

    /// The option that a combo box shows, where the app says so directly.
    async fn chosen_option(&self, combo_box: &Element) -> Result<Option<String>>;

    /// The list that a field says it controls.
    async fn list_of(&self, _field: &NodeId) -> Result<Option<NodeId>> {
        Ok(None)
    }

    /// Where a character of its text is, in the terms of [`own_rect`](Self::own_rect).
    async fn character_rect(&self, _node: &NodeId, _at: usize) -> Result<Option<Rect>> {
        Ok(None)
    }

    /// What else tells of an element that has no name: its tooltip, placeholder, icon, id or class.
    async fn hint(&self, node: &NodeId) -> Result<Option<String>>;

    /// Its tooltip's text. Not every app lists the tooltip that it shows.
    async fn description(&self, node: &NodeId) -> Result<Option<String>>;

    async fn perform(&self, permit: &Permit, element: &Element, action: Action) -> Result<Answer>;
}
