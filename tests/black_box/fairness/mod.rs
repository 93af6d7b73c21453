//! How apps and accounts share a node.
