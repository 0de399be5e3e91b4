//! `aipm secret`.

use std::io::{self, IsTerminal, Read};

use aipm_client::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use super::ask::app_name;
use super::output::Report;
use super::table::Table;
use crate::model::{Secret, site_origin};
use crate::services::secrets::{add_secret, list_secrets, remove_secret};
use crate::store::plain_name;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Put a password in the system's keyring. It is asked for, or read from standard input
    #[command(
        after_help = "Example:\n  aipm secret add bank --app firefox --site https://bank.example"
    )]
    Add {
        /// What agents call it
        #[arg(value_parser = |name: &str| plain_name("secret", name).map_err(in_words))]
        name: String,
        /// The only app that gets it, as `aipm windows` names it
        #[arg(long, value_parser = app_name)]
        app: String,
        /// In a browser, the only site that gets it. Give one more for a form in a frame of another site
        #[arg(long, value_name = "ORIGIN", value_parser = |site: &str| site_origin(site).map_err(in_words))]
        site: Vec<String>,
    },
    /// List the secrets, without their values
    #[command(after_help = "Example:\n  aipm secret list")]
    List,
    /// Take a secret out of the keyring
    #[command(after_help = "Example:\n  aipm secret remove bank")]
    Remove { name: String },
}

fn in_words(error: Error) -> String {
    format!("{}. {}", error.message(), error.advice())
}

pub(super) async fn run(command: Command) -> Result<Report> {
    match command {
        Command::Add { name, app, site } => {
            let secret = Secret::new(app, read_password()?)?;
            add_secret(&name, site.iter().try_fold(secret, |secret, site| secret.site(site))?)
                .await?;
        }
        Command::Remove { name } => remove_secret(&name).await?,
        Command::List => {}
    }
    let (mut table, mut listed) = (Table::default(), Vec::<Value>::new());
    table.row(["secret", "app", "sites"]);
    for (name, secret) in list_secrets().await? {
        table.row([&name, secret.app(), &secret.sites().join(", ")]);
        listed.push(json!({ "name": name, "app": secret.app(), "sites": secret.sites() }));
    }
    Ok(Report { text: table.render(), json: json!({ "secrets": listed }), passed: true })
}

fn read_password() -> Result<String> {
    const MAX_BYTES: u64 = 4096;
    let read = match io::stdin().is_terminal() {
        true => rpassword::prompt_password("Password: "),
        false => io::read_to_string(io::stdin().take(MAX_BYTES)),
    };
    let line = read.map_err(|error| {
        Error::new(ErrorKind::InvalidParams, format!("cannot read the password: {error}"))
            .with_next_action("Type it in a terminal, or give it on standard input as UTF-8.")
    })?;
    Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}
