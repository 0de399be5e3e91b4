//! Fills in a form and submits it while it stays behind other windows.
//!
//! ```sh
//! cargo run --example fill_form -- "Sign up" Submit Name=Zoë Country=Japan
//! ```
//!
//! The person must have allowed the app; the refusal says how.

use std::process::ExitCode;

use aipm_client::{Client, Element, Result, Window};
use clap::Parser;

#[derive(Parser)]
struct Form {
    /// Part of the window's title
    window: String,
    /// The name of the button that submits it
    button: String,
    /// What to put in the fields, each as LABEL=VALUE
    #[arg(value_parser = field)]
    fields: Vec<(String, String)>,
}

fn field(text: &str) -> Result<(String, String), &'static str> {
    let (label, value) = text.split_once('=').ok_or("write a field as LABEL=VALUE")?;
    Ok((label.to_owned(), value.to_owned()))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match fill(Form::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

async fn fill(form: Form) -> Result<()> {
    let aipm = Client::builder().agent_name("fill_form");
    #[cfg(unix)]
    let aipm = aipm.locator(aipm_engine::Embedded::default());
    let aipm = aipm.build()?;
    let window = Window::titled(form.window);
    let lists = aipm.find(window.clone()).role("ComboBox").await?.elements;

    for (label, value) in form.fields {
        match lists.iter().find(|list| list.name.eq_ignore_ascii_case(&label)) {
            Some(list) => aipm.choose(window.clone(), list.element_index, value).await?,
            None => aipm.type_into(window.clone(), Element::named(&label), value).await?,
        };
        println!("{label}: filled, and read back");
    }

    // The click reports its own effect, so there is no second look at the window.
    let clicked = aipm.click(window, Element::named(form.button)).observe(true).await?;
    let effect = clicked.observed.unwrap_or_default();
    for node in effect.added.iter().chain(&effect.updated) {
        println!("now shown: {} {:?}", node.role, node.name);
    }
    let others = effect.windows_retitled.iter().map(|window| &window.title);
    for title in effect.title.iter().chain(others) {
        println!("new title: {title:?}");
    }
    for window in &effect.windows_opened {
        println!("opened: {:?}", window.title);
    }
    for window in &effect.windows_closed {
        println!("closed: {:?}", window.title);
    }
    if effect.changed == Some(false) {
        println!("the click changed nothing");
    }
    Ok(())
}
