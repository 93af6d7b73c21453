//! The process's memory allocator.

use std::time::Duration;

use mimalloc::MiMalloc;
use zeroizing_alloc::ZeroAlloc;

/// Libraries copy a V-Key into buffers that we never see. Wiping every freed block reaches those too.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<MiMalloc> = ZeroAlloc(MiMalloc);

const COLLECT_INTERVAL: Duration = Duration::from_secs(2);

/// Has the calling thread give its freed memory back to the system regularly. mimalloc does that only in the course of
/// allocating, so a daemon that has gone idle after a flood would keep the flood's memory.
pub fn return_freed_memory() {
    actix::spawn(async {
        loop {
            tokio::time::sleep(COLLECT_INTERVAL).await;
            mimalloc::collect(true);
        }
    });
}
