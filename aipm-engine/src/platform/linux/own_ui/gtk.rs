//! The part of GTK 3 that a dialog needs, loaded at run time by the process that shows it.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_uint, c_void};

use aipm_client::{Error, ErrorKind, Result};

/// An object that only the library looks into.
pub(super) type Widget = *mut c_void;

macro_rules! functions {
    ($(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Gtk {
            $(pub(super) $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        fn find_functions() -> Result<Gtk, libloading::Error> {
            // SAFETY: the signatures are those of the headers, and the library is never unloaded.
            unsafe {
                let library = Box::leak(Box::new(libloading::Library::new("libgtk-3.so.0")?));
                Ok(Gtk { $($name: *library.get(stringify!($name).as_bytes())?,)* })
            }
        }
    };
}

functions! {
    fn gtk_init_check(*mut c_int, *mut c_void) -> c_int;
    fn gtk_dialog_new() -> Widget;
    fn gtk_dialog_get_content_area(Widget) -> Widget;
    fn gtk_dialog_add_button(Widget, *const c_char, c_int) -> Widget;
    fn gtk_dialog_run(Widget) -> c_int;
    fn gtk_window_set_title(Widget, *const c_char);
    fn gtk_window_set_resizable(Widget, c_int);
    fn gtk_window_set_position(Widget, c_int);
    fn gtk_container_add(Widget, Widget);
    fn gtk_container_set_border_width(Widget, c_uint);
    fn gtk_box_set_spacing(Widget, c_int);
    fn gtk_label_new(*const c_char) -> Widget;
    fn gtk_label_set_text(Widget, *const c_char);
    fn gtk_label_set_line_wrap(Widget, c_int);
    fn gtk_label_set_line_wrap_mode(Widget, c_int);
    fn gtk_label_set_max_width_chars(Widget, c_int);
    fn gtk_label_set_xalign(Widget, f32);
    fn gtk_label_set_mnemonic_widget(Widget, Widget);
    fn gtk_entry_new() -> Widget;
    fn gtk_entry_set_text(Widget, *const c_char);
    fn gtk_entry_get_text(Widget) -> *const c_char;
    fn gtk_entry_set_visibility(Widget, c_int);
    fn gtk_check_button_new_with_label(*const c_char) -> Widget;
    fn gtk_toggle_button_get_active(Widget) -> c_int;
    fn gtk_widget_grab_focus(Widget);
    fn gtk_widget_show_all(Widget);
    fn gtk_widget_destroy(Widget);
}

impl Gtk {
    pub(super) fn load() -> Result<Self> {
        find_functions().map_err(|cause| {
            Error::new(ErrorKind::Unsupported, format!("aipm's window needs GTK 3: {cause}"))
                .with_next_action("Install it: the package is libgtk-3-0 or gtk3.")
        })
    }
}
