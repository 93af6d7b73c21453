//! What the daemon asks of the operating system.

use std::io;

use domain::values::endpoint::Environment;
use rustix::process::{Resource, Rlimit, setrlimit};

pub fn harden(environment: Environment) -> io::Result<()> {
    // A core dump would put live V-Keys on disk.
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    if environment == Environment::Production {
        forbid_inspection()?;
    }
    Ok(())
}

/// A kernel that pipes core dumps to a program ignores the size limit, but obeys this. It also keeps the user's other
/// processes out of this one's memory. Development leaves it out, so that a debugger can attach.
#[cfg(target_os = "linux")]
fn forbid_inspection() -> io::Result<()> {
    Ok(rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?)
}

#[cfg(not(target_os = "linux"))]
fn forbid_inspection() -> io::Result<()> {
    Ok(())
}
