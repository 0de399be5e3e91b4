//! Whether the screen is locked or blanked. A capture of it succeeds, and shows a steady picture.

#[cfg(all(target_os = "linux", feature = "lock"))]
mod logind;
#[cfg(all(target_os = "linux", feature = "lock"))]
mod savers;
#[cfg(all(target_os = "linux", feature = "x11"))]
mod x11;

use std::{fmt::Debug, time::Duration};

use crate::{Error, ErrorKind, Result, Session};

const LOCKED: &str = "the screen is locked";

/// Asks all who may know whether a desktop's screen is locked or blanked: logind, the screen savers
/// on the session's D-Bus, and the X server. It connects at first use, and subscribes to nothing.
///
/// On systems other than Linux, there is nobody to ask.
#[derive(Debug)]
pub struct ScreenLock {
    session: Session,
    timeout: Duration,
    links: Vec<Link>,
}

/// One who may know.
trait Witness: Debug + Send {
    /// Why the screen cannot be seen, if it cannot.
    fn ask(&self, session: &Session) -> Result<Option<&'static str>>;
}

/// Gives `None` if the desktop has no such witness.
type Connect = fn(&Session, Duration) -> Result<Option<Box<dyn Witness>>>;

#[derive(Debug)]
struct Link {
    connect: Connect,
    witness: Option<Box<dyn Witness>>,
}

impl ScreenLock {
    /// No question waits longer than `timeout`.
    pub fn new(session: &Session, timeout: Duration) -> Self {
        let witnesses: &[Connect] = &[
            #[cfg(all(target_os = "linux", feature = "lock"))]
            logind::connect,
            #[cfg(all(target_os = "linux", feature = "lock"))]
            savers::connect,
            #[cfg(all(target_os = "linux", feature = "x11"))]
            x11::connect,
        ];
        Self::asking(witnesses, session, timeout)
    }

    /// Asks only logind. On GNOME and KDE, screen sharing has asked the desktop's own lock already.
    pub fn by_logind(session: &Session, timeout: Duration) -> Self {
        let witnesses: &[Connect] = &[
            #[cfg(all(target_os = "linux", feature = "lock"))]
            logind::connect,
        ];
        Self::asking(witnesses, session, timeout)
    }

    fn asking(witnesses: &[Connect], session: &Session, timeout: Duration) -> Self {
        let links = witnesses.iter().map(|&connect| Link { connect, witness: None }).collect();
        Self { session: session.clone(), timeout, links }
    }

    /// Checks that nobody says that the screen is locked or blanked. It blocks.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Locked`], or [`ErrorKind::TimedOut`] if one who is there does not answer.
    pub fn check(&mut self) -> Result<()> {
        for link in &mut self.links {
            match link.ask(&self.session, self.timeout) {
                Ok(Some(why)) => return Err(Error::new(ErrorKind::Locked, why)),
                Err(error) if error.kind() == ErrorKind::TimedOut => return Err(error),
                // What is not running locks nothing.
                Ok(None) | Err(_) => {}
            }
        }
        Ok(())
    }
}

impl Link {
    fn ask(&mut self, session: &Session, timeout: Duration) -> Result<Option<&'static str>> {
        match self.witness.as_ref().map(|witness| witness.ask(session)) {
            // It may have been restarted since the last question.
            Some(Err(error)) if error.kind() == ErrorKind::NoDesktop => self.witness = None,
            Some(answer) => return answer,
            None => {}
        }
        self.witness = (self.connect)(session, timeout)?;
        self.witness.as_ref().map_or(Ok(None), |witness| witness.ask(session))
    }
}
