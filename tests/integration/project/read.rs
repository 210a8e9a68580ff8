use mcp_migration_audit::project::{FilePath, Unread, read};

use super::sample::{Sample, utf16};

fn read_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<String, Unread> {
    let sample = Sample::new(&[]);
    read(&FilePath { shown: name.to_owned(), absolute: sample.write(name, bytes) })
}

fn failure(result: Result<String, Unread>) -> String {
    match result {
        Err(Unread::Failed(reason)) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn decodes_the_forms_that_editors_save() {
    assert_eq!(read_bytes("a.py", "\u{feff}x = 'é'\r\n").unwrap(), "x = 'é'\r\n");
    assert_eq!(read_bytes("a.py", utf16("x = 'é'")).unwrap(), "x = 'é'");
    assert_eq!(read_bytes("a.py", b"# caf\xe9\nx = '\0'").unwrap(), "# caf\u{fffd}\nx = '\0'");
    assert_eq!(read_bytes("a.py", "").unwrap(), "");
}

#[test]
fn refusals_name_their_cause() {
    assert!(failure(read_bytes("a.py", &utf16("x = 1")[2..])).contains("UTF-16 without a byte order mark"));
    assert!(failure(read_bytes("a.py", "x = 1\n".repeat(1 << 20))).starts_with("6.0 MiB is over the limit of 4 MiB"));
}

#[test]
fn a_bundle_over_the_limit_is_generated() {
    assert_eq!(read_bytes("a.js", "function a(b){return b};".repeat(1 << 18)), Err(Unread::Generated));
}
