//! Reads the controls that come with Windows, through window messages.

use std::ops::Range;

use aipm_client::{Rect, Result};
use windows::Win32::Foundation::RECT;
use windows::Win32::System::SystemServices::*;
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::toolkits::{Toolkit, forms_base_class};
use crate::model::{Element, NodeId, Presence, Role};
use crate::platform::NumberRange;
use crate::platform::win32::desktop::window_handle::{Handle, rect};
use crate::platform::win32::text::{read_text, until_nul};

const TBM_GETPOS: u32 = WM_USER;
/// An item's message does not say how large the buffer is, and the item may have grown.
const SPARE_UNITS: usize = 32_768;
const MAX_TEXT_UNITS: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Button,
    /// With the number of states that it goes through by itself, which is 0 if its app sets them.
    CheckBox(isize),
    RadioButton {
        is_automatic: bool,
    },
    GroupBox,
    Label,
    Picture,
    Edit,
    ComboBox,
    ListBox,
    Slider,
    ProgressBar,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Control {
    pub(super) window: Handle,
    pub(super) kind: Kind,
}

impl Control {
    /// One of Windows' own classes. A class that is built on one may have better names of its own.
    pub(super) fn plain(window: Handle) -> Option<Self> {
        Some(Self { window, kind: kind(&window.class(), window.style())? })
    }

    /// Also one whose class is built on one of those, or that edits text as they do.
    pub(super) fn any(window: Handle) -> Result<Option<Self>> {
        // SAFETY: it writes only to the buffer.
        let base = read_text(256, |buffer| unsafe { RealGetWindowClassW(window.raw(), buffer) });
        if let Some(kind) = kind(forms_base_class(&base).unwrap_or(&base), window.style()) {
            return Ok(Some(Self { window, kind }));
        }
        let is_edit = window.has_style(WS_CHILD)
            && window.send(WM_GETDLGCODE, 0, 0)? & DLGC_HASSETSEL as isize != 0;
        Ok(is_edit.then_some(Self { window, kind: Kind::Edit }))
    }

    pub(super) fn is_button(self) -> bool {
        matches!(self.kind, Kind::Button | Kind::CheckBox(_) | Kind::RadioButton { .. })
    }

    pub(super) fn toolkit(self) -> Toolkit {
        Toolkit::of("", &self.window.class())
    }

    pub(super) fn has(self, style: i32) -> bool {
        self.window.style() & style.cast_unsigned() != 0
    }

    pub(super) fn ask(self, message: u32, about: usize) -> Result<isize> {
        self.window.send(message, about, 0)
    }

    pub(super) fn is_password(self) -> Result<bool> {
        Ok(self.kind == Kind::Edit
            && (self.has(ES_PASSWORD) || self.ask(EM_GETPASSWORDCHAR, 0)? != 0))
    }

    pub(super) fn element(self, node: NodeId) -> Result<Element> {
        let role = match self.kind {
            Kind::Button => Role::Button,
            Kind::CheckBox(_) if self.has(BS_PUSHLIKE) => Role::Button,
            Kind::CheckBox(_) => Role::CheckBox,
            Kind::RadioButton { .. } => Role::RadioButton,
            // It holds nothing, and is only drawn around its siblings.
            Kind::GroupBox | Kind::Label => Role::Text,
            Kind::Picture => Role::Image,
            Kind::Edit => Role::Edit,
            Kind::ComboBox => Role::ComboBox,
            Kind::ListBox => Role::List,
            Kind::Slider => Role::Slider,
            Kind::ProgressBar => Role::ProgressBar,
        };
        let mut element = Element::new(node, role, self.name()?);
        let Element { states, traits, .. } = &mut element;
        states.disabled = role.is_control() && !self.is_enabled();
        states.focused = role.is_control() && self.window.has_focus();
        match self.kind {
            Kind::Button => traits.has_action = true,
            Kind::CheckBox(_) | Kind::RadioButton { .. } => {
                let mark = self.ask(BM_GETCHECK, 0)?;
                (states.checked, states.mixed) = (mark == 1, mark == 2);
                (traits.has_action, traits.checkable) = (true, true);
                traits.toggles = role == Role::Button;
            }
            Kind::Edit => {
                (states.password, states.read_only) = (self.is_password()?, self.has(ES_READONLY));
                traits.has_text = true;
                traits.takes_text = !self.toolkit().takes_text_on_leaving();
                (traits.editable, traits.multiline) = (!states.read_only, self.has(ES_MULTILINE));
            }
            Kind::ComboBox => (states.expanded, traits.expandable) = (self.is_open()?, true),
            Kind::Slider | Kind::ProgressBar => traits.has_number = true,
            _ => {}
        }
        if !self.is_in_view() {
            element.presence = Presence::Offscreen;
        }
        Ok(element)
    }

    /// A top-level window is disabled by its modal dialog, which is told in another way.
    fn is_enabled(self) -> bool {
        self.window.path().all(|it| it.is_enabled() || !it.has_style(WS_CHILD))
    }

    fn is_in_view(self) -> bool {
        let overlap = |a: i32, a_length, b: i32, b_length| {
            a < b.saturating_add_unsigned(b_length) && b < a.saturating_add_unsigned(a_length)
        };
        self.window.bounds().is_some_and(|own| {
            self.window.path().skip(1).map(Handle::content).all(|holder| {
                holder.is_some_and(|it| {
                    overlap(own.x, own.w, it.x, it.w) && overlap(own.y, own.h, it.y, it.h)
                })
            })
        })
    }

    /// A field's window text is its value, so it is named after the label that comes before it.
    fn name(self) -> Result<String> {
        match self.kind {
            Kind::Picture => Ok(String::new()),
            Kind::Label if self.has(SS_NOPREFIX.0.cast_signed()) => self.window_text(),
            Kind::Button
            | Kind::CheckBox(_)
            | Kind::RadioButton { .. }
            | Kind::GroupBox
            | Kind::Label => Ok(without_mnemonic(&self.window_text()?)),
            _ => {
                let whole = self.window.parent().and_then(Self::plain);
                let whole = whole.filter(|it| it.kind == Kind::ComboBox).unwrap_or(self);
                let before = whole.window.siblings(GW_HWNDPREV).find(|it| it.has_style(WS_VISIBLE));
                let is_label = |it: &Self| matches!(it.kind, Kind::Label | Kind::GroupBox);
                let label = before.map(Self::any).transpose()?.flatten().filter(is_label);
                label.map_or(Ok(String::new()), Self::name)
            }
        }
    }

    /// A password gives a mask of its length, so that it never enters this process.
    pub(super) fn text(self) -> Result<String> {
        match self.is_password()? {
            true => Ok("*".repeat(self.text_units()?)),
            false => self.window_text(),
        }
    }

    fn text_units(self) -> Result<usize> {
        Ok(usize::try_from(self.ask(WM_GETTEXTLENGTH, 0)?).unwrap_or(0).min(MAX_TEXT_UNITS))
    }

    fn window_text(self) -> Result<String> {
        let size = self.text_units()? + 1;
        // SAFETY: the message is told the buffer's size.
        let buffer = unsafe { self.window.send_buffer(WM_GETTEXT, size, vec![0_u16; size]) }?;
        Ok(until_nul(&buffer))
    }

    /// In characters, where the text has one line.
    pub(super) fn selected_text(self) -> Result<Option<Range<usize>>> {
        if self.kind != Kind::Edit || self.has(ES_MULTILINE) {
            return Ok(None);
        }
        let (ends, text) = (self.ask(EM_GETSEL, 0)?.cast_unsigned(), self.text()?);
        let chars = |units| char::decode_utf16(text.encode_utf16().take(units)).count();
        Ok(Some(chars(ends & 0xffff)..chars(ends >> 16 & 0xffff)))
    }

    pub(super) fn number(self) -> Result<Option<f64>> {
        Ok(match self.kind {
            Kind::Slider => Some(self.ask_number(TBM_GETPOS, 0)?),
            Kind::ProgressBar if !self.has(PBS_MARQUEE.cast_signed()) => {
                Some(self.ask_number(PBM_GETPOS, 0)?)
            }
            _ => None,
        })
    }

    pub(super) fn number_range(self) -> Result<Option<NumberRange>> {
        let (low, high) = match self.kind {
            Kind::Slider => ((TBM_GETRANGEMIN, 0), (TBM_GETRANGEMAX, 0)),
            Kind::ProgressBar => ((PBM_GETRANGE, 1), (PBM_GETRANGE, 0)),
            _ => return Ok(None),
        };
        Ok(Some(self.ask_number(low.0, low.1)?..=self.ask_number(high.0, high.1)?))
    }

    fn ask_number(self, message: u32, about: usize) -> Result<f64> {
        Ok(f64::from(self.ask(message, about)? as i32))
    }

    /// Of a list box's message and a combo box's, the one that fits.
    pub(super) fn either<T>(self, of_list: T, of_combo_box: T) -> T {
        if self.kind == Kind::ListBox { of_list } else { of_combo_box }
    }

    pub(super) fn is_open(self) -> Result<bool> {
        Ok(self.kind == Kind::ListBox
            || self.window.style() & 3 == CBS_SIMPLE.cast_unsigned()
            || self.ask(CB_GETDROPPEDSTATE, 0)? != 0)
    }

    pub(super) fn selects_several(self) -> bool {
        self.kind == Kind::ListBox && self.has(LBS_MULTIPLESEL | LBS_EXTENDEDSEL)
    }

    pub(super) fn item_count(self) -> Result<usize> {
        Ok(self.ask(self.either(LB_GETCOUNT, CB_GETCOUNT), 0)?.try_into().unwrap_or(0))
    }

    pub(super) fn first_item_in_view(self) -> Result<usize> {
        Ok(self.ask(self.either(LB_GETTOPINDEX, CB_GETTOPINDEX), 0)?.try_into().unwrap_or(0))
    }

    pub(super) fn item(self, index: usize, node: NodeId) -> Result<Option<Element>> {
        let length = self.ask(self.either(LB_GETTEXTLEN, CB_GETLBTEXTLEN), index)?;
        let Some(length) = usize::try_from(length).ok().filter(|&it| it < MAX_TEXT_UNITS) else {
            return Ok(None);
        };
        let (message, buffer) =
            (self.either(LB_GETTEXT, CB_GETLBTEXT), vec![0; length + SPARE_UNITS]);
        // SAFETY: the buffer holds the item, and far more than any list shows of one.
        let text = unsafe { self.window.send_buffer::<u16>(message, index, buffer) }?;
        let mut item = Element::new(node, Role::ListItem, until_nul(&text));
        item.states.disabled = !self.is_enabled();
        item.states.selected = match self.kind {
            Kind::ListBox => self.ask(LB_GETSEL, index)? > 0,
            _ => self.ask(CB_GETCURSEL, 0)? == index.cast_signed(),
        };
        item.traits.selectable = self.kind != Kind::ListBox || !self.has(LBS_NOSEL);
        item.traits.has_action = self.kind == Kind::ComboBox;
        let view = self.list_window()?.and_then(Handle::content);
        if !self.item_rect(index)?.zip(view).is_some_and(|(own, it)| it.contains(own.center())) {
            item.presence = Presence::Offscreen;
        }
        Ok(Some(item))
    }

    /// The window that shows the items, if any does.
    pub(super) fn list_window(self) -> Result<Option<Handle>> {
        if self.kind == Kind::ListBox {
            return Ok(Some(self.window));
        } else if !self.is_open()? {
            return Ok(None);
        }
        let mut parts =
            COMBOBOXINFO { cbSize: size_of::<COMBOBOXINFO>() as u32, ..Default::default() };
        // SAFETY: it writes only to `parts`, whose size it is told.
        _ = unsafe { GetComboBoxInfo(self.window.raw(), &mut parts) };
        Ok(Handle::new(parts.hwndList))
    }

    pub(super) fn item_rect(self, index: usize) -> Result<Option<Rect>> {
        let Some(list) = self.list_window()? else { return Ok(None) };
        // SAFETY: the message writes one rectangle.
        let edges = unsafe { list.send_buffer(LB_GETITEMRECT, index, vec![RECT::default()]) }?;
        let (Some(item), Some(view)) = (rect(edges[0]), list.content()) else { return Ok(None) };
        // An app that Windows scales counts in larger units than pixels.
        let scale = list.pixels_per_unit();
        let place = |units: i32| (f64::from(units) * scale).round() as i32;
        let length = |units: u32| (f64::from(units) * scale).round() as u32;
        let (x, y) = (view.x.saturating_add(place(item.x)), view.y.saturating_add(place(item.y)));
        Ok(Some(Rect { x, y, w: length(item.w), h: length(item.h) }))
    }
}

/// `None` also for one that its app draws, of which messages tell too little.
fn kind(class: &str, style: u32) -> Option<Kind> {
    let has = |bits: i32| style & bits.cast_unsigned() != 0;
    Some(match &*class.to_ascii_lowercase() {
        "button" => match style.cast_signed() & BS_TYPEMASK {
            BS_CHECKBOX | BS_3STATE => Kind::CheckBox(0),
            BS_AUTOCHECKBOX => Kind::CheckBox(2),
            BS_AUTO3STATE => Kind::CheckBox(3),
            BS_RADIOBUTTON => Kind::RadioButton { is_automatic: false },
            BS_AUTORADIOBUTTON => Kind::RadioButton { is_automatic: true },
            BS_GROUPBOX => Kind::GroupBox,
            _ => Kind::Button,
        },
        "static" => match STATIC_STYLES(style & SS_TYPEMASK.0) {
            SS_ICON | SS_BITMAP | SS_ENHMETAFILE => Kind::Picture,
            _ => Kind::Label,
        },
        "edit" => Kind::Edit,
        "combobox" if has(CBS_HASSTRINGS) || !has(CBS_OWNERDRAWFIXED | CBS_OWNERDRAWVARIABLE) => {
            Kind::ComboBox
        }
        "listbox" if has(LBS_HASSTRINGS) || !has(LBS_OWNERDRAWFIXED | LBS_OWNERDRAWVARIABLE) => {
            Kind::ListBox
        }
        "msctls_trackbar32" => Kind::Slider,
        "msctls_progress32" => Kind::ProgressBar,
        _ => return None,
    })
}

/// `&` underlines the next letter, and `&&` shows as one.
fn without_mnemonic(text: &str) -> String {
    Vec::from_iter(text.split("&&").map(|piece| piece.replace('&', ""))).join("&").replace('\r', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_what_the_button_shows() {
        assert_eq!(without_mnemonic("Save && &Close"), "Save & Close");
    }

    #[test]
    fn a_list_that_keeps_no_text_is_left_to_automation() {
        let drawn = LBS_OWNERDRAWFIXED.cast_unsigned();
        assert_eq!(kind("ListBox", drawn), None);
        assert_eq!(kind("ListBox", drawn | LBS_HASSTRINGS.cast_unsigned()), Some(Kind::ListBox));
    }
}
