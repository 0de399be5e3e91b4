//! A scripted person, who types and moves the pointer in a window of their own while an agent works.

use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{App, Desktop, seat::Seat};
use crate::{app, until};

const KEY_GAP: Duration = Duration::from_millis(200);
const KEYS: [(u8, &str); 5] = [(2, "1"), (3, "2"), (4, "3"), (5, "4"), (6, "5")];
const COPY: u8 = 46;
const PASTE: u8 = 47;
/// How long the last keys and the focus may take to arrive after the work.
const AFTERMATH: Duration = Duration::from_secs(10);

/// How a [`Typist`] types: five keys a second, and a move of the pointer with each.
#[derive(Clone, Copy, Debug)]
pub enum Pace {
    /// Without a break.
    Ceaseless,
    /// For 1 to 3 s, and then not for 3 to 6 s. The number is the seed.
    Pausing(u64),
    /// For a second, and then no more.
    Resting,
}

/// A person with a window in front, and something on the clipboard.
pub struct Typist<'a> {
    seat: Seat<'a>,
    /// Their window.
    pub letter: App,
    corner: (i32, i32),
}

impl<'a> Typist<'a> {
    /// Opens their window over the others.
    pub fn sit_down(desktop: &'a Desktop) -> Self {
        let mut seat = Seat::take(desktop);
        let letter = desktop.open(&["/usr/bin/python3", &app("letter.py")], "Letter");
        let corner = seat.enter(letter.window);
        seat.move_to(corner);
        let mut typist = Self { seat, letter, corner };
        until("the letter to have the keyboard", || {
            typist.seat.front().focus == Some(typist.letter.window) && {
                typist.seat.tap(COPY);
                !typist.heard("key", "name").is_empty()
            }
        });
        typist
    }

    /// Types while `work` runs. Gives its result, and each way in which the person was disturbed,
    /// by the account of their window and of the display server.
    pub fn types_during<T>(&mut self, pace: Pace, work: impl FnOnce() -> T) -> (T, Vec<String>) {
        let (is_typing, has_begun) = mpsc::channel();
        thread::scope(|scope| {
            let (stop, stopped) = mpsc::channel::<()>();
            let person =
                scope.spawn(move || self.type_until(pace, &stopped, || _ = is_typing.send(())));
            _ = has_begun.recv();
            let result = work();
            drop(stop);
            (result, person.join().unwrap())
        })
    }

    fn type_until(&mut self, pace: Pace, stop: &Receiver<()>, begun: impl Fn()) -> Vec<String> {
        let before = self.digits().len();
        let mut random =
            fastrand::Rng::with_seed(if let Pace::Pausing(it) = pace { it } else { 0 });
        let (mut typed, mut complaints, mut at) = (String::new(), Vec::new(), None);
        let mut left_in_burst = 5;
        for (nth, (code, name)) in (0..).zip(KEYS.iter().cycle()) {
            let started = Instant::now();
            self.seat.tap(*code);
            typed.push_str(name);
            if matches!(pace, Pace::Ceaseless) && self.has_pointer_left(at) {
                complaints.push("their pointer moved".to_owned());
            }
            let next = (self.corner.0 + nth % 10 * 7, self.corner.1 + nth % 7 * 7);
            self.seat.move_to(*at.insert(next));
            begun();
            left_in_burst -= 1;
            let gap = match pace {
                Pace::Pausing(_) if left_in_burst == 0 => {
                    left_in_burst = random.i32(5..=15);
                    Duration::from_millis(random.u64(3000..=6000))
                }
                Pace::Resting if left_in_burst == 0 => Duration::MAX,
                _ => KEY_GAP.saturating_sub(started.elapsed()),
            };
            if stop.recv_timeout(gap) != Err(RecvTimeoutError::Timeout) {
                break;
            }
        }
        let ended = Instant::now();
        while !self.what_is_amiss(&typed, before, at).is_empty() && ended.elapsed() < AFTERMATH {
            thread::sleep(KEY_GAP);
        }
        complaints.dedup();
        complaints.extend(self.what_is_amiss(&typed, before, at));
        if complaints.is_empty() && self.paste() != "the person's" {
            complaints.push("their clipboard changed".into());
        }
        complaints
    }

    fn what_is_amiss(&self, typed: &str, before: usize, at: Option<(i32, i32)>) -> Vec<String> {
        let (arrived, front, own) = (self.digits(), self.seat.front(), Some(self.letter.window));
        let (arrived, all) = (&arrived[before..], typed.len());
        let strays =
            self.heard("key", "name").iter().any(|it| it.len() > 1 || !"12345cv".contains(it));
        let checks = [
            (arrived != typed, format!("{} of their {all} keys arrived", arrived.len())),
            (strays, "the agent's keys reached their window".into()),
            (front.focus != own, "their focus is gone".into()),
            (front.top != own, "their window is not on top".into()),
            (self.has_pointer_left(at), "their pointer is elsewhere".into()),
        ];
        checks.into_iter().filter_map(|(is_amiss, what)| is_amiss.then_some(what)).collect()
    }

    fn has_pointer_left(&self, at: Option<(i32, i32)>) -> bool {
        at.zip(self.seat.pointer()).is_some_and(|(then, now)| then != now)
    }

    fn paste(&mut self) -> String {
        let before = self.heard("clipboard", "text").len();
        self.seat.tap(PASTE);
        crate::eventually("the clipboard", || self.heard("clipboard", "text").get(before).cloned())
    }

    fn digits(&self) -> String {
        self.heard("key", "name").into_iter().filter(|it| it.parse::<u8>().is_ok()).collect()
    }

    fn heard(&self, event: &str, field: &str) -> Vec<String> {
        let output = self.letter.process.output();
        let reports = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let text = |report: Value| report[field].as_str().unwrap_or_default().to_owned();
        reports.filter(|report| report["event"] == event).map(text).collect()
    }
}

impl std::fmt::Debug for Typist<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Typist").field("letter", &self.letter).finish_non_exhaustive()
    }
}
