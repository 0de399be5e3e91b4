//! Routes that read and write the engine's own records.

use aipm_client::Result;
use aipm_client::api::*;

use crate::policy::query_mask;
use crate::services::{Call, jobs};

pub(super) async fn events(call: Call, request: RecentEvents) -> Result<EventList> {
    if request.kind == Some(EventKind::Notification) {
        call.notifications.check_listening().await?;
    }
    call.observer.processes.poll().await;
    Ok(call.visible_events(&request))
}

pub(super) async fn knowledge(call: Call, request: GetKnowledge) -> Result<Knowledge> {
    call.settings().check_visible(&request.name)?;
    let with_jobs = |call: &Call| {
        let jobs = jobs::saved_in(call, &request.name);
        let mut knowledge = call.store.knowledge(request)?;
        knowledge.jobs = jobs;
        Ok(knowledge)
    };
    call.off_thread(with_jobs).await
}

pub(super) async fn read_notes(call: Call, request: ReadNotes) -> Result<NoteList> {
    call.off_thread(|call| call.store.read_notes(request)).await
}

pub(super) async fn post_note(call: Call, mut request: PostNote) -> Result<Posted> {
    request.agent.get_or_insert_with(|| call.agent.clone());
    let posted = call.off_thread(|call| call.store.post_note(request)).await?;
    call.observer
        .events
        .record(make!(Event { kind: EventKind::NotePosted, note_seq: posted.seq }), None);
    Ok(posted)
}

pub(super) async fn report_task(call: Call, request: ReportTask) -> Result<Recorded> {
    call.off_thread(|call| call.store.report_task(request)).await
}

pub(super) async fn report_action(call: Call, request: ReportAction) -> Result<Recorded> {
    call.off_thread(|call| call.store.report_action(request)).await
}

pub(super) async fn economy(call: Call, _: GetEconomy) -> Result<Economy> {
    call.off_thread(|call| call.store.economy()).await
}

pub(super) async fn action_stats(call: Call, _: GetActionStats) -> Result<ActionStats> {
    let mut stats = call.off_thread(|call| call.store.action_stats()).await?;
    let settings = call.settings();
    stats.actions.retain(|stat| !settings.hides(&stat.app));
    Ok(stats)
}

pub(super) async fn audit(call: Call, request: GetAudit) -> Result<Audit> {
    let mut audit = call.requests.entries(request);
    // An earlier request may have named a hidden app's window by its title.
    if !call.settings().hidden.is_empty() {
        for entry in &mut audit.entries {
            if let Some((target, query)) = entry.request.split_once('?') {
                entry.request = format!("{target}?{}", query_mask::for_disk(query));
            }
        }
    }
    Ok(audit)
}

pub(super) async fn activity(call: Call, _: GetActivity) -> Result<Activity> {
    let mut activity = call.requests.activity();
    activity.open_waits = call.count_open_waits() as u64;
    Ok(activity)
}

pub(super) async fn verify_ledger(call: Call, _: VerifyLedger) -> Result<LedgerCheck> {
    call.off_thread(|call| call.store.verify_ledger()).await
}
