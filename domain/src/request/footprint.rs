//! How much memory a request takes while its run is live.

use super::Canonical;

/// What a parsed value costs beside its text: its slot in its parent, and the allocator's overhead.
const BYTES_PER_VALUE: usize = 64;

impl Canonical {
    /// Returns an estimate in bytes. The length alone would be too low, because a list of small values takes many times its text once parsed.
    pub fn footprint(&self) -> usize {
        let values = memchr::memchr3_iter(b',', b'[', b'{', self.json.as_bytes()).count();
        self.json.len() + values * BYTES_PER_VALUE
    }
}
