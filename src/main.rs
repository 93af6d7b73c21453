//! The `leadscore` binary: the command line, the HTTP edge and the operator's tools.

mod admin;
mod allocator;
mod analysis;
mod cli;
mod contracts;
mod dev;
mod http;
mod input;
mod listen;
mod samples;
mod serve;
mod suite;
mod usage;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::main()
}
