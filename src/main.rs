//! The `leadscore` binary: the command line, the HTTP edge and the operator's tools.

mod admin;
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

use mimalloc::MiMalloc;
use zeroizing_alloc::ZeroAlloc;

/// Libraries copy a V-Key into buffers that we never see. Wiping every freed block reaches those too.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<MiMalloc> = ZeroAlloc(MiMalloc);

fn main() -> ExitCode {
    cli::main()
}
