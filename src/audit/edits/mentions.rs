//! The test that keeps an edit to the code that it is about.

use crate::syntax::Node;

/// Whether code has one of these lower-case words in it.
pub fn mentions(code: Node, words: &[String]) -> bool {
    let text = code.text().to_lowercase();
    words.iter().any(|word| text.contains(word))
}
