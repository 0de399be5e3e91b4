//! The apps that expose their windows, with what is remembered of each between calls.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use aipm_client::{Hwnd, Result};
use futures_util::future::try_join_all;
use tokio::sync::watch;
use tokio::time::Instant;

use super::indexes::Indexes;
use super::last_action::LastAction;
use super::passwords::Passwords;
use super::shifts::Shifts;
use crate::model::{NodeId, SecretMasks};
use crate::platform::{AccessibleApp, Owner, Platform, Window};
use crate::store::Counter;
use crate::util::lock;

#[derive(Debug)]
pub(crate) struct App {
    platform: Arc<dyn AccessibleApp>,
    pub(crate) indexes: Mutex<Indexes>,
    /// The frame of each window that has been matched to one.
    pub(super) paired: Mutex<HashMap<Hwnd, NodeId>>,
    pub(crate) passwords: Mutex<Passwords>,
    pub(crate) masks: Arc<SecretMasks>,
    /// Locked for the length of an action, so that the next one knows of it.
    pub(crate) last_action: tokio::sync::Mutex<Option<LastAction>>,
    /// When an action was last aimed at what a browser has around its pages.
    pub(crate) aimed_outside_page: Mutex<Option<Instant>>,
    pub(crate) shifts: Mutex<Shifts>,
    pub(super) listing: Mutex<Listing>,
}

/// How it has answered when asked for its windows.
#[derive(Debug, Default)]
pub(super) struct Listing {
    pub(super) last_listed: Option<Vec<Window>>,
    /// Until when to wait for the listing under way, and a channel that closes when it is done.
    pub(super) under_way: Option<(Instant, watch::Receiver<()>)>,
    pub(super) failing: bool,
}

impl Deref for App {
    type Target = dyn AccessibleApp;

    fn deref(&self) -> &Self::Target {
        &*self.platform
    }
}

impl App {
    pub(super) fn belongs_to(&self, owner: &Owner) -> bool {
        self.owner().is_same_app(owner)
    }
}

#[derive(Debug)]
pub(super) struct Apps {
    platform: Platform,
    pub(super) ids: Arc<Counter>,
    pub(super) masks: Arc<SecretMasks>,
    by_root: Mutex<HashMap<NodeId, Arc<App>>>,
}

impl Apps {
    pub(super) fn new(platform: Platform, ids: Arc<Counter>) -> Self {
        Self { platform, ids, masks: Arc::default(), by_root: Mutex::default() }
    }

    /// Those that are there now. None of them is called.
    pub(crate) async fn all(&self) -> Result<Vec<Arc<App>>> {
        let roots = self.platform.accessibility.roots().await?;
        let is_alive = |app: &App| {
            self.platform.processes.among(&[app.owner().pid]).is_ok_and(|found| !found.is_empty())
        };
        // An app that is briefly unlisted keeps its indexes.
        lock(&self.by_root)
            .retain(|root, app| app.is_connected() && (roots.contains(root) || is_alive(app)));
        let apps = try_join_all(roots.into_iter().map(|root| self.at(root))).await?;
        Ok(apps.into_iter().flatten().collect())
    }

    /// The app and the frame that a window was matched to earlier.
    pub(super) fn paired_with(&self, window: &Window) -> Option<(Arc<App>, NodeId)> {
        let apps = lock(&self.by_root);
        let owner = window.owner.as_ref()?;
        let owns = |app: &&Arc<App>| app.is_connected() && app.belongs_to(owner);
        let mut owners = apps.values().filter(owns);
        owners.find_map(|app| Some((app.clone(), lock(&app.paired).get(&window.hwnd)?.clone())))
    }

    async fn at(&self, root: NodeId) -> Result<Option<Arc<App>>> {
        if let Some(known) = lock(&self.by_root).get(&root) {
            return Ok(Some(known.clone()));
        }
        let Some(platform) = self.platform.accessibility.app(&root).await? else { return Ok(None) };
        let app = App {
            listing: Mutex::default(),
            indexes: Mutex::new(Indexes::new(self.ids.clone())),
            passwords: Mutex::default(),
            masks: self.masks.clone(),
            last_action: tokio::sync::Mutex::default(),
            aimed_outside_page: Mutex::default(),
            shifts: Mutex::default(),
            paired: Mutex::default(),
            platform,
        };
        Ok(Some(lock(&self.by_root).entry(root).or_insert(Arc::new(app)).clone()))
    }
}
