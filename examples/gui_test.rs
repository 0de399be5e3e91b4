//! A test of a real GUI app, the editor Mousepad, with no display, no sleep and no screenshot.
//!
//! ```sh
//! sudo apt-get install xvfb openbox dbus at-spi2-core fonts-dejavu-core mousepad
//! cargo test -p examples --features desktop --test gui_test
//! ```

use std::{fs, time::Duration};

use aipm_client::{Role, Window, blocking};

#[test]
fn what_is_typed_is_saved() -> anyhow::Result<()> {
    // Each test has a desktop of its own, which ends with it, and may act in this one app.
    let (aipm, desktop) = aipm_engine::on_private_desktop(&["mousepad"])?;
    let aipm = blocking::Client::new(aipm)?.with_timeout(Duration::from_secs(60));

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("shopping.txt");
    fs::write(&file, "milk")?;
    let mut app = desktop.command("mousepad").arg(&file).spawn()?;

    let editor = aipm.window(Window::titled("shopping.txt"))?;
    let text = editor.by_role(Role::Edit);
    text.wait_for_value("milk")?;
    text.fill("milk and eggs")?;
    editor.element(Role::MenuItem, "Quit").click()?;

    let question = aipm.window(Window::titled("Save Changes"))?;
    question.element(Role::Button, "Save").click()?;
    editor.wait_closed()?;

    assert!(app.wait()?.success());
    assert_eq!(fs::read_to_string(&file)?.trim_end(), "milk and eggs");
    Ok(())
}
