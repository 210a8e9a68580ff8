//! Spells small changes in the syntax and layout of the code around them. `None` means that there is no sure way.

mod alternative;
mod list;
mod splice;
mod statement;

pub use alternative::also_accept;
pub use list::{ItemForm, append_items, append_to_string, is_growable, item_like_constant};
pub use splice::Splice;
pub use statement::follow_with_call;
