//! The lock that keeps a SQLite file to one daemon.

use std::{
    fs::{File, TryLockError},
    path::Path,
};

use crate::ConnectError;

/// The lock is on a file of its own: closing any handle to the database would drop SQLite's locks on it.
pub fn acquire(database: &Path) -> Result<File, ConnectError> {
    let cannot_lock = |cause| ConnectError::CannotLock { path: database.into(), cause };
    let path = database.canonicalize().map_err(cannot_lock)?.with_added_extension("lock");
    let file = File::create(path).map_err(cannot_lock)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(ConnectError::FileInUse(database.into())),
        Err(TryLockError::Error(cause)) => Err(cannot_lock(cause)),
    }
}

/// Returns true if a daemon is serving the file, whose path must be canonical.
pub fn is_held(database: &Path) -> bool {
    File::open(database.with_added_extension("lock"))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
