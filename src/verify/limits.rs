//! How much a server may send. `docs/verify.md` states these limits.

pub const MIB: usize = 1 << 20;
/// One line on stdio, one HTTP body, or one event of a stream.
pub const MESSAGE_BYTES: usize = 16 * MIB;
/// All that arrives while one reply is awaited, and all pages of one list.
pub const STREAM_BYTES: usize = 64 * MIB;
/// The lines or events that arrive while one reply is awaited.
pub const STREAM_MESSAGES: usize = 100_000;
pub const PAGES: usize = 1000;
/// The requests that a server pushes before one reply, and the rounds of input requests in one call.
pub const QUESTIONS: usize = 50;
pub const REDIRECTS: usize = 5;
/// After this many requests without a reply, the rest of an era's checks are skipped.
pub const LOST_REPLIES: usize = 2;
/// The end of standard error that is kept.
pub const STDERR_BYTES: usize = 4000;
