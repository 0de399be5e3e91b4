//! Regions that the person at the screen chooses.

use std::fmt::Write;

use super::{
    Sensor,
    region_state::RegionState,
    sampler::{Sampler, with_timeout},
};
use crate::{
    Error, ErrorKind, Rect, Region, RegionInfo, Result, WindowId, desktop::Desktop, off_thread,
    region::check_name, settings::CommandSetting,
};

impl Sensor {
    /// Lets the person draw a rectangle, and defines it as `name`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Cancelled`] if they press Escape, [`ErrorKind::TimedOut`] if they do nothing,
    /// and others if there is no selector or it fails. A region of that name is then left as it was.
    pub async fn pick_region(&self, name: &str) -> Result<RegionInfo> {
        check_name(name)?;
        self.define(name, self.draw(&*self.desktop().await).await?)
    }

    /// Lets the person draw a rectangle, and defines it as that part of the window under its
    /// centre, so that it follows the window.
    ///
    /// # Errors
    ///
    /// As [`Self::pick_region`], and if no window is there.
    pub async fn pick_window_part(&self, name: &str) -> Result<RegionInfo> {
        check_name(name)?;
        let desktop = self.desktop().await;
        let drawn = self.draw(&desktop).await?;
        let centre = Rect::new((drawn.w / 2) as i32, (drawn.h / 2) as i32, 1, 1).placed_in(drawn);
        let window = with_timeout(self.settings(), desktop.windows.window_at(centre.x, centre.y));
        let window = window.await?.ok_or_else(|| {
            Error::new(ErrorKind::WindowGone, format!("there is no window under {drawn}"))
                .with_next_action("Ask the person to draw inside a window, or follow none.")
        })?;
        // Looked up as later samples will do it: a geometry command may give another rectangle.
        let outer = with_timeout(self.settings(), desktop.windows.locate(&window)).await?.rect;
        let anchor = drawn.intersect(outer).unwrap_or(drawn).relative_to(outer);
        self.define_and_locate(name, Region::window(window).anchor(anchor)).await
    }

    /// Lets the person click a window, and defines it as `name`.
    ///
    /// # Errors
    ///
    /// As [`Self::pick_region`].
    pub async fn pick_window(&self, name: &str) -> Result<RegionInfo> {
        const VARIABLE: &str = "PIR_PICK_WINDOW_CMD";

        check_name(name)?;
        let desktop = self.desktop().await;
        let line = selector(&desktop, &desktop.setup.pick_window_command, VARIABLE)?;
        let mut boxes = String::new();
        let is_default = self.settings().pick_window == CommandSetting::Default;
        if is_default {
            check_extension(&desktop).await?;
            // From the bottom up: of the boxes under the pointer, `slurp` takes the smallest or last.
            let visible = with_timeout(self.settings(), desktop.windows.visible()).await?;
            for window in visible.iter().rev() {
                let _ = writeln!(boxes, "{} {}", window.rect, window.id);
            }
        }
        let mut id: WindowId = (desktop.shell.command("the window picker", VARIABLE, line))
            .selector(&boxes, self.settings().select_timeout)
            .parse("a window id", |text| text.parse().ok())
            .await?;
        // If both commands are the user's own, their ids are passed from one to the other as they are.
        if is_default || self.settings().window_geometry == CommandSetting::Default {
            id = with_timeout(self.settings(), desktop.windows.window_in_frame(id)).await?;
        }
        self.define_and_locate(name, Region::window(id)).await
    }

    /// Lets the person draw over a region, and adds that as a mask. The region's samples are
    /// forgotten.
    ///
    /// # Errors
    ///
    /// As [`Self::pick_region`], and if the region is unknown or the rectangle misses it.
    pub async fn pick_mask(&self, name: &str) -> Result<RegionInfo> {
        let (state, desktop) = (self.region(name)?, self.desktop().await);
        let drawn = state.while_defined(self.draw(&desktop)).await?;
        let view =
            state.while_defined(Sampler::new(self.settings(), &desktop, &state).locate()).await?;
        if !drawn.overlaps(view.area) {
            let message = format!("the mask {drawn} does not overlap the region at {}", view.area);
            return Err(Error::invalid(message)
                .with_next_action("Ask the person to draw inside the region."));
        }
        let masked = state.region.clone().mask(drawn.relative_to(view.area));
        let masked = RegionState::new(state.name.clone(), masked)?;
        masked.history().record_position(view.area, view.is_blocked());
        self.insert(masked)
    }

    async fn draw(&self, desktop: &Desktop) -> Result<Rect> {
        const VARIABLE: &str = "PIR_SELECT_CMD";

        let line = selector(desktop, &desktop.setup.select_command, VARIABLE)?;
        if self.settings().select == CommandSetting::Default {
            check_extension(desktop).await?;
        }
        (desktop.shell.command("the selector", VARIABLE, line))
            .selector("", self.settings().select_timeout)
            .parse("`x,y wxh`", |text| text.parse().ok())
            .await
    }
}

fn selector<'a>(desktop: &Desktop, line: &'a Option<String>, variable: &str) -> Result<&'a str> {
    line.as_deref().ok_or_else(|| {
        let error = Error::new(ErrorKind::Unsupported, "there is no selector here")
            .with_next_action(format!("Define the region by its numbers, or set {variable}."));
        desktop.explain(error)
    })
}

async fn check_extension(desktop: &Desktop) -> Result<()> {
    let permissions = desktop.permissions.clone();
    let Some(why) = off_thread(move || permissions.missing_extension()).await? else {
        return Ok(());
    };
    let message = format!("picking on GNOME needs our shell extension, and {why}");
    Err(Error::new(ErrorKind::Unsupported, message)
        .with_next_action("Define the region by its numbers, or call `Sensor::install_extension`."))
}
