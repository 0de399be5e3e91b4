//! The names by which a person knows a process.

use crate::util::words::is_path;

/// How to find the script among an interpreter's arguments.
struct Interpreter {
    /// Without a version: `python` stands for `python3.13`.
    names: &'static [&'static str],
    /// Options that give the program as text, so that there is no script.
    inline: &'static [&'static str],
    /// Options that take the next argument.
    with_value: &'static [&'static str],
}

const INTERPRETERS: [Interpreter; 9] = [
    Interpreter {
        names: &["sh", "ash", "bash", "csh", "dash", "fish", "ksh", "mksh", "tcsh", "zsh"],
        inline: &["-c", "-s", "--command"],
        with_value: &["-o", "-O", "--rcfile", "--init-file"],
    },
    Interpreter {
        names: &["python", "pythonw", "py", "pypy"],
        inline: &["-c"],
        with_value: &["-W", "-X"],
    },
    Interpreter {
        names: &["node", "nodejs", "bun", "deno"],
        inline: &["-e", "-p", "--eval", "--print", "eval"],
        with_value: &["-r", "--require", "--import", "--loader", "--env-file", "--config"],
    },
    Interpreter {
        names: &["perl", "ruby", "lua", "luajit", "julia", "Rscript"],
        inline: &["-e", "-E"],
        with_value: &["-I", "-r", "-C", "-t"],
    },
    Interpreter { names: &["php"], inline: &["-r", "-S"], with_value: &["-c", "-d"] },
    Interpreter {
        names: &["java"],
        inline: &[],
        with_value: &["-cp", "-classpath", "--class-path", "-p", "--module-path", "--add-opens"],
    },
    Interpreter { names: &["awk", "gawk", "mawk"], inline: &[], with_value: &["-v", "-F"] },
    Interpreter {
        names: &["pwsh", "gjs"],
        inline: &["-c", "-e", "-Command", "-EncodedCommand"],
        with_value: &[],
    },
    Interpreter {
        names: &["dotnet", "mono", "tclsh", "wish", "expect"],
        inline: &["-c"],
        with_value: &[],
    },
];

/// A process's names, without repeats: the one that the system lists it by, its executable's, the
/// one that it was started by, and that of the script that it runs.
pub(crate) fn names(listed: &str, executable: Option<&str>, arguments: &[&str]) -> Vec<String> {
    // A program that rewrote its arguments has them all in the first, secrets included.
    let started_as = arguments.first().filter(|first| !first.contains(' '));
    let started_as = started_as.map(|path| file_name(path).trim_start_matches('-'));
    let programs = [executable.map(file_name), started_as];
    let script = programs.iter().flatten().find_map(|program| script(program, arguments));
    let mut names = vec![listed.to_owned()];
    for name in programs.into_iter().chain([script]).flatten() {
        if !name.is_empty() && !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }
    names
}

pub(crate) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// The script, module or archive that a program runs, if it is an interpreter.
fn script<'a>(program: &str, arguments: &[&'a str]) -> Option<&'a str> {
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let interpreter = INTERPRETERS.iter().find(|it| it.names.contains(&program))?;
    let mut words = arguments.iter().copied().skip(1);
    let mut may_be_value = false;
    while let Some(word) = words.next() {
        // Short options come in groups, as in `bash -ec`.
        let is_group = word.len() <= 5 && !word.starts_with("--") && program != "java";
        let has = |option: &&str| match (option.strip_prefix('-'), word.strip_prefix('-')) {
            (Some(letter), Some(group)) if is_group && letter.len() == 1 => group.ends_with(letter),
            _ => word.split('=').next() == Some(option),
        };
        if word == "-" || interpreter.inline.iter().any(has) {
            return None;
        } else if interpreter.with_value.iter().any(has) && !word.contains('=') {
            words.next();
            may_be_value = false;
        } else if word.starts_with(['-', '+']) {
            let is_long =
                word.len() > 2 && word.starts_with("--") || !is_group && program != "java";
            may_be_value = is_long && !word.contains('=');
        } else if matches!(word, "run" | "exec") || may_be_value && !is_path(word) {
            // An unknown option's value may be a secret, and agents see and search these names.
            may_be_value = false;
        } else {
            // What is left out here is a program's text, as awk takes it.
            return Some(file_name(word)).filter(|_| !word.contains(['{', '$', '\n', ';', '=']));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn other_names(executable: &str, command: &str) -> Vec<String> {
        let arguments: Vec<_> = command.split(',').collect();
        names("listed", Some(executable), &arguments).split_off(1)
    }

    #[test]
    fn the_script_is_a_name_and_no_other_argument_is() {
        for (command, script) in [
            ("bash,/opt/my jobs/back up.sh,target", Some("back up.sh")),
            ("bash,-euo,pipefail,job.sh", Some("job.sh")),
            ("python3.13,-u,-W,ignore,./encode.py", Some("encode.py")),
            ("python3,-m,http.server", Some("http.server")),
            ("node,--require,hook.js,--max-old-space-size=9,app.js", Some("app.js")),
            ("deno,run,--allow-net,main.ts", Some("main.ts")),
            ("java,-Xmx2g,-cp,lib/a.jar,org.example.Main", Some("org.example.Main")),
            ("java,-ea,-jar,/srv/game.jar", Some("game.jar")),
            ("gawk,-f,sum.awk,data", Some("sum.awk")),
            ("node,--inspect,app.js", Some("app.js")),
            ("node,--title,secret,app.js", Some("app.js")),
            ("deno,run,--token,secret", None),
            ("pwsh,-EncodedCommand,c2VjcmV0", None),
            ("awk,{print},data", None),
            ("bash,-lc,job.sh", None),
            ("python3,-uc,pass,job.py", None),
            ("python3,-,job.py", None),
            ("perl,-ne,print,data", None),
            ("vim,job.sh", None),
        ] {
            let program = command.split(',').next().unwrap();
            assert_eq!(other_names(program, command).get(1).map(|it| &**it), script, "{command}");
        }
    }

    #[test]
    fn a_link_is_a_name_and_a_rewritten_title_is_not() {
        assert_eq!(other_names("/bin/dash", "-sh"), ["dash", "sh"]);
        assert_eq!(other_names("/bin/busybox", "/bin/sh,job"), ["busybox", "sh", "job"]);
        assert_eq!(other_names("/opt/db", "db: connected to host/secret"), ["db"]);
    }
}
