//! Where windows are and what covers them, from the desktop itself or from commands.

#[cfg(target_os = "linux")]
mod session;
mod source;
#[cfg(all(windows, feature = "gdi"))]
mod win32;

use std::sync::Arc;

#[cfg(target_os = "linux")]
pub(crate) use session::SessionWindows;
pub(crate) use source::{Exposure, Placement, WindowLookup};
use source::{StackEntry, gone, topmost_at, unsupported};
#[cfg(all(windows, feature = "gdi"))]
pub(crate) use win32::Win32;

use crate::{
    Rect, Result, Settings, WindowId,
    settings::CommandSetting,
    shell::{Shell, with_id},
};

/// The configured commands, with the desktop's own source for what they leave open.
pub(crate) struct Windows {
    geometry: CommandSetting,
    stack: CommandSetting,
    shell: Shell,
    native: Option<Arc<dyn WindowLookup>>,
}

impl Windows {
    pub(crate) fn new(
        settings: &Settings,
        shell: Shell,
        native: Option<Arc<dyn WindowLookup>>,
    ) -> Self {
        let (geometry, stack) = (settings.window_geometry.clone(), settings.stack.clone());
        let native = settings.own_windows.clone().map(|own| Arc::new(own) as _).or(native);
        Self { geometry, stack, shell, native }
    }

    pub(crate) fn native_command(&self) -> Option<&'static str> {
        self.native.as_ref()?.command()
    }

    pub(crate) async fn locate(&self, id: &WindowId) -> Result<Placement> {
        let mut placement = match (&self.geometry, &self.native) {
            (CommandSetting::Command(template), native) => {
                let (rect, alias) = self.run_geometry(template, id).await?;
                // The command's ids need not be the desktop's, so not finding one is no error.
                let own = match native.as_ref().filter(|_| self.stack == CommandSetting::Default) {
                    Some(native) => native.locate(id).await.ok(),
                    None => None,
                };
                let exposure = own.map_or(Exposure::Unknown, |own| own.exposure);
                Placement { rect, exposure, alias }
            }
            (CommandSetting::Default, Some(native)) => native.locate(id).await?,
            _ => return Err(unsupported("locate", "PIR_WINDOW_GEOMETRY_CMD")),
        };
        match self.stack {
            CommandSetting::Default => {}
            CommandSetting::Off => placement.exposure = Exposure::Unknown,
            CommandSetting::Command(_) => {
                let visible = self.visible().await?;
                let mut ids = [id].into_iter().chain(&placement.alias);
                let listed = ids.find_map(|id| Placement::in_stack(id, &visible));
                placement.exposure = listed.map_or(Exposure::Hidden, |listed| listed.exposure);
            }
        }
        Ok(placement)
    }

    /// Whether a window capture command is given a window's alias, where it has one.
    pub(crate) fn captures_by_alias(&self, template: &str) -> bool {
        let has = |word| template.split_whitespace().any(|it| it.rsplit('/').next() == Some(word));
        // `grim -T` knows no other id. Any other command keeps getting the one that was asked for.
        matches!(self.geometry, CommandSetting::Command(_)) || has("grim") && has("-T")
    }

    pub(crate) async fn window_at(&self, x: i32, y: i32) -> Result<Option<WindowId>> {
        match (&self.stack, &self.native) {
            (CommandSetting::Command(_), _) | (_, None) => {
                Ok(topmost_at(self.visible().await?, x, y))
            }
            (_, Some(native)) => native.window_at(x, y).await,
        }
    }

    pub(crate) async fn window_in_frame(&self, picked: WindowId) -> Result<WindowId> {
        match &self.native {
            Some(native) => native.window_in_frame(picked).await,
            None => Ok(picked),
        }
    }

    /// The windows that are shown, topmost first.
    pub(crate) async fn visible(&self) -> Result<Vec<StackEntry>> {
        let mut stack = match (&self.stack, &self.native) {
            (CommandSetting::Command(line), _) => {
                let command = self.shell.command("the stack command", "PIR_STACK_CMD", line);
                command.parse("lines of `id x,y wxh`", parse_stack).await?
            }
            (_, Some(native)) => native.stack().await?,
            (_, None) => return Err(unsupported("list", "PIR_STACK_CMD")),
        };
        stack.retain(|window| window.footprint.is_some());
        Ok(stack)
    }

    async fn run_geometry(
        &self,
        template: &str,
        id: &WindowId,
    ) -> Result<(Rect, Option<WindowId>)> {
        // What `jq` and `awk` pipelines print for a window that is not there.
        let parse = |text: &str| match text.lines().next() {
            None | Some(", x") => Some(None),
            Some(line) => parse_geometry(line).map(Some),
        };
        let line = with_id(template, id);
        let command = self.shell.command("the geometry command", "PIR_WINDOW_GEOMETRY_CMD", &line);
        command.parse("`x,y wxh`", parse).await?.ok_or_else(|| gone(id))
    }
}

/// `x,y wxh`, which the window's id for the other commands may follow.
fn parse_geometry(line: &str) -> Option<(Rect, Option<WindowId>)> {
    if let Ok(rect) = line.parse() {
        return Some((rect, None));
    }
    let (rect, alias) = line.trim().rsplit_once(char::is_whitespace)?;
    // `jq` prints `null` on a Hyprland that has no `stableId`.
    let alias = if alias == "null" { None } else { Some(alias.parse().ok()?) };
    Some((rect.parse().ok()?, alias))
}

fn parse_stack(text: &str) -> Option<Vec<StackEntry>> {
    let window = |line: &str| {
        let (id, rect) = line.split_once(char::is_whitespace)?;
        let rect = rect.parse().ok()?;
        Some(StackEntry { id: id.parse().ok()?, alias: None, rect, footprint: Some(rect) })
    };
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(window).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_says_what_lies_above_a_window_in_either_base() {
        let stack = parse_stack("0x0a 0,0 5x5\r\n\n11 -3,4 20x10\n12 0,0 99x99\n").unwrap();
        let above = Exposure::Below(vec![Rect::new(0, 0, 5, 5)]);
        let expected = Placement { rect: Rect::new(-3, 4, 20, 10), exposure: above, alias: None };
        assert_eq!(Placement::in_stack(&"0xB".parse().unwrap(), &stack), Some(expected));
        assert_eq!(Placement::in_stack(&13.into(), &stack), None);
        assert_eq!(parse_stack("11 somewhere"), None);
    }
}
