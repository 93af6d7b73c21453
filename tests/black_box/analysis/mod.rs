//! The commands that analyse a file.
