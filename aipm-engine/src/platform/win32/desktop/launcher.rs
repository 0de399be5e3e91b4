//! The apps of the Start menu, started without a shell.

use aipm_client::{Error, ErrorKind, Result};
use async_trait::async_trait;
use tracing::instrument;
use windows::Win32::Foundation::ERROR_ELEVATION_REQUIRED;

use super::com_thread::with_com;
use super::environment::UserEnvironment;
use super::spawn::{Started, spawn};
use super::{packages, start_menu};
use crate::platform::Permit;
use crate::platform::launcher::{Argument, Document, InstalledApp, Launcher, StartedApp};
use crate::util::blocking;

#[derive(Debug)]
pub(in crate::platform) struct MenuLauncher;

#[async_trait]
impl Launcher for MenuLauncher {
    async fn installed(&self) -> Result<Vec<InstalledApp>> {
        blocking(|| {
            let variables = UserEnvironment::new().map_err(|error| {
                let message = format!("Windows does not give this user's variables: {error}");
                Error::new(ErrorKind::LaunchFailed, message)
                    .with_next_action("Ask the person to start the app.")
            })?;
            let packaged = || packages::installed().unwrap_or_default();
            Ok(with_com(|| [start_menu::installed(&variables), packaged()].concat()))
        })
        .await
    }

    #[instrument(level = "debug", name = "start_app", skip_all)]
    async fn start(
        &self,
        _permit: &Permit,
        app: &InstalledApp,
        document: Option<&Document>,
    ) -> Result<Box<dyn StartedApp>> {
        let (arguments, app) = (arguments(app, document), app.clone());
        let started = blocking(move || {
            start(&app, &arguments).map_err(|error| {
                let cause = match error.code() == ERROR_ELEVATION_REQUIRED.to_hresult() {
                    true => "it runs only as administrator".to_owned(),
                    false => error.message(),
                };
                Error::new(ErrorKind::LaunchFailed, format!("cannot start {:?}: {cause}", app.id))
                    .with_next_action("Ask the person to start it.")
            })
        });
        Ok(Box::new(started.await?))
    }
}

fn start(app: &InstalledApp, arguments: &str) -> windows::core::Result<Started> {
    if app.is_packaged {
        return with_com(|| packages::activate(&app.id, arguments)).map(Started::elsewhere);
    }
    spawn(app, format!("{} {arguments}", quoted(&app.executable.to_string_lossy())).trim_end())
}

fn arguments(app: &InstalledApp, document: Option<&Document>) -> String {
    let arguments = app.arguments.iter().filter_map(|argument| match (argument, document) {
        (Argument::Literal(options), _) => Some(options.clone()),
        (_, Some(Document::Path(path))) => Some(quoted(&plain_path(&path.to_string_lossy()))),
        // Programs differ in how they read an escaped quote, so none is passed.
        (Argument::PathOrUrl, Some(Document::Url(url))) => Some(quoted(&url.replace('"', "%22"))),
        _ => None,
    });
    Vec::from_iter(arguments).join(" ")
}

/// For a text without quotes. A backslash before the closing one would escape it.
fn quoted(text: &str) -> String {
    let backslashes = &text[text.trim_end_matches('\\').len()..];
    format!("\"{text}{backslashes}\"")
}

/// Many apps do not take the `\\?\` form that a resolved path has.
fn plain_path(path: &str) -> String {
    match path.strip_prefix(r"\\?\UNC\") {
        Some(shared) => format!(r"\\{shared}"),
        None => path.strip_prefix(r"\\?\").unwrap_or(path).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_opened_stays_one_argument() {
        let app = InstalledApp {
            arguments: vec![Argument::Literal("--profile=\"a b\"".into()), Argument::PathOrUrl],
            ..InstalledApp::default()
        };
        for (document, last) in [
            (Document::Path(r"\\?\C:\a b.txt".into()), r#""C:\a b.txt""#),
            (Document::Path(r"\\?\C:\".into()), r#""C:\\""#),
            (Document::Path(r"\\?\UNC\nas\x".into()), r#""\\nas\x""#),
            (Document::Url(r#"https://a/"--flag"#.into()), r#""https://a/%22--flag""#),
        ] {
            let expected = format!(r#"--profile="a b" {last}"#);
            assert_eq!(arguments(&app, Some(&document)), expected);
        }
    }
}
