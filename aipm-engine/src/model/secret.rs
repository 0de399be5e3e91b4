//! A password that agents may enter and never see.

use std::borrow::Cow;
use std::fmt;
use std::sync::Mutex;

use aipm_client::{Error, ErrorKind, Result};
use regex::{Captures, Regex};
use serde_json::Value;
use url::Url;

use crate::util::lock;

/// A shorter one would be masked in ordinary words, which would give it away.
const CHARS: std::ops::RangeInclusive<usize> = 4..=512;

/// A password, with the app and the sites that may be given it. See [`add_secret`](crate::add_secret).
#[derive(Clone)]
pub struct Secret {
    pub(crate) app: String,
    pub(crate) sites: Vec<String>,
    pub(crate) value: String,
}

impl Secret {
    /// One for the password fields of `app`, which is a window's `process`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] unless the value is one line of 4 to 512 characters.
    pub fn new(app: impl Into<String>, value: impl Into<String>) -> Result<Self> {
        let value = value.into();
        if !CHARS.contains(&value.chars().count()) || value.contains(char::is_control) {
            let (least, most) = CHARS.into_inner();
            let message = format!("a secret is one line of {least} to {most} characters");
            return Err(Error::new(ErrorKind::InvalidParams, message)
                .with_next_action("Give the password again."));
        }
        Ok(Self { app: app.into(), sites: Vec::new(), value })
    }

    /// Adds a site, such as `https://example.org`. With a site, it goes only into pages of its sites.
    /// Without, it goes into no page.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] if that is no address.
    pub fn site(mut self, site: &str) -> Result<Self> {
        self.sites.push(site_origin(site)?);
        Ok(self)
    }

    /// The app that it is for.
    pub fn app(&self) -> &str {
        &self.app
    }

    /// The origins that it is for.
    pub fn sites(&self) -> &[String] {
        &self.sites
    }

    /// As it is, and as an address has it. A page may also change its letter case.
    fn pattern(&self) -> String {
        let forms = |c: char| {
            let encoded = String::from_iter(c.to_string().bytes().map(|it| format!("%{it:02x}")));
            let plus = if c == ' ' { r"|\+" } else { "" };
            format!("(?:(?i:{encoded})|{}{plus})", regex::escape(&c.to_string()))
        };
        // One that is a plain word would take every label that has it.
        let flags = if self.value.chars().all(char::is_alphabetic) { "" } else { "i" };
        format!("(?{flags}:{})", String::from_iter(self.value.chars().map(forms)))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Secret");
        fields.field("app", &self.app).field("sites", &self.sites).finish_non_exhaustive()
    }
}

/// The origin of a site as a person writes it.
pub(crate) fn site_origin(site: &str) -> Result<String> {
    let site = site.trim();
    let url = if site.contains("://") { site.to_owned() } else { format!("https://{site}") };
    origin_of(&url).filter(|_| !site.contains('*')).ok_or_else(|| {
        Error::new(ErrorKind::InvalidParams, format!("{site:?} is not the address of a site"))
            .with_next_action("Write it like https://example.org.")
    })
}

/// The scheme, the host and any unusual port of an address.
pub(crate) fn origin_of(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| !url.cannot_be_a_base())?;
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    Some(format!("{}://{}{port}", url.scheme(), url.host_str().unwrap_or_default()))
}

/// The secrets that have been entered, which an app may show afterwards.
#[derive(Default)]
pub(crate) struct SecretMasks(Mutex<Vec<(Regex, usize)>>);

impl SecretMasks {
    pub(crate) fn add(&self, secret: &Secret) -> Result<()> {
        // Its error would quote the pattern.
        let pattern = Regex::new(&secret.pattern())
            .map_err(|_| Error::new(ErrorKind::Other, "the secret cannot be masked"))?;
        let mut all = lock(&self.0);
        if all.iter().all(|(known, _)| known.as_str() != pattern.as_str()) {
            all.push((pattern, "%00".len() * secret.value.len()));
            // One secret may be a part of another.
            all.sort_by_key(|&(_, longest)| std::cmp::Reverse(longest));
        }
        Ok(())
    }

    /// The most characters that one can take, which is 0 while there are none.
    pub(crate) fn longest(&self) -> usize {
        lock(&self.0).first().map_or(0, |&(_, longest)| longest)
    }

    /// A bullet for each of their characters, so that places in the text stay the same.
    pub(crate) fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let bullets = |found: &Captures<'_>| "•".repeat(found[0].chars().count());
        lock(&self.0).iter().fold(text.into(), |text, (pattern, _)| match pattern.is_match(&text) {
            true => pattern.replace_all(&text, bullets).into_owned().into(),
            false => text,
        })
    }

    pub(crate) fn apply_to(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.apply(text) {
            *text = masked;
        }
    }

    pub(crate) fn apply_to_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => self.apply_to(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.apply_to_json(it)),
            Value::Object(members) => members.values_mut().for_each(|it| self.apply_to_json(it)),
            _ => {}
        }
    }
}

impl fmt::Debug for SecretMasks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretMasks")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_in_the_forms_that_a_page_gives_it() {
        let masks = SecretMasks::default();
        for value in ["plum", "plum tré(e)%"] {
            masks.add(&Secret::new("app", value).unwrap()).unwrap();
        }
        for shown in ["plum tré(e)%", "PLUM TRÉ(E)%", "plum+tr%C3%A9%28e%29%25", "plum%20tré(e)%25"]
        {
            let bullets = "•".repeat(shown.chars().count());
            assert_eq!(masks.apply(&format!("a={shown}&Plum")), format!("a={bullets}&Plum"));
        }
        assert!(masks.add(&Secret::new("app", "é1".repeat(256)).unwrap()).is_ok());
    }

    #[test]
    fn a_site_is_its_scheme_host_and_port() {
        for (site, origin) in [
            ("Example.org", "https://example.org"),
            ("https://example.org:443/login?next=/", "https://example.org"),
            ("http://example.org:8080", "http://example.org:8080"),
            ("https://example.org@evil.test/", "https://evil.test"),
            ("https://exämple.org", "https://xn--exmple-cua.org"),
            ("file:///opt/app/index.html", "file://"),
        ] {
            assert_eq!(site_origin(site).unwrap(), origin);
        }
        assert!(site_origin("*.example.org").is_err() && origin_of("data:text/html,a").is_none());
    }
}
