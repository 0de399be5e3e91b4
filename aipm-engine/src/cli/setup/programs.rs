//! Where the servers are, at a path that lasts.
//!
//! `npx` and `uvx` run us from a cache that may be emptied. Clients then get copies of the
//! programs, which also start without Node, uv or a network.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::{fs, io};

use aipm_client::{Error, ErrorKind, Result, local};

use super::clients::folder_in;
use super::entries::{AIPM, PIR, Server};
use crate::cli::output::system_refused;
use crate::platform::{Os, Services, System};
use crate::store::folder::draft;

#[derive(Clone)]
pub(super) struct Programs {
    pub(super) servers: Vec<Server>,
    copies: Vec<ProgramCopy>,
}

#[derive(Clone)]
pub(super) struct ProgramCopy {
    from: PathBuf,
    pub(super) to: PathBuf,
}

impl Programs {
    /// `aipm-mcp`, and `pir-mcp` if it is installed.
    pub(super) fn find() -> Result<Self> {
        let aipm = env::current_exe().map_err(system_refused)?;
        let missing =
            |message: String, step| Error::new(ErrorKind::Other, message).with_next_action(step);
        let aipm_mcp = locate(&aipm, AIPM.program).ok_or_else(|| {
            let message = format!("aipm-mcp is neither beside {} nor on PATH", aipm.display());
            missing(message, "Install the two together.")
        })?;

        let mut copies = Vec::new();
        let mut lasting = |from: PathBuf| {
            let path = match (is_temporary(&from), copies_folder(), from.file_name()) {
                (true, Some(folder), Some(name)) => {
                    let to = folder.join(name);
                    copies.push(ProgramCopy { from, to: to.clone() });
                    to
                }
                _ => from,
            };
            path.into_os_string().into_string().map_err(|path| {
                missing(format!("{} is not valid Unicode", path.display()), "Install it elsewhere.")
            })
        };
        // Or the server would not follow the settings that this command changes.
        let folder = local::chosen_data_dir().map(|dir| dir.display().to_string());
        let env = folder.map(|dir| ("AIPM_DATA_DIR".into(), dir.into())).into_iter().collect();
        let mut servers = vec![Server { identity: AIPM, command: lasting(aipm_mcp)?, env }];
        if let Some(pir) = locate(&aipm, PIR.program) {
            servers.push(Server { identity: PIR, command: lasting(pir)?, env: Default::default() });
        }
        locate(&aipm, "pir").map(&mut lasting).transpose()?;
        lasting(aipm)?;
        Ok(Self { servers, copies })
    }

    /// The copies that do not exist yet, or are of another version.
    pub(super) fn missing_copies(&self) -> Vec<&ProgramCopy> {
        self.copies.iter().filter(|copy| !copy.is_made()).collect()
    }

    /// Whether `pir-mcp` was left out, and where the `aipm` command now is if it was copied.
    pub(super) fn advice(&self) -> String {
        let missing = (self.servers.len() == 1)
            .then(|| "pir-mcp was not found, so it was left out.\n".into());
        let folder =
            self.copies.last().filter(|copy| copy.to.exists()).and_then(|it| it.to.parent());
        let copied = folder.map(|it| {
            format!("The programs are in {}. Add it to PATH to type their names.\n", it.display())
        });
        missing.into_iter().chain(copied).collect()
    }
}

impl ProgramCopy {
    fn is_made(&self) -> bool {
        fs::read(&self.to).is_ok_and(|to| fs::read(&self.from).is_ok_and(|from| from == to))
    }

    /// A server that runs from an older copy is not disturbed.
    pub(super) fn make(&self) -> Result<()> {
        let copy = || -> io::Result<()> {
            self.to.parent().map_or(Ok(()), Os::create_folder)?;
            let draft = draft(&self.to, &fs::read(&self.from)?)?;
            draft.as_file().set_permissions(self.from.metadata()?.permissions())?;
            Ok(draft.persist(&self.to).map(drop)?)
        };
        copy().map_err(|error| {
            Error::new(ErrorKind::Storage, format!("cannot write {}: {error}", self.to.display()))
                .with_next_action(
                    "Check that folder, close the clients that use it, and run this again.",
                )
        })
    }
}

pub(super) fn pir_server() -> Option<PathBuf> {
    locate(&env::current_exe().ok()?, PIR.program)
}

/// The program beside `aipm`, or else on `PATH`.
fn locate(aipm: &Path, program: &str) -> Option<PathBuf> {
    let name = format!("{program}{EXE_SUFFIX}");
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).filter(|it| it.is_absolute()).map(|it| it.join(&name));
    // npm links a package's name to a script, which for `pir-mcp` may be the Node server's.
    let is_native = |file: &PathBuf| file.canonicalize().is_ok_and(|it| it.ends_with(&name));
    [aipm.with_file_name(&name)]
        .into_iter()
        .chain(on_path)
        .filter(|it| it.is_file())
        .find(is_native)
}

pub(in crate::cli) fn is_temporary(program: &Path) -> bool {
    let temporary = env::temp_dir();
    program.ancestors().any(|folder| {
        // uv, pipx and cargo tag their caches. uv also tags the environments that it keeps.
        let is_cache = folder.join("CACHEDIR.TAG").exists() && !folder.join("pyvenv.cfg").exists();
        is_cache || folder == temporary || folder.ends_with("_npx") || folder.ends_with("dlx")
    })
}

fn copies_folder() -> Option<PathBuf> {
    let windows = folder_in("LOCALAPPDATA").map(|it| it.join("Programs").join("aipm"));
    windows.or(Os::data_home().map(|it| it.join("aipm/bin")))
}
