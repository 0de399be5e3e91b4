//! From tool calls to the client, and from its errors to tool errors.

use aipm_client::api::Health;
use aipm_client::{Client, Error, Remedy, Request, Until};
use mcp_stdio::{Call, Failure, Tool, ToolBuilder};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::short_steps::{StepsCall, shorten};

/// Gives tools their handlers.
#[derive(Clone, Copy)]
pub(crate) struct Aipm(pub(crate) &'static Client);

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

#[derive(Serialize)]
struct ServerHealth {
    #[serde(flatten)]
    health: Health,
    mcp_version: &'static str,
}

impl Aipm {
    /// A tool whose arguments are the request `R`, and whose result is its reply.
    pub(crate) fn send<R: Request + DeserializeOwned + JsonSchema>(
        self,
        tool: ToolBuilder,
    ) -> Tool {
        tool.run(move |request: R, call| async move {
            self.client(&call).send(request).await.map_err(failure)
        })
    }

    pub(crate) fn wait(self, tool: ToolBuilder) -> Tool {
        tool.run(move |mut until: Until, call| async move {
            // Many hosts cut a call at 60 s.
            until.timeout.get_or_insert(Until::LONGEST_CALL);
            self.client(&call).wait(until).await.map_err(failure)
        })
    }

    pub(crate) fn run_steps(self, tool: ToolBuilder) -> Tool {
        tool.run(move |steps: StepsCall, call| async move {
            let client = self.client(&call);
            call.note_progress("done", 0);
            let note_progress = move |done| call.note_progress("done", done);
            // As with a wait, the reply must come before the host's 60 s are over.
            let (limit, is_short) = (Until::LONGEST_CALL, !matches!(steps, StepsCall::Objects(_)));
            let outcome = match steps {
                StepsCall::Job(job) => {
                    client.steps_with_progress(job.timeout(limit), note_progress).await
                }
                StepsCall::Objects(steps) | StepsCall::Lines(steps) => {
                    client.steps_with_progress(steps.timeout(limit), note_progress).await
                }
            };
            let shape = |mut reply| {
                if is_short {
                    shorten(&mut reply);
                }
                reply
            };
            match outcome {
                Ok(done) => Ok(shape(json!(done).as_object().cloned().unwrap_or_default())),
                Err(error) => Err(failure_with(shape(error.details().clone()), &error)),
            }
        })
    }

    pub(crate) fn check_health(self, tool: ToolBuilder) -> Tool {
        tool.run(move |NoArguments {}, call| async move {
            let health = self.client(&call).health_check().await.map_err(failure)?;
            Ok(ServerHealth { health, mcp_version: env!("CARGO_PKG_VERSION") })
        })
    }

    fn client(self, call: &Call) -> Client {
        self.0.on_behalf_of(call.client().unwrap_or_default())
    }
}

/// Declares a function that gives a list of tools. Each has its name, its title, its effect and its
/// handler, which is a method of [`Aipm`]; then its description and any calls of [`ToolBuilder`].
macro_rules! tools {
    (fn $list:ident; $(
        $name:literal, $title:literal $([$effect:ident])? => $handler:ident $(::<$request:ty>)? {
            $description:literal,
            $($option:ident($($argument:expr),*),)*
        }
    )*) => {
        fn $list(aipm: Aipm) -> Vec<mcp_stdio::Tool> {
            vec![$({
                let tool = mcp_stdio::Tool::new($name, $title, $description)$(.$effect())?;
                aipm.$handler$(::<$request>)?(tool$(.$option($($argument),*))*)
            }),*]
        }
    };
}
pub(crate) use tools;

fn failure(error: Error) -> Failure {
    failure_with(error.details().clone(), &error)
}

fn failure_with(details: Map<String, Value>, error: &Error) -> Failure {
    Failure::new(error.code(), error.message(), error.next_action_with(tool_name))
        .with_all(error.http_status().map(|status| ("http_status".to_owned(), status.into())))
        .with_all(details)
        .with_all(try_instead(error).map(|advice| ("try_instead".to_owned(), advice.into())))
}

/// The call that may work where accessibility did not.
fn try_instead(error: &Error) -> Option<String> {
    let usual = Error::new(error.kind(), "");
    let advised = if error.remedy().is_some() { error } else { &usual };
    error.is_mechanism().then(|| advised.next_action_with(tool_name))
}

fn tool_name(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::HealthCheck => "health_check",
        Remedy::ListWindows => "list_windows",
        Remedy::ReadWindow => "read_window",
        Remedy::GetTree => "get_ui_tree",
        Remedy::Find => "ui_find",
        Remedy::Wait => "wait_for",
        Remedy::Act => "ui_act",
        Remedy::Invoke => "ui_invoke",
        Remedy::SendKeys => "ui_send_keys",
        Remedy::Drag => "ui_drag",
        Remedy::Focus => "focus_window",
        _ => remedy.route(),
    }
}
