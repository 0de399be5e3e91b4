//! One window, as accessibility shows it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::{ElementIndex, Error, ErrorKind, Hwnd, Point, Result};
use tokio::sync::watch;

use super::app::App;
use super::indexes::Identity;
use super::rows::row_digests;
use super::shell::HiddenApps;
use crate::model::{Element, NodeId, Tree};
use crate::platform::{Kept, Scope, Snapshot, Window};
use crate::util::{lock, pipelined};

#[derive(Clone, Debug)]
pub(crate) struct AccessibleWindow {
    pub(in crate::ui) app: Arc<App>,
    pub(in crate::ui) frame: NodeId,
    pub(crate) window: Window,
    /// Whether the window has a twin, from which only the order of opening told it.
    pub(crate) is_guess: bool,
    /// Whether its app has other windows.
    pub(super) has_siblings: bool,
    /// Whether none of those is above it, which makes the app's open menus its own.
    pub(super) is_apps_topmost: bool,
    /// Whether the person may see nothing of it.
    may_be_hidden: bool,
    /// The title of a modal dialog that another program shows for it.
    pub(super) foreign_dialog: Option<String>,
    /// The titles of the dialogs that its app shows for other programs.
    pub(super) unrelated_dialogs: Vec<String>,
    /// Set for the shell, which shows other apps' titles.
    hidden_apps: Option<HiddenApps>,
}

/// An element to act on.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) element: Element,
    pub(crate) index: ElementIndex,
}

impl AccessibleWindow {
    pub(super) fn new(
        app: Arc<App>,
        frame: NodeId,
        window: &Window,
        all: &[Window],
        is_guess: bool,
    ) -> Self {
        let mut of_app = all.iter().filter(|it| it.pid() == window.pid());
        let is_apps_topmost = of_app.next().is_none_or(|top| top.hwnd == window.hwnd);
        let has_siblings = of_app.next().is_some();
        let foreign =
            all.iter().find(|it| it.pid() != window.pid() && it.modal_for == Some(window.hwnd));
        let unrelated =
            all.iter().filter(|it| it.pid() == window.pid() && it.serves_another_app(all));
        Self {
            app,
            frame,
            window: window.clone(),
            is_guess,
            has_siblings,
            is_apps_topmost,
            may_be_hidden: may_be_hidden(window, all),
            foreign_dialog: foreign.map(|it| it.title.clone()),
            unrelated_dialogs: unrelated.map(|it| it.title.clone()).collect(),
            hidden_apps: None,
        }
    }

    pub(super) fn of_shell(
        app: Arc<App>,
        root: NodeId,
        shell: &Window,
        hidden: HiddenApps,
    ) -> Self {
        let plain = Self::new(app, root, shell, &[], false);
        Self { is_apps_topmost: hidden.may_read_menus(shell), hidden_apps: Some(hidden), ..plain }
    }

    pub(crate) fn hwnd(&self) -> Hwnd {
        self.window.hwnd
    }

    /// Subscribe before reading, so that no change falls between the two.
    pub(crate) async fn changes(&self) -> Result<watch::Receiver<u64>> {
        self.app.changes().await
    }

    pub(crate) fn reporting_delay(&self) -> Duration {
        self.app.reporting_delay()
    }

    /// Its own element, which says whether it is a dialog.
    pub(crate) async fn frame(&self) -> Result<Element> {
        self.app.element(&self.frame).await?.ok_or_else(window_closed)
    }

    pub(crate) async fn is_file_chooser(&self) -> bool {
        self.app.is_file_chooser(&self.frame).await.unwrap_or(false)
    }

    /// How many windows its app has, which the app knows before the window system does.
    pub(crate) async fn app_window_count(&self) -> Result<usize> {
        Ok(if self.window.is_shell { 0 } else { self.app.frames().await?.len() })
    }

    /// How many of those lie inside this one, as a browser's bubbles do.
    pub(crate) async fn inner_window_count(&self) -> Result<usize> {
        if !self.app.has_inner_dialogs() || self.window.is_shell {
            return Ok(0);
        }
        let (frames, snapshot) =
            tokio::try_join!(self.app.frames(), self.quick_snapshot(Scope::Text))?;
        Ok(frames.iter().filter(|it| snapshot.tree.position(&it.node) > Some(0)).count())
    }

    /// How many of its app's other windows are modal.
    pub(crate) async fn other_modal_count(&self) -> Result<usize> {
        Ok(self.app.modal_frames(&self.frame).await?.len())
    }

    pub(crate) async fn snapshot(&self, scope: Scope) -> Result<Arc<Snapshot>> {
        self.wake().await?;
        self.take_in(self.read(self.app.snapshot(&self.frame, scope, self.is_apps_topmost)).await?)
    }

    /// Of a very large window, this may be [`Kept::Growing`].
    pub(crate) async fn quick_snapshot(&self, scope: Scope) -> Result<Arc<Snapshot>> {
        self.wake().await?;
        let read = self.app.quick_snapshot(&self.frame, scope, self.is_apps_topmost);
        self.take_in(self.read(read).await?)
    }

    async fn read(
        &self,
        snapshot: impl Future<Output = Result<Option<Arc<Snapshot>>>>,
    ) -> Result<Option<Arc<Snapshot>>> {
        match &self.hidden_apps {
            Some(hidden_apps) => hidden_apps.left_out_of(snapshot).await,
            None => snapshot.await,
        }
    }

    async fn wake(&self) -> Result<()> {
        if self.may_be_hidden { self.app.wake_hidden(&self.frame).await } else { Ok(()) }
    }

    fn take_in(&self, snapshot: Option<Arc<Snapshot>>) -> Result<Arc<Snapshot>> {
        let snapshot = snapshot.ok_or_else(window_closed)?;
        let fields = snapshot.tree.elements().filter(|it| it.states.password);
        fields.for_each(|field| lock(&self.app.passwords).add(&self.frame, field));
        Ok(self.masked(snapshot))
    }

    /// Masking only the reply would let a search spell a secret out.
    fn masked(&self, mut snapshot: Arc<Snapshot>) -> Arc<Snapshot> {
        let masks = &self.app.masks;
        let ids = if masks.longest() > 0 { snapshot.tree.ids() } else { 0..0 };
        for id in ids {
            if let Cow::Owned(label) = masks.apply(&snapshot.tree[id].label) {
                Arc::make_mut(&mut snapshot).tree[id].label = label;
            }
        }
        snapshot
    }

    /// The last snapshot if the app has reported no change since, or else a new one.
    pub(crate) async fn current_snapshot(&self) -> Result<Arc<Snapshot>> {
        self.wake().await?;
        match self.app.unchanged_snapshot(&self.frame).await? {
            Some(kept) => Ok(self.masked(kept)),
            None => self.snapshot(Scope::Window).await,
        }
    }

    /// The last snapshot, to take `wanted` from. It serves only if the app confirms each of those
    /// elements, and never to say that there are none.
    pub(crate) async fn last_snapshot_for(
        &self,
        wanted: impl Fn(&Snapshot) -> Vec<usize>,
    ) -> Result<Option<Arc<Snapshot>>> {
        self.wake().await?;
        if let Some(kept) = self.app.unchanged_snapshot(&self.frame).await? {
            let kept = self.masked(kept);
            let then: Vec<_> = wanted(&kept).into_iter().map(|id| &kept.tree[id]).collect();
            let now = pipelined(&then, |element| self.app.element(&element.node)).await?;
            let is_same = |(then, now): (&&Element, Option<Element>)| {
                now.is_some_and(|now| {
                    (now.role, &now.label, now.states) == (then.role, &then.label, then.states)
                        && now.is_shown() == then.is_shown()
                })
            };
            if !then.is_empty() && then.iter().zip(now).all(is_same) {
                return Ok(Some(kept));
            }
        }
        Ok(None)
    }

    /// Reads an element and all below it, with closed menus and lists.
    pub(crate) async fn subtree(&self, target: &Target) -> Result<Arc<Snapshot>> {
        let snapshot =
            self.read(self.app.snapshot(&target.element.node, Scope::Subtree, false)).await?;
        snapshot.map(|it| self.masked(it)).ok_or_else(|| element_gone(target.index))
    }

    /// Compares the rows of a snapshot that is of the whole window with how they were last seen.
    pub(crate) fn note_seen(&self, snapshot: &Arc<Snapshot>) {
        if snapshot.tree[0].node == self.frame && snapshot.kept != Some(Kept::Growing) {
            lock(&self.app.shifts).see(snapshot);
        }
    }

    /// The numbers by which agents name these elements.
    pub(crate) fn indexes(&self, tree: &Tree, ids: &[usize]) -> Vec<ElementIndex> {
        let mut indexes = lock(&self.app.indexes);
        let index =
            |(&id, row): (&usize, _)| indexes.index(Identity::new(&self.frame, &tree[id], row));
        ids.iter().zip(row_digests(tree, ids)).map(index).collect()
    }

    /// An element to act on right away, so that it needs no tie to its row.
    pub(crate) fn target(&self, element: &Element) -> Target {
        let index = lock(&self.app.indexes).index(Identity::new(&self.frame, element, None));
        Target { element: element.clone(), index }
    }
}

/// `all` are the windows from the top down.
fn may_be_hidden(window: &Window, all: &[Window]) -> bool {
    let Some(own) = window.rect.filter(|_| !window.minimized && !window.elsewhere) else {
        return !window.focused;
    };
    let above = all.iter().take_while(|it| it.hwnd != window.hwnd);
    let covers =
        Vec::from_iter(above.filter(|it| !it.minimized && !it.elsewhere).filter_map(|it| it.rect));
    [(1, 1), (7, 1), (4, 4), (1, 7), (7, 7)].into_iter().all(|(right, down)| {
        let (x, y) = (
            own.x.saturating_add_unsigned(own.w / 8 * right),
            own.y.saturating_add_unsigned(own.h / 8 * down),
        );
        covers.iter().any(|cover| cover.contains(Point { x, y }))
    })
}

/// Whether a read failed because its window is no more.
pub(crate) fn is_gone(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::WindowNotFound | ErrorKind::AppExited)
}

pub(crate) fn window_closed() -> Error {
    Error::new(ErrorKind::WindowNotFound, "the window closed during the call")
}

pub(crate) fn element_gone(index: ElementIndex) -> Error {
    let message = format!("element {index} is not in this window, or has become something else");
    Error::new(ErrorKind::ElementNotFound, message)
}
