//! aipm's window as a GTK dialog, which is accessible and works on X11 and Wayland alike.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int};
use std::ptr::null_mut;

use aipm_client::Result;

use super::gtk::{Gtk, Widget};
use crate::platform::linux::errors::no_desktop;
use crate::platform::{Control, Dialog, Dialogs, OpenDialog, Os, Pressed};

const CENTER: c_int = 1;
const WRAP_WORDS_OR_CHARACTERS: c_int = 2;

/// Every widget here lives as long as `window`, and the pointers keep it on its thread.
struct GtkDialog {
    gtk: Gtk,
    window: Widget,
    status: Widget,
    fields: Vec<Widget>,
    checks: Vec<Widget>,
    buttons: Vec<&'static str>,
}

impl Dialogs for Os {
    fn open_dialog(dialog: &Dialog) -> Result<impl OpenDialog> {
        let gtk = Gtk::load()?;
        // SAFETY: GTK takes null for "no arguments".
        if unsafe { (gtk.gtk_init_check)(null_mut(), null_mut()) } == 0 {
            return Err(no_desktop("there is no display to open a window on"));
        }
        // SAFETY: GTK is initialised on this thread.
        let window = unsafe { (gtk.gtk_dialog_new)() };
        let (fields, checks, buttons) = (Vec::new(), Vec::new(), dialog.buttons.clone());
        let mut open = GtkDialog { gtk, window, status: null_mut(), fields, checks, buttons };
        dialog.controls.iter().for_each(|control| open.add_control(control));
        open.status = open.add_label("");
        open.show(&dialog.title);
        Ok(open)
    }
}

impl GtkDialog {
    fn add_control(&mut self, control: &Control) {
        match control {
            Control::Text(text) => _ = self.add_label(text),
            Control::Field { label } => self.fields.push(self.add_entry(label)),
            Control::Password { label, text } => {
                let entry = self.add_entry(label);
                // SAFETY: it is an entry, and GTK copies the text.
                unsafe {
                    (self.gtk.gtk_entry_set_visibility)(entry, 0);
                    (self.gtk.gtk_entry_set_text)(entry, c_string(text).as_ptr());
                }
            }
            Control::CheckBox { label } => {
                let new = self.gtk.gtk_check_button_new_with_label;
                // SAFETY: GTK copies the text.
                self.checks.push(self.add(unsafe { new(c_string(label).as_ptr()) }));
            }
        }
    }

    fn add_label(&self, text: &str) -> Widget {
        let gtk = &self.gtk;
        // SAFETY: the calls are on the new label, and GTK copies the text.
        unsafe {
            let label = (gtk.gtk_label_new)(c_string(text).as_ptr());
            (gtk.gtk_label_set_line_wrap)(label, 1);
            (gtk.gtk_label_set_line_wrap_mode)(label, WRAP_WORDS_OR_CHARACTERS);
            (gtk.gtk_label_set_max_width_chars)(label, 60);
            (gtk.gtk_label_set_xalign)(label, 0.0);
            self.add(label)
        }
    }

    fn add_entry(&self, label: &str) -> Widget {
        let label = self.add_label(label);
        // SAFETY: both widgets are in the window.
        unsafe {
            let entry = self.add((self.gtk.gtk_entry_new)());
            // This is what gives the entry its name in a screen reader.
            (self.gtk.gtk_label_set_mnemonic_widget)(label, entry);
            entry
        }
    }

    fn add(&self, widget: Widget) -> Widget {
        let gtk = &self.gtk;
        // SAFETY: the widget is new, and the window takes it over.
        unsafe { (gtk.gtk_container_add)((gtk.gtk_dialog_get_content_area)(self.window), widget) };
        widget
    }

    fn show(&self, title: &str) {
        let (gtk, window) = (&self.gtk, self.window);
        // SAFETY: the window is a dialog, whose content area is a box, and GTK copies the texts.
        unsafe {
            (gtk.gtk_window_set_title)(window, c_string(title).as_ptr());
            (gtk.gtk_window_set_resizable)(window, 0);
            (gtk.gtk_window_set_position)(window, CENTER);
            (gtk.gtk_container_set_border_width)(window, 12);
            (gtk.gtk_box_set_spacing)((gtk.gtk_dialog_get_content_area)(window), 8);
            for (label, response) in self.buttons.iter().zip(0..) {
                let button =
                    (gtk.gtk_dialog_add_button)(window, c_string(label).as_ptr(), response);
                (gtk.gtk_widget_grab_focus)(button);
            }
            (gtk.gtk_widget_show_all)(window);
        }
    }
}

impl OpenDialog for GtkDialog {
    fn next_press(&mut self) -> Option<Pressed> {
        let gtk = &self.gtk;
        // SAFETY: closing a running dialog does not destroy it. An entry's text is copied at once.
        unsafe {
            let response = usize::try_from((gtk.gtk_dialog_run)(self.window)).ok()?;
            let text =
                |&it: &Widget| CStr::from_ptr((gtk.gtk_entry_get_text)(it)).to_string_lossy();
            let is_on = |&it: &Widget| (gtk.gtk_toggle_button_get_active)(it) != 0;
            Some(Pressed {
                button: self.buttons.get(response)?,
                fields: self.fields.iter().map(|it| text(it).into_owned()).collect(),
                checks: self.checks.iter().map(is_on).collect(),
            })
        }
    }

    fn say(&mut self, text: &str) {
        // SAFETY: it is a label, and GTK copies the text.
        unsafe { (self.gtk.gtk_label_set_text)(self.status, c_string(text).as_ptr()) };
    }
}

impl Drop for GtkDialog {
    fn drop(&mut self) {
        // SAFETY: no widget is used after this.
        unsafe { (self.gtk.gtk_widget_destroy)(self.window) };
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}
