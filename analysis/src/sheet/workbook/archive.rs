//! The zip archive around a workbook. A small one can unpack to any size, so it is measured before it is read.

use std::{
    fs::File,
    io::{self, BufReader, Read, Write},
};

use memchr::memmem;
use zip::{
    CompressionMethod, ZipArchive, ZipReadOptions, ZipWriter, result::ZipResult, write::SimpleFileOptions,
};

use super::unreadable;
use crate::sheet::Error;

/// A workbook's texts are held in memory.
pub const MAX_UNPACKED_MIB: u64 = 256;
/// No mark is longer.
const MAX_MARK_BYTES: usize = 16;

pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    /// This is the workbook, or a copy of it whose headers agree.
    pub file: File,
    pub marks: Marks,
}

/// What the workbook may have. Finding merged cells and formulas takes a pass each, and most workbooks have neither.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub merges: bool,
    pub formulas: bool,
    /// The program that wrote it asks for every formula to be worked out when it is opened.
    pub recalculation: bool,
}

impl Archive {
    /// Adds up the sizes that the archive declares, and then checks that no part is larger than it says.
    pub fn check(file: &File) -> Result<Self, Error> {
        let open = |file: &File| ZipArchive::new(BufReader::new(file.try_clone()?)).map_err(unreadable);
        let (mut file, mut zip) = (file.try_clone()?, open(file)?);
        let mut declared: u64 = 0;
        for part in 0..zip.len() {
            declared = declared.saturating_add(zip.by_index(part).map_err(unreadable)?.size());
        }
        if declared > MAX_UNPACKED_MIB << 20 {
            return Err(Error::WorkbookTooLarge(MAX_UNPACKED_MIB));
        }
        let strictly = || ZipReadOptions::new().enforce_header_consistency(true);
        if (0..zip.len()).any(|part| zip.by_index_with_options(part, strictly()).is_err()) {
            file = repacked(&mut zip).map_err(unreadable)?;
            zip = open(&file)?;
        }
        let mut search = MarkSearch::default();
        for part in 0..zip.len() {
            let part = zip.by_index(part).map_err(unreadable)?;
            let size = part.size();
            if io::copy(&mut part.take(size + 1), &mut search).map_err(unreadable)? > size {
                return Err(unreadable("a part is larger than the archive says"));
            }
        }
        Ok(Self { zip, file, marks: search.marks })
    }

    pub fn has(&self, part: &str) -> bool {
        self.zip.index_for_name(part).is_some()
    }

    /// Returns a reader of the part, and the part's size.
    pub fn read(&mut self, part: &str) -> Result<(impl Read, u64), Error> {
        let part = self.zip.by_name(part).map_err(unreadable)?;
        let size = part.size();
        Ok((part, size))
    }
}

/// An archive describes each part twice, and some exporters stamp the two with different times. Excel opens those
/// files and calamine does not, so they are copied to a temporary file that has no name.
fn repacked(zip: &mut ZipArchive<BufReader<File>>) -> ZipResult<File> {
    let mut copy = ZipWriter::new(tempfile::tempfile()?);
    for part in 0..zip.len() {
        let part = zip.by_index(part)?;
        let size = part.size();
        copy.start_file(
            part.name()?,
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        )?;
        io::copy(&mut part.take(size), &mut copy)?;
    }
    copy.finish()
}

#[derive(Default)]
struct MarkSearch {
    marks: Marks,
    /// It starts with the end of the previous chunk, since a mark may lie across two.
    text: Vec<u8>,
}

impl Write for MarkSearch {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        self.text.drain(..self.text.len().saturating_sub(MAX_MARK_BYTES));
        self.text.extend_from_slice(chunk);
        let has = |mark: &str| memmem::find(&self.text, mark.as_bytes()).is_some();
        self.marks.merges |= has("mergeCell");
        self.marks.formulas |= has("</f>") || has(":f>");
        self.marks.recalculation |= has("fullCalcOnLoad");
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
