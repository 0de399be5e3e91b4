//! Keeping a list of steps that worked, and running it again.

use aipm_client::api::{Candidate, RunJob, SavedJob, StepRequest, StepResult, Steps, StepsDone};
use aipm_client::{Error, ErrorKind, Job, Remedy, Result, Window};

use super::state::Call;
use super::steps;
use crate::policy::window_choice;
use crate::store::plain_name;
use crate::ui::MAX_CANDIDATES;
use crate::util::{SearchText, fold};

/// Runs a list, and keeps it if it asks for that.
pub(crate) async fn run_steps(call: Call, list: Steps) -> Result<StepsDone> {
    let home = list.filled_window()?;
    let Some(name) = &list.save_as else { return steps::run(call, &list, home).await };
    let (name, mut job) = (plain_name("job", name)?, Job::of(&list)?);
    let begins_with_launch = begins_with_launch(&list)?;
    if !begins_with_launch {
        let chosen = window_choice::choose(&call.desktop, &call.settings(), &home).await;
        job.app = chosen.ok().and_then(|it| it.window.app().map(str::to_owned));
    }
    if job.app.is_none() && job.window.is_none() && !begins_with_launch {
        return Err(Error::new(ErrorKind::InvalidParams, "a job cannot keep this `hwnd`")
            .with_next_action("Name the window by `title_contains`. Nothing was done."));
    }

    let mut reply = steps::run(call.clone(), &list, home).await?;
    for StepResult { step, acted, launched, .. } in &reply.results {
        let at = *step as usize - 1;
        if let Some(launched) = launched.as_ref().filter(|_| at == 0) {
            job.app = launched.window.as_ref().and_then(|it| it.process.clone());
        }
        // The name that it found is from the screen, and so is not kept.
        if acted.as_ref().is_some_and(|done| done.element_name.is_some()) {
            job.steps[at] = job.steps[at].clone().exact(false);
        }
    }
    match call.off_thread(move |call| call.jobs.save(&name, &job).map(|()| name)).await {
        Ok(name) => reply.saved = Some(name),
        Err(error) => {
            reply.note = Some(format!("It was done, but not saved: {}.", error.message()))
        }
    }
    Ok(reply)
}

pub(crate) async fn run(call: Call, request: RunJob) -> Result<StepsDone> {
    let RunJob { job: name, with, window, observe, timeout, file, resume, .. } = request;
    let file = match file {
        Some(text) => text.into_bytes(),
        None => read(&call, &name).await?,
    };
    let job = Job::parse(&file)?;
    let mut list = job.steps_with(with.unwrap_or_default())?;
    (list.observe, list.timeout, list.resume) = (observe, timeout, resume);
    let home = match (window, &job.app) {
        (Some(window), _) => window,
        (_, Some(app)) if list.resume.is_none() && !begins_with_launch(&list)? => {
            let title = job.window.is_some().then(|| list.filled_window()).transpose()?;
            window_of(&call, app, title).await?
        }
        _ => list.filled_window()?,
    };
    steps::run(call, &list, home).await
}

/// It blocks.
pub(crate) fn saved_in(call: &Call, app: &str) -> Vec<SavedJob> {
    let is_its = |(_, job): &(_, Job)| job.app.as_deref().map(fold) == Some(fold(app.trim()));
    let listed = |(name, job): (String, Job)| {
        make!(SavedJob {
            job: name,
            with: Vec::from_iter(job.parameters().into_iter().map(str::to_owned))
        })
    };
    call.jobs.all().into_iter().filter(is_its).map(listed).collect()
}

fn begins_with_launch(list: &Steps) -> Result<bool> {
    Ok(matches!(list.requests()?.first(), Some(StepRequest::Launch(_))))
}

async fn read(call: &Call, name: &str) -> Result<Vec<u8>> {
    let name = plain_name("job", name)?;
    let read = move |call: &Call| {
        call.jobs.read(&name)?.ok_or_else(|| {
            let is_visible =
                |job: &Job| job.app.as_ref().is_none_or(|it| !call.settings().hides(it));
            let names = call.jobs.all().into_iter().filter(|(_, job)| is_visible(job));
            let names = Vec::from_iter(names.map(|(name, _)| name).take(50)).join(", ");
            Error::new(
                ErrorKind::InvalidParams,
                format!("there is no job `{name}`, only [{names}]"),
            )
            .with_next_action("Use one of those, or do the steps with `save_as`.")
        })
    };
    call.off_thread(read).await
}

/// A job keeps to its app, even if another has a window with that title.
async fn window_of(call: &Call, app: &str, title: Option<Window>) -> Result<Window> {
    call.settings().check_visible(app)?;
    let title = if let Some(Window::Titled(title)) = &title { title } else { "" };
    let (wanted, all) = (SearchText::new(title), call.desktop.windows().await?);
    let of_app = all.open.iter().filter(|it| it.app().map(fold) == Some(fold(app)));
    let mut fitting = Vec::from_iter(of_app.filter(|it| wanted.is_in(&it.title)));
    if fitting.iter().any(|it| wanted.equals(&it.title)) {
        fitting.retain(|it| wanted.equals(&it.title));
    }
    let titled =
        if title.is_empty() { String::new() } else { format!(" with {title:?} in its title") };
    match fitting[..] {
        [only] => Ok(only.hwnd.into()),
        [] => Err(Error::new(ErrorKind::WindowNotFound, format!("{app} has no window{titled}"))
            .with_remedy(
                Remedy::ListWindows,
                "Open it, or name the job's window. Nothing was done.",
            )),
        _ => {
            let candidates = fitting.iter().take(MAX_CANDIDATES);
            let candidates =
                candidates.map(|it| make!(Candidate { hwnd: it.hwnd, title: it.title.clone() }));
            Err(Error::new(ErrorKind::Ambiguous, format!("{app} has several windows{titled}"))
                .with_detail("candidates", Vec::from_iter(candidates)))
        }
    }
}
