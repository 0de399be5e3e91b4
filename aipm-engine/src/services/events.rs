//! The recent events that agents may know of.

use aipm_client::Result;
use aipm_client::api::{EventKind, EventList, RecentEvents};

use super::state::Call;
use crate::policy::withholds_event;

pub(crate) async fn list(call: Call, request: RecentEvents) -> Result<EventList> {
    if request.kind == Some(EventKind::Notification) {
        call.notifications.check_listening().await?;
    }
    call.observer.processes.poll().await;
    Ok(visible_events(&call, &request))
}

pub(super) fn visible_events(call: &Call, request: &RecentEvents) -> EventList {
    call.observer
        .events
        .list(request, |event, owner| withholds_event(&call.settings_files, event, owner))
}
