//! Every integration test, as one binary so that it is linked once. `cargo test --test integration MODULE` runs a part.

mod cli;
mod common;
mod examples;
mod fix_edits;
mod fix_files;
mod fix_fixtures;
mod fixtures;
mod formats;
mod gate_baseline;
mod gate_config;
mod gate_suppression;
mod hostile;
mod layers;
mod loading;
mod project;
mod properties;
mod rule_reference;
mod stored;
mod survival_files;
mod survival_limits;
mod survival_scale;
mod survival_text;
mod threads;
mod workspaces;
