//! Several actions, waits and reads in one call.

mod doorway;
mod home;
mod trail;
mod waiting;
mod window_search;

use std::sync::Arc;

use aipm_client::api::{Done, StepRequest, StepResult, Steps, StepsDone, TreeFormat};
use aipm_client::{Element, Error, Result, Window};
use tracing::Instrument;

use self::trail::{Effect, Trail};
use self::window_search::{Need, window_for, window_to_read};
use super::grep::Grep;
use super::keys::Keys;
use super::state::Call;
use super::{act, text, wait};
use crate::ui::act::end_turn;
use crate::ui::{CellRange, Turn, is_new_dialog};
use crate::util::{internal_error, joined};

const MAX_LOOKS: u32 = 3;

pub(crate) async fn run(call: Call, steps: Steps) -> Result<StepsDone> {
    let requests = steps.requests()?;
    for (at, request) in requests.iter().enumerate() {
        check(&call, request).await.map_err(|error| steps.in_step(at, &error))?;
    }
    let turn = Arc::<Turn>::default();
    let call = Call { list_turn: Some(turn.clone()), ..call };
    let mut reply = StepsDone::default();
    let mut observation = None;
    let mut trail = Trail::new(&call, &steps.window);
    let run_all = async {
        trail.begin().await;
        if steps.observe == Some(true) {
            observation = trail.observe().await?;
        }
        for (request, step) in requests.into_iter().zip(&steps.steps) {
            if matches!(request, StepRequest::Wait(_) | StepRequest::Read(_)) {
                end_turn(&call.desktop, &turn).await?;
            }
            let mut result = run_step(&call, &mut trail, request, step.names_window()).await?;
            reply.done += 1;
            if result != StepResult::default() {
                result.step = reply.done;
                reply.results.push(result);
            }
        }
        Ok(())
    };
    let outcome = tokio::select! {
        biased;
        refusal = paused(&call) => Err(refusal),
        outcome = run_all => outcome,
    };
    if let (Err(cut), Ok(())) = (end_turn(&call.desktop, &turn).await, &outcome) {
        let acted = make!(Done { ok: true, note: act::cut_note(&cut) });
        reply.results.push(make!(StepResult { step: reply.done, acted }));
    }
    if let Some(observation) = observation.filter(|_| reply.done > 0)
        && call.settings().check_running().is_ok()
    {
        reply.observed = Some(observation.finish(TreeFormat::Outline).await);
    }
    // Showing it must not let the same steps, sent again, answer it.
    trail.surprise().inspect(|dialog| call.desktop.known_dialogs.forget(dialog));
    match outcome {
        Ok(()) => Ok(reply),
        Err(error) => Err(with_progress(steps.in_step(reply.done as usize, &error), reply)),
    }
}

/// Refuses what the step's own route would, before anything has happened.
async fn check(call: &Call, request: &StepRequest) -> Result<()> {
    match request {
        StepRequest::Act(request) => {
            act::action_of(request)?;
            act::element_of(request).map(|query| query.filter()).transpose().map(drop)
        }
        StepRequest::Keys(request) => Keys::of(request).map(drop),
        StepRequest::Wait(until) => wait::check(call, until).await,
        StepRequest::Read(request) => {
            request.range.as_deref().map(CellRange::parse).transpose()?;
            Grep::of(request).await.map(drop)
        }
    }
}

async fn run_step(
    call: &Call,
    trail: &mut Trail<'_>,
    request: StepRequest,
    names_window: bool,
) -> Result<StepResult> {
    let own = |window: &Window| names_window.then(|| window.clone());
    Ok(match request {
        StepRequest::Act(mut request) => {
            let asked = request.clone();
            let (action, own) = (act::action_of(&asked)?, own(&asked.window));
            let need = act::element_of(&asked)
                .map_or(Need::Top(None), |query| Need::Element(query, action.purpose()));
            let mut looks = 0;
            let (window, done) = loop {
                request.window = window_for(trail, own.as_ref(), need).await?;
                looks += 1;
                match to_its_end(act::carry_out(call.clone(), request.clone(), true)).await {
                    // The next look says whether it may be entered.
                    Err(error) if is_new_dialog(&error) && looks < MAX_LOOKS => {}
                    done => break (request.window, done?),
                }
            };
            let name = match (&done.element_name, &asked.element) {
                (Some(name), _) | (_, Some(Element::Named(name))) => name,
                _ => "",
            };
            let effect = match action.is_open_ended() {
                true if name.ends_with('…') || name.ends_with("...") => Effect::Dialog,
                true => Effect::Unknown,
                false if action.may_open_dialog() => Effect::Confirmed,
                false => Effect::Contained,
            };
            acted(done, trail.note_action(window, effect))
        }
        StepRequest::Keys(mut request) if trail.is_terminal(own(&request.window)).await => {
            request.window = own(&request.window).unwrap_or_else(|| trail.home());
            trail.end_opening();
            // Observing waits for the output, which the next step may want to read.
            let mut done = to_its_end(act::send_keys(call.clone(), request.observe(true))).await?;
            done.observed = None;
            acted(done, None)
        }
        StepRequest::Read(mut request) if trail.is_terminal(own(&request.window)).await => {
            request.window = own(&request.window).unwrap_or_else(|| trail.home());
            make!(StepResult { read: text::read(call.clone(), request).await? })
        }
        StepRequest::Keys(mut request) => {
            request.window =
                window_for(trail, own(&request.window).as_ref(), Need::Keyboard).await?;
            let window = request.window.clone();
            let has_key =
                request.key.is_some() || request.text.as_ref().is_some_and(|it| it.contains('\n'));
            let done = to_its_end(act::send_keys(call.clone(), request)).await?;
            let effect = if has_key || done.verified.is_some() {
                Effect::Unknown
            } else {
                Effect::Contained
            };
            acted(done, trail.note_action(window, effect))
        }
        StepRequest::Wait(until) => {
            make!(StepResult { waited: waiting::until(call, trail, *until, names_window).await? })
        }
        StepRequest::Read(mut request) => {
            request.window = window_to_read(trail, own(&request.window).as_ref()).await?;
            make!(StepResult { read: text::read(call.clone(), request).await? })
        }
    })
}

/// A cancel must not leave a field half typed, so it stops the list only after this action.
async fn to_its_end(action: impl Future<Output = Result<Done>> + Send + 'static) -> Result<Done> {
    tokio::spawn(action.in_current_span()).await.unwrap_or_else(|_| Err(internal_error()))
}

/// An action's reply is worth its tokens only where it says more than that it happened.
fn acted(mut done: Done, note: Option<String>) -> StepResult {
    done.note = joined([done.note, note]);
    (done.mechanism, done.element_index, done.key_effect_verified) = (None, None, None);
    make!(StepResult { acted: Some(done).filter(|done| *done != make!(Done { ok: true })) })
}

async fn paused(call: &Call) -> Error {
    let mut changes = call.settings_files.changes();
    loop {
        if let Err(refusal) = call.settings().check_running() {
            return refusal;
        }
        // It cannot fail, since the engine holds the sender.
        let _ = changes.changed().await;
    }
}

fn with_progress(error: Error, StepsDone { done, results, observed, .. }: StepsDone) -> Error {
    let mut error = error.with_detail("done", done);
    if !results.is_empty() {
        error = error.with_detail("results", results);
    }
    observed.into_iter().fold(error, |error, observed| error.with_detail("observed", observed))
}
