//! What another thread sees of a run, and how it ends one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Control {
    interrupted: AtomicBool,
    activity: Mutex<String>,
}

impl Control {
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// The method of the request that is awaited.
    pub fn activity(&self) -> String {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn set_activity(&self, method: &str) {
        method.clone_into(&mut self.activity.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
