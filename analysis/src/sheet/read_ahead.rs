//! Reading rows on a second thread, while this one works on those before them.

use std::{mem, ops::ControlFlow, panic, sync::mpsc, thread};

use super::{
    Error,
    row::{Row, RowVisitor},
};

/// Rows cross between the threads in chunks of about this size.
const CHUNK_BYTES: usize = 16 << 10;
const CHUNKS_AHEAD: usize = 8;

/// Does what `read(visit)` would. An error of `read` comes only after every row before it has been visited.
pub fn read_ahead(
    read: impl FnOnce(RowVisitor) -> Result<(), Error> + Send,
    visit: RowVisitor,
) -> Result<(), Error> {
    thread::scope(|scope| {
        let (sender, chunks) = mpsc::sync_channel::<Vec<Row>>(CHUNKS_AHEAD);
        let reader = scope.spawn(move || {
            let (mut chunk, mut bytes) = (Vec::new(), 0);
            let result = read(&mut |row| {
                chunk.push(row.clone());
                bytes += row.bytes();
                if bytes >= CHUNK_BYTES {
                    let next = Vec::with_capacity(chunk.len());
                    bytes = 0;
                    if sender.send(mem::replace(&mut chunk, next)).is_err() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Ok(ControlFlow::Continue(()))
            });
            _ = sender.send(chunk);
            result
        });
        // Leaving this loop drops the receiver, which stops the reader.
        for row in chunks.into_iter().flatten() {
            if visit(&row)?.is_break() {
                return Ok(());
            }
        }
        reader.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}
