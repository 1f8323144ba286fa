//! A scan's findings as causes: one for each thing that is wrong, however many rows it touches.

use std::sync::Arc;

use serde::Serialize;

use super::{Description, Disclosure, describe};
use crate::layout::spec::Severity;
use crate::record::{Alone, Fault, Reader, Rows};
use crate::scan::{Cluster, Finding, Summary};

const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    pub kind: &'static str,
    pub severity: Severity,
    pub record: Option<String>,
    pub field: Option<String>,
    pub count: u64,
    pub lines: Vec<u64>,
    pub message: String,
    pub hint: Option<String>,
    pub examples: Vec<Example>,
    /// Where the rows in `lines` start.
    #[serde(skip)]
    pub offsets: Vec<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub line: u64,
    pub column: Option<u32>,
    pub expected: Option<String>,
    pub found: Option<String>,
}

/// Errors first, and then in the file's order.
pub fn causes(reader: &Arc<Reader>, summary: &Summary, disclosure: Disclosure) -> Vec<Cause> {
    summary.clusters().into_iter().map(|cluster| Cause::new(reader, cluster, disclosure)).collect()
}

fn describe_alone(reader: &Arc<Reader>, finding: &Finding, disclosure: Disclosure) -> Description {
    let rows = Rows::single(reader.clone(), finding.offset, Some(finding.kind));
    describe(&finding.fault, (!rows.is_empty()).then(|| rows.row(0, &Alone)).as_ref(), disclosure)
}

impl Cause {
    fn new(reader: &Arc<Reader>, cluster: &Cluster, disclosure: Disclosure) -> Cause {
        let first = &cluster.findings[0];
        let description = describe_alone(reader, first, disclosure);
        let example = |finding: &Finding| {
            let Description { column, expected, found, .. } = describe_alone(reader, finding, disclosure);
            Example { line: finding.line, column, expected, found }
        };
        let record = match first.fault {
            Fault::Missing { item, .. } => Some(reader.layout().symbol_name(item)),
            Fault::LineEnd { .. } | Fault::Encoding { .. } | Fault::Quote { .. } | Fault::Descriptor => None,
            _ => first.kind.record().map(|record| reader.layout().records[record].name.as_str()),
        };
        let mut places: Vec<(u64, usize)> =
            cluster.findings.iter().map(|finding| (finding.line, finding.offset)).collect();
        places.dedup();
        let (lines, offsets) = places.into_iter().unzip();
        Cause {
            kind: first.fault.name(),
            severity: first.severity,
            record: record.map(String::from),
            field: description.field,
            count: cluster.count,
            lines,
            offsets,
            message: description.problem,
            hint: hint(cluster),
            examples: cluster.findings.iter().take(EXAMPLES).map(example).collect(),
        }
    }
}

fn hint(cluster: &Cluster) -> Option<String> {
    Some(match &cluster.findings[0].fault {
        Fault::Control { sides, .. } if cluster.count == 1 => {
            format!("off by {}", sides.declared.as_number()?.checked_sub(sides.observed.as_number()?)?)
        }
        Fault::Encoding { .. } => "name the encoding, as in --set encoding=windows-1252".into(),
        Fault::Quote { .. } => "if quotes are plain text in this file, use --set 'quote=\"\"'".into(),
        Fault::Descriptor => "try another form, as in --set 'rdw={endian=\"little\",includes_header=false}'".into(),
        _ => return None,
    })
}
