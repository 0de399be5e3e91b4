//! The latest requests, in memory only.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use aipm_client::api::{self, Activity, AgentActivity, AuditEntry, GetAudit};
use aipm_client::{Seconds, Timestamp};

use crate::util::{clip, lock};

const CAPACITY: usize = 1000;
const MAX_REQUEST_CHARS: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct RequestLog {
    /// One more than can be listed, to tell whether a list is whole.
    ring: Mutex<VecDeque<Arc<Record>>>,
}

#[derive(Debug)]
pub(crate) struct Record {
    at: SystemTime,
    started: Instant,
    agent: String,
    request: String,
    answer: OnceLock<(u16, Duration)>,
}

impl RequestLog {
    /// The query must be masked already.
    pub(crate) fn begin(&self, agent: &str, method: &str, path: &str, query: &str) -> Arc<Record> {
        let separator = if query.is_empty() { "" } else { "?" };
        let record = Arc::new(Record {
            at: SystemTime::now(),
            started: Instant::now(),
            agent: clip(agent, 100),
            request: clip(&format!("{method} {path}{separator}{query}"), MAX_REQUEST_CHARS),
            answer: OnceLock::new(),
        });
        let mut ring = lock(&self.ring);
        if ring.len() > CAPACITY {
            ring.pop_front();
        }
        ring.push_back(Arc::clone(&record));
        record
    }

    /// Whether a request has begun since then, or is still open.
    pub(crate) fn is_busy_since(&self, then: Instant) -> bool {
        // Who answers a request holds its record, and lets go of it also when that is cancelled.
        lock(&self.ring).iter().any(|it| it.started >= then || Arc::strong_count(it) > 1)
    }

    pub(crate) fn entries(&self, request: GetAudit) -> api::Audit {
        let limit = request.limit.unwrap_or(GetAudit::DEFAULT_LIMIT) as usize;
        let ring = lock(&self.ring);
        let skipped = ring.len().saturating_sub(limit);
        let entry = |record: &Arc<Record>| {
            make!(AuditEntry {
                at: Timestamp::from(record.at),
                agent: record.agent.clone(),
                request: record.request.clone(),
                status: record.answer.get().map(|&(status, _)| status),
                took: record.answer.get().map(|&(_, took)| Seconds::from(took)),
            })
        };
        let rest = match limit {
            CAPACITY.. => "Earlier requests are in db/queries.jsonl in the data folder.",
            _ => "Raise `limit` for earlier requests.",
        };
        make!(api::Audit {
            entries: ring.range(skipped..).map(entry).collect::<Vec<_>>(),
            truncated: skipped > 0,
            next_action: (skipped > 0).then(|| rest.to_owned()),
        })
    }

    pub(crate) fn activity(&self) -> Activity {
        let mut agents = Vec::<AgentActivity>::new();
        for record in lock(&self.ring).iter().rev().take(CAPACITY) {
            match agents.iter_mut().find(|seen| seen.agent == record.agent) {
                Some(seen) => seen.requests += 1,
                None => agents.push(make!(AgentActivity {
                    agent: record.agent.clone(),
                    requests: 1u64,
                    last_seen: Timestamp::from(record.at),
                })),
            }
        }
        make!(Activity { agents })
    }
}

impl Record {
    pub(crate) fn finish(&self, status: u16) {
        self.answer.get_or_init(|| (status, self.started.elapsed()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ring_keeps_the_latest_and_says_so() {
        let audit = RequestLog::default();
        for n in 0..1500 {
            audit.begin("a", "GET", "/", &format!("n={n}")).finish(200);
        }
        drop(audit.begin("b", "POST", "/ui/act", "texto=***"));

        let listed = audit.entries(GetAudit::new().limit(2));
        let shown: Vec<_> = listed.entries.iter().map(|e| (&*e.request, e.status)).collect();
        assert_eq!(shown, [("GET /?n=1499", Some(200)), ("POST /ui/act?texto=***", None)]);
        assert!(audit.entries(GetAudit::new().limit(1000)).truncated);

        let agents = audit.activity().agents;
        let counts: Vec<_> = agents.iter().map(|a| (&*a.agent, a.requests)).collect();
        assert_eq!(counts, [("b", 1), ("a", 999)]);
    }
}
