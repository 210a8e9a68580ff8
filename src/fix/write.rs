//! Replaces a file in one step, so that it is never half written.

use std::fs::{self, File};
use std::io::{self, Write};

use tempfile::NamedTempFile;

use super::{Cause, Change, Refusal};

impl Change {
    pub fn write(&self) -> Result<(), Refusal> {
        self.replace().map_err(|cause| Refusal { path: self.path.clone(), cause })
    }

    fn replace(&self) -> Result<(), Cause> {
        let draft = self.draft().map_err(Cause::Unwritable)?;
        // As late as can be, for an editor that saves meanwhile.
        let is_in_place = self.file.canonicalize().is_ok_and(|real| real == self.file);
        if !is_in_place || fs::read(&self.file).map_err(Cause::Unreadable)? != self.old.as_bytes() {
            return Err(Cause::Changed);
        }
        draft.persist(&self.file).map(drop).map_err(|failure| Cause::Unwritable(failure.error))
    }

    /// The new text beside the file, with the file's mode and, if we may, its owner.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let (existing, folder) = (fs::metadata(&self.file)?, self.file.parent().unwrap_or(&self.file));
        // Opened here, and not by `tempfile`, for errors that name no temporary file.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), Some(existing.uid()), Some(existing.gid()));
        }
        draft.as_file().set_permissions(existing.permissions())?;
        draft.as_file_mut().write_all(self.new.as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }
}
