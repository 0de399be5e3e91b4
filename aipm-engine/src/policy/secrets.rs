//! Keeps secrets on a command line from reaching a model, by showing only what is known to be safe.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::util::words::{is_path, is_plain};

const MAX_LINE_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 4;
const MASK: &str = "***";

/// How the name of an option or a variable ends whose value is secret, even if it looks like a path.
const SECRET_NAMES: &str = "apikey auth authorization bearer cookie credential credentials jwt key \
    pass passin passout passphrase passwd password pwd secret sig signature token";
/// Options whose value is shown if it is a plain word or a number.
const PLAIN_OPTIONS: &str = "--address --app-id --backend --batch-size --bin --bind --branch \
    --build --class --color --config --device --dir --directory --display --env --epochs --example \
    --features --file --filter --format --frame --geometry --host --hostname --input --jobs --lang \
    --level --listen --locale --log-level --loglevel --mode --model --module --name --out --output \
    --package --platform --port --preset --profile --project --role --target --test \
    --threads --timeout --title --type --url --username --workers -b:a -b:v -c:a -c:v \
    -classpath -cp -crf -display -geometry -loglevel -name -preset -screen -title -type";
/// Options that take no value, so that what follows is not theirs.
const SWITCHES: &str = "-- --all --daemon --debug --dry-run --force --foreground --headless --help \
    --locked --quiet --recursive --release --system --verbose --version --watch \
    --workspace --yes -hide_banner -nostdin -verbose";
/// A letter means something else to each program. Here are programs, the most operands after which
/// an option is still theirs, and their letters that nothing secret follows.
const PLAIN_LETTERS: [(&str, usize, &str); 9] = [
    ("python pythonw py pypy", 0, "-m -u -B -O -W -X"),
    ("npx", 0, "-y"),
    ("ssh scp sftp", 1, "-p -P -l -L -R -D -N -t -T"),
    ("cargo", 1, "-j -p -q -r -v"),
    ("git", 1, "-C -b"),
    ("apt apt-get dnf", 1, "-y"),
    ("make ninja", usize::MAX, "-C -f -j -k -s"),
    ("mysql mariadb", usize::MAX, "-h -u -P"),
    ("psql pg_dump", usize::MAX, "-h -p -U -d"),
];
/// These run the argument of their `-c` as a command line.
const SHELLS: &str = "ash bash cmd dash fish ksh sh su zsh";
/// These run another program, whose options are its own.
const WRAPPERS: &str = "doas env exec nice nohup setsid sudo time";

/// A word of a shell's command with its quotes, or what separates two commands.
#[expect(clippy::expect_used, reason = "the pattern is a constant")]
static SHELL_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let word = r#"(?:[^ \t\n"'\\;|&]|&[^ \t\n&"']|\\.?|"(?:[^"\\]|\\.)*"?|'[^']*'?)+"#;
    Regex::new(&format!(r"(?s)(?<separator>&&|[;|\n])|{word}")).expect("a valid pattern")
});

/// The arguments as one line, with `***` for whatever may be a secret.
pub(crate) fn masked_command_line(words: &[String]) -> String {
    let mut line = String::new();
    for word in masked_words(words) {
        line.extend([if line.is_empty() { "" } else { " " }, &word]);
        if line.len() > MAX_LINE_BYTES {
            line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
            return line + "…";
        }
    }
    line
}

/// The program and each of its arguments, with `***` for whatever may be a secret.
pub(crate) fn masked_words(words: &[String]) -> impl Iterator<Item = String> {
    let mut command = Command::default();
    words.iter().enumerate().map(move |(place, word)| match place {
        // A program that rewrote its arguments has them all in the first.
        0 if word.contains([' ', '=']) => command.script(word),
        0 => {
            command.name(word);
            word.clone()
        }
        _ => command.argument(word),
    })
}

/// What a word is, going by the one before it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Expected {
    /// An operand, or the value of a known option.
    #[default]
    Plain,
    /// The value of an unknown option, perhaps.
    Unknown,
    Secret,
    Script,
}

/// Reads a command from left to right.
#[derive(Default)]
struct Command {
    /// Empty until it is known.
    program: String,
    /// After some, an option may belong to a script or a command that the program runs.
    operands: usize,
    /// How many shells it is inside.
    depth: usize,
    next: Expected,
}

impl Command {
    fn name(&mut self, path: &str) {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".exe");
        self.program = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned();
    }

    /// A command line that is still in one piece.
    fn script(&mut self, script: &str) -> String {
        let masked = SHELL_WORD.replace_all(script, |found: &Captures<'_>| {
            if found.name("separator").is_some() {
                *self = Self { depth: self.depth, ..Self::default() };
                return found[0].to_owned();
            }
            // It only continues the line.
            if &found[0] == "\\\n" {
                return found[0].to_owned();
            }
            let inside = |quote| found[0].strip_prefix(quote)?.strip_suffix(quote);
            match inside('"').or_else(|| inside('\'')) {
                Some(word) => format!("{0}{1}{0}", &found[0][..1], self.argument(word)),
                None => self.argument(&found[0]),
            }
        });
        masked.into_owned()
    }

    fn argument(&mut self, word: &str) -> String {
        match std::mem::take(&mut self.next) {
            Expected::Secret if !word.starts_with("--") => MASK.into(),
            _ if is_option(word) => self.option(word),
            Expected::Script if self.depth < MAX_DEPTH => {
                Self { depth: self.depth + 1, ..Self::default() }.script(word)
            }
            Expected::Plain => self.operand(word),
            expected => value(word, expected),
        }
    }

    fn option(&mut self, word: &str) -> String {
        let (name, joined) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let expected = self.after(name);
        // Letters after one dash may be options, or one option with its value: `-rf`, `-pword`.
        let is_name = match name.strip_prefix("--") {
            Some(long) => is_plain(long),
            None if matches!(expected, Expected::Plain | Expected::Script) => true,
            None if joined.is_some() => is_plain(&name[1..]),
            None => {
                let is_group = name.len() <= 4 && !name[1..].starts_with(['p', 'P']);
                name.len() <= 2 || is_group && name[1..].bytes().all(|it| it.is_ascii_alphabetic())
            }
        };
        self.next = if joined.is_none() { expected } else { Expected::Plain };
        match joined {
            _ if !is_name => word.chars().take(2).chain(MASK.chars()).collect(),
            Some(joined) => format!("{name}={}", value(joined, expected)),
            None => word.to_owned(),
        }
    }

    /// What follows an option.
    fn after(&self, option: &str) -> Expected {
        let is_its_letter = |&(programs, operands, letters): &(&str, usize, &str)| {
            self.operands <= operands && has(programs, &self.program) && has(letters, option)
        };
        let is_jobs = option.strip_prefix("-j").is_some_and(|n| n.parse::<u8>().is_ok());
        let is_negation = ["--no-", "--disable-"].iter().any(|it| option.starts_with(it));
        if has(SHELLS, &self.program)
            && self.operands == 0
            && has("-c -ec -ic -lc -xc /c /C", option)
        {
            Expected::Script
        } else if is_secret_name(option) {
            Expected::Secret
        } else if has(PLAIN_OPTIONS, option)
            || has(SWITCHES, option)
            || PLAIN_LETTERS.iter().any(is_its_letter)
            || is_jobs
            || is_negation
        {
            Expected::Plain
        } else {
            Expected::Unknown
        }
    }

    fn operand(&mut self, word: &str) -> String {
        match word.split_once('=').filter(|(name, _)| !name.contains("://")) {
            // Base64 ends with `=`.
            Some((name, rest)) if is_plain(name) && !rest.trim_end_matches('=').is_empty() => {
                let expected =
                    if is_secret_name(name) { Expected::Secret } else { Expected::Unknown };
                format!("{name}={}", value(rest, expected))
            }
            _ => {
                // As in `aws configure set aws_secret_access_key …`.
                if is_secret_name(word) && !is_path(word) {
                    self.next = Expected::Secret;
                } else if self.program.is_empty() || has(WRAPPERS, &self.program) {
                    self.name(word);
                } else {
                    self.operands += 1;
                }
                value(word, Expected::Plain)
            }
        }
    }
}

fn value(word: &str, expected: Expected) -> String {
    match (expected, word.split_once("://")) {
        (Expected::Secret, _) => MASK.into(),
        _ if is_path(word) || ["", "true", "false"].contains(&word) => word.into(),
        (Expected::Plain, Some((scheme, rest))) if is_plain(scheme) => url(scheme, rest),
        (Expected::Plain, _) if is_plain(word) || is_place(word) => word.into(),
        _ => MASK.into(),
    }
}

/// Such as `host:80`, `me@host` or `host:/path`, and unlike `user:password`.
fn is_place(word: &str) -> bool {
    let (host, rest) = word.split_once(':').unwrap_or((word, ""));
    let is_port = |it: &str| it.parse::<u16>().is_ok();
    host.splitn(2, '@').all(is_plain) && (rest.is_empty() || is_port(rest) || is_path(rest))
}

/// Its host and the plain parts of its path. A login, a query and a fragment are all masked.
fn url(scheme: &str, rest: &str) -> String {
    let (path, query) = rest.split_once(['?', '#']).map_or((rest, ""), |(path, _)| (path, "?***"));
    let (login, path) = match path.rsplit_once('@') {
        // A password may hold a `?`, and a query an `@`.
        _ if rest[path.len()..].contains('@') => return format!("{scheme}://{MASK}"),
        Some((_, path)) => ("***@", path),
        None => ("", path),
    };
    let parts: Vec<_> = path.split('/').map(|it| if is_place(it) { it } else { MASK }).collect();
    format!("{scheme}://{login}{}{query}", parts.join("/"))
}

/// Where `/k` is no whole path, it is an option.
fn is_option(word: &str) -> bool {
    word.len() > 1
        && (word.starts_with('-') || word.starts_with('/') && !Path::new(word).is_absolute())
}

fn is_secret_name(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
    let last = name.rsplit(['-', '_', '.', '/']).next().unwrap_or_default();
    has(SECRET_NAMES, last) || ["password", "secret", "token"].iter().any(|it| last.ends_with(it))
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn masked(command: &str) -> String {
        masked_command_line(&command.split('§').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn values_are_masked_and_names_are_not() {
        for (command, line) in [
            ("up§sync§-k§word§--dsn=word§data/a.csv", "up sync -k *** --dsn=*** data/a.csv"),
            ("db§--password§a b§-v", "db --password *** -v"),
            ("db§--API-Key=a.txt§--key-file=a.txt", "db --API-Key=*** --key-file=a.txt"),
            ("env§GH_TOKEN=x§OUT=/tmp/a§job§--fast", "env GH_TOKEN=*** OUT=/tmp/a job --fast"),
            ("sh§-c§up --token 'a b' --x=c d; ls", "sh -c up --token '***' --x=*** d; ls"),
            ("get§https://me:pw@host/a?key=x&q=1", "get https://***@host/a?***"),
            ("curl§-H§Authorization: Basic x", "curl -H ***"),
            ("mysql§-u§me§-px§shop.sql", "mysql -u me -p*** shop.sql"),
            ("java§-Ddb.url=x§-jar§a.jar", "java -Ddb.url=*** -jar a.jar"),
            ("bin/app --type=gpu --id=abc", "bin/app --type=gpu --id=***"),
        ] {
            assert_eq!(masked(command), line);
        }
    }

    #[test]
    fn no_way_of_passing_a_secret_shows_it() {
        for command in [
            "tool§-k§canary",
            "tool§-kcanary",
            "tool§-k=canary",
            "tool§-k§-canary",
            "tool§-xk§canary",
            "tool§-j§canary",
            "python3§tool.py§-u§canary",
            "sh§tool.sh§-c§canary",
            "tool§-licence§canary",
            "tool§--pin§the canary",
            "tool§--pin§canary.b",
            "tool§--pin§/K7MD/canary+x",
            "tool§--dsn=https://host/canary",
            "tool§--exec§/bin/tool -k canary",
            "tool§PIN=canary",
            "tool§Tr0ub4dor-canary",
            "tool§me:canary",
            "tool§canary==",
            "tool -k canary",
            "sudo§sh§-c§cd /srv && tool -k canary | less",
            "sh§-c§sh -c \"tool --pin='a canary'\"",
            "sh§-c§tool -k \\\n canary",
            "sh§-c§tool -k a\\ canary",
            "python3§-c§login('canary')",
            "git§clone§https://canary@host/r.git",
            "git§-c§http.extraHeader=Authorization: canary",
            "db§postgres://me:p@canary@host/db",
            "db§postgres://me:a/canary@host/db",
            "db§redis://:canary@host",
            "post§https://host/hook/T0A1B2canary3x",
            "get§https://host/?to=me@a.org&X-Amz-Signature=canary",
            r#"post§{"a":{"apiKey":"the canary"}}"#,
            r#"sh§-c§post "{\"client_secret\":\"the canary\"}""#,
            "post§password: canary",
            "db§Server=a;Password=canary;",
            "curl§-H§Cookie: a=1; b=canary",
            "/usr/bin/curl§-s§--user§me:canary§https://host",
            "curl§--user§canary:§https://host",
            "sshpass§-p§canary§ssh§host",
            "ssh§host§sshpass§-p§canary",
            "docker§login§-u§me§-p§canary",
            "aws§configure§set§aws_secret_access_key§canary",
            "openssl§rsa§-passin§pass:canary",
            "tool§ghp_canary0123456789abcdefghij",
            "tool§eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.canary",
        ] {
            assert!(!masked(command).contains("canary"), "{}", masked(command));
        }
        assert_eq!(
            masked("unlock§--pin§1234§-n§1234§--port§80"),
            "unlock --pin *** -n *** --port 80"
        );
    }

    #[test]
    fn paths_plain_words_and_known_options_are_kept() {
        for command in [
            "ffmpeg§-i§monkey.mp4§-c:v§libx264§../My Films/résumé.webm",
            "git§clone§https://host:8080/me/r.git",
            "ssh§-p§22§me@host",
            "cargo§test§--release§-p§engine§-j8§--§parsing",
            "/usr/bin/python3.13§-u§-m§http.server§8000",
            "bash§-lc§cd ~/src && make -C build install",
            "java§org.example.MainClass",
            r"C:\Program Files\App\app.exe§--open§D:\a b\c",
        ] {
            assert_eq!(masked(command), command.replace('§', " "));
        }
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn no_text_makes_it_panic(script in r#"([-/=:@"'\\ ;&é§a]|sh -c |://){0,24}"#) {
            let line = masked(&format!("sh§-c§{script}"));
            prop_assert!(line.starts_with("sh -c"));
        }
    }
}
