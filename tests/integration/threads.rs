//! The output does not depend on how many threads made it.

use crate::common;

#[test]
fn one_thread_and_eight_print_the_same_bytes() {
    let report = |threads| {
        let mut command = common::command(&common::fixture(""));
        let output = command.args(["check", "--format", "json"]).env("RAYON_NUM_THREADS", threads).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
        (output.stdout, output.stderr)
    };
    assert!(report("1") == report("8"), "the reports on fixtures/ differ");
}
