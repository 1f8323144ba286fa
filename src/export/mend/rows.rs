//! Pads trimmed rows and joins broken ones, where the diagnosis leaves no doubt.

use anyhow::Result;

use super::changes::Changes;
use super::{Mend, rescanner};
use crate::analysis::{Sort, repair};
use crate::export::Progress;
use crate::record::{Context, Fault};
use crate::scan::{Chunk, Scanner, Summary};
use crate::source::Edit;

/// The repairs that start in a chunk's rows, each with its sort and its line.
fn find(chunk: &Chunk, mends: &[Mend], found: &mut Vec<(Sort, u64, Edit)>) {
    found.clear();
    for finding in chunk.findings() {
        if !matches!(
            finding.fault,
            Fault::Length { .. } | Fault::Columns { .. } | Fault::UnknownType | Fault::Field { .. }
        ) {
            continue;
        }
        let row = chunk.row(chunk.rows().row_at(finding.offset));
        if found.last().is_some_and(|(.., edit)| edit.range.start >= row.offset()) {
            continue;
        }
        let is_wanted =
            |(sort, _): &(Sort, _)| mends.contains(if *sort == Sort::Broken { &Mend::Join } else { &Mend::Pad });
        // Each piece of a broken row takes out its own line end, so that chunks need not know of each other.
        let Some((sort, edits)) = repair(&row).filter(is_wanted) else { continue };
        let own = edits.into_iter().filter(|edit| edit.range.start == row.content_range().end);
        found.extend(own.map(|edit| (sort, chunk.line(row.index()).unwrap_or(0), edit)));
    }
}

/// The scanner of a working copy with its rows mended, and the summary of the input.
pub fn mend(
    scanner: &Scanner,
    mends: &[Mend],
    changes: &mut Changes,
    progress: Progress,
) -> Result<(Scanner, Summary)> {
    if mends == [Mend::Totals] {
        return Ok((scanner.clone(), scanner.follow(|_, summary| progress("checking", scanner.share(summary)))?));
    }
    let (source, mut summary) = (scanner.reader().source(), None);
    let mends = Vec::from_iter(mends.iter().copied().filter(|mend| *mend != Mend::Totals));
    let mended = source.version(|out| {
        let mut from = 0;
        let prepare = |chunk: &Chunk, found: &mut Vec<_>| {
            find(chunk, &mends, found);
            Ok(())
        };
        summary = Some(scanner.run(prepare, |_, found, so_far| {
            progress("mending", scanner.share(so_far));
            for (sort, line, Edit { range, bytes }) in found.drain(..) {
                match sort {
                    Sort::Broken => changes.join(line, !bytes.is_empty())?,
                    _ => changes.pad(line)?,
                }
                out.write_all(&source.bytes()[from..range.start])?;
                out.write_all(&bytes)?;
                from = range.end;
            }
            let done = from.max(so_far.bytes);
            Ok(out.write_all(&source.bytes()[std::mem::replace(&mut from, done)..done])?)
        })?);
        Ok(out.write_all(&source.bytes()[from..])?)
    })?;
    Ok((rescanner(scanner, mended)?, summary.unwrap_or_default()))
}
