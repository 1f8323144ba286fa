//! The bytes of the input, and their encodings. The memory map lives here and nowhere else.

mod charset;
mod ebcdic;
mod edits;
mod map;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

pub use charset::Charset;
pub use edits::Edit;
pub use map::Scratch;

/// An input, read-only. Clones share the bytes.
#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    bytes: Arc<Bytes>,
}

enum Bytes {
    Mapped(map::Map),
    Owned(Vec<u8>),
}

impl Source {
    pub fn open(path: &Path) -> Result<Source> {
        let open = || {
            let file = File::open(path)?;
            if file.metadata()?.is_dir() {
                bail!("it is a folder");
            }
            Ok(Bytes::Mapped(map::Map::new(&file)?))
        };
        let bytes = open().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Source { path: path.into(), bytes: Arc::new(bytes) })
    }

    /// An input held in memory, under the name that messages will use.
    pub fn from_bytes(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Source {
        Source { path: name.into(), bytes: Arc::new(Bytes::Owned(bytes.into())) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &*self.bytes {
            Bytes::Mapped(map) => map.bytes(),
            Bytes::Owned(bytes) => bytes,
        }
    }
}
