//! What the daemon asks of the operating system.

use std::io;

use domain::values::endpoint::Environment;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

pub fn harden(environment: Environment) -> io::Result<()> {
    // A core dump would put live V-Keys on disk.
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    if environment == Environment::Production {
        forbid_inspection()?;
    }
    // Every client, AI call and delivery is a socket, and the usual soft limit is 1,024.
    let files = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
    Ok(())
}

/// The limit above does not bind a kernel that pipes dumps to a program. This does, and it also keeps the user's other
/// processes out of this one's memory. Development goes without, so that a debugger can attach.
#[cfg(target_os = "linux")]
fn forbid_inspection() -> io::Result<()> {
    Ok(rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?)
}

#[cfg(not(target_os = "linux"))]
fn forbid_inspection() -> io::Result<()> {
    Ok(())
}
