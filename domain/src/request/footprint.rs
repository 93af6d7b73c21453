//! How much memory a request takes while its run is live.

use super::Canonical;

/// What a parsed value costs beside its text: its slot in its parent, and the allocator's overhead.
const BYTES_PER_VALUE: usize = 64;

impl Canonical {
    /// Returns an estimate in bytes.
    pub fn footprint(&self) -> usize {
        once_parsed(&self.json)
    }
}

/// The length alone would be too low, because a list of small values takes many times its text once parsed.
pub(super) fn once_parsed(json: &str) -> usize {
    let count = |byte| memchr::memchr_iter(byte, json.as_bytes()).count();
    json.len() + (count(b',') + count(b'[') + count(b'{')) * BYTES_PER_VALUE
}
