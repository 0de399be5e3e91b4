//! Two agents pass work through the noticeboard, and neither polls.
//!
//! ```sh
//! cargo run --example handoff
//! ```
//!
//! They share a process here for brevity. They share nothing else, and could be any two programs
//! or MCP clients of one user.

use aipm_client::api::{Note, NoteKind, NoteMark};
use aipm_client::{Client, Result, Seq, Until};

const SUBJECT: &str = "handoff example";

struct Agent {
    name: &'static str,
    aipm: Client,
    /// The last note that it has seen.
    seen: Seq,
}

impl Agent {
    async fn join(name: &'static str) -> Result<Self> {
        let builder = Client::builder().client_name(name);
        #[cfg(unix)]
        let builder = builder.locator(aipm_engine::Embedded::default());
        let aipm = builder.build()?;
        // Marking its place first means that no later note can be missed.
        let seen = aipm.wait(Until::note_after(NoteMark::Now)).await?.max_seq.unwrap_or_default();
        Ok(Self { name, aipm, seen })
    }

    async fn post(&self, kind: NoteKind, text: String) -> Result<()> {
        self.aipm.post_note(text).subject(SUBJECT).kind(kind).await.map(drop)
    }

    /// Waits for the next note that mentions this agent.
    async fn receive(&mut self) -> Result<Note> {
        loop {
            self.aipm.wait(Until::note_after(self.seen)).await?;
            let board = self.aipm.read_notes().mentioning(self.name).after(self.seen).await?;
            if let Some(note) = board.notes.into_iter().next() {
                self.seen = note.seq;
                println!("{} reads: {}", self.name, note.text);
                return Ok(note);
            }
            self.seen = board.max_seq.unwrap_or(self.seen);
        }
    }
}

async fn plan(planner: &mut Agent) -> Result<()> {
    let order = "@counter count the words in: the quick brown fox jumps over the lazy dog";
    planner.post(NoteKind::Decision, order.into()).await?;
    planner.receive().await.map(drop)
}

async fn count(counter: &mut Agent) -> Result<()> {
    let order = counter.receive().await?;
    let (_, draft) = order.text.split_once(':').unwrap_or_default();
    let (sender, words) = (order.agent.unwrap_or_default(), draft.split_whitespace().count());
    counter.post(NoteKind::Done, format!("@{sender} the draft has {words} words")).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (mut planner, mut counter) = (Agent::join("planner").await?, Agent::join("counter").await?);
    tokio::try_join!(plan(&mut planner), count(&mut counter)).map(drop)
}
