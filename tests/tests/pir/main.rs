//! `pir-mcp` without a desktop: its frames and windows come from commands.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

mod commands;
mod hyprland;
mod settings;
mod tools;
mod windows;

use std::fs;

use e2e::{Pir, Sandbox};
use pir_core::Rect;

const AREA: Rect = Rect::new(0, 0, 8, 4);

/// A screen that is a file. Its left half shows a grey of the test's choice.
struct Screen(Sandbox);

impl Screen {
    fn new() -> Self {
        let mut screen = Self(Sandbox::new());
        screen.0.set("PIR_CAPTURE_CMD", "echo {x},{y} {w}x{h} >> captures; cat screen.ppm");
        screen.show(0);
        screen
    }

    fn show(&self, level: u8) {
        let row = [[level; 12], [77; 12]].concat();
        self.replace("screen.ppm", [b"P6 8 4 255\n".to_vec(), row.repeat(4)].concat());
    }

    /// In one step, so that no command reads half of it.
    fn replace(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::rename(self.0.write("next", contents), self.0.path(name)).unwrap();
    }

    fn lines(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.0.path(name)).unwrap_or_default().lines().map(Into::into).collect()
    }

    /// A server that has the region `r`.
    fn pir(&self, vars: &[(&str, &str)]) -> Pir {
        let pir = Pir::with(&self.0, vars);
        pir.define("r", AREA);
        pir
    }
}
