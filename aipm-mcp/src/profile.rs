//! Which tools are offered.

use aipm_client::Client;
use mcp_stdio::Server;

use crate::adapter::Aipm;
use crate::core_tools;
use crate::full_tools::{ACTING, READING, with_acting_tools, with_reading_tools};

#[derive(Clone, Copy)]
pub(crate) enum Profile {
    Full,
    /// Few and brief, yet enough for every job.
    Core,
    /// Only those that change nothing.
    Read,
}

impl Profile {
    pub(crate) fn from_env() -> Result<Self, String> {
        let value = std::env::var_os("AIPM_MCP_PROFILE").unwrap_or_default();
        match value.to_string_lossy().trim().to_lowercase().as_str() {
            "" | "full" => Ok(Self::Full),
            // The vendor's newest bridge calls its short list `easy`.
            "core" | "easy" => Ok(Self::Core),
            "read" => Ok(Self::Read),
            other => Err(format!(
                "AIPM_MCP_PROFILE is {other:?}: set it to `full`, `core` or `read`, or remove it"
            )),
        }
    }

    pub(crate) fn server(self, client: Client) -> Server {
        let aipm = Aipm(Box::leak(Box::new(client)));
        let server = Server::new("ai-process-manager", env!("CARGO_PKG_VERSION"));
        match self {
            Self::Core => {
                server.instructions(core_tools::INSTRUCTIONS).tools(core_tools::all(aipm))
            }
            Self::Read => with_reading_tools(server, aipm).instructions(READING),
            Self::Full => with_acting_tools(with_reading_tools(server, aipm), aipm)
                .instructions(format!("{READING}\n{ACTING}")),
        }
    }
}
