//! An agent waits for a command to end, and finds its errors however far they have scrolled.
//!
//! ```sh
//! aipm run --title build -- make -k    # in any terminal, or in none
//! cargo run --example why_it_failed -- build
//! ```

use aipm_client::{Until, Window};
use anyhow::{Context, Result};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let title = std::env::args().nth(1).context("give part of the command's title")?;
    let (aipm, terminal) = (aipm_engine::in_process()?, Window::titled(title));

    let ended = aipm.wait(Until::command_ended(terminal.clone())).await?;
    ended.note.inspect(|note| println!("{note}"));
    match ended.exit_code {
        Some(code) => println!("It ended with status {code}."),
        None => println!("It ended."),
    }
    let errors = aipm.read_window(terminal).grep("error").await?;
    println!("{}\n{}", errors.text, errors.note.unwrap_or_default());
    Ok(())
}
