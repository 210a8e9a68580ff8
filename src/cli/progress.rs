//! Progress on standard error, for a run that keeps someone waiting at a terminal.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::audit::Progress;

const QUIET_FOR: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
}

/// Does an audit under a bar of its files.
pub fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    let update = |bar: &ProgressBar| {
        let (done, total) = progress.files();
        if total > 0 && bar.length().is_none() {
            bar.set_style(style("{spinner} Auditing [{bar:30}] {pos}/{len} files"));
            bar.set_length(total as u64);
        }
        bar.set_position(done as u64);
    };
    under("{spinner} Looking for source files", &update, work)
}

/// Does a verification under a spinner that names the request that is awaited.
pub fn showing_activity<T>(activity: impl Fn() -> String + Sync, work: impl FnOnce() -> T) -> T {
    under("{spinner} Verifying: {msg} ({elapsed})", &|bar| bar.set_message(activity()), work)
}

type Update<'a> = &'a (dyn Fn(&ProgressBar) + Sync);

/// Does the work, and leaves no trace of the bar.
fn under<T>(template: &str, update: Update, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        // Dropping the sender ends the drawing, also when the work panics.
        let (_working, finished) = mpsc::channel();
        // The work can do without a bar.
        let _ = thread::Builder::new().spawn_scoped(scope, move || draw(template, update, &finished));
        work()
    })
}

fn draw(template: &str, update: Update, finished: &Receiver<()>) {
    let still_working = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !still_working(QUIET_FOR) {
        return;
    }
    let bar = ProgressBar::no_length().with_style(style(template)).with_elapsed(QUIET_FOR);
    loop {
        update(&bar);
        bar.tick();
        if !still_working(REDRAW_EVERY) {
            return bar.finish_and_clear();
        }
    }
}
