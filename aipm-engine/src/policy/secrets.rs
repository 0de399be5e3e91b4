//! Keeps secrets on a command line from reaching a model.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const MAX_LINE_BYTES: usize = 16 << 10;
const SECRET_NAME: &str = concat!(
    r"[\w.-]*(?:pass|passw(?:or)?d|passphrase|passin|passout|pwd|token|secret|key|key[_-]base",
    r"|credentials?|auth|authorization|bearer|cookie|session[_-]?id|signature|sig|jwt)\d*",
);
/// In quotes, which may be escaped, or else up to the next separator.
const VALUE: &str = r#"(?:\\".*?\\"|"(?:[^"\\]|\\.)*"|'[^']*'|["']?[^ &"']+)"#;
/// Tokens that say what they are: GitHub's, GitLab's, Slack's, model vendors', AWS's, Google's.
const TOKEN: &str = concat!(
    r"(?-u:\b(?:(?:gh[oprsu]_|github_pat_|glpat-|xox[a-z]-|[rs]k_live_|sk-|hf_|npm_|pypi-|AIza)",
    r"[\w-]{20,}|A[KS]IA[A-Z\d]{16}|eyJ[\w-]+\.eyJ[\w.-]+))|(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*)",
);

/// Options that are a password to one program, and a port or the like to the next.
const PASSWORD_OPTIONS: [(&str, &str); 7] = [
    ("curl", "-u|--user|-U|--proxy-user|-b"),
    ("mongosh|mongodump|mongorestore|sshpass|login", "-p"),
    ("redis-cli|valkey-cli", "-a"),
    ("zip|unzip|sqlcmd|ipmitool|mosquitto_[ps]ub", "-P"),
    ("ldap[a-z]+", "-w"),
    ("smbclient", "-U"),
    // These take it only joined to the option.
    (r"mysql\w*|mariadb[\w-]*|7z[ar]?|rar|unrar", r"-p\B"),
];

#[expect(clippy::expect_used, reason = "the patterns are constants")]
fn pattern(text: &str) -> Regex {
    let text = text.replace("NAME", SECRET_NAME).replace("VALUE", VALUE);
    Regex::new(&text).expect("a valid pattern")
}

/// A whole argument, after which the next one is the secret.
static FLAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)^(?:--?NAME|[\w/.:-]*(?:_NAME|[._]password))$"));
/// The start of an argument, all the rest of which is the secret.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)^(?:NAME=|cookie:\s*)"));
/// Inside an argument: a shell's script, a URL's query, a header, JSON or YAML.
static INSIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"((?i-u:\bauthorization:\s*(?:\w+\s+)?|\bbearer\s+|\s--?NAME\s+"#,
        r#"|NAME(?:\\?["'])?(?:\s*=\s*|\s*:\s*(?:bearer\s+)?)))VALUE"#,
    ))
});
/// A URL's user and password. A password may hold `@` or `/`, but digits and a `/` are a port.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?-u:(\w+))://([^/:@ "']*)(?:@[^/:@ "']*)?(:(?:[^/ "']*|[0-9]*[^0-9/ ][^@ ]*))?@"#)
});
static KNOWN_TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(TOKEN));
/// A program with its password option, in a line whose arguments are set apart by NUL or a space.
static PASSWORD_OPTION: LazyLock<Regex> = LazyLock::new(|| {
    let one = |(programs, options)| {
        format!(r"(?-u:\b(?:{programs}))(?:[\0 ][^;|&]*?)??[\0 ](?-u:{options})")
    };
    let all = PASSWORD_OPTIONS.map(one).join("|");
    pattern(
        &format!(r#"((?:{all})[ =]?)(?:(\0)[^\0]+|"[^"]*"|'[^']*'|[^\0 ]+)"#)
            .replace(r"\0", r"\x00"),
    )
});

/// The arguments as one line, with passwords, tokens and keys as `***`.
pub(crate) fn masked_command_line(words: &[String]) -> String {
    let joined = words.join("\0");
    let (mut line, mut after_flag) = (String::new(), false);
    for word in PASSWORD_OPTION.replace_all(&joined, "$1$2***").split('\0') {
        if !line.is_empty() {
            line.push(' ');
        }
        if after_flag && !word.starts_with("--") {
            line.push_str("***");
        } else if let Some(name) = ASSIGNMENT.find(word) {
            line.extend([name.as_str(), "***"]);
        } else {
            let word = LOGIN.replace_all(word, masked_login);
            line.push_str(&KNOWN_TOKEN.replace_all(&INSIDE.replace_all(&word, "$1***"), "***"));
        }
        after_flag = FLAG.is_match(word);
        if line.len() > MAX_LINE_BYTES {
            line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
            return line + "…";
        }
    }
    line
}

/// The user is a token when it stands alone or before a filler, and when it looks like none.
fn masked_login(login: &Captures<'_>) -> String {
    let (scheme, user, password) = (&login[1], &login[2], login.get(3).map(|it| it.as_str()));
    let is_name = user.len() < 16 && user.chars().all(|c| c.is_alphanumeric() || ".-".contains(c));
    match password {
        None if matches!(scheme, "ssh" | "sftp") => login[0].to_owned(),
        None | Some(":" | ":x" | ":X" | ":x-oauth-basic") => format!("{scheme}://***@"),
        Some(_) => format!("{scheme}://{}:***@", if is_name { user } else { "***" }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(command: &str) -> String {
        masked_command_line(&command.split('§').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn secrets_are_masked_and_the_rest_is_not() {
        for (command, line) in [
            ("db§--password§a b§-v", "db --password *** -v"),
            ("db§--API-Key=a b§--keyboard=us", "db --API-Key=*** --keyboard=us"),
            ("env§GH_TOKEN=x§--no-auth§--fast", "env GH_TOKEN=*** --no-auth --fast"),
            ("sh§-c§up --token 'a b' --secret=c d", "sh -c up --token *** --secret=*** d"),
            ("get§https://me:pw@host/?key=x&q=1", "get https://me:***@host/?key=***&q=1"),
            ("curl§-H§Authorization: Basic x", "curl -H Authorization: Basic ***"),
            (r#"post§{"token": "a\"b", "n": 1}"#, r#"post {"token": ***, "n": 1}"#),
            ("mysql§-u§me§-px§shop", "mysql -u me -p*** shop"),
        ] {
            assert_eq!(masked(command), line);
        }
    }

    #[test]
    fn no_way_of_passing_a_secret_shows_it() {
        for command in [
            "git§clone§https://canary@host/r.git",
            "git§https://canary:x-oauth-basic@host",
            "git§https://ghp_canary:pw@host",
            "db§postgres://me:p@canary@host/db",
            "db§postgres://me:a/canary@host/db",
            "db§smtp://me@example.org:canary@host",
            "db§redis://:canary@host",
            r#"post§{"a":{"apiKey":"the canary"}}"#,
            r#"sh§-c§post "{\"client_secret\":\"the canary\"}""#,
            "post§{'password': 'the canary'}",
            "post§password: canary",
            "db§Server=a;Password=canary;",
            "get§https://host/?X-Amz-Signature=canary",
            "curl§-H§X-Api-Key:canary",
            "curl§-H§Authorization: canary",
            "curl§-H§Cookie: a=1; b=canary",
            "/usr/bin/curl§-s§-u§me:the canary§https://host",
            "sh§-c§curl -u me:canary https://host",
            "sshpass§-p§canary§ssh§host",
            "docker§login§-u§me§-p§canary",
            "redis-cli§-a§canary",
            "aws§configure§set§aws_secret_access_key§canary",
            "openssl§rsa§-passin§pass:canary",
            "tool§ghp_canary0123456789abcdefghij",
            "tool§eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.canary",
        ] {
            assert!(!masked(command).contains("canary"), "{}", masked(command));
        }
    }

    #[test]
    fn what_only_looks_like_a_secret_is_kept() {
        for command in [
            "ffmpeg§-i§monkey.mp4",
            "git§clone§ssh://git@host/r.git",
            "get§https://host:8080/@scope/name",
            "ssh§-p§22§host",
            "mysql§-p§shop",
            "docker§run§-p§80:80§web",
        ] {
            assert_eq!(masked(command), command.replace('§', " "));
        }
    }
}
