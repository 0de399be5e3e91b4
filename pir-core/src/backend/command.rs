use super::{Backend, Grid, Request};
use crate::{
    Error, Result,
    measure::PpmReader,
    shell::{Command, Shell, with_rect},
};

/// Captures by running a template that prints binary PPM.
pub(crate) struct CommandBackend {
    shell: Shell,
    template: String,
}

impl CommandBackend {
    pub(crate) fn new(shell: Shell, template: String) -> Self {
        Self { shell, template }
    }
}

impl Backend for CommandBackend {
    fn name(&self) -> &str {
        "command"
    }

    async fn capture(&self, request: Request) -> Result<Grid> {
        let line = with_rect(&self.template, request.area);
        let command = self.shell.command("the capture command", "PIR_CAPTURE_CMD", &line);
        read_ppm(command, PpmReader::new(request.max_cells, None)).await
    }
}

pub(crate) async fn read_ppm(command: Command<'_>, mut reader: PpmReader) -> Result<Grid> {
    let complaint = command.stream(|bytes| reader.feed(bytes)).await?;
    // A pipeline succeeds when its last part does, so the cause may be on standard error.
    reader.finish().map_err(|error| {
        Error::new(error.kind(), format!("{error}{complaint}"))
            .with_next_action(error.next_action().to_owned())
    })
}
