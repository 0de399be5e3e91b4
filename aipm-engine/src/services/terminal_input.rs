//! Typing into a terminal through its source, which needs no focus.

use std::mem::replace;
use std::time::Duration;

use aipm_client::api::{Candidate, Observed};
use aipm_client::{Error, ErrorKind, Remedy, Result, Window};
use tokio::time::{Instant, sleep, sleep_until};

use super::colour_watch::{doubt_sameness, marks_highlights};
use super::keys::{Keys, check_lines_fit, gap_before_enter};
use super::state::Call;
use crate::model::Chord;
use crate::platform::{Permit, Terminal, Transcript};
use crate::policy::terminal_choice::Target;
use crate::policy::window_choice;
use crate::terminal::{Place, line_at, lines_from};
use crate::ui::Windows;
use crate::ui::act::unconfirmed_text;
use crate::util::{Deadline, Keep, cut};

const ECHO_TIMEOUT: Duration = Duration::from_secs(3);
/// How long the text must stay the same to count as settled, and how long that is waited for.
const QUIET: Duration = Duration::from_millis(120);
const SETTLE_TIMEOUT: Duration = Duration::from_millis(1500);
const MAX_OBSERVED_CHARS: usize = 2000;

/// A terminal that keys are about to be sent to.
pub(super) struct TerminalInput {
    terminal: Terminal,
    windows: Windows,
}

impl TerminalInput {
    /// `None` where the keys are real input's to send, or to refuse.
    pub(super) async fn find(
        call: &Call,
        wanted: &Window,
        keys: &Keys<'_>,
    ) -> Result<Option<Self>> {
        let target = match call.target(wanted).await {
            // Real input must not be a way into a terminal that is hidden or cannot be asked.
            Err(error) if matches!(error.kind(), ErrorKind::AppHidden | ErrorKind::AppTimeout) => {
                return match window_choice::choose(&call.desktop, &call.settings(), wanted).await {
                    Err(refusal) if refusal.kind() == error.kind() => Ok(None),
                    _ => call.gate.refuse_typing(&call.agent, error).await,
                };
            }
            Err(_) => return Ok(None),
            Ok(target) => target,
        };
        let Some(terminal) = target.typeable().cloned() else { return Ok(None) };
        let Target { window: Some(choice), .. } = target else {
            check_is_only(&target, &terminal)?;
            let windows = call.desktop.windows().await.unwrap_or_default();
            return Ok(Some(Self { terminal, windows }));
        };
        // A key alone is pressed for real where it can be, so that it may be a shortcut of the
        // window or of tmux.
        let is_shortcut = keys.text.is_none() && choice.window.focused && !terminal.shares_keys;
        let is_ambiguous = target.fitting > 1
            || *wanted == target.hwnd.into() && call.desktop.has_reused_hwnd(&choice.window);
        let is_real = is_ambiguous
            || is_shortcut
                && call.gate.check_may_type(&terminal, &choice.all).is_ok()
                && call.desktop.platform.input.name().await.is_ok();
        Ok((!is_real).then_some(Self { terminal, windows: choice.all }))
    }

    /// With `observe`, also waits for the output to settle, and gives it.
    pub(super) async fn send(
        &self,
        call: &Call,
        keys: Keys<'_>,
        observe: bool,
    ) -> Result<Option<Observed>> {
        let typing = |permit| async move { self.press(call, &permit, keys).await };
        let before = call
            .gate
            .type_into(&call.turn, &call.agent, &self.terminal, &self.windows, typing)
            .await?;
        let unseen = |error: Error| {
            let next_action = format!("The effect could not be seen: {}.", error.message());
            make!(Observed { next_action })
        };
        Ok(if observe { Some(self.observe(&before).await.unwrap_or_else(unseen)) } else { None })
    }

    /// Returns the place before the keys.
    async fn press(
        &self,
        call: &Call,
        permit: &Permit,
        Keys { text, key, confirm }: Keys<'_>,
    ) -> Result<Place> {
        let before = self.terminal.source.read(self.terminal.reach_for_a_place()).await?;
        let place = Place::end_of(&before);
        call.last_typed.note(self.terminal.id, place.clone());
        let mut enter_at = Instant::now();
        if let Some((text, keys)) = text {
            let typing = call.echoes.begin_typing(self.terminal.hwnd);
            enter_at = self.type_text(call, permit, text, &keys).await?;
            let is_shown = || async { Ok(shows(&self.read(&place).await?, &place, &before, text)) };
            let shown =
                Deadline::after(if confirm { ECHO_TIMEOUT } else { QUIET }).until(is_shown).await;
            if let Ok(now) = self.read(&place).await {
                let (diff, prompt) = (place.compare(&now), before.shown().last());
                let from = diff.start.saturating_sub(Place::CONTEXT_LINES);
                let lines: Vec<_> = lines_from(&now, from).cloned().collect();
                let fresh: Vec<_> = diff.lines.iter().map(|at| at - from).collect();
                let shown_behind = prompt.filter(|_| matches!(shown, Ok(true)));
                typing.record(text, &lines, &fresh, shown_behind.map(String::as_str));
            }
            match shown {
                Ok(false) if confirm => {
                    return Err(unconfirmed_text("the terminal does not show it", key));
                }
                Err(error) if confirm => return Err(unconfirmed_text(error.message(), key)),
                _ => {}
            }
        }
        if let Some(key) = key {
            sleep_until(enter_at).await;
            self.terminal.source.press(permit, &key.chords()).await?;
        }
        Ok(place)
    }

    /// Gives the moment from which a key will not be taken for a part of the text.
    async fn type_text(
        &self,
        call: &Call,
        permit: &Permit,
        text: &str,
        keys: &[Chord],
    ) -> Result<Instant> {
        let Terminal { source, pid, .. } = &self.terminal;
        check_lines_fit(call, *pid, text).await?;
        let gap = gap_before_enter(call, *pid).await?;
        let (body, has_enter) = match keys {
            [body @ .., Chord::ENTER] if !body.is_empty() => (body, true),
            _ => (keys, false),
        };
        match body.len() > 1 && body.iter().any(|key| key.character().is_none()) {
            true => source.paste(permit, body).await?,
            false => source.press(permit, body).await?,
        }
        if has_enter {
            sleep(gap).await;
            source.press(permit, &[Chord::ENTER]).await.map_err(Error::with_input_sent)?;
        }
        Ok(Instant::now() + gap)
    }

    async fn read(&self, place: &Place) -> Result<Transcript> {
        self.terminal.source.read(place.reach()).await
    }

    async fn observe(&self, before: &Place) -> Result<Observed> {
        let deadline = Deadline::after(SETTLE_TIMEOUT);
        let mut last = before.clone();
        let (now, unsettled) = loop {
            // In full even at the deadline, or a short pause would pass for silence.
            sleep(QUIET).await;
            let now = self.read(before).await?;
            let unsettled = replace(&mut last, Place::end_of(&now)) != last;
            if !unsettled && last != *before || deadline.left().is_zero() {
                break (now, unsettled);
            }
        };
        let fresh = before.compare(&now).lines;
        let lines: Vec<_> = fresh.iter().filter_map(|&at| line_at(&now, at).cloned()).collect();
        let mut text = lines.join("\n");
        let truncated = cut(&mut text, MAX_OBSERVED_CHARS, Keep::End).is_some();
        let next_action =
            truncated.then(|| "Use read_window with `grep` or `tail_lines`.".to_owned());
        let text = Some(text).filter(|text| !text.is_empty());
        let mut observed =
            make!(Observed { changed: last != *before, text, unsettled, truncated, next_action });
        if !marks_highlights(&self.terminal) {
            doubt_sameness(&mut observed);
        }
        Ok(observed)
    }
}

fn check_is_only(target: &Target, first: &Terminal) -> Result<()> {
    if target.fitting == 1 {
        return Ok(());
    }
    let candidate = make!(Candidate { hwnd: first.hwnd, title: first.title.clone() });
    Err(Error::new(
        ErrorKind::Ambiguous,
        format!("{} terminals have that in their title", target.fitting),
    )
    .with_remedy(Remedy::ListWindows, "List them with `include_headless`. Then use an hwnd.")
    .with_detail("candidates", [candidate]))
}

/// Whether each line of `typed` is there more often than it was.
fn shows(now: &Transcript, place: &Place, before: &Transcript, typed: &str) -> bool {
    let squeezed = |text: &Transcript, from: usize| -> String {
        lines_from(text, from).flat_map(|line| line.split_whitespace()).collect()
    };
    let (now, before) = (squeezed(now, place.compare(now).start), squeezed(before, before.screen));
    let pieces =
        typed.split(['\n', '\t']).map(|piece| piece.split_whitespace().collect::<String>());
    let mut pieces = pieces.filter(|piece| !piece.is_empty()).peekable();
    pieces.peek().is_some()
        && pieces.all(|piece| now.matches(&piece).count() > before.matches(&piece).count())
}
