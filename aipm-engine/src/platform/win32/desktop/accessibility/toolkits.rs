//! What an app's controls are built with, where that changes how they are read or worked.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Toolkit {
    Chromium,
    Delphi,
    Firefox,
    Qt,
    /// Windows' own controls and menus.
    Win32,
    WinForms,
    Wpf,
    /// Of Store apps and WinUI.
    Xaml,
    Other,
}

impl Toolkit {
    /// From an element's `FrameworkId` and its class. A window alone has only the class.
    pub(super) fn of(framework: &str, class: &str) -> Self {
        let is_delphis =
            class.strip_prefix('T').is_some_and(|it| it.starts_with(char::is_uppercase));
        match framework {
            "Chrome" => Self::Chromium,
            "Gecko" => Self::Firefox,
            "Qt" => Self::Qt,
            "WPF" => Self::Wpf,
            "XAML" => Self::Xaml,
            "WinForm" => Self::WinForms,
            _ if forms_base_class(class).is_some() => Self::WinForms,
            "Win32" | "" if is_delphis => Self::Delphi,
            "Win32" => Self::Win32,
            _ => Self::Other,
        }
    }

    /// Whether its apps take a field's text only when the focus leaves the field. Text that is set
    /// without the focus shows, reads back, and is not saved.
    pub(super) fn takes_text_on_leaving(self) -> bool {
        matches!(self, Self::Delphi | Self::WinForms | Self::Wpf | Self::Xaml)
    }

    pub(super) fn is_browser(self) -> bool {
        matches!(self, Self::Chromium | Self::Firefox)
    }
}

/// The class of Windows' that a WinForms control is built on: `WindowsForms10.Edit.app.0.1`.
pub(super) fn forms_base_class(class: &str) -> Option<&str> {
    class.strip_prefix("WindowsForms")?.split('.').nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_known_by_its_class() {
        for (class, toolkit) in [
            ("WindowsForms10.EDIT.app.0.141b42a_r6_ad1", Toolkit::WinForms),
            ("TDBEdit", Toolkit::Delphi),
            ("TermControl", Toolkit::Other),
            ("Edit", Toolkit::Other),
        ] {
            assert_eq!(Toolkit::of("", class), toolkit, "{class}");
        }
    }
}
