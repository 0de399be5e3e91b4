//! Installed apps, from their `.desktop` files.

use std::collections::HashSet;
use std::env::split_paths;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ini::{Ini, ParseOption};
use rustix::fs::{Access, access};
use rustix::process::geteuid;

use super::app_environment::Environment;
use super::processes::snap_of;
use crate::platform::{Argument, InstalledApp};

const SECTION: &str = "Desktop Entry";
/// A link may lead in a circle.
const MAX_DEPTH: u32 = 5;
const MAX_ENTRY_BYTES: u64 = 1 << 20;
/// Programs whose arguments decide which app runs.
const WRAPPERS: &str = "ash bash busybox bwrap csh dash dbus-launch dbus-run-session dbus-send \
    doas env exo-open firejail fish flatpak flatpak-spawn gapplication gdbus gio gtk-launch ksh \
    kstart mksh nice nohup pkexec setsid sh snap su sudo systemctl systemd-run tcsh xdg-open zsh";
/// With those that Flatpak and snapd add to `XDG_DATA_DIRS` at login.
const USUAL_DATA_FOLDERS: [&str; 4] =
    ["/var/lib/flatpak/exports/share", "/usr/local/share", "/usr/share", "/var/lib/snapd/desktop"];

pub(super) fn installed(environment: &Environment) -> Vec<InstalledApp> {
    let mut seen = HashSet::new();
    // Of entries with one id, the one in the most important folder comes first.
    let entries = data_folders(environment).flat_map(|it| entries_in(&it.join("applications"), 0));
    let visible = entries.filter(|(id, _)| seen.insert(id.clone()));
    let search_path = environment.get(OsStr::new("PATH")).map(|it| &**it).unwrap_or_default();
    visible.filter_map(|(id, file)| read(id, &file, search_path)).collect()
}

/// Each with its id, which for `wine/Notepad.desktop` is `wine-Notepad`.
fn entries_in(folder: &Path, depth: u32) -> Vec<(String, PathBuf)> {
    let mut entries = Vec::new();
    for file in folder.read_dir().into_iter().flatten().flatten() {
        let (path, Ok(name)) = (file.path(), file.file_name().into_string()) else { continue };
        if let Some(id) = name.strip_suffix(".desktop") {
            entries.push((id.to_owned(), path));
        } else if depth < MAX_DEPTH {
            let below = entries_in(&path, depth + 1).into_iter();
            entries.extend(below.map(|(id, file)| (format!("{name}-{id}"), file)));
        }
    }
    entries
}

/// The most important first. The `xdg` crate would take them from this process's variables.
fn data_folders(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let get = |name: &str| environment.get(OsStr::new(name)).filter(|it| !it.is_empty());
    let usual_home = || Some(Path::new(get("HOME")?).join(".local/share"));
    let home = get("XDG_DATA_HOME").map(PathBuf::from).or_else(usual_home);
    let others: Vec<_> = match get("XDG_DATA_DIRS") {
        Some(listed) => split_paths(listed).collect(),
        None => {
            let own_flatpaks = home.iter().map(|it| it.join("flatpak/exports/share"));
            own_flatpaks.chain(USUAL_DATA_FOLDERS.map(PathBuf::from)).collect()
        }
    };
    home.into_iter().chain(others).filter(|it| it.is_absolute())
}

/// Desktops go by the name or by the contents.
pub(super) fn looks_like_one(file: &Path) -> bool {
    let heading = format!("[{SECTION}]");
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case("desktop"))
        || head(file, 1024).lines().any(|line| line.trim() == heading)
}

fn read(id: String, file: &Path, search_path: &OsStr) -> Option<InstalledApp> {
    let as_written =
        ParseOption { enabled_quote: false, enabled_escape: false, ..ParseOption::default() };
    let text = head(file, MAX_ENTRY_BYTES);
    let ini = Ini::load_from_str_opt(text.trim_start_matches('\u{feff}'), as_written).ok()?;
    let entry = ini.section(Some(SECTION))?;
    let is_set = |key| entry.get(key) == Some("true");
    if entry.get("Type") != Some("Application") || is_set("Hidden") || is_set("Terminal") {
        return None;
    }
    let name = unescape(entry.get("Name")?);
    let translations = entry.iter().filter(|(key, _)| key.starts_with("Name["));
    let words = shlex::split(&unescape(entry.get("Exec")?))?;
    let (first, rest) = words.split_first()?;
    let executable = which::which_in(first, Some(search_path), "/").ok()?;
    let program = program(&executable, rest, search_path);
    let program_file = program.as_ref().and_then(|(_, file)| file.as_deref());
    let is_editable = [file, &executable].into_iter().chain(program_file).any(is_editable);
    Some(InstalledApp {
        id,
        translated_names: translations.map(|(_, name)| unescape(name)).collect(),
        arguments: rest.iter().filter_map(|word| argument(word, &name)).collect(),
        working_folder: entry.get("Path").filter(|it| !it.is_empty()).map(|it| unescape(it).into()),
        is_editable,
        is_unlisted: is_set("NoDisplay"),
        is_packaged: false,
        program: program.map(|(name, _)| name),
        name,
        executable,
    })
}

/// The start of a plain file as text, which is empty if it cannot be read.
fn head(file: &Path, max_bytes: u64) -> String {
    let mut bytes = Vec::new();
    if file.is_file() {
        let _ = File::open(file).and_then(|it| it.take(max_bytes).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn unescape(value: &str) -> String {
    let plain = |part: &str| part.replace(r"\s", " ").replace(r"\t", "\t").replace(r"\n", "\n");
    value.split(r"\\").map(plain).collect::<Vec<_>>().join(r"\")
}

/// A file goes only where it is a whole argument. Inside another, a shell could read it as code.
fn argument(word: &str, name: &str) -> Option<Argument> {
    let without_codes = |part: &str| {
        let mut pieces = part.split('%');
        let first = pieces.next().unwrap_or_default();
        first.chars().chain(pieces.flat_map(|it| it.chars().skip(1))).collect::<String>()
    };
    match word {
        "%f" | "%F" => Some(Argument::Path),
        "%u" | "%U" => Some(Argument::PathOrUrl),
        "%c" => Some(Argument::Literal(name.to_owned())),
        _ => {
            let text = word.split("%%").map(without_codes).collect::<Vec<_>>().join("%");
            (word.is_empty() || !text.is_empty()).then_some(Argument::Literal(text))
        }
    }
}

/// The app that a command runs, with its file unless it is a Flatpak or a snap.
fn program(
    executable: &Path,
    arguments: &[String],
    search_path: &OsStr,
) -> Option<(String, Option<PathBuf>)> {
    let file = executable.canonicalize().ok()?;
    let name = file.file_name()?.to_str()?;
    match name {
        "env" => {
            let is_setting = |word: &&String| word.contains('=') && !word.starts_with('-');
            let settings = arguments.iter().take_while(is_setting).count();
            let (first, rest) = arguments[settings..].split_first()?;
            let sets_path = arguments[..settings].iter().any(|it| it.starts_with("PATH="));
            let found =
                which::which_in(first, Some(search_path), "/").ok().filter(|_| !sets_path)?;
            program(&found, rest, search_path)
        }
        "snap" => snap_of(executable).map(|snap| (snap, None)),
        "flatpak" => flatpak_id(arguments).map(|id| (id.to_owned(), None)),
        _ if WRAPPERS.split(' ').any(|it| it == name) || head(&file, 4) != "\x7fELF" => None,
        _ => Some((name.to_owned(), Some(executable.to_owned()))),
    }
}

fn flatpak_id(arguments: &[String]) -> Option<&str> {
    let mut words = arguments.iter().filter(|word| !word.starts_with('-'));
    let id = words.next().filter(|it| *it == "run").and(words.next())?;
    (id.matches('.').count() >= 2 && !id.contains('/')).then_some(id)
}

/// Whether this user can change the file, or put another in its place.
fn is_editable(file: &Path) -> bool {
    let can_change = |path: &Path| {
        access(path, Access::WRITE_OK).is_ok()
            || fs::metadata(path).is_ok_and(|it| it.uid() == geteuid().as_raw())
    };
    file.canonicalize()
        .map_or(true, |real| file.ancestors().chain(real.ancestors()).any(can_change))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(lines: &str) -> Option<InstalledApp> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("org.example.Tool.desktop");
        let text = format!("\u{feff}[{SECTION}]\nType=Application\nName=A\\sTool\n{lines}\n");
        fs::write(&file, text.replace('\n', "\r\n")).unwrap();
        let (id, file) = entries_in(folder.path(), 0).pop()?;
        read(id, &file, OsStr::new("/usr/bin:/bin"))
    }

    #[test]
    fn a_wrapper_or_a_script_is_never_the_app() {
        for (exec, program) in [
            ("sleep 1", Some("sleep")),
            ("env A=1 B=2 sleep 1", Some("sleep")),
            ("env PATH=/tmp sleep 1", None),
            ("env -S 'sleep 1'", None),
            ("env sh -c sleep", None),
            ("sh -c sleep", None),
            ("ldd", None),
        ] {
            assert_eq!(
                entry(&format!("Exec={exec}")).unwrap().program.as_deref(),
                program,
                "{exec}"
            );
        }
        for (arguments, id) in [
            ("run --branch=stable --command=x org.gnome.Maps @@u %U @@", Some("org.gnome.Maps")),
            ("run --command sh org.gnome.Maps", None),
            ("enter org.gnome.Maps", None),
        ] {
            assert_eq!(flatpak_id(&shlex::split(arguments).unwrap()), id);
        }
    }

    #[test]
    fn a_file_has_a_place_only_as_a_whole_argument() {
        let app = entry(r#"Exec=sh -c "cat %f \\$HOME 5%%" %i %c %U"#).unwrap();
        let literals = ["-c", "cat  $HOME 5%", "A Tool"].map(|it| Argument::Literal(it.into()));
        assert_eq!(app.arguments, [&literals[..], &[Argument::PathOrUrl]].concat());
        assert_eq!((&*app.id, app.is_editable), ("org.example.Tool", true));
    }

    #[test]
    fn what_cannot_show_a_window_is_not_an_app() {
        for lines in ["Exec=sleep\nTerminal=true", "Exec=sleep\nHidden=true", "Exec=/missing", ""] {
            assert_eq!(entry(lines), None, "{lines}");
        }
    }
}
