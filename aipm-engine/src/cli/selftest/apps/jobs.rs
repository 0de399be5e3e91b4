//! The job in each app. None goes by the app's own words, so each works in any language.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use aipm_client::api::{Act, Intent, ManageWindow, ReadWindow, SendKeys, WindowAction, WindowInfo};
use aipm_client::{Element, Hwnd};
use futures_util::future::LocalBoxFuture;

use super::trial::{Result, Step, Stop, Trial, eventually};

/// It has characters with a key, with Shift and, on most layouts, without a key.
const TYPED: &str = "Zoë typed 12 & 日本";

pub(super) struct Job {
    pub(super) app: &'static str,
    /// The first that is installed is started.
    pub(super) programs: &'static [&'static str],
    /// What is true if it passes.
    pub(super) does: &'static str,
    pub(super) run: fn(&mut Trial) -> LocalBoxFuture<'_, Result>,
}

const POWERSHELL: &[&str] = &["powershell", "pwsh"];

pub(super) const JOBS: [Job; 7] = [
    Job {
        app: "Notepad",
        programs: &["notepad"],
        does: "starts it on a file, types a line and saves it",
        run: |trial| Box::pin(notepad(trial)),
    },
    Job {
        app: "Calculator",
        programs: &["calc"],
        does: "multiplies, and reads the result",
        run: |trial| Box::pin(calculator(trial)),
    },
    Job {
        app: "Explorer",
        programs: &["explorer"],
        does: "opens a folder with the pointer, and reads what is in it",
        run: |trial| Box::pin(explorer(trial)),
    },
    Job {
        app: "Edge",
        programs: &["msedge"],
        does: "reads a page, fills in its form, and is true about it when minimized",
        run: |trial| Box::pin(edge(trial)),
    },
    Job {
        app: "Terminal",
        programs: &["wt"],
        does: "runs a command, and reads its output",
        run: |trial| Box::pin(terminal(trial)),
    },
    Job {
        app: "WPF",
        programs: POWERSHELL,
        does: "fills in a form, whose record then holds it",
        run: |trial| Box::pin(form(trial, include_str!("wpf.ps1"))),
    },
    Job {
        app: "WinForms",
        programs: POWERSHELL,
        does: "fills in a form, whose record then holds it",
        run: |trial| Box::pin(form(trial, include_str!("winforms.ps1"))),
    },
];

async fn notepad(trial: &mut Trial) -> Result {
    let file = trial.write(&format!("{}.txt", trial.name()), "\u{feff}café")?;
    trial.launch("notepad", &file).await?;
    let window = trial.own_window().await?;
    trial.shows(window, "café", "read the file").await?;
    let keys = || SendKeys::new(window);
    trial.send(keys().key("ctrl+end")).await.to("press a key")?;
    trial.send(keys().text(TYPED).key("ctrl+s")).await.to("type")?;
    holds(&file, &format!("café{TYPED}"), "save what was typed").await?;
    // Windows 11 opens a file in a tab, beside the person's own.
    trial.send(keys().key("ctrl+w")).await.to("close its tab")?;
    trial.release_window_once_retitled(window).await
}

async fn calculator(trial: &mut Trial) -> Result {
    const PROGRAMS: [&str; 4] = ["calc", "calculator", "calculatorapp", "win32calc"];
    trial.start(&[]).await?;
    let is_calculator = |it: &WindowInfo| PROGRAMS.contains(&it.process.as_deref().unwrap_or(""));
    let window = trial.window_that(|it, is_new| is_new && is_calculator(it)).await?;
    trial.shows(window, "0", "read its display").await?;
    trial.send(SendKeys::new(window).text("12*34=").confirm(false)).await.to("type")?;
    trial.shows(window, "408", "read the result").await
}

async fn explorer(trial: &mut Trial) -> Result {
    trial.write("inner/needle", "")?;
    trial.start(&[trial.folder().as_ref()]).await?;
    let window = trial.own_window().await?;
    trial.shows(window, "inner", "read the folder").await?;
    trial.send(act(window, Intent::DoubleClick, "inner")).await.to("open a folder")?;
    trial.shows(window, "needle", "read the folder that it opened").await
}

async fn edge(trial: &mut Trial) -> Result {
    const SENTENCE: &str = "Do not delete this file today.";
    let page =
        trial.write("page.html", &include_str!("page.html").replace("TITLE", &trial.name()))?;
    let mut profile = OsString::from("--user-data-dir=");
    profile.push(trial.folder().join("profile"));
    let options = ["--no-first-run", "--no-default-browser-check", "--inprivate"].map(OsStr::new);
    trial.start(&[&options[..], &[&profile, page.as_ref()]].concat()).await?;
    let window = trial.own_window().await?;
    trial.shows(window, SENTENCE, "read a whole sentence").await?;
    fill_in(trial, window).await?;
    let is_saved = async || Ok(trial.is_titled(window, &saved()).await?.then_some(()));
    eventually("save what was filled in", is_saved).await?;

    trial.send(ManageWindow::new(window, WindowAction::Minimize)).await.to("minimize it")?;
    let step = "read it minimized";
    let read = trial.send(ReadWindow::new(window)).await.to(step)?;
    let is_true = read.text.contains(SENTENCE) || read.truncated;
    is_true.then_some(()).ok_or(Stop { step, cause: "the page was left out in silence".into() })
}

async fn terminal(trial: &mut Trial) -> Result {
    trial.write("needle", "")?;
    let (name, folder) = (trial.name(), trial.folder());
    let options =
        ["-w", "new", "--title", &name, "--suppressApplicationTitle", "-d"].map(OsStr::new);
    trial.start(&[&options[..], &[folder.as_ref(), "cmd".as_ref()]].concat()).await?;
    let window = trial.own_window().await?;
    trial.shows(window, &format!("{name}>"), "read its prompt").await?;
    trial.send(SendKeys::new(window).text("mkdir made && dir").key("enter")).await.to("type")?;
    eventually("run a command", async || Ok(folder.join("made").is_dir().then_some(()))).await?;
    trial.shows(window, "needle", "read the output").await
}

async fn form(trial: &mut Trial, script: &str) -> Result {
    let script = trial.write("form.ps1", script)?;
    let options = ["-NoProfile", "-STA", "-ExecutionPolicy", "Bypass", "-File"].map(OsStr::new);
    trial.start(&[&options[..], &[script.as_ref()]].concat()).await?;
    let window = trial.own_window().await?;
    trial.shows(window, "Agree", "read the form").await?;
    fill_in(trial, window).await?;
    holds(&script.with_file_name("saved.txt"), &saved(), "save what was filled in").await
}

async fn fill_in(trial: &Trial, window: Hwnd) -> Result {
    trial.send(act(window, Intent::Click, "Agree")).await.to("tick a box")?;
    trial.send(act(window, Intent::Type, "Customer").text(TYPED)).await.to("type in a field")?;
    trial.send(act(window, Intent::Click, "Submit")).await.to("press a button").map(drop)
}

/// What each form saves. The first word comes of the click on its box, and not of the mark.
fn saved() -> String {
    format!("clicked {TYPED}")
}

fn act(window: Hwnd, intent: Intent, name: &str) -> Act {
    Act::new(window, intent).element(Element::named(name))
}

/// Waits for a file to hold this text.
async fn holds(file: &Path, text: &str, step: &'static str) -> Result {
    let is_it = |held: String| held.trim_start_matches('\u{feff}').trim_end() == text;
    eventually(step, async || Ok(fs::read_to_string(file).is_ok_and(is_it).then_some(()))).await
}
