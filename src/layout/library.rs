//! Finds layouts: by path, or by name in `./layouts`, the user's folder and the built-in ones.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use include_dir::{Dir, include_dir};

use super::LayoutText;
use crate::expr::suggest;
use crate::limits;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/layouts");

/// The folder of the user's settings and layouts.
pub fn user_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("reclens"))
}

/// The folders that are searched, first to last.
pub fn folders() -> Vec<PathBuf> {
    [PathBuf::from("layouts")].into_iter().chain(user_folder().map(|folder| folder.join("layouts"))).collect()
}

pub fn built_in() -> impl Iterator<Item = LayoutText> {
    let files = BUILT_IN.files().filter(|file| is_toml(file.path()));
    files.filter_map(|file| Some(LayoutText::new(file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}

/// Each built-in sample's file name and bytes. Its stem is its layout's name.
pub fn samples() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    let files = BUILT_IN.get_dir("samples").into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((Path::new(file.path().file_name()?), file.contents())))
}

/// Every layout that has a name; of two with one name, the one that `-l` would find.
pub fn all() -> Vec<LayoutText> {
    let mut layouts = indexmap::IndexMap::new();
    for folder in folders() {
        let mut paths: Vec<PathBuf> = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| is_toml(path))
            .collect();
        paths.sort();
        for text in paths.iter().filter_map(|path| read(path).ok()) {
            layouts.entry(text.stem.clone()).or_insert(text);
        }
    }
    for text in built_in() {
        layouts.entry(text.stem.clone()).or_insert(text);
    }
    layouts.into_values().collect()
}

/// What `-l` means: a path if there is such a file or it looks like one, else a name.
pub fn find(wanted: &Path) -> Result<LayoutText> {
    if wanted.is_file() || wanted.extension().is_some() || wanted.components().count() > 1 {
        return read(wanted);
    }
    let (name, mut all) = (wanted.to_string_lossy(), all());
    match all.iter().position(|text| text.stem.eq_ignore_ascii_case(&name)) {
        Some(found) => Ok(all.swap_remove(found)),
        None => bail!(
            "no layout is named `{name}`; {}",
            suggest(&name, all.iter().map(|text| text.stem.as_str())).unwrap_or_default()
        ),
    }
}

pub fn read(path: &Path) -> Result<LayoutText> {
    let read = || {
        if std::fs::metadata(path)?.len() > limits::LAYOUT_BYTES {
            bail!("it is larger than {} MiB", limits::LAYOUT_BYTES >> 20);
        }
        Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned())
    };
    Ok(LayoutText::at(path, read().with_context(|| format!("cannot read the layout {}", path.display()))?))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
