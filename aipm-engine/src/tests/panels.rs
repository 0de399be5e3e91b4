//! The desktop's own panels.

use aipm_client::api::{Invoke, ReadWindow};
use aipm_client::{Element, ErrorKind, Hwnd, Window};

use super::engine::TestEngine;

fn with_panels(app: &str, sketch: &str) -> (TestEngine, Hwnd) {
    let engine = TestEngine::with("Window Control Panel\n Text Brightness");
    let panels = engine.open_of(app, 50, sketch);
    engine.change(|world| world.windows[0].is_shell = true);
    engine.save("actions.cfg", &format!("actions = on\nallow = {app}"));
    (engine, panels)
}

#[tokio::test(start_paused = true)]
async fn nothing_is_done_in_them_while_they_ask_for_a_password() {
    let (engine, panels) = with_panels("plasmashell", "Window Panels\n Edit Key\n Button Connect");
    let connect = || engine.send(Invoke::new(panels, Element::named("Connect")));
    engine.world().named("Key").states.password = true;
    assert_eq!(connect().await.unwrap_err().kind(), ErrorKind::ActionDenied);
    engine.world().named("Key").states.password = false;
    connect().await.unwrap();
    assert_eq!(engine.actions(), ["click Connect"]);
}

#[tokio::test(start_paused = true)]
async fn allowing_gnomes_shell_allows_none_of_its_other_windows() {
    let (engine, _) = with_panels("gnome-shell", "Window Panels");
    let prompt = engine.open_of("gnome-shell", 50, "Dialog Prompt\n Button Allow");
    let refusal = engine.send(Invoke::new(prompt, Element::named("Allow"))).await.unwrap_err();
    assert!(refusal.message().contains("never"), "{refusal}");
}

#[tokio::test(start_paused = true)]
async fn a_title_means_them_only_if_no_apps_window_has_it() {
    let (engine, _) = with_panels("plasmashell", "Window Panels\n Text Clock");
    let text =
        async |title| engine.send(ReadWindow::new(Window::titled(title))).await.unwrap().text;
    assert_eq!([text("Panel").await, text("Panels").await], ["Brightness", "Clock"]);
}

#[tokio::test(start_paused = true)]
async fn a_title_that_a_hidden_window_had_a_moment_ago_is_left_out() {
    let sketch =
        "Window Panels\n Button Control Panel\n Button Old secret\n Text Found: New secret";
    let (engine, panels) = with_panels("plasmashell", sketch);
    engine.open_of("keepassxc", 60, "Window New secret");
    engine.world().named("Old secret").traits.shows_window = true;
    assert_eq!(engine.send(ReadWindow::new(panels)).await.unwrap().text, "Control Panel");
}
