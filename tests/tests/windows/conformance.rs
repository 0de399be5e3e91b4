//! The same form as on Linux, in Windows' own controls and in Qt. Each outcome is checked in the
//! app, and each place against where another program's click lands.

#![allow(unsafe_code, reason = "the other program is this one")]

#[path = "../shared/form_checks.rs"]
mod checks;

use e2e::{Value, json};
use windows::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows::Win32::UI::Input::KeyboardAndMouse::{
    MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP, mouse_event,
};
use windows::Win32::UI::WindowsAndMessaging::SetCursorPos;
use windows::core::{s, w};

use crate::scene::{App, Scene, reports};

#[test]
fn classic_controls() {
    let form = Form::begun("controls/classic.py", &[], &[]);
    form.fields_take_text("Zoë 🙂 b");
    form.an_option_is_selected();
    form.a_slider_moves();
    form.conforms();
}

#[test]
fn qt6() {
    let form = Form::begun("controls/qt.py", &["PySide6"], &["Order", "21 kg"]);
    if is_wine() {
        form.what_needs_a_pattern_is_not_claimed();
    } else {
        assert_eq!(form.element("Agree")["role"], "CheckBox");
        form.fields_take_text("Zoë 🙂 b");
        form.an_option_is_selected();
        form.a_slider_moves();
    }
    form.a_menu_item_runs(false);
    form.conforms();
}

/// Asks the system. Were our own answer to choose the checks, losing the patterns would pass on Windows.
fn is_wine() -> bool {
    // SAFETY: both names are constants that end in a zero, and `ntdll` is never unloaded.
    unsafe {
        GetProcAddress(GetModuleHandleW(w!("ntdll.dll")).unwrap(), s!("wine_get_version")).is_some()
    }
}

struct Form {
    app: App,
    scene: Scene,
}

impl Form {
    /// `more` names the controls that not every form has.
    fn begun(script: &str, options: &[&str], more: &[&str]) -> Self {
        let scene = Scene::new();
        let mut form = Self { app: scene.script(script, options, "Controls"), scene };
        form.scene.allow_named(["python"]);
        form.scene.focus(&form.app);
        form.scene.shows(&form.app, "Plum");
        form.places_are_where_clicks_land(more);
        form.scene.click(&form.app, "Begin");
        form.says("Begin", Value::Null);
        form
    }

    fn conforms(self) {
        self.marks_change();
        self.a_row_is_selected_and_stays_so();
        self.quick_real_clicks_stay_single();
        self.a_modal_dialog_is_answered(false);
        assert_eq!(reports(&self.app, "double"), [Value::Null; 0]);
    }

    /// Wine's UI Automation has no patterns, so it tells no value and takes no action.
    fn what_needs_a_pattern_is_not_claimed(&self) {
        // Copying it back proves this one.
        self.scene.fill(&self.app, "Name", "Zoë 日 b");
        self.says("Name", "Zoë 日 b");
        let typing = json!({"intent": "type", "name_contains": "Password", "text": "hunter2"});
        self.scene.refused("escrita_nao_verificavel", "ui_act", &self.app, typing);
        self.says("Password", "hunter2");
        assert_eq!(self.element("Password")["states"], json!(["focused", "password"]));
        let read = self.call("read_window", json!({}));
        assert!(read["truncated"] == true && !read.to_string().contains("hunter"), "{read}");
        let invoke = json!({"name_contains": "Bold"});
        self.scene.refused("elemento_nao_suporta_invoke", "ui_invoke", &self.app, invoke);
    }

    fn click_at(&mut self, x: i64, y: i64) {
        // SAFETY: plain values.
        unsafe {
            SetCursorPos(x as i32, y as i32).unwrap();
            mouse_event(MOUSEEVENTF_LEFTDOWN | MOUSEEVENTF_LEFTUP, 0, 0, 0, 0);
        }
    }
}
