//! `aipm call`.

use aipm_client::{Error, ErrorKind};
use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::failure::{Failure, wrong};
use super::input::{STANDARD_INPUT, named_values, standard_input};
use crate::cli::output::print;
use crate::cli::table::Table;

/// The MCP server's tools, which this crate does not know.
#[doc(hidden)]
pub trait Tools {
    /// As a client gets them.
    fn listing(&self) -> Vec<Value>;

    /// `None` if there is no such tool.
    fn call(&self, name: &str, arguments: Map<String, Value>) -> Option<ToolReply<'_>>;
}

/// A tool's result, or its failure.
#[doc(hidden)]
pub type ToolReply<'a> = BoxFuture<'a, Result<Value, Value>>;

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    tool: Option<String>,
    /// One JSON object, or NAME=VALUE for each. In place of the object or a value, - is standard input
    #[arg(value_name = "ARGUMENT")]
    arguments: Vec<String>,
    /// Print the tool's description and arguments instead
    #[arg(long, requires = "tool")]
    schema: bool,
}

pub(super) async fn run(options: Options, tools: Option<Box<dyn Tools>>) -> Result<(), Failure> {
    let tools = tools.ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, "this program has no tools")
            .with_next_action("Use the `aipm` command that comes with aipm-mcp.")
    })?;
    let Some(name) = options.tool else {
        let mut table = Table::default();
        for tool in tools.listing() {
            table.row(["name", "title"].map(|field| tool[field].as_str().unwrap_or_default()));
        }
        print(table.render().trim_end());
        return Ok(());
    };
    let unknown = || wrong(format!("there is no tool {name:?}: `aipm call` lists them"));
    if options.schema {
        let tool =
            tools.listing().into_iter().find(|tool| tool["name"] == name).ok_or_else(unknown)?;
        print(&tool.to_string());
        return Ok(());
    }
    let reply = tools.call(&name, arguments(&options.arguments)?).ok_or_else(unknown)?.await;
    let (Ok(body) | Err(body)) = &reply;
    print(&body.to_string());
    if let Some(ignored) = body.get("ignored_arguments") {
        eprintln!(
            "aipm: {name} does not take {ignored}, and ran without. --schema shows what it takes."
        );
    }
    match reply {
        Err(body) if body["code"] == "invalid_params" && body["done"].is_null() => {
            Err(Failure::Reported(2))
        }
        Ok(body) if body["satisfied"] != false => Ok(()),
        _ => Err(Failure::Reported(1)),
    }
}

fn arguments(words: &[String]) -> Result<Map<String, Value>, Failure> {
    let json = match words {
        [only] if only == STANDARD_INPUT => standard_input()?,
        [only] if only.trim_start().starts_with('{') => only.clone(),
        _ => {
            return Ok(named_values(words)?
                .into_iter()
                .map(|(name, it)| (name, it.into()))
                .collect());
        }
    };
    // The parser's own message may quote a text to type.
    serde_json::from_str(&json).map_err(|error| {
        wrong(format!(
            "the arguments are no JSON object: see line {}, column {}",
            error.line(),
            error.column()
        ))
    })
}
