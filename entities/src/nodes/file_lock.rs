//! The lock that keeps a SQLite file to one daemon.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::Path,
};

use crate::ConnectError;

/// The lock is on a file of its own: closing any handle to the database would drop SQLite's locks on it.
pub fn acquire(database: &Path) -> Result<File, ConnectError> {
    let cannot_lock = |cause| ConnectError::CannotLock { path: database.into(), cause };
    let path = database.canonicalize().map_err(cannot_lock)?.with_added_extension("lock");
    let file = File::options().append(true).create(true).open(path).map_err(cannot_lock)?;
    match file.try_lock() {
        // The holder is about to change the mark, so the old note must not outlast a power cut.
        Ok(()) => file.set_len(0).and_then(|()| file.sync_all()).map(|()| file).map_err(cannot_lock),
        Err(TryLockError::WouldBlock) => Err(ConnectError::FileInUse(database.into())),
        Err(TryLockError::Error(cause)) => Err(cannot_lock(cause)),
    }
}

/// Returns true if a daemon is serving the file, whose path must be canonical.
pub fn is_held(database: &Path) -> bool {
    File::open(database.with_added_extension("lock"))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Returns the mark that the last daemon gave the file.
pub fn noted_mark(database: &Path) -> Option<i32> {
    fs::read_to_string(database.with_added_extension("lock")).ok()?.parse().ok()
}

pub fn note_mark(database: &Path, mark: Option<i32>) -> io::Result<()> {
    let mut file = File::create(database.with_added_extension("lock"))?;
    file.write_all(mark.map(|mark| mark.to_string()).unwrap_or_default().as_bytes())?;
    file.sync_all()
}
