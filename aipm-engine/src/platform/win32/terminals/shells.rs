//! Whether a shell waits for a command. Windows has no foreground job that would tell.

use aipm_client::Pid;

use crate::platform::win32::processes::{arguments, owner};

/// How PowerShell's options begin that take a value and run nothing. No other begins with `-w`.
const POWERSHELL_OPTIONS: [&str; 4] = ["-ep", "-ex", "-settings", "-w"];

/// Whether a person gives this process one command after another.
pub(super) fn is_interactive(pid: Pid) -> bool {
    owner(pid).is_some_and(|it| is_interactive_shell(&it.app, &arguments(pid)))
}

fn is_interactive_shell(app: &str, arguments: &[String]) -> bool {
    let words: Vec<_> = arguments.iter().skip(1).map(|word| word.to_lowercase()).collect();
    match app {
        "cmd" => {
            let mut modes = words.iter().filter(|it| it.starts_with("/c") || it.starts_with("/k"));
            modes.next().is_none_or(|mode| mode.starts_with("/k"))
        }
        "powershell" | "pwsh" => {
            let takes_value = |word: &str| POWERSHELL_OPTIONS.iter().any(|it| word.starts_with(it));
            let is_plain = |at: usize| {
                let is_switch = words[at].starts_with("-no")
                    || matches!(&*words[at], "-i" | "-l" | "-login" | "--login" | "-mta" | "-sta");
                is_switch || takes_value(&words[at]) || at > 0 && takes_value(&words[at - 1])
            };
            words.iter().any(|it| it.starts_with("-noe")) || (0..words.len()).all(is_plain)
        }
        // Any other word may be a command or a script.
        "bash" | "nu" => {
            let is_plain =
                |it: &String| it.starts_with("-no") || matches!(&**it, "-i" | "-l" | "--login");
            words.iter().all(is_plain)
        }
        _ => false,
    }
}

/// A shell does much by itself, so that it has no child says nothing. Its prompt does.
pub(super) fn is_prompt(before_cursor: &str) -> bool {
    let line = before_cursor.trim_end();
    // `>>` asks for the rest of a command, and a row of `#` is a progress bar.
    line.ends_with(['>', '$', '❯', 'λ']) && !line.ends_with(">>") && !line.ends_with("=>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_that_runs_a_script_is_not_interactive() {
        let is_interactive = |line: &str| {
            let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
            is_interactive_shell(&words[0], &words)
        };
        for line in ["cmd", "cmd /d /K a.bat /c", "pwsh --login", "powershell -NoExit -Command a"] {
            assert!(is_interactive(line), "{line}");
        }
        for line in
            ["pwsh -NoLogo -WorkingDirectory ~", "powershell -ExecutionPolicy Bypass -w Normal"]
        {
            assert!(is_interactive(line) && !is_interactive(&format!("{line} a.ps1")), "{line}");
        }
        for line in ["cmd /C a.bat /k", "pwsh -NoProfile a.ps1", "bash -c make", "python"] {
            assert!(!is_interactive(line), "{line}");
        }
    }

    #[test]
    fn a_prompt_is_told_from_output() {
        assert!([r"C:\src>", r"PS C:\src> ", "$ "].into_iter().all(is_prompt));
        assert!(!["", r"C:\src>dir", ">> ", "[====>", "Continue? "].into_iter().any(is_prompt));
    }
}
