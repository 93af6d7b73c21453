//! A stream of requests, one after another, each on any number of lines.

use std::io::{BufRead, BufReader, Read};

use domain::request::ScoringRequest;
use serde_json::{Deserializer, value::RawValue};

use crate::{Error, words};

/// Room for the largest request, however it is indented.
const MAX_REQUEST_MIB: usize = 16;
const CHUNK_BYTES: usize = 1 << 18;

/// Yields each request with the line that it starts on, and holds little more than one in memory.
pub struct Requests<R> {
    reader: BufReader<R>,
    is_at_end: bool,
    text: Vec<u8>,
    /// Where in `text` the next request is looked for, and on which line that is.
    start: usize,
    line: u64,
}

impl<R: Read> Requests<R> {
    pub fn new(text: R) -> Self {
        Self {
            reader: BufReader::with_capacity(CHUNK_BYTES, text),
            is_at_end: false,
            text: Vec::new(),
            start: 0,
            line: 1,
        }
    }

    fn next_request(&mut self) -> Result<Option<(u64, ScoringRequest)>, Error> {
        loop {
            let pending = &self.text[self.start..];
            self.advance(pending.len() - pending.trim_ascii_start().len());
            let pending = &self.text[self.start..];
            match Deserializer::from_slice(pending).into_iter::<&RawValue>().next() {
                Some(Ok(json)) => {
                    let request = ScoringRequest::parse(json.get().as_bytes());
                    let request =
                        request.map_err(|faults| Error::InvalidRequest(words::list_faults(&faults)))?;
                    let (line, length) = (self.line, json.get().len());
                    self.advance(length);
                    return Ok(Some((line, request)));
                }
                // A fault on a line that is not whole yet may be only its cut-off end.
                Some(Err(error)) if self.is_at_end || (!error.is_eof() && pending.ends_with(b"\n")) => {
                    let line = self.line + error.line().saturating_sub(1) as u64;
                    return Err(Error::NotJson(format!("{} on line {line}", words::json_fault(&error))));
                }
                None if self.is_at_end => return Ok(None),
                _ if pending.len() > MAX_REQUEST_MIB << 20 => return Err(Error::TooLong(MAX_REQUEST_MIB)),
                _ => self.read_more()?,
            }
        }
    }

    fn advance(&mut self, bytes: usize) {
        self.line += self.text[self.start..][..bytes].iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.start += bytes;
    }

    /// Takes what has arrived, and the rest of its last line.
    fn read_more(&mut self) -> Result<(), Error> {
        self.text.drain(..std::mem::take(&mut self.start));
        let arrived = self.reader.fill_buf()?;
        let (length, is_whole) = (arrived.len(), arrived.ends_with(b"\n"));
        self.text.extend_from_slice(arrived);
        self.reader.consume(length);
        self.is_at_end = length == 0;
        if !is_whole && !self.is_at_end {
            self.reader.by_ref().take(CHUNK_BYTES as u64).read_until(b'\n', &mut self.text)?;
        }
        Ok(())
    }
}

impl<R: Read> Iterator for Requests<R> {
    type Item = (u64, Result<ScoringRequest, Error>);

    fn next(&mut self) -> Option<Self::Item> {
        match self.next_request() {
            Ok(next) => next.map(|(line, request)| (line, Ok(request))),
            Err(error) => Some((self.line, Err(error))),
        }
    }
}
