//! Checking a time that the product promises, on a machine that may be busy.
//!
//! A fixed allowance is either too small for a loaded machine or large enough to hide a missing deadline. So the
//! allowance is measured: a thread sleeps in short steps, and adds up how late the machine wakes it.

use std::{
    pin::pin,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

/// Covers the test's own requests and polling, which start before and end after the product's timer.
const OVERHEAD: Duration = Duration::from_millis(500);
const STEP: Duration = Duration::from_millis(10);
/// An idle machine also wakes a thread about this late.
const USUAL_LATENESS: Duration = Duration::from_micros(200);

static MACHINE_DELAY_MICROS: LazyLock<AtomicU64> = LazyLock::new(|| {
    thread::spawn(|| {
        loop {
            let started = Instant::now();
            thread::sleep(STEP);
            let late = started.elapsed().saturating_sub(STEP + USUAL_LATENESS);
            MACHINE_DELAY_MICROS.fetch_add(late.as_micros() as u64, Ordering::Relaxed);
        }
    });
    AtomicU64::new(0)
});

fn machine_delay() -> Duration {
    Duration::from_micros(MACHINE_DELAY_MICROS.load(Ordering::Relaxed))
}

/// Fails once `work` has taken the promised time, half a second, and whatever the machine lost to other load.
/// `--nocapture` shows the time.
pub async fn within<T>(promised_seconds: u64, what: &str, work: impl Future<Output = T>) -> T {
    let (started, delay_before) = (Instant::now(), machine_delay());
    let mut work = pin!(work);
    loop {
        let finished = tokio::time::timeout(STEP * 10, &mut work).await;
        let took = started.elapsed();
        let allowed = || Duration::from_secs(promised_seconds) + OVERHEAD + (machine_delay() - delay_before);
        if took > allowed() {
            // If the whole process has just been paused, the measuring thread has yet to report it.
            tokio::time::sleep(STEP * 5).await;
            assert!(
                took <= allowed(),
                "{what} is promised in {promised_seconds} s, and took {took:.2?} or more"
            );
        }
        if let Ok(value) = finished {
            eprintln!("{what}: {took:.2?} (promised: {promised_seconds} s, allowed: {:.2?})", allowed());
            return value;
        }
    }
}
