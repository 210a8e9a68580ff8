//! The endpoints of an HTTP server: the places at which a request is handed to the code of one era.

pub mod bodies;
mod handovers;
mod middleware;
mod passing;
pub mod preceding;
mod route;
pub mod routing;
mod ways;
