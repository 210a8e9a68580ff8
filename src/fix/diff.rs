//! A change as a unified diff that `git apply` takes.

use std::env;
use std::path::MAIN_SEPARATOR;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, DiffOp, group_diff_ops};

use super::Change;

const CONTEXT_LINES: usize = 3;

impl Change {
    /// Has no `diff --git` line, with which Git would take the path as from the top of the repository.
    pub fn diff(&self) -> String {
        let name = self.name();
        let mut patch = format!("--- {}\n+++ {}\n", quoted("a/", &name), quoted("b/", &name));
        // Split here, since to `similar` a lone carriage return ends a line and to Git it does not.
        let [old, new] = [&self.old, &self.new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        for hunk in group_diff_ops(operations(&old, &new), CONTEXT_LINES) {
            patch += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
            for line in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
                let sign = match line.tag() {
                    ChangeTag::Equal => " ",
                    ChangeTag::Delete => "-",
                    ChangeTag::Insert => "+",
                };
                let end = if line.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                patch.extend([sign, line.value(), end]);
            }
        }
        patch
    }

    /// The real file from the working directory, for Git patches nothing through a link.
    fn name(&self) -> Vec<u8> {
        let working = env::current_dir().and_then(|folder| folder.canonicalize()).ok();
        let Some(relative) = working.and_then(|folder| self.file.strip_prefix(folder).ok()) else {
            return self.path.clone().into_bytes();
        };
        let with_slash = |&byte: &u8| if char::from(byte) == MAIN_SEPARATOR { b'/' } else { byte };
        relative.as_os_str().as_encoded_bytes().iter().map(with_slash).collect()
    }
}

/// `TextDiff` would do, but it compiles each of its algorithms for several types: a tenth of the whole program.
fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

/// A name as Git writes it: in quotes, with octal escapes, unless it is plain.
fn quoted(prefix: &str, name: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let spelled: String = name.iter().map(spell).collect();
    if spelled.contains([' ', '\\']) { format!("\"{prefix}{spelled}\"") } else { format!("{prefix}{spelled}") }
}
