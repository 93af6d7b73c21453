//! Reading and replacing the files that users name.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

pub use encoding_rs::Encoding;
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::TempPath;

/// `-` is standard input.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// A file that can be read more than once. A pipe is first copied to a temporary file that has no name.
pub fn open_seekable(path: &Path) -> io::Result<File> {
    if path != "-" && path.metadata()?.is_file() {
        return File::open(path);
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut open(path)?, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

/// UTF-8, from the encoding that a BOM or else `encoding` names. Bytes that should be UTF-8 already pass
/// unchecked, so that the parser can name the line of a bad one.
pub fn decode(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding.filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true)
        .build(bytes)
}

/// A file that takes the place of another only once it is whole, so that bad input destroys no earlier result.
pub struct Replacement {
    draft: TempPath,
    path: PathBuf,
}

impl Replacement {
    pub fn start(path: &Path) -> io::Result<(Self, File)> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let create = |draft: &Path| File::create_new(draft);
        let (file, draft) = tempfile::Builder::new().make_in(folder, create)?.into_parts();
        Ok((Self { draft, path: path.to_owned() }, file))
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(self.draft.persist(self.path)?)
    }
}
