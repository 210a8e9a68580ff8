//! A progress bar on standard error, for a run that keeps someone waiting at a terminal.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::audit::Progress;

const QUIET_FOR: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// Does the work, and leaves no trace of the bar.
pub fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        // Dropping the sender ends the drawing, also when the work panics.
        let (_working, finished) = mpsc::channel();
        // The audit can do without a bar.
        let _ = thread::Builder::new().spawn_scoped(scope, move || draw(progress, &finished));
        work()
    })
}

fn draw(progress: &Progress, finished: &Receiver<()>) {
    let still_working = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !still_working(QUIET_FOR) {
        return;
    }
    let style = |template| ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::no_length().with_style(style("{spinner} Looking for source files"));
    loop {
        let (done, total) = progress.files();
        if total > 0 && bar.length().is_none() {
            bar.set_style(style("{spinner} Auditing [{bar:30}] {pos}/{len} files"));
            bar.set_length(total as u64);
        }
        bar.set_position(done as u64);
        bar.tick();
        if !still_working(REDRAW_EVERY) {
            return bar.finish_and_clear();
        }
    }
}
