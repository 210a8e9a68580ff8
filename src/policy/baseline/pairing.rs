//! Pairs the findings of a run with the entries of a baseline, one to one.

use rustc_hash::FxHashMap;

use super::stored::Entry;
use crate::model::Severity;

/// What the run knows of the file that an entry names.
#[derive(Clone, Copy)]
pub struct EntryState {
    /// The run would have found the entry's finding if it were still there.
    pub was_sought: bool,
    pub is_deleted: bool,
    /// Its package has left the old SDK that the baseline accepts.
    pub is_ported: bool,
}

/// The ways in which a finding may differ from its entry, the surest first.
#[derive(Clone, Copy)]
enum Change {
    None,
    /// The function around it has another name.
    Renamed,
    Moved,
    Edited,
    /// Its file is in another folder, and it was edited.
    MovedAndEdited,
    /// The new SDK has another name for it: `SubscribeRequestSchema` became `"resources/subscribe"`.
    Respelled,
    /// The new SDK also takes it elsewhere in the file: a decorator became an option of the constructor.
    Rewritten,
}

impl Change {
    const ALL: [Self; 7] =
        [Self::None, Self::Renamed, Self::Moved, Self::Edited, Self::MovedAndEdited, Self::Respelled, Self::Rewritten];

    /// What this change leaves as it was.
    fn key(self, entry: &Entry) -> [&str; 5] {
        let Entry { path, rule, anchor, .. } = entry;
        let (code, package) = (entry.code.as_deref(), entry.package.as_deref().unwrap_or_default());
        match self {
            Self::None => [rule, path, package, anchor, code.unwrap_or_default()],
            Self::Renamed => [rule, path, package, "", code.unwrap_or(anchor)],
            Self::Moved => [rule, "", "", anchor, code.unwrap_or_default()],
            Self::Edited => [rule, path, package, anchor, ""],
            Self::MovedAndEdited => [rule, path.rsplit('/').next().unwrap_or(path), "", anchor, ""],
            Self::Respelled => [rule, path, package, anchor.split_once(' ').map_or("", |(function, _)| function), ""],
            Self::Rewritten => [rule, path, package, "", ""],
        }
    }

    /// Code has moved only if it is known to have left its place. Otherwise it was copied.
    fn is_possible(self, state: EntryState) -> bool {
        match self {
            Self::None | Self::Renamed | Self::Edited => true,
            Self::Moved => state.is_deleted || state.was_sought,
            Self::MovedAndEdited => state.is_deleted,
            Self::Respelled | Self::Rewritten => state.is_ported,
        }
    }
}

/// For each finding, given as the entry that it would get, the position of its entry in `stored`.
pub fn pair(found: &[Entry], stored: &[Entry], states: &[EntryState]) -> Vec<Option<usize>> {
    let (mut pairs, mut is_taken) = (vec![None; found.len()], vec![false; stored.len()]);
    for change in Change::ALL {
        let mut free = FxHashMap::<_, Vec<usize>>::default();
        for at in (0..stored.len()).rev().filter(|&at| !is_taken[at] && change.is_possible(states[at])) {
            free.entry((change.key(&stored[at]), stored[at].severity)).or_default().push(at);
        }
        for same_severity in [true, false] {
            for (finding, pair) in found.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
                // Code that was accepted as `compat` is new once its guard is gone.
                let lost_guard = |was| was == Severity::Compat && finding.severity < Severity::Compat;
                let fits = |&was: &Severity| if same_severity { was == finding.severity } else { !lost_guard(was) };
                let mut severities = Severity::ALL.into_iter().filter(fits);
                *pair = severities.find_map(|was| free.get_mut(&(change.key(finding), was))?.pop());
                if let Some(at) = *pair {
                    is_taken[at] = true;
                }
            }
        }
    }
    pairs
}
