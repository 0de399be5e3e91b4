//! Which objects of a desktop's shell are read.
//!
//! A shell draws its panels, but also prompts, notifications and the history of the clipboard. Only
//! its ids tell these apart. In GNOME our extension sets them. In Plasma they are paths of class
//! names, such as `QApplication.PanelView.Task_QMLTYPE_266`.

use crate::platform::Owner;

pub(super) const WITHHELD: &str =
    "notifications, the clipboard and the buttons of extensions are not read in the panels";

/// Plasma's classes that show notifications or the clipboard.
const PRIVATE_IN_PLASMA: [&str; 7] = [
    "ClipboardMenu",
    "ClipboardPage",
    "EditPage",
    "BarcodePage",
    "DraggableDelegate",
    "DelegateHistory",
    "NotificationItem",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shell {
    Gnome,
    Plasma,
}

/// What an object of a shell is to an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Part {
    #[default]
    Ordinary,
    /// It takes all input while it is open.
    Menu,
    /// It has the title of an app's window.
    Window,
    /// It lies in a panel, and the read says that it was left out.
    Private,
    /// It is no part of the panels.
    Foreign,
}

impl Shell {
    pub(super) fn of(owner: &Owner) -> Option<Self> {
        match owner.app.as_str() {
            "gnome-shell" => Some(Self::Gnome),
            "plasmashell" => Some(Self::Plasma),
            _ => None,
        }
    }

    /// `depth` counts from the app's root, in a read that began there.
    pub(super) fn part_by_id(self, id: &str, depth: Option<usize>) -> Part {
        let class = id.rsplit('.').next().and_then(|it| it.split("_QML").next()).unwrap_or(id);
        match (self, class, depth) {
            (Self::Gnome, "aipm-part", _) => Part::Ordinary,
            (Self::Gnome, "aipm-menu" | "aipm-folder", _) => Part::Menu,
            (Self::Gnome, "aipm-window", _) => Part::Window,
            (Self::Gnome, "aipm-private", _) => Part::Private,
            // Below the stage and the one group that fills it.
            (Self::Gnome, _, Some(3)) => Part::Foreign,
            (Self::Plasma, "PanelView" | "popupWindow", _) => Part::Ordinary,
            (Self::Plasma, _, Some(1)) => Part::Foreign,
            (Self::Plasma, "Task", _) => Part::Window,
            (Self::Plasma, ..) if PRIVATE_IN_PLASMA.iter().any(|it| id.contains(it)) => {
                Part::Private
            }
            _ => Part::Ordinary,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_known_to_be_a_panel_is_foreign() {
        assert_eq!(Shell::Gnome.part_by_id("", Some(3)), Part::Foreign);
        for id in ["", "QApplication.KlipperPopup", "QApplication.NotificationPopup_QMLTYPE_4"] {
            assert_eq!(Shell::Plasma.part_by_id(id, Some(1)), Part::Foreign, "{id}");
        }
    }
}
