//! Sharing the keyboard, the pointer and the focus with the person, and among agents.
//!
//! Where the engine has devices of its own, the person is not disturbed at all. Elsewhere a request
//! waits until the person has paused, borrows their focus, and gives it back when it ends or at their
//! first key or move.

mod loan;
mod presence;
mod watch;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use aipm_client::api::Steps;
use aipm_client::{Error, ErrorKind, Remedy, Result};
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, timeout_at};

use self::loan::{Loan, activate};
use self::presence::{Pause, Presence};
use self::watch::FocusWatch;
use crate::platform::{InputDevice, Permit, Platform, Shielded, Window};
use crate::util::{Deadline, lock};

/// For how long an action waits for other agents and for the person, together. A list has more time
/// for other agents.
const PATIENCE: Duration = Duration::from_secs(8);
/// For how long a loan outlasts its request, so that the next can use an open menu.
const MAX_LINGER: Duration = Duration::from_secs(15);
/// After a wait in vain, actions that can do without a pause do not wait for this long.
const NO_PAUSE_EXPECTED: Duration = Duration::from_secs(30);
const LOOK_PAUSE: Duration = Duration::from_millis(25);

#[derive(Debug)]
pub(crate) struct InputTurns {
    platform: Platform,
    presence: Presence,
    /// Locked by the request whose turn it is.
    queue: Arc<tokio::sync::Mutex<()>>,
    /// Also locked during a gesture, so that the focus does not go back in the middle of one.
    borrowed: tokio::sync::Mutex<Borrowed>,
}

/// One request's claim on the devices. A list of steps has one for all of them.
#[derive(Debug, Default)]
pub(crate) struct InputTurn {
    is_of_list: bool,
    place: Mutex<Option<OwnedMutexGuard<()>>>,
    /// Whether the person came back while it had their focus.
    was_cut: AtomicBool,
}

/// The devices that a turn has been given.
pub(crate) struct Hands {
    pub(crate) device: Box<dyn InputDevice>,
    /// Whether they are the engine's own, and not the person's.
    pub(crate) are_own: bool,
    /// Whether the window has only just been given their keyboard.
    pub(crate) have_moved: bool,
    pub(super) since: Instant,
}

#[derive(Debug, Default)]
struct Borrowed {
    loan: Option<(Loan, Holder)>,
    watch: Option<FocusWatch>,
    is_tended: bool,
    was_shielded: bool,
    waited_in_vain: Option<Instant>,
}

#[derive(Debug)]
struct Holder {
    turn: Weak<InputTurn>,
    since: Instant,
    /// Set when its request has ended.
    lingers_until: Option<Instant>,
}

impl InputTurns {
    pub(crate) fn new(platform: Platform) -> Arc<Self> {
        let presence = Presence::new(platform.input.clone());
        Arc::new(Self { platform, presence, queue: Arc::default(), borrowed: Default::default() })
    }

    pub(crate) async fn person_is_at_work(&self) -> bool {
        self.presence.is_at_work().await
    }

    /// Keeps the windows that an action opens from taking the focus of a person who is in another
    /// app. `app` is `None` for one that is being started. Says whether the engine has its own devices.
    pub(crate) async fn shield(
        self: &Arc<Self>,
        permit: &Permit,
        app: Option<&Window>,
        all: &[Window],
    ) -> bool {
        let mut borrowed = self.borrowed.lock().await;
        // After our own doings, the window manager may name the app for a moment.
        let is_settled = borrowed.watch.is_none() && !borrowed.was_shielded;
        let is_in_front = |app| all.iter().any(|it| it.focused && it.goes_with(app));
        if borrowed.loan.is_some() || is_settled && app.is_some_and(is_in_front) {
            return false;
        }
        let what = app.map_or(Shielded::NewApp, |app| Shielded::AppOf(app.hwnd));
        borrowed.was_shielded = self.platform.input.shield(permit, what).await.unwrap_or(false);
        if borrowed.was_shielded || borrowed.watch.is_none() && app.is_some_and(is_in_front) {
            return borrowed.was_shielded;
        }
        borrowed.watch.get_or_insert_with(|| FocusWatch::new(permit, all)).add(app);
        self.tend_from_now_on(&mut borrowed);
        false
    }

    /// Lets an action that may open a window fall into a pause, if the person makes any.
    pub(crate) async fn prefer_pause(&self) {
        let borrowed = self.borrowed.lock().await;
        let is_vain = borrowed.waited_in_vain.is_some_and(|at| at.elapsed() < NO_PAUSE_EXPECTED);
        let is_needed = borrowed.watch.is_some() && borrowed.loan.is_none() && !is_vain;
        drop(borrowed);
        if is_needed && self.presence.wait_for(Pause::Any, Instant::now() + PATIENCE).await.is_err()
        {
            self.borrowed.lock().await.waited_in_vain = Some(Instant::now());
        }
    }

    /// Gives a window a keyboard and a pointer, once it is this request's turn.
    pub(crate) async fn take(
        self: &Arc<Self>,
        turn: &Arc<InputTurn>,
        permit: &Permit,
        window: &Window,
        may_be_own: bool,
    ) -> Result<Hands> {
        let Platform { input, windows, .. } = &self.platform;
        let limit = self.queue_up(turn).await?;
        if may_be_own && let Some(device) = input.acquire_own(permit, window.hwnd).await? {
            return Ok(Hands { device, are_own: true, have_moved: true, since: Instant::now() });
        }
        // First, since the desktop may ask the person for their consent.
        let device = input.acquire(permit, window.hwnd).await?;
        let mut has_waited = None;
        loop {
            let mut borrowed = self.borrowed.lock().await;
            self.tend(&mut borrowed).await;
            turn.check_not_cut()?;
            let is_in_front = windows.has_keyboard(window.hwnd).await?;
            let pause = if is_in_front { Pause::Any } else { Pause::LikelyToLast };
            if borrowed.loan.is_none() && has_waited != Some(pause) {
                drop(borrowed);
                self.presence.wait_for(pause, limit).await?;
                has_waited = Some(pause);
                continue;
            }
            let since = Instant::now();
            if let Some((_, holder)) = &mut borrowed.loan {
                (holder.turn, holder.lingers_until) = (Arc::downgrade(turn), None);
            }
            if !is_in_front {
                if borrowed.loan.is_none() {
                    device.check_free().await?;
                }
                self.borrow(&mut borrowed, turn, permit, window).await?;
            }
            return Ok(Hands { device, are_own: false, have_moved: !is_in_front, since });
        }
    }

    /// Makes a gesture, unless the person has come back since the devices were taken.
    pub(crate) async fn make<T>(
        &self,
        turn: &InputTurn,
        hands: &Hands,
        gesture: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if hands.are_own {
            return gesture.await;
        }
        let mut borrowed = self.borrowed.lock().await;
        self.tend(&mut borrowed).await;
        turn.check_not_cut()?;
        if self.presence.last_input().await > Some(hands.since) {
            return Err(came_back(""));
        }
        self.presence.as_own(gesture).await
    }

    /// Raises a window for the person to see, and leaves it there.
    pub(crate) async fn show(
        &self,
        turn: &InputTurn,
        permit: &Permit,
        window: &Window,
    ) -> Result<()> {
        let limit = self.queue_up(turn).await?;
        if !self.platform.windows.has_keyboard(window.hwnd).await.unwrap_or(false) {
            self.presence.wait_for(Pause::Any, limit).await?;
        }
        let mut borrowed = self.borrowed.lock().await;
        (borrowed.loan, borrowed.watch) = (None, None);
        self.platform.input.close_own().await;
        self.presence.as_own(activate(&self.platform, permit, window.hwnd)).await
    }

    /// The window for which this turn has the person's focus, if it has.
    pub(crate) async fn borrowed_for(&self, turn: &InputTurn) -> Option<Window> {
        let borrowed = self.borrowed.lock().await;
        let own = borrowed.loan.as_ref().filter(|(_, holder)| holder.may_be(turn));
        own.map(|(loan, _)| loan.window.clone())
    }

    /// Gives back what was borrowed, unless it must `linger`, and lets the next request have its turn.
    /// An error says that the person came back before that.
    pub(crate) async fn end(&self, turn: &InputTurn, linger: bool) -> Result<()> {
        let mut borrowed = self.borrowed.lock().await;
        if let Some((_, holder)) = borrowed.loan.as_mut().filter(|(_, holder)| holder.may_be(turn))
        {
            holder.lingers_until = Some(Instant::now() + MAX_LINGER * u32::from(linger));
            self.tend(&mut borrowed).await;
        }
        *lock(&turn.place) = None;
        turn.check_not_cut()
    }

    /// Gives the time until which the request may go on waiting.
    async fn queue_up(&self, turn: &InputTurn) -> Result<Instant> {
        let limit = Instant::now() + if turn.is_of_list { Steps::TURN_TIMEOUT } else { PATIENCE };
        if lock(&turn.place).is_none() {
            let place = timeout_at(limit, self.queue.clone().lock_owned()).await.map_err(|_| {
                let message =
                    "another agent kept the keyboard and the pointer, so no input was sent";
                Error::new(ErrorKind::NotInForeground, message)
                    .with_next_action("Try again in a moment.")
            })?;
            *lock(&turn.place) = Some(place);
        }
        Ok(if turn.is_of_list { Instant::now() + PATIENCE } else { limit })
    }

    async fn borrow(
        self: &Arc<Self>,
        borrowed: &mut Borrowed,
        turn: &Arc<InputTurn>,
        permit: &Permit,
        window: &Window,
    ) -> Result<()> {
        let Platform { input, windows, .. } = &self.platform;
        if windows.is_partial().await {
            let message = "this needs real input, and the window is not in front";
            return Err(Error::new(ErrorKind::NotInForeground, message).with_next_action(
                "Ask the person to bring it to the front, or to run `aipm setup`.",
            ));
        }
        if let Some((other, _)) = borrowed.loan.take_if(|(loan, _)| !window.goes_with(&loan.window))
        {
            _ = self.presence.as_own(other.give_back(&self.platform, false)).await;
        }
        input.close_own().await;
        if borrowed.loan.is_none() {
            let all = windows.list().await?.unwrap_or_default();
            let holder =
                Holder { turn: Arc::downgrade(turn), since: Instant::now(), lingers_until: None };
            borrowed.watch.get_or_insert_with(|| FocusWatch::new(permit, &all));
            borrowed.loan = Some((Loan::of(&self.platform, permit, window, &all).await, holder));
            self.tend_from_now_on(borrowed);
        }
        // The panels lie on top, and take the keyboard by themselves when a menu opens.
        if window.is_shell {
            return Ok(());
        }
        self.presence.as_own(activate(&self.platform, permit, window.hwnd)).await
    }

    fn tend_from_now_on(self: &Arc<Self>, borrowed: &mut Borrowed) {
        if std::mem::replace(&mut borrowed.is_tended, true) {
            return;
        }
        let (turns, changes) = (self.clone(), self.platform.windows.changes());
        tokio::spawn(async move {
            let mut pace = Deadline::never().woken_by(changes);
            let mut pause = LOOK_PAUSE;
            loop {
                pace.pause_between(Duration::ZERO, pause).await;
                let mut borrowed = turns.borrowed.lock().await;
                turns.tend(&mut borrowed).await;
                pause = if borrowed.loan.is_some() { LOOK_PAUSE } else { 10 * LOOK_PAUSE };
                borrowed.is_tended = borrowed.loan.is_some() || borrowed.watch.is_some();
                if !borrowed.is_tended {
                    return;
                }
            }
        });
    }

    /// Gives back whatever is due. A desktop that refuses leaves nothing more to try.
    async fn tend(&self, Borrowed { loan, watch, .. }: &mut Borrowed) {
        if let Some((_, holder)) = loan {
            let is_back = self.presence.last_input().await > Some(holder.since);
            let turn = holder.turn.upgrade();
            let is_over =
                holder.lingers_until.map_or(turn.is_none(), |until| until <= Instant::now());
            let Some((loan, _)) = loan.take_if(|_| is_back || is_over) else { return };
            turn.inspect(|turn| turn.was_cut.store(is_back, Ordering::Relaxed));
            watch.iter_mut().for_each(|watch| watch.add(Some(&loan.window)));
            _ = self.presence.as_own(loan.give_back(&self.platform, is_back)).await;
        } else if let Some(watch) = watch
            && let Ok(Some((permit, home))) = watch.robbed(&self.platform).await
        {
            _ = activate(&self.platform, permit, home).await;
        }
        watch.take_if(|watch| watch.is_over());
    }
}

impl InputTurn {
    pub(crate) fn of_list() -> Arc<Self> {
        Arc::new(Self { is_of_list: true, ..Self::default() })
    }

    pub(crate) fn check_not_cut(&self) -> Result<()> {
        match self.was_cut.load(Ordering::Relaxed) {
            true => Err(came_back(", and got the focus back")),
            false => Ok(()),
        }
    }
}

impl Holder {
    fn may_be(&self, turn: &InputTurn) -> bool {
        std::ptr::eq(self.turn.as_ptr(), turn)
    }
}

fn came_back(then: &str) -> Error {
    let message = format!("the person used the keyboard or the pointer meanwhile{then}");
    Error::new(ErrorKind::NotInForeground, message).with_remedy(
        Remedy::ReadWindow,
        "See what arrived: their first key may be in this window. Then go on.",
    )
}
