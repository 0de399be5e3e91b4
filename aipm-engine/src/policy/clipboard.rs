//! When the clipboard may be read and written.

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::gate::Gate;
use super::settings::{SettingsFiles, Shared, refusal};
use crate::platform::{ClipboardOffer, Owner, Processes};
use crate::store::Action;
use crate::ui::Rules;

/// How the names of programs begin that take over what another has copied.
const MANAGERS: &str = "clipit clipmenud com.github.hluk.copyq copyq csd-clipboard diodon ditto \
    gnome-shell gpaste greenclip gsd-clipboard klipper kwin mate-settings-daemon parcellite \
    plasmashell qlipper xfce4-clipman xfsettingsd";

impl Gate {
    pub(crate) async fn read_clipboard(&self, agent: &str) -> Result<Option<String>> {
        let check = || self.settings.latest().check_shared(Shared::Clipboard);
        let (files, processes) = (self.settings.clone(), self.desktop.platform.processes.clone());
        let read = |permit| async move {
            let check =
                Box::new(move |offer: &ClipboardOffer| check_may_read(&files, &*processes, offer));
            self.desktop.platform.clipboard.read(&permit, check).await
        };
        self.run(Action::new(agent, "read_clipboard"), check, read).await
    }

    pub(crate) async fn write_clipboard(&self, agent: &str, text: String) -> Result<()> {
        let check = || {
            let settings = self.settings.latest();
            settings.check_shared(Shared::Clipboard).and(settings.check_actions_on())
        };
        let write = |permit| async move {
            let clipboard = &self.desktop.platform.clipboard;
            clipboard.write(&permit, text.clone()).await?;
            let only_ours = |it: &ClipboardOffer| it.is_ours.then_some(()).ok_or_else(replaced);
            let held = clipboard.read(&permit, Box::new(only_ours)).await?;
            // A system may have line ends of its own.
            let is_same = |held: String| held.lines().eq(text.lines());
            held.is_some_and(is_same).then_some(()).ok_or_else(replaced)
        };
        self.run(Action::new(agent, "write_clipboard"), check, write).await
    }
}

fn check_may_read(
    files: &SettingsFiles,
    processes: &dyn Processes,
    offer: &ClipboardOffer,
) -> Result<()> {
    let settings = files.latest();
    let is_manager = |owner: &Owner| MANAGERS.split(' ').any(|it| owner.app.starts_with(it));
    let may_be_hidden = match offer.owner.as_ref().filter(|owner| !is_manager(owner)) {
        Some(owner) => files.hidden_as(owner).is_some(),
        None if !settings.hidden.is_empty() => true,
        None => {
            let running = processes.all()?;
            running.iter().flat_map(|it| &it.names).any(|it| settings.hides_as_password_manager(it))
        }
    };
    // The refusal does not name the app, which would tell what the person is doing in it.
    let (kind, cause) = match offer {
        ClipboardOffer { is_ours: true, .. } => return Ok(()),
        _ if may_be_hidden => {
            (ErrorKind::AppHidden, "may come from a hidden app or a password manager")
        }
        ClipboardOffer { is_secret: true, .. } => (ErrorKind::ActionDenied, "is marked as secret"),
        _ => return Ok(()),
    };
    Err(refusal(kind, format!("what is on the clipboard {cause}"), "do this step"))
}

fn replaced() -> Error {
    Error::new(ErrorKind::WriteNotVerified, "the clipboard now holds something else")
        .with_remedy(Remedy::Act, "Another program took it over: try again, or type the text.")
}
