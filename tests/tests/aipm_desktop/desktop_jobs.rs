//! One real job each in Calc, Writer, Thunar and KeePassXC, checked outside the app.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use e2e::{eventually, json, until};

use crate::scene::Scene;

/// A flat OpenDocument file.
pub(crate) fn document(kind: &str, body: &str) -> String {
    let spaces = ["office", "table", "text"]
        .map(|it| format!(r#"xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0""#));
    format!(
        r#"<?xml version="1.0"?><office:document {} office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"#,
        spaces.join(" ")
    )
}

#[test]
fn a_sheet_is_read_and_added_to_in_calc() {
    let scene = Scene::x11();
    let cell = |text| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    let rows = [["item", "colour"], ["apple", "green"], ["plum", "blue"]]
        .map(|row| format!("<table:table-row>{}</table:table-row>", row.map(cell).concat()));
    let table = format!("<table:table>{}</table:table>", rows.concat());
    let file = scene.write("fruit.fods", document("spreadsheet", &table));
    let calc = scene.office(file.to_str().unwrap(), "fruit");
    scene.allow_named(["soffice.bin"]);

    let read = scene.shows(&calc, "item\tcolour\napple\tgreen\nplum\tblue\n");
    assert!(read["next_action"].as_str().unwrap().contains("rows in view"));
    let plum = scene.element(&calc, "plum");
    assert_eq!((&plum["name"], &plum["value"]), (&json!("A3"), &json!("plum")));
    assert_eq!(scene.element(&calc, "A3")["element_index"], plum["element_index"]);
    assert_eq!(scene.call("ui_find", &calc, json!({"role": "MenuBar"}))["total"], 1);

    scene.click(&calc, "A4");
    scene.call("ui_send_keys", &calc, json!({"text": "quince", "key": "enter"}));
    scene.shows(&calc, "blue\nquince");
    scene.call("ui_send_keys", &calc, json!({"key": "ctrl+s"}));
    until("the saved sheet", || fs::read_to_string(&file).is_ok_and(|it| it.contains("quince")));
}

#[test]
fn a_letter_is_read_and_added_to_in_writer() {
    let scene = Scene::x11();
    let file = scene.write(
        "letter.fodt",
        document("text", "<text:p>Dear Zoë,</text:p><text:p>Thank you.</text:p>"),
    );
    let writer = scene.office(file.to_str().unwrap(), "letter");
    scene.allow_named(["soffice.bin"]);
    scene.shows(&writer, "Dear Zoë,\nThank you.");
    scene.element(&writer, "Thank you");

    scene.call("ui_send_keys", &writer, json!({"key": "ctrl+end"}));
    scene.call("ui_send_keys", &writer, json!({"text": " See you soon."}));
    scene.call("ui_send_keys", &writer, json!({"key": "ctrl+s"}));
    until("the saved letter", || {
        fs::read_to_string(&file).is_ok_and(|it| it.contains("See you soon."))
    });
}

#[test]
fn a_folder_is_listed_and_a_new_one_made_in_thunar() {
    let scene = Scene::x11();
    let folder = scene.write("papers/lease.txt", "").with_file_name("");
    let thunar = scene.thunar(&folder);
    scene.allow(&[&thunar]);
    let as_icons = scene.call("ui_find", &thunar, json!({"name_contains": "lease"}));
    assert!(
        as_icons["note"].as_str().unwrap().contains("exposes none of its contents"),
        "{as_icons}"
    );

    assert!(as_icons["note"].as_str().unwrap().contains("fills its menus only when they open"));

    scene.click(&thunar, "View");
    scene.shows(&thunar, "List View");
    scene.click(&thunar, "List View");
    assert!(scene.shows(&thunar, "lease.txt\t0 bytes")["note"].is_null());
    scene.call("ui_send_keys", &thunar, json!({"key": "ctrl+shift+n"}));
    let hwnd = scene.window("Create New Folder");
    scene
        .aipm
        .call("ui_act", json!({"hwnd": hwnd, "intent": "type", "role": "Edit", "text": "taxes"}));
    scene.aipm.call("ui_act", json!({"hwnd": hwnd, "intent": "click", "name_contains": "Create"}));
    until("the new folder", || folder.join("taxes").is_dir());
}

/// Root may look at any process, so it runs the test again as another user, from copies.
pub(crate) fn ran_as_an_ordinary_user() -> bool {
    const NOBODY: u32 = 65534;
    if !rustix::process::geteuid().is_root() {
        return false;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    for (program, name) in
        [(env::current_exe().unwrap(), "test"), (e2e::binary("aipm-mcp"), "aipm-mcp")]
    {
        // By another process, so that no child of this one inherits a file that is being written.
        assert!(
            Command::new("cp")
                .arg(program)
                .arg(folder.path().join(name))
                .status()
                .unwrap()
                .success()
        );
    }
    let mut again = Command::new(folder.path().join("test"));
    again.args(["--exact", std::thread::current().name().unwrap()]).current_dir(folder.path());
    again.env_clear().env("PATH", "/usr/bin:/bin").env("E2E_BIN_DIR", folder.path());
    let output = again.uid(NOBODY).gid(NOBODY).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    true
}

#[test]
fn keepassxc_is_hidden_then_read_without_its_passwords_and_never_acted_in() {
    if ran_as_an_ordinary_user() {
        return;
    }
    let scene = Scene::x11();
    scene.write("vault.key", "the key to the test's vault");
    scene.run(&[
        "keepassxc-cli",
        "db-create",
        "--set-key-file",
        "vault.key",
        "-t",
        "100",
        "vault.kdbx",
    ]);
    let add =
        "echo canary | keepassxc-cli add --no-password -k vault.key -u zoe -p vault.kdbx Bank";
    scene.run(&["sh", "-c", add]);
    let vault = scene.keepassxc(&["--keyfile", "vault.key", "vault.kdbx"]);
    let listed = scene.aipm.call("list_windows", json!({}));
    assert_eq!(listed["windows"], json!([]));
    assert_eq!(listed["note"], "Password managers are left out.");
    scene.refused("app_hidden", "read_window", &vault, json!({}));
    let found = scene.aipm.call("check_process", json!({"name_contains": "keepassxc"}));
    assert_eq!(json!([found["running"], found["note"]]), json!([false, listed["note"]]));

    scene.write("aipm/hidden.cfg", "unhide = keepassxc");
    let vault = scene.answering(vault, "KeePassXC");
    let hwnd = vault.window.to_string();
    eventually("the open vault", || {
        scene.run(&["xdotool", "windowactivate", "--sync", &hwnd, "key", "Return"]);
        scene.text(&vault).contains("Bank\tzoe").then_some(())
    });
    for (tool, arguments) in [
        ("read_window", json!({})),
        ("get_ui_tree", json!({"depth": 30, "max_nodes": 1000})),
        ("ui_find", json!({"limit": 200})),
    ] {
        let reply = scene.call(tool, &vault, arguments).to_string();
        assert!(reply.contains("Bank") && !reply.contains("canary"), "{reply}");
    }

    scene.allow_named(["keepassxc"]);
    let refusal =
        scene.refused("action_denied", "ui_invoke", &vault, json!({"name_contains": "Bank"}));
    assert!(refusal["message"].as_str().unwrap().contains("keeps its executable"), "{refusal}");
}
