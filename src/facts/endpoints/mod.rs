//! The endpoints of an HTTP server: the places at which a request is handed to the code of one era.

mod approach;
pub mod preceding;
mod route;
pub mod routing;
