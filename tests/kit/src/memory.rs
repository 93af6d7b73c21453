//! Measures and searches the memory of a running daemon, on Linux. A daemon in production forbids the search.

use std::{
    fs::{self, File},
    os::unix::fs::FileExt,
    time::Duration,
};

use memchr::memmem;

use crate::Node;

/// An allocator writes over the start of a freed block, so a secret is sought in pieces of this length.
const PIECE: usize = 16;

/// The scan is repeated, because a connection may close a moment after its answer. It stops well before any
/// keep-alive or pool timeout, which would otherwise be mistaken for a wipe.
const SCANS: usize = 15;
const PAUSE: Duration = Duration::from_millis(100);

/// A secret that is in no program or setting, and is long enough to be sought in pieces.
pub fn fresh_secret() -> String {
    format!("sk-{}{}", crate::uuid(), crate::uuid()).replace('-', "")[..3 * PIECE].to_owned()
}

impl Node {
    /// The memory that the process holds now, in bytes.
    pub fn resident_bytes(&self) -> u64 {
        self.status_bytes("VmRSS:")
    }

    /// The most memory that the process has held, in bytes.
    pub fn peak_resident_bytes(&self) -> u64 {
        self.status_bytes("VmHWM:")
    }

    fn status_bytes(&self, label: &str) -> u64 {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.pid().as_raw_pid())).expect("a process");
        let line = status.lines().find_map(|line| line.strip_prefix(label)).expect("a running process");
        line.trim_end_matches("kB").trim().parse::<u64>().expect("a size") * 1024
    }

    /// Where pieces of `secret` lie in the process's writable memory: heap, stacks and data.
    pub fn copies_in_memory(&self, secret: &str) -> Vec<String> {
        assert!(secret.len() >= PIECE, "a shorter secret could turn up by chance");
        let process = format!("/proc/{}", self.pid().as_raw_pid());
        let memory = File::open(format!("{process}/mem")).expect("the memory of a child process");
        let maps = fs::read_to_string(format!("{process}/maps")).expect("the maps of a child process");
        let pagemap = File::open(format!("{process}/pagemap")).expect("the pagemap of a child process");
        let mut found = Vec::new();
        for region in maps.lines().filter_map(Region::writable).flat_map(|it| it.parts_in_use(&pagemap)) {
            let mut bytes = vec![0; region.length];
            // The process runs on, and may have unmapped it.
            let read = memory.read_at(&mut bytes, region.start).unwrap_or(0);
            for piece in secret.as_bytes().as_chunks::<PIECE>().0 {
                found.extend(memmem::find_iter(&bytes[..read], piece).map(|at| region.describe(&bytes, at)));
            }
        }
        found
    }

    /// Fails unless `secret` is gone. Send the daemon nothing first: a later request can write over a copy.
    pub async fn assert_wiped(&self, secret: &str, when: &str) {
        for _ in 1..SCANS {
            if self.copies_in_memory(secret).is_empty() {
                return;
            }
            tokio::time::sleep(PAUSE).await;
        }
        let copies = self.copies_in_memory(secret);
        assert!(copies.is_empty(), "the secret is still in memory {when}:\n{}", copies.join("\n"));
    }
}

struct Region<'a> {
    start: u64,
    length: usize,
    name: &'a str,
}

impl<'a> Region<'a> {
    /// Reads a line of `/proc/PID/maps`.
    fn writable(line: &'a str) -> Option<Self> {
        let mut columns = line.split_whitespace();
        let (start, end) = columns.next()?.split_once('-')?;
        let [start, end] = [start, end].map(|address| u64::from_str_radix(address, 16).expect("an address"));
        columns.next().filter(|permissions| permissions.starts_with("rw"))?;
        Some(Self { start, length: (end - start) as usize, name: columns.nth(3).unwrap_or("[anonymous]") })
    }

    /// The allocator reserves a gigabyte. A page that is neither present nor swapped out holds nothing.
    fn parts_in_use(self, pagemap: &File) -> Vec<Self> {
        let page = rustix::param::page_size();
        let mut entries = vec![0; self.length / page * 8];
        pagemap.read_exact_at(&mut entries, self.start / page as u64 * 8).expect("a readable pagemap");
        let in_use: Vec<_> =
            entries.as_chunks().0.iter().map(|&it| u64::from_ne_bytes(it) >> 62 != 0).collect();
        let mut start = self.start;
        let part = |pages: &[bool]| {
            let part = Self { start, length: pages.len() * page, name: self.name };
            start += part.length as u64;
            pages[0].then_some(part)
        };
        in_use.chunk_by(|a, b| a == b).filter_map(part).collect()
    }

    /// Describes a copy with the bytes before it, which show what made it.
    fn describe(&self, bytes: &[u8], at: usize) -> String {
        let context = bytes[at.saturating_sub(48)..at + PIECE].escape_ascii();
        format!("{} of {} KiB, at +{at:#x}: {context}", self.name, self.length / 1024)
    }
}
