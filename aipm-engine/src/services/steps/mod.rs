//! Several actions, waits and reads in one call.

mod bookmark;
mod doorway;
mod home;
mod progress;
mod records;
mod trail;
mod waiting;
mod window_search;
mod workplaces;

use std::pin::pin;
use std::time::Duration;

use aipm_client::api::{Done, StepRequest, StepResult, Steps, StepsDone, TreeFormat, WindowInfo};
use aipm_client::{Element, Error, ErrorKind, Result, Window};
use futures_util::FutureExt;
use tokio::time::{sleep, timeout};

use self::bookmark::Bookmark;
use self::progress::Progress;
use self::records::{Records, for_step};
use self::trail::{Effect, Trail};
use self::window_search::{Need, window_for, window_to_read};
use super::grep::Grep;
use super::keys::Keys;
use super::state::Call;
use super::{act, find, launch, text, tree, wait};
use crate::policy::Claimant;
use crate::ui::act::{Sequel, end_turn};
use crate::ui::{CellRange, InputTurn, is_new_dialog};
use crate::util::joined;

const MAX_LOOKS: u32 = 3;
/// How long past the list's time limit the action under way is waited for.
const OVERTIME: Duration = Duration::from_secs(4);

/// `home` is the window of the steps that name none.
pub(super) async fn run(call: Call, steps: &Steps, home: Window) -> Result<StepsDone> {
    let requests = steps.requests()?;
    for (at, request) in requests.iter().enumerate() {
        check(&call, request).await.map_err(|error| steps.in_step(at, &error))?;
    }
    let resumed = steps.resume.as_deref().map(|text| Bookmark::parse(text, steps)).transpose()?;
    let skipped = resumed.as_ref().map_or(0, |bookmark| bookmark.done);
    let records = Records::of(&call, steps, &requests)?;
    let names_window = steps.steps.iter().map(|step| step.names_window());
    let rest: Vec<_> = requests.into_iter().zip(names_window).skip(skipped as usize).collect();

    let turn = InputTurn::of_list();
    let call = Call { list_turn: Some(turn.clone()), ..call };
    let mut reply = make!(StepsDone { done: skipped });
    let (mut observation, mut lookout) = (None, None);
    let (mut trail, progress) = (Trail::new(&call, home), Progress::new(&call));
    let cut = cut(&call, steps.timeout).boxed().shared();
    let run_all = async {
        let begin = async {
            let claimant = if resumed.is_some() { Claimant::ResumedList } else { Claimant::List };
            trail.pin_window(resumed.as_ref()).await;
            call.turn.take(claimant, &workplaces::of(&call, &trail.home(), &rest).await).await?;
            trail.begin(resumed.as_ref()).await;
            if steps.observe == Some(true) {
                observation = trail.observe().await?;
            }
            if rest.iter().any(|(request, _)| !request.only_looks()) {
                lookout = trail.lookout(observation.is_none()).await;
            }
            Ok(())
        };
        unless_cut(begin, cut.clone(), &progress).await?;
        progress.report(&trail, reply.done, None);
        for (request, names_window) in rest {
            let (at, only_looks) = (reply.done as usize, request.only_looks());
            if only_looks {
                end_turn(&call.desktop, &turn).await?;
            }
            let call = for_step(&call, &steps.steps[at]);
            let step = run_step(&call, &mut trail, &progress, request, names_window);
            let mut result = unless_cut(step, cut.clone(), &progress).await?;
            if only_looks {
                records.note(at, trail.app(), None);
            }
            reply.done += 1;
            let is_worth_telling = result != StepResult::default();
            result.step = reply.done;
            let result = is_worth_telling.then_some(result);
            progress.report(&trail, reply.done, result.as_ref());
            reply.results.extend(result);
        }
        Ok(())
    };
    let outcome: Result<()> = tokio::select! {
        biased;
        refusal = paused(&call) => Err(refusal),
        outcome = run_all => outcome,
    };
    if let (Err(cut), Ok(())) = (end_turn(&call.desktop, &turn).await, &outcome) {
        let acted = make!(Done { ok: true, note: act::cut_note(&cut) });
        reply.results.push(make!(StepResult { step: reply.done, acted }));
    }
    let goes_on = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::EngineStopping);
    // The gate has the failure of an action that has begun.
    if let Some(error) = outcome.as_ref().err().filter(|_| !goes_on && !progress.is_acting()) {
        records.note(reply.done as usize, trail.app(), Some(error));
    }
    if let Some(observation) = observation.filter(|_| reply.done > 0 && !goes_on)
        && call.settings().check_running().is_ok()
    {
        let mut observed = observation.finish(TreeFormat::Outline).await;
        let gap =
            format!("The engine changed after step {skipped}, and earlier changes are missing.");
        observed.next_action = joined([(skipped > 0).then_some(gap), observed.next_action]);
        reply.observed = Some(observed);
    }
    if let Some(lookout) = lookout.filter(|_| !goes_on && call.settings().check_running().is_ok()) {
        let news = match reply.observed {
            Some(_) => lookout.earlier_news().await,
            None => lookout.news(trail.sequel()).await,
        };
        (reply.opened, reply.announced) = (news.opened, news.announced);
    }
    // Showing it must not let the same steps, sent again, answer it.
    trail.surprise().inspect(|dialog| call.desktop.known_dialogs.forget(dialog));
    match outcome {
        Ok(()) => Ok(reply),
        Err(mut error) => {
            if cut.peek().is_some_and(|cut| cut.kind() == error.kind()) {
                error = where_to_go_on(error, reply.done + 1, &trail, &progress);
            }
            Err(with_progress(steps.in_step(reply.done as usize, &error), reply))
        }
    }
}

/// Returns when the list must end early, though nothing has failed.
async fn cut(call: &Call, time_limit: Option<Duration>) -> Error {
    let time_limit = time_limit.unwrap_or(Duration::MAX);
    tokio::select! {
        stopping = call.turns.closed() => stopping,
        () = sleep(time_limit) => {
            Error::new(ErrorKind::LimitReached, "the list has used up the time of one call")
        }
    }
}

/// A cut ends a wait or a search at once, and lets an action finish.
async fn unless_cut<T>(
    work: impl Future<Output = Result<T>>,
    cut: impl Future<Output = Error>,
    progress: &Progress,
) -> Result<T> {
    let mut work = pin!(work);
    let cut = tokio::select! {
        biased;
        cut = cut => cut,
        outcome = &mut work => return outcome,
    };
    match cut.kind() {
        _ if !progress.is_acting() => Err(cut),
        // The engine waits for as long as it can.
        ErrorKind::EngineStopping => work.await,
        _ => timeout(OVERTIME, work).await.unwrap_or(Err(cut)),
    }
}

fn where_to_go_on(cut: Error, next: u32, trail: &Trail<'_>, progress: &Progress) -> Error {
    let cut = match progress.is_acting() && cut.kind() != ErrorKind::EngineStopping {
        true => cut.with_next_action(format!(
            "Step {next} is still running. Look at the window, then send the steps after it."
        )),
        false => {
            cut.with_next_action(format!("Send the steps from number {next} on in a new call."))
        }
    };
    match trail.home() {
        Window::Hwnd(hwnd) => cut.with_detail("hwnd", hwnd),
        _ => cut,
    }
}

/// Refuses what the step's own route would, before anything has happened.
async fn check(call: &Call, request: &StepRequest) -> Result<()> {
    match request {
        StepRequest::Act(request, _) => {
            act::action_of(request)?;
            act::element_of(request).map(|query| query.filter()).transpose().map(drop)
        }
        StepRequest::Keys(request) => Keys::of(request).map(drop),
        StepRequest::Outline(_) | StepRequest::Launch(_) => Ok(()),
        StepRequest::Find(request) => find::filter_of(request).map(drop),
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
    progress: &Progress,
    request: StepRequest,
    names_window: bool,
) -> Result<StepResult> {
    let own = |window: &Window| names_window.then(|| window.clone());
    Ok(match request {
        StepRequest::Act(mut request, timeout) => {
            let asked = request.clone();
            let (action, own) = (act::action_of(&asked)?, own(&asked.window));
            let need = act::element_of(&asked)
                .map_or(Need::Top(None), |query| Need::Element(query, action.purpose(), timeout));
            let mut looks = 0;
            let (window, done) = loop {
                request.window = window_for(trail, own.as_ref(), need).await?;
                looks += 1;
                match progress.act(act::carry_out(call.clone(), request.clone(), true)).await {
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
                true if Sequel::of_click_on(name) == Sequel::Dialog => Effect::Dialog,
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
            let mut done =
                progress.act(act::send_keys(call.clone(), request.observe(true))).await?;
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
            let done = progress.act(act::send_keys(call.clone(), request)).await?;
            let effect = if has_key || done.verified.is_some() {
                Effect::Unknown
            } else {
                Effect::Contained
            };
            acted(done, trail.note_action(window, effect))
        }
        StepRequest::Outline(mut request) => {
            request.window = window_to_read(trail, own(&request.window).as_ref()).await?;
            make!(StepResult { tree: tree::first_look(call.clone(), request).await? })
        }
        StepRequest::Find(mut request) => {
            request.window = window_to_read(trail, own(&request.window).as_ref()).await?;
            make!(StepResult { tree: find::as_outline(call.clone(), request).await? })
        }
        StepRequest::Launch(request) => {
            trail.settle().await;
            let mut launched = progress.act(launch::app(call.clone(), request)).await?;
            let Some(window) = launched.window.take() else {
                let error = Error::new(ErrorKind::WindowNotFound, "the app showed no window");
                return Err(error
                    .with_next_action(launched.note.unwrap_or_default())
                    .with_input_sent());
            };
            trail.move_to(window.hwnd.into()).await;
            launched.window = Some(make!(WindowInfo {
                hwnd: window.hwnd,
                title: window.title,
                process: window.process
            }));
            make!(StepResult { launched })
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

fn with_progress(error: Error, reply: StepsDone) -> Error {
    let StepsDone { done, results, opened, announced, observed, .. } = reply;
    let mut error = error.with_detail("done", done);
    if !results.is_empty() {
        error = error.with_detail("results", results);
    }
    act::with_changes(error, &opened, &announced, &observed)
}
