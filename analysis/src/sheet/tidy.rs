//! What the CSV parser leaves to its caller.
//!
//! The parser takes any quoting, so one stray quote would swallow rows without a word, and it counts only LF as
//! a line. This reader goes before it. It refuses a quote that runs away, makes every line end an LF, the last
//! one too, and drops the spaces before a cell, so that a quote after them opens it.

use std::io::{self, Read};

/// Bounds the memory that a runaway quote, or a file that is not CSV, can take.
const MAX_ROW_BYTES: usize = 1 << 20;

pub struct Tidy<R> {
    text: R,
    delimiter: u8,
    place: Place,
    line: u64,
    row_bytes: usize,
    after_cr: bool,
    /// Held back until the bytes before it have been read.
    fault: Option<String>,
}

#[derive(Clone, Copy)]
enum Place {
    BeforeCell,
    Unquoted,
    Quoted {
        since_line: u64,
    },
    /// At a quote that either ends the cell or is the first of a pair.
    AfterQuote {
        since_line: u64,
    },
    /// In spaces that follow a closed quote.
    Closed {
        since_line: u64,
    },
}

impl<R: Read> Tidy<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        Self {
            text,
            delimiter,
            place: Place::BeforeCell,
            line: 1,
            row_bytes: 0,
            after_cr: false,
            fault: None,
        }
    }

    /// What to pass on for `byte`, if anything.
    fn step(&mut self, byte: u8) -> Result<Option<u8>, String> {
        let after_cr = std::mem::replace(&mut self.after_cr, byte == b'\r');
        let byte = match (byte, self.place) {
            (b'\n', _) if after_cr => return Ok(None),
            (b' ', Place::BeforeCell) => return Ok(None),
            (b'\r', _) => b'\n',
            _ => byte,
        };
        self.place = self.place_after(byte)?;
        self.line += u64::from(byte == b'\n');
        self.row_bytes =
            if matches!((byte, self.place), (b'\n', Place::BeforeCell)) { 0 } else { self.row_bytes + 1 };
        match self.place {
            _ if self.row_bytes <= MAX_ROW_BYTES => Ok(Some(byte)),
            Place::Quoted { since_line } => Err(unclosed(since_line)),
            _ => {
                Err(format!("line {}: the row is longer than 1 MiB; expected CSV, one lead a row", self.line))
            }
        }
    }

    fn place_after(&self, byte: u8) -> Result<Place, String> {
        use Place::*;
        Ok(match (self.place, byte) {
            (Quoted { since_line }, b'"') => AfterQuote { since_line },
            (Quoted { since_line }, _) | (AfterQuote { since_line }, b'"') => Quoted { since_line },
            _ if byte == self.delimiter || byte == b'\n' => BeforeCell,
            (BeforeCell, b'"') => Quoted { since_line: self.line },
            (AfterQuote { since_line } | Closed { since_line }, b' ') => Closed { since_line },
            // Text follows the closing quote: that quote was meant to open a cell of a later row.
            (AfterQuote { since_line } | Closed { since_line }, _) if since_line < self.line => {
                return Err(unclosed(since_line));
            }
            _ => Unquoted,
        })
    }

    /// Tidies `chunk` in place, and returns how much of it is left.
    fn tidy(&mut self, chunk: &mut [u8]) -> usize {
        let mut kept = 0;
        for position in 0..chunk.len() {
            match self.step(chunk[position]) {
                Ok(Some(byte)) => (chunk[kept], kept) = (byte, kept + 1),
                Ok(None) => {}
                Err(fault) => {
                    self.fault = Some(fault);
                    break;
                }
            }
        }
        kept
    }
}

fn unclosed(line: u64) -> String {
    format!("line {line}: a cell opens a quote that is not closed; write a quote inside a quoted cell twice")
}

impl<R: Read> Read for Tidy<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.fault.is_none() {
            let length = match (self.text.read(buffer)?, self.place) {
                (0, _) if self.row_bytes == 0 => return Ok(0),
                (0, Place::Quoted { since_line }) => return Err(io::Error::other(unclosed(since_line))),
                (0, _) => (&b"\n"[..]).read(buffer)?,
                (length, _) => length,
            };
            if let kept @ 1.. = self.tidy(&mut buffer[..length]) {
                return Ok(kept);
            }
        }
        Err(io::Error::other(self.fault.clone().unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A byte at a time, so that every state meets the end of a buffer.
    fn tidied(text: &str) -> Result<String, String> {
        let (mut tidy, mut all, mut byte) = (Tidy::new(text.as_bytes(), b','), Vec::new(), [0]);
        while tidy.read(&mut byte).map_err(|error| error.to_string())? == 1 {
            all.extend(byte);
        }
        Ok(String::from_utf8(all).unwrap())
    }

    #[test]
    fn every_line_ends_in_lf() {
        assert_eq!(tidied("a\r\nb\rc\n\r\n\"d\r\ne\"").unwrap(), "a\nb\nc\n\n\"d\ne\"\n");
    }

    #[test]
    fn only_spaces_before_a_cell_are_dropped() {
        assert_eq!(tidied(" a b,  \"c, d\" , e\n").unwrap(), "a b,\"c, d\" ,e\n");
    }

    #[test]
    fn quotes_that_swallow_no_row_pass() {
        for text in ["27\" screen,b\n", "\"Big\" Ltd,b\n", "\"a\n\"\"b\"\"\" ,c\n"] {
            assert_eq!(tidied(text).unwrap(), text);
        }
    }

    #[test]
    fn a_runaway_quote_is_refused_at_the_line_where_it_opens() {
        let endless = format!("a\n\"{}\"\n", "b\n".repeat(MAX_ROW_BYTES));
        for text in ["a\n\"b\nc\n", "a\r\n\"b\r\n\"c\"\r\n", &endless] {
            assert_eq!(tidied(text), Err(unclosed(2)));
        }
    }
}
