//! The routes and headers that answer support questions.

mod erasure;
mod explanation;
mod tracing;
