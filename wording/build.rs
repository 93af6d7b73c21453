//! Rebuilds the crate when a catalogue is added or removed, which Cargo would not notice by itself.

fn main() {
    println!("cargo::rerun-if-changed=catalogues");
}
