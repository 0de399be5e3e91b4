//! `launch_app`, with a shortcut in the user's Start menu.

#![allow(unsafe_code, reason = "the shortcut is made with the system's own calls")]

use std::path::{Path, PathBuf};
use std::{env, fs};

use e2e::{Desktop, Value, assert_says, is_running, json, until};
use windows::Win32::Foundation::HWND;
use windows::Win32::System::Com::*;
use windows::Win32::UI::Shell::*;
use windows::Win32::UI::WindowsAndMessaging::GetShellWindow;
use windows::core::{HSTRING, Interface};

use crate::provider::StandIn;
use crate::scene::Scene;

/// The Start menu is the real one, so the shortcut goes when the test ends.
pub(crate) struct Shortcut(PathBuf);

impl Shortcut {
    pub(crate) fn new(name: &str, program: &str, arguments: &str) -> Self {
        Self::to(name, &system_program(program), arguments)
    }

    fn to(name: &str, program: &Path, arguments: &str) -> Self {
        // SAFETY: each call takes plain values.
        unsafe {
            CoInitializeEx(None, COINIT_MULTITHREADED).unwrap();
            let menu = SHGetKnownFolderPath(&FOLDERID_Programs, KF_FLAG_CREATE, None).unwrap();
            let path = Path::new(&menu.to_string().unwrap()).join(name).with_extension("lnk");
            let link: IShellLinkW = CoCreateInstance(&ShellLink, None, CLSCTX_ALL).unwrap();
            link.SetPath(&HSTRING::from(program)).unwrap();
            link.SetArguments(&HSTRING::from(arguments)).unwrap();
            link.cast::<IPersistFile>().unwrap().Save(&HSTRING::from(&*path), true).unwrap();
            Self(path)
        }
    }
}

fn system_program(name: &str) -> PathBuf {
    Path::new(&env::var("SYSTEMROOT").unwrap()).join("system32").join(name)
}

impl Drop for Shortcut {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// The user could make the shortcut run anything, so it is allowed by itself.
fn allow_entry(scene: &Scene, launch: &Value) {
    scene.allow_named(["notepad"]);
    let refusal = scene.aipm.fail("launch_app", launch.clone());
    let entry = refusal["next_action"].as_str().unwrap().split(['\'', '"']).nth(1).unwrap();
    scene.allow_named(["notepad", entry]);
}

/// The sandbox keeps its programs in such a job, as the MCP SDK for Python does.
#[test]
fn an_app_outlives_a_client_that_ends_its_whole_job() {
    let mut desktop = Desktop::windows();
    desktop.unset("WINDIR");
    let scene = Scene::on(desktop);
    let _editor = Shortcut::new("E2E Editor", "notepad.exe", r"%windir%\win.ini");
    let launch = json!({"app": "e2e editor"});
    allow_entry(&scene, &launch);
    // SAFETY: it takes nothing.
    if unsafe { GetShellWindow() }.is_invalid() {
        let launched = scene.aipm.call("launch_app", launch.clone());
        assert_says(&launched["note"], "may be ended when your MCP client exits");
        let close = json!({"hwnd": launched["window"]["hwnd"], "action": "close"});
        scene.aipm.call("manage_window", close);
    }
    let _shell = stand_in_shell();
    let launched = scene.aipm.call("launch_app", launch);
    let window = &launched["window"];
    assert!(launched["note"].is_null(), "{launched}");
    scene.window("win.ini - Notepad");
    drop(scene);

    let scene = Scene::new();
    scene.allow_named(["notepad"]);
    let hwnd = &window["hwnd"];
    assert_says(&scene.aipm.call("read_window", json!({"hwnd": hwnd}))["text"], "[");
    scene.aipm.call("manage_window", json!({"hwnd": hwnd, "action": "close"}));
    until("the editor to end", || !is_running(window["pid"].as_u64().unwrap() as u32));
}

/// Wine has no Explorer that draws the desktop, so this process takes its place.
fn stand_in_shell() -> StandIn {
    #[link(name = "user32", kind = "raw-dylib")]
    unsafe extern "system" {
        fn SetShellWindow(window: HWND) -> i32;
    }
    let shell = StandIn::open("Progman", "");
    // SAFETY: any handle may be given. It changes nothing where there is a shell.
    unsafe { SetShellWindow(HWND(shell.0 as _)) };
    shell
}

#[test]
fn an_editor_is_started_on_a_file_and_closed_with_a_question() {
    let scene = Scene::new();
    let _editor = Shortcut::new("E2E Editor", "notepad.exe", "");
    let file = scene.write("home/my notes & %PATH%.txt", "old");
    let launch = json!({"app": "e2e editor", "open": file});
    allow_entry(&scene, &launch);
    let program = scene.write("home/run.bat", "");
    let running = scene.aipm.fail("launch_app", json!({"app": "e2e editor", "open": program}));
    assert_eq!(running["code"], "action_denied");

    let window = scene.aipm.call("launch_app", launch)["window"].take();
    let (hwnd, pid) = (&window["hwnd"], window["pid"].as_u64().unwrap() as u32);
    assert_eq!(*hwnd, scene.window("my notes & %PATH%.txt - Notepad"), "{window}");
    // The app outlives the server that started it.
    assert!(scene.aipm.close().success());
    let aipm = scene.desktop.aipm();
    aipm.call("ui_act", json!({"hwnd": hwnd, "intent": "type", "role": "Edit", "text": "a\nb"}));
    let closing = aipm.call("manage_window", json!({"hwnd": hwnd, "action": "close"}));
    assert_eq!(closing["closed"], false, "{closing}");
    let question = &closing["observed"]["windows_opened"][0];
    let answer =
        if question["outline"].as_str().unwrap().contains("'Yes'") { "Yes" } else { "Save" };
    aipm.call("ui_invoke", json!({"hwnd": question["hwnd"], "name_contains": answer}));
    until("the editor to end", || !is_running(pid));
    assert_eq!(fs::read_to_string(file).unwrap(), "a\r\nb");
}

#[test]
fn a_console_program_is_no_app() {
    let scene = Scene::new();
    let _shell = Shortcut::new("E2E Shell", "cmd.exe", "/k");
    scene.allow_named(["cmd"]);
    assert_eq!(scene.aipm.fail("launch_app", json!({"app": "E2E Shell"}))["code"], "app_not_found");
}

/// No product is installed: the one entry of the registry that leads to its program stands in.
#[test]
fn a_shortcut_of_windows_installer_leads_to_its_program() {
    // The same id for the product and its part, as a shortcut and as the registry spell it.
    let (in_shortcut, in_registry) = (format!("{:!<20}", "$"), format!("{:0<32}", "1"));
    let installer = r"HKLM\Software\Microsoft\Windows\CurrentVersion\Installer";
    let key = format!(r"{installer}\UserData\S-1-5-18\Components\{in_registry}");
    let (scene, program) = (Scene::new(), system_program("notepad.exe").display().to_string());
    let reg = |words: &[&str]| {
        assert!(scene.command("reg").args(words).arg("/f").output().unwrap().status.success());
    };
    reg(&["add", &key, "/v", &in_registry, "/d", &program]);
    let target =
        format!("::{{9db1186e-40df-11d1-aa8c-00c04fb67863}}:{in_shortcut}Main>{in_shortcut}::");
    let _sheets = Shortcut::to("E2E Sheets", target.as_ref(), "");
    scene.allow_named(["notepad"]);
    let refusal = scene.aipm.fail("launch_app", json!({"app": "E2E Sheets"}));
    reg(&["delete", &key]);
    assert_eq!(refusal["command"][0], program, "{refusal}");
}
