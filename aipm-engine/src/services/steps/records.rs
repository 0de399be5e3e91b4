//! The ledger's lines for the steps that do not pass the gate.

use aipm_client::api::{Step, StepRequest, Steps};
use aipm_client::{Error, Result};

use crate::services::act;
use crate::services::state::Call;
use crate::store::Action;

/// Each step as the ledger has it, and whether it is in the list's own window.
pub(super) struct Records(Call, Vec<(Action, bool)>);

impl Records {
    pub(super) fn of(call: &Call, steps: &Steps, requests: &[StepRequest]) -> Result<Self> {
        let record = |(step, request): (&Step, &StepRequest)| {
            let named = |action| Action::new(&call.agent, action);
            let action = match request {
                StepRequest::Act(request, _) => act::record_of(&for_step(call, step), request)?,
                StepRequest::Keys(_) => named("send_keys"),
                StepRequest::Wait(_) => named("wait"),
                StepRequest::Read(_) | StepRequest::Outline(_) => named("read"),
                StepRequest::Find(_) => named("find"),
                StepRequest::Launch(_) => return Ok((named("launch"), false)),
            };
            Ok((action, !step.names_window()))
        };
        Ok(Self(call.clone(), steps.steps.iter().zip(requests).map(record).collect::<Result<_>>()?))
    }

    pub(super) fn note(&self, at: usize, lists_app: Option<&str>, failure: Option<&Error>) {
        if let Some((action, is_at_home)) = self.1.get(at) {
            self.0
                .store
                .note_step(&action.clone().in_app(lists_app.filter(|_| *is_at_home)), failure);
        }
    }
}

pub(super) fn for_step(call: &Call, step: &Step) -> Call {
    let name = step.argument("name_contains").filter(|name| !name.is_empty());
    Call { written_name: name.map(str::to_owned), ..call.clone() }
}
