//! Picks the files that may bear on MCP, parses them, and says what their imports mean.

mod imports;
mod loader;
mod prefilter;
mod subject;
mod workspace;

pub use imports::Target;
pub use loader::{Loaded, Loader, Source};
pub use subject::{Keywords, Sdk, Sign, Subject};
pub use workspace::{Options, Workspace};
