//! The routes and headers that answer support questions.

mod tracing;
