//! The real binary, driven as its operator and its callers drive it.

mod client;
mod installation;
mod node;
mod output;
mod test_app;

pub use client::{Client, Reply};
pub use installation::{App, Installation};
pub use node::Node;
pub use output::Output;
pub use test_app::{Builder, TestApp};
