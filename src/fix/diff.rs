//! A change as a unified diff that `git apply` takes.

use std::env;
use std::path::MAIN_SEPARATOR;

use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, TextDiff};

use super::Change;

const CONTEXT_LINES: usize = 3;

impl Change {
    /// Has no `diff --git` line, with which Git would take the path as from the top of the repository.
    pub fn diff(&self) -> String {
        let name = self.name();
        let mut patch = format!("--- {}\n+++ {}\n", quoted("a/", &name), quoted("b/", &name));
        // Split here, since to `similar` a lone carriage return ends a line and to Git it does not.
        let [old, new] = [&self.old, &self.new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let diff = TextDiff::from_slices(&old, &new);
        for hunk in diff.grouped_ops(CONTEXT_LINES) {
            patch += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
            for line in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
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
