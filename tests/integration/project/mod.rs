//! Discovery, manifests, lockfiles and decoding, on throwaway repositories.

mod dependency;
mod discover;
mod read;
pub mod sample;
