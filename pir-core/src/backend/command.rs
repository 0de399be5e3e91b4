use super::{Backend, Grid, Request};
use crate::{
    Error, ErrorKind, Result,
    measure::{Crop, PpmReader},
    shell::{Command, Shell, with_rect},
};

/// Captures by running a template that prints binary PPM.
pub(crate) struct CommandBackend {
    pub(crate) shell: Shell,
    pub(crate) template: String,
}

impl Backend for CommandBackend {
    fn name(&self) -> &str {
        "command"
    }

    async fn capture(&self, request: Request) -> Result<Grid> {
        let line = with_rect(&self.template, request.area);
        let command = self.shell.command("the capture command", "PIR_CAPTURE_CMD", &line);
        read_ppm(command, request, None).await
    }
}

pub(crate) async fn read_ppm(
    command: Command<'_>,
    request: Request,
    crop: Option<Crop>,
) -> Result<Grid> {
    let mut reader = PpmReader::new(request.max_cells, crop).with_masks(&request.masks);
    let stderr_tail = command.stream(|bytes| reader.feed(bytes)).await?.to_string();
    // A pipeline succeeds when its last part does, so the cause may be on standard error.
    let grid = reader.finish().map_err(|error| {
        Error::new(error.kind(), format!("{error}{stderr_tail}"))
            .with_next_action(error.next_action().to_owned())
    })?;
    // This is how ImageMagick crops a rectangle that is off the screen, and it would be still.
    if grid.pixels == (1, 1) && request.area.size() > 1 && !stderr_tail.is_empty() {
        let message = format!("the command gave a single pixel for {}{stderr_tail}", request.area);
        return Err(Error::new(ErrorKind::NotVisible, message));
    }
    Ok(grid)
}
