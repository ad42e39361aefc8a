//! The compression codecs of Hadoop that text files may use.

use crate::error::{Error, Result, bad_input};
use std::io::{BufRead, Read};
use std::str::FromStr;

/// A compression format. A reader infers it from the file's extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// gzip, with the extension `.gz`.
    Gzip,
    /// bzip2, with the extension `.bz2`.
    Bzip2,
    /// zlib, with the extension `.deflate`.
    Deflate,
}

/// Hadoop decompresses these too, so reading their bytes as text would give wrong records.
const UNSUPPORTED_EXTENSIONS: [&str; 3] = [".zst", ".lz4", ".snappy"];

impl Compression {
    /// Returns the format that the extension of `path` names, in any letter case.
    pub(super) fn from_path(path: &str) -> Result<Option<Self>> {
        let name = path.to_ascii_lowercase();
        if let Some(extension) = UNSUPPORTED_EXTENSIONS.iter().find(|each| name.ends_with(*each)) {
            return Err(bad_input!(
                "{path} uses {extension} compression, which is not supported; \
                 decompress it, or use gzip or bzip2"
            ));
        }
        let formats = [Self::Gzip, Self::Bzip2, Self::Deflate];
        Ok(formats.into_iter().find(|format| name.ends_with(format.extension())))
    }

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Gzip => ".gz",
            Self::Bzip2 => ".bz2",
            Self::Deflate => ".deflate",
        }
    }

    /// Concatenated gzip members and bzip2 streams are decoded as one.
    pub(super) fn create_decoder(self, source: impl BufRead + 'static) -> Box<dyn Read> {
        match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(source)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(source)),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(source)),
        }
    }

    pub(crate) fn compress(self, bytes: &[u8]) -> Vec<u8> {
        let mut encoder: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::bufread::GzEncoder::new(bytes, Default::default())),
            Self::Bzip2 => Box::new(bzip2::bufread::BzEncoder::new(bytes, Default::default())),
            Self::Deflate => Box::new(flate2::bufread::ZlibEncoder::new(bytes, Default::default())),
        };
        let mut compressed = Vec::new();
        encoder.read_to_end(&mut compressed).expect("reading from a slice cannot fail");
        compressed
    }
}

/// Decompresses `bytes` by the extension of `path`, so that saved files can be compared. Returns
/// them unchanged if they are not compressed in that format.
pub(crate) fn decompress_file(path: &str, bytes: &[u8]) -> Vec<u8> {
    let decompress = |format: Compression| {
        let mut contents = Vec::new();
        let source = std::io::Cursor::new(bytes.to_vec());
        format.create_decoder(source).read_to_end(&mut contents).ok().map(|_| contents)
    };
    Compression::from_path(path).ok().flatten().and_then(decompress).unwrap_or_else(|| bytes.into())
}

impl FromStr for Compression {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "gzip" => Ok(Self::Gzip),
            "bzip2" => Ok(Self::Bzip2),
            "deflate" => Ok(Self::Deflate),
            _ => Err(bad_input!(
                "compression must be \"gzip\", \"bzip2\" or \"deflate\", got \"{name}\""
            )),
        }
    }
}
