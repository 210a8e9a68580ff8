//! `verify` against a mock server. `cargo test --test verify MODULE` runs a part.
//!
//! This binary is also the mock's stdio server. The usual harness would write to that server's standard output, so
//! each module lists its tests in `trials()`; one that is left out is dead code, which the compiler reports.

/// A trial for each of these functions.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(crate::trial(module_path!(), stringify!($test), $test)),*]
    };
}

/// A trial for each of these functions on each wire.
macro_rules! trials_on {
    ($wires:expr; $($test:ident),* $(,)?) => {
        $wires.iter().flat_map(|&wire| {
            [$(crate::trial(module_path!(), &format!("{}::{wire:?}", stringify!($test)), move || $test(wire))),*]
        }).collect::<Vec<_>>()
    };
}

mod against;
mod answers;
mod calls;
mod calls_file;
mod checks;
#[allow(dead_code)]
#[path = "../integration/common.rs"]
mod common;
mod credentials;
mod eras;
mod hostile;
mod limits;
mod mock;
mod processes;
mod reports;
mod rig;
mod routes;
mod starter;
mod usage;
mod verified;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn trial(module: &str, name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(format!("{}::{name}", module.trim_start_matches("verify::")), || {
        test();
        Ok(())
    })
}

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some(mock::stdio::SERVE) => return mock::stdio::serve(),
        Some(mock::stdio::IDLE) => return mock::stdio::idle(),
        _ => {}
    }
    let modules = [
        against::trials(),
        answers::trials(),
        calls::trials(),
        calls_file::trials(),
        checks::trials(),
        credentials::trials(),
        eras::trials(),
        hostile::trials(),
        limits::trials(),
        processes::trials(),
        reports::trials(),
        routes::trials(),
        starter::trials(),
        usage::trials(),
        verified::trials(),
    ];
    let mut arguments = Arguments::from_args();
    // Many tests wait for a timeout, so two run on each core.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    arguments.test_threads.get_or_insert(2 * cores);
    libtest_mimic::run(&arguments, modules.into_iter().flatten().collect()).exit_code()
}
