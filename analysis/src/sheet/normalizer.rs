//! Checks quotes and line endings before the CSV parser sees them.
//!
//! The parser takes any quoting, so one stray quote would swallow rows silently, and it counts only LF as
//! a line. This reader goes before it. It refuses a quote that runs away, makes every line end an LF, the last
//! one too, and drops the spaces before a cell, so that a quote after them opens it.

use std::io::{self, Read};

use super::row::MAX_ROW_BYTES;

pub struct Normalizer<R> {
    text: R,
    delimiter: u8,
    state: State,
    line: u64,
    row_bytes: usize,
    after_cr: bool,
    /// It is held back until the bytes before it have been read.
    fault: Option<String>,
}

#[derive(Clone, Copy)]
enum State {
    BeforeCell,
    Unquoted,
    Quoted {
        since_line: u64,
    },
    /// The reader is at a quote that either ends the cell or is the first of a pair.
    AfterQuote {
        since_line: u64,
    },
    /// The reader is in spaces that follow a closed quote.
    Closed {
        since_line: u64,
    },
}

impl<R: Read> Normalizer<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        Self {
            text,
            delimiter,
            state: State::BeforeCell,
            line: 1,
            row_bytes: 0,
            after_cr: false,
            fault: None,
        }
    }

    /// Returns what to pass on for `byte`, if anything.
    fn step(&mut self, byte: u8) -> Result<Option<u8>, String> {
        let after_cr = std::mem::replace(&mut self.after_cr, byte == b'\r');
        let byte = match (byte, self.state) {
            (b'\n', _) if after_cr => return Ok(None),
            (b' ', State::BeforeCell) => return Ok(None),
            (b'\r', _) => b'\n',
            _ => byte,
        };
        self.state = self.state_after(byte)?;
        self.line += u64::from(byte == b'\n');
        self.row_bytes =
            if matches!((byte, self.state), (b'\n', State::BeforeCell)) { 0 } else { self.row_bytes + 1 };
        match self.state {
            _ if self.row_bytes <= MAX_ROW_BYTES => Ok(Some(byte)),
            State::Quoted { since_line } => Err(unclosed(since_line)),
            _ => {
                Err(format!("line {}: the row is longer than 1 MiB; expected CSV, one lead a row", self.line))
            }
        }
    }

    fn state_after(&self, byte: u8) -> Result<State, String> {
        use State::*;
        Ok(match (self.state, byte) {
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

    /// Normalizes `chunk` in place, and returns how much of it is left.
    fn normalize(&mut self, chunk: &mut [u8]) -> usize {
        let (mut kept, mut position) = (0, 0);
        while position < chunk.len() {
            // Inside a cell, most bytes change nothing but the row's length.
            if matches!(self.state, State::Unquoted | State::Quoted { .. }) && !self.after_cr {
                let is_ordinary =
                    |&&byte: &&u8| byte != self.delimiter && !matches!(byte, b'"' | b'\r' | b'\n');
                let room = MAX_ROW_BYTES.saturating_sub(self.row_bytes).min(chunk.len() - position - 1);
                let run = chunk[position..position + room].iter().take_while(is_ordinary).count();
                if kept < position {
                    chunk.copy_within(position..position + run, kept);
                }
                (kept, position, self.row_bytes) = (kept + run, position + run, self.row_bytes + run);
            }
            position += 1;
            match self.step(chunk[position - 1]) {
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

impl<R: Read> Read for Normalizer<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.fault.is_none() {
            let length = match (self.text.read(buffer)?, self.state) {
                (0, _) if self.row_bytes == 0 => return Ok(0),
                (0, State::Quoted { since_line }) => return Err(io::Error::other(unclosed(since_line))),
                (0, _) => (&b"\n"[..]).read(buffer)?,
                (length, _) => length,
            };
            if let kept @ 1.. = self.normalize(&mut buffer[..length]) {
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
    fn normalized(text: &str) -> Result<String, String> {
        let (mut reader, mut all, mut byte) = (Normalizer::new(text.as_bytes(), b','), Vec::new(), [0]);
        while reader.read(&mut byte).map_err(|error| error.to_string())? == 1 {
            all.extend(byte);
        }
        Ok(String::from_utf8(all).unwrap())
    }

    #[test]
    fn every_line_ends_in_lf() {
        assert_eq!(normalized("a\r\nb\rc\n\r\n\"d\r\ne\"").unwrap(), "a\nb\nc\n\n\"d\ne\"\n");
    }

    #[test]
    fn only_spaces_before_a_cell_are_dropped() {
        assert_eq!(normalized(" a b,  \"c, d\" , e\n").unwrap(), "a b,\"c, d\" ,e\n");
    }

    #[test]
    fn quotes_that_swallow_no_row_pass() {
        for text in ["27\" screen,b\n", "\"Big\" Ltd,b\n", "\"a\n\"\"b\"\"\" ,c\n"] {
            assert_eq!(normalized(text).unwrap(), text);
        }
    }

    #[test]
    fn a_runaway_quote_is_refused_at_the_line_where_it_opens() {
        let endless = format!("a\n\"{}\"\n", "b\n".repeat(MAX_ROW_BYTES));
        for text in ["a\n\"b\nc\n", "a\r\n\"b\r\n\"c\"\r\n", &endless] {
            assert_eq!(normalized(text), Err(unclosed(2)));
        }
    }
}
