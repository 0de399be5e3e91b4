//! Works the controls that come with Windows, without moving the focus or the pointer.
//!
//! A message that changes a control does not tell its app, so each action also sends the notice
//! that the control would. `BM_CLICK` does both, but takes the focus.

use aipm_client::Result;
use windows::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::Input::KeyboardAndMouse::SetFocus;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::classic::{Control, Kind};
use super::toolkits::Toolkit;
use crate::platform::win32::text::with_crlf;
use crate::platform::{Action, Edge};

impl Control {
    /// Says whether it has such an action.
    pub(super) fn perform(self, action: Action) -> Result<bool> {
        match action {
            Action::Click => return self.click(),
            Action::Focus => return Ok(self.focus()),
            Action::ToggleBranch if self.kind == Kind::ComboBox => {
                self.set_open(!self.is_open()?)?
            }
            Action::CloseMenu if self.kind == Kind::ComboBox => self.set_open(false)?,
            // `WM_SETTEXT` would leave a document looking saved, and the change could not be undone.
            Action::SetText(text) => {
                self.window.send(EM_SETSEL, 0, -1)?;
                self.insert_text(&text)?;
            }
            Action::InsertText(text) => self.insert_text(&text)?,
            Action::SetNumber(number) => self.set_number(number)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn perform_on_item(self, index: usize, action: Action) -> Result<bool> {
        match action {
            Action::Click if self.kind == Kind::ComboBox => self.select(index, true),
            Action::Select { alone } => self.select(index, alone),
            Action::ScrollIntoView(Edge::Nearest) => {
                Ok(self.ask(self.either(LB_SETTOPINDEX, CB_SETTOPINDEX), index)? >= 0)
            }
            _ => Ok(false),
        }
    }

    /// Says whether it has a click of its own.
    fn click(self) -> Result<bool> {
        let toolkit = self.toolkit();
        match self.kind {
            // WinForms takes this itself: it leaves the focus alone, and first takes what was typed.
            _ if toolkit == Toolkit::WinForms && self.is_button() => {
                return Ok(self.window.post(BM_CLICK, 0, 0));
            }
            _ if toolkit.takes_text_on_leaving() && self.window.root().was_typed_in() => {
                return Ok(false);
            }
            Kind::Button | Kind::CheckBox(0) | Kind::RadioButton { is_automatic: false } => {}
            Kind::CheckBox(states) => {
                let next = (self.ask(BM_GETCHECK, 0)? + 1) % states;
                self.ask(BM_SETCHECK, next.cast_unsigned())?;
            }
            Kind::RadioButton { is_automatic: true } => {
                self.others_of_group().try_for_each(|other| other.ask(BM_SETCHECK, 0).map(drop))?;
                self.ask(BM_SETCHECK, 1)?;
            }
            _ => return Ok(false),
        }
        Ok(self.tell_app(BN_CLICKED))
    }

    /// A group begins at each control that has `WS_GROUP`.
    fn others_of_group(self) -> impl Iterator<Item = Self> {
        let mut has_begun = self.window.has_style(WS_GROUP);
        let before = self.window.siblings(GW_HWNDPREV);
        let before =
            before.take_while(move |it| !std::mem::replace(&mut has_begun, it.has_style(WS_GROUP)));
        let after = self.window.siblings(GW_HWNDNEXT).take_while(|it| !it.has_style(WS_GROUP));
        before.chain(after).filter_map(Self::plain).filter(move |it| it.kind == self.kind)
    }

    /// `alone` lets go of all others.
    fn select(self, index: usize, alone: bool) -> Result<bool> {
        if self.kind == Kind::ComboBox {
            self.set_open(false)?;
            self.ask(CB_SETCURSEL, index)?;
            return Ok(self.tell_app(CBN_SELENDOK) && self.tell_app(CBN_SELCHANGE));
        }
        if !self.selects_several() {
            self.ask(LB_SETCURSEL, index)?;
        } else {
            if alone {
                self.window.send(LB_SETSEL, 0, -1)?;
            }
            self.window.send(LB_SETSEL, 1, index.cast_signed())?;
        }
        Ok(!self.has(LBS_NOTIFY) || self.tell_app(LBN_SELCHANGE))
    }

    fn set_open(self, open: bool) -> Result<()> {
        self.ask(CB_SHOWDROPDOWN, open.into()).map(drop)
    }

    fn insert_text(self, text: &str) -> Result<()> {
        let units: Vec<_> = with_crlf(text).encode_utf16().chain([0]).collect();
        // SAFETY: the message reads up to the NUL.
        unsafe { self.window.send_buffer(EM_REPLACESEL, 1, units) }.map(drop)
    }

    fn set_number(self, number: f64) -> Result<()> {
        let place = number.round() as isize;
        self.window.send(TBM_SETPOS, 1, place)?;
        let message = if self.has(TBS_VERT.cast_signed()) { WM_VSCROLL } else { WM_HSCROLL };
        for notice in [TB_THUMBTRACK, TB_THUMBPOSITION, TB_ENDTRACK] {
            self.tell_parent(message, notice as u16, place as u16);
        }
        Ok(())
    }

    /// Only a thread that shares the app's input may move its focus.
    fn focus(self) -> bool {
        // SAFETY: plain values, and the threads are parted again.
        unsafe {
            let (ours, apps) = (GetCurrentThreadId(), self.window.thread());
            let is_attached = AttachThreadInput(ours, apps, true).as_bool();
            if is_attached {
                _ = SetFocus(Some(self.window.raw()));
                _ = AttachThreadInput(ours, apps, false);
            }
            is_attached
        }
    }

    fn tell_app(self, notice: u32) -> bool {
        // SAFETY: any handle may be asked about.
        let id = unsafe { GetDlgCtrlID(self.window.raw()) };
        self.tell_parent(WM_COMMAND, id as u16, notice as u16)
    }

    fn tell_parent(self, message: u32, low: u16, high: u16) -> bool {
        let (words, sender) = (usize::from(high) << 16 | usize::from(low), self.window.raw().0);
        self.window.parent().is_some_and(|it| it.post(message, words, sender as isize))
    }
}
