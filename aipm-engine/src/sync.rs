use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex even if a holder panicked: one failed request must not fail all later ones.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
