//! Where outputs go: names that are safe, and files that appear whole or not at all.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;
use tempfile::TempPath;

use super::output::Output;
use super::request::word;
use super::stream::{LineFile, Stream};
use super::{Format, Request};
use crate::record::Reader;
use crate::scan::{Cancel, Cancelled};
use crate::source;
use crate::value::text::distinct_name;

const NAME_CHARS: usize = 60;

/// A file that is written under a hidden name beside its place, and takes that place when committed.
/// Dropped before then, it leaves nothing.
pub struct Staged {
    path: PathBuf,
    /// `None` for a device or a pipe, which is written directly.
    hidden: Option<TempPath>,
    force: bool,
}

impl Staged {
    /// Refuses a path that is `input`, by any name, or that exists unless `force` is set.
    pub fn check(path: &Path, input: &Path, force: bool) -> Result<()> {
        if source::is_input(path, input) {
            bail!("{} is the input, which is never written to", path.display());
        } else if path.is_dir() {
            bail!("{} is a folder; name a file", path.display());
        } else if !force && !is_special(path) && path.symlink_metadata().is_ok() {
            bail!("{} exists; use --force to replace it", path.display());
        }
        Ok(())
    }

    pub fn create(path: &Path, input: &Path, force: bool) -> Result<(Staged, File)> {
        Staged::check(path, input, force)?;
        // A link stays a link, and the file that it leads to is replaced.
        let target = path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or(path.into());
        let create = || -> io::Result<_> {
            if is_special(path) {
                return Ok((File::options().write(true).open(path)?, None));
            }
            let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            // Made as any new file is, so that the umask decides who may read it, unless it replaces one.
            let (file, hidden) = tempfile::Builder::new()
                .prefix(".reclens-")
                .suffix(".part")
                .make_in(folder, |path| File::create_new(path))?
                .into_parts();
            if let Ok(replaced) = path.metadata() {
                file.set_permissions(replaced.permissions())?;
            }
            Ok((file, Some(hidden)))
        };
        let (file, hidden) = create().with_context(|| format!("cannot write {}", path.display()))?;
        Ok((Staged { path: target, hidden, force }, file))
    }

    /// Where the bytes are until it is committed.
    pub fn current_path(&self) -> &Path {
        self.hidden.as_deref().unwrap_or(&self.path)
    }

    pub fn commit(self) -> Result<()> {
        let Some(hidden) = self.hidden else { return Ok(()) };
        let result = if self.force { hidden.persist(&self.path) } else { hidden.persist_noclobber(&self.path) };
        result.map_err(|failure| failure.error).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// A pipe or a device, which is written directly and may keep a writer waiting.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Text from a file or a layout, as a name that stays in its folder on any system.
pub fn safe_name(text: &str) -> String {
    let safe = |character: char| if character.is_alphanumeric() || "-_".contains(character) { character } else { '_' };
    let name: String = text.trim().chars().take(NAME_CHARS).map(safe).collect();
    let is_device = ["con", "prn", "aux", "nul", "com", "lpt"]
        .iter()
        .any(|device| name.trim_end_matches(char::is_numeric).eq_ignore_ascii_case(device));
    match name.as_str() {
        "" => "blank".into(),
        _ if is_device || name.starts_with('-') => format!("_{name}"),
        _ => name,
    }
}

/// The files of one export.
pub struct Destination {
    reader: Arc<Reader>,
    request: Request,
    cancel: Cancel,
    paths: IndexMap<Output, PathBuf>,
    staged: Vec<Staged>,
    /// Folders made for it, innermost first, to be removed if it fails.
    made: Vec<PathBuf>,
}

impl Destination {
    pub fn new(request: &Request, reader: &Arc<Reader>, cancel: &Cancel) -> Destination {
        let output = request.output.clone().filter(|path| path != Path::new("-"));
        Destination {
            reader: reader.clone(),
            request: Request { output, ..request.clone() },
            cancel: cancel.clone(),
            paths: IndexMap::new(),
            staged: Vec::new(),
            made: Vec::new(),
        }
    }

    /// A copy that gives the same paths, and owns no files.
    pub fn for_naming(&self) -> Destination {
        let mut copy = Destination::new(&self.request, &self.reader, &self.cancel);
        copy.paths.clone_from(&self.paths);
        copy
    }

    /// Whether there is no folder to put rejected rows in.
    pub fn is_standard_output(&self) -> bool {
        self.request.output.as_deref().is_none_or(is_special)
    }

    /// Refuses at once what would otherwise be refused after a long pass.
    pub fn check(&self, outputs: &[Output]) -> Result<()> {
        let (format, is_split) = (self.request.format, self.request.is_split());
        match &self.request.output {
            None if is_split => bail!("a split writes several files, so it needs a folder: -o FOLDER"),
            Some(folder) if is_split && folder.exists() && !folder.is_dir() => {
                bail!("{} is a file, but a split needs a folder", folder.display())
            }
            _ if format == Format::Sqlite && self.is_standard_output() => bail!("a database needs a file: -o FILE"),
            None if format.declares_types() && io::stdout().is_terminal() => {
                bail!("{} is not text, so it needs a file: -o FILE", word(&format))
            }
            Some(path) if self.reader.layout().text.path.as_ref().is_some_and(|own| source::is_input(path, own)) => {
                bail!("{} is the layout, which an export does not replace", path.display())
            }
            _ => {}
        }
        let mut naming = self.for_naming();
        outputs
            .iter()
            .filter_map(|output| naming.path(output))
            .try_for_each(|path| Staged::check(&path, self.reader.source().path(), self.request.force))
    }

    /// `None` for standard output.
    pub fn path(&mut self, output: &Output) -> Option<PathBuf> {
        let given =
            self.request.output.as_ref().filter(|_| *output != Output::Rejected || !self.is_standard_output())?;
        if let Some(known) = self.paths.get(output) {
            return Some(known.clone());
        }
        let folder = if self.request.is_split() { given } else { given.parent().unwrap_or(Path::new("")) };
        let extension = match (output, self.request.format) {
            (Output::Rejected, _) | (_, Format::Raw) => {
                self.reader.source().name().extension().map_or("txt".into(), |own| safe_name(&own.to_string_lossy()))
            }
            (_, format) => word(&format),
        };
        let path_of = |name: &str| folder.join(format!("{name}.{extension}"));
        // Some file systems ignore letter case.
        let is_taken = |name: &str| {
            let is_reserved = *output != Output::Rejected && name.eq_ignore_ascii_case("rejected");
            is_reserved || self.paths.values().any(|path| path.as_os_str().eq_ignore_ascii_case(path_of(name)))
        };
        let path = if *output == Output::Only {
            given.clone()
        } else {
            path_of(&distinct_name(&safe_name(&output.name(self.reader.layout())), is_taken))
        };
        self.paths.insert(output.clone(), path.clone());
        Some(path)
    }

    pub fn shown(&mut self, output: &Output) -> String {
        self.path(output).map_or("standard output".into(), |path| path.display().to_string())
    }

    /// The new file, and where it is until it is committed.
    fn stage(&mut self, path: &Path) -> Result<(File, PathBuf)> {
        self.make_folder()?;
        let (staged, file) = Staged::create(path, self.reader.source().path(), self.request.force)?;
        let hidden = staged.current_path().into();
        self.staged.push(staged);
        Ok((file, hidden))
    }

    pub fn create(&mut self, output: &Output) -> Result<Stream> {
        Ok(match self.path(output) {
            Some(path) => Stream::open(self.stage(&path)?.0, self.shown(output), self.cancel.clone()),
            None => Stream::open(io::stdout(), self.shown(output), self.cancel.clone()),
        })
    }

    /// For a typed text format.
    pub fn create_text(&mut self, output: &Output) -> Result<LineFile> {
        let dropped = Vec::from_iter(self.request.no_final_eol.then(|| self.request.ending().to_vec()));
        Ok(LineFile::new(self.create(output)?, dropped))
    }

    /// The path of a new, empty file, for a library that opens it by itself.
    pub fn create_by_name(&mut self, output: &Output) -> Result<PathBuf> {
        let path = self.path(output).context("this format needs a file")?;
        Ok(self.stage(&path)?.1)
    }

    fn make_folder(&mut self) -> Result<()> {
        let Some(folder) = self.request.output.as_ref().filter(|_| self.request.is_split()) else { return Ok(()) };
        self.made.extend(folder.ancestors().take_while(|folder| !folder.exists()).map(PathBuf::from));
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
    }

    /// Gives every file its final name.
    pub fn commit(mut self) -> Result<()> {
        if self.cancel.is_cancelled() {
            bail!(Cancelled);
        }
        self.make_folder()?;
        self.made.clear();
        std::mem::take(&mut self.staged).into_iter().try_for_each(Staged::commit)
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        self.staged.clear();
        self.made.iter().for_each(|folder| _ = std::fs::remove_dir(folder));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_data_stays_in_its_folder() {
        assert_eq!(
            ["../../etc", "a/b\\c:d", "", "NUL", "-rf", "Zoë\x1b[2J"].map(safe_name),
            ["______etc", "a_b_c_d", "blank", "_NUL", "_-rf", "Zoë__2J"]
        );
    }
}
