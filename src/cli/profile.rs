//! `reclens profile`.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::{Value as Json, json};
use unicode_width::UnicodeWidthStr;

use super::check::Format;
use super::print::{BOLD, DIM, inert_json, layout_words, note, paint};
use super::progress::Bar;
use super::{Exit, Privacy, Reading};
use crate::analysis::explore::{
    Chart, Direction, FieldProfile, Frequent, Grouping, Profile, RowType, Selection, Sum, Total, Totals, TypeProfile,
    Watch, bar, percent,
};
use crate::analysis::{Choice, Disclosure};
use crate::export::{Staged, write_totals};
use crate::expr::Type;
use crate::record::Kind;
use crate::scan::{Filter, Scanner};
use crate::value::Value;
use crate::value::text::{counted, grouped, suggest, visible};

const BAR_CELLS: usize = 20;
const MASKED: &str = "values from the rows are masked or left out; --show-values shows them";

#[derive(Args)]
pub struct Arguments {
    /// The file to read
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    rows: RowChoice,
    /// Print totals by this field or expression, in place of the profile
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    by: Option<String>,
    /// With --by: the field or expression to add up
    #[arg(long, value_name = "EXPR", requires = "by", allow_hyphen_values = true)]
    sum: Option<String>,
    /// With --by: write all the totals to this CSV file, values included
    #[arg(short, long, value_name = "PATH", requires = "by", conflicts_with_all = ["format", "limit"])]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long, requires = "output")]
    force: bool,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
    /// The most values and shapes to list for a field [default: 5, at most 100], or the most totals [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    privacy: Privacy,
}

/// Which rows to look at.
#[derive(Args)]
pub struct RowChoice {
    /// Only the rows for which this expression holds; may be repeated
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    filters: Vec<String>,
    /// Only the rows of this record type
    #[arg(long = "type", value_name = "NAME")]
    record: Option<String>,
}

impl RowChoice {
    pub fn select(&self, choice: &Choice) -> Result<Selection> {
        let layout = choice.reader.layout();
        let filter =
            |text: &String| Filter::new(layout, text).map_err(|mistake| anyhow!(mistake.shown_in("--where", text)));
        let row_type = |name: &String| {
            layout.record_named(name).map(|record| RowType::whole(Kind::of(record))).ok_or_else(|| {
                let remedy = suggest(name, layout.records.iter().map(|record| record.name.as_str()));
                anyhow!("--type: unknown record `{name}`; {}", remedy.unwrap_or_default())
            })
        };
        let filters = self.filters.iter().map(filter).collect::<Result<_>>()?;
        let only = self.record.as_ref().map(row_type).transpose()?;
        Ok(Selection::new(&Scanner::new(choice.reader.clone()), filters).of_type(only))
    }
}

/// Runs work with a progress bar that is gone when it ends.
pub fn watched<T>(work: impl FnOnce(&Watch) -> T) -> T {
    let bar = Bar::new();
    work(&Watch { show: &|purpose, share| bar.show(purpose, share), ..Watch::default() })
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let choice = arguments.reading.open(&arguments.file)?;
    let selection = arguments.rows.select(&choice)?;
    let printer = Printer { choice: &choice, arguments, disclosure: arguments.privacy.for_output(arguments.format) };
    let mut out = std::io::BufWriter::new(anstream::stdout());
    match &arguments.by {
        Some(by) => printer.totals(&selection, by, &mut out)?,
        None => {
            let profile = watched(|watch| Profile::new(&selection, watch))?;
            match arguments.format {
                Format::Text => write!(out, "{}", printer.profile_text(&profile))?,
                Format::Json => writeln!(out, "{}", inert_json(printer.profile_json(&profile)))?,
            }
        }
    }
    out.flush()?;
    Ok(Exit::Clean)
}

struct Printer<'a> {
    choice: &'a Choice,
    arguments: &'a Arguments,
    disclosure: Disclosure,
}

impl Printer<'_> {
    fn listed(&self) -> usize {
        self.arguments.limit.unwrap_or(5)
    }

    fn heading(&self, what: &str) -> String {
        let Choice { reader, source, reason } = self.choice;
        let layout = layout_words(&reader.layout().name, *source, reason.as_deref());
        let masked = if self.disclosure == Disclosure::Shapes { format!("  {MASKED}\n") } else { String::new() };
        format!("{}: {}\n  {layout}\n{masked}", paint(BOLD, &self.arguments.file.display().to_string()), visible(what))
    }

    fn json_with(&self, more: Json) -> Json {
        let mut json = json!({
            "file": self.arguments.file.display().to_string(),
            "layout": self.choice.reader.layout().name,
            "layout_source": self.choice.source,
            "masked": self.disclosure == Disclosure::Shapes,
        });
        more.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
        json
    }

    fn profile_text(&self, profile: &Profile) -> String {
        let mut out = self.heading(&profile.summary());
        for of in &profile.types {
            let name = of.row_type.disclosed(self.disclosure).name(&profile.layout);
            _ = writeln!(out, "\n{}: {}", paint(BOLD, &name), counted(of.rows, "row"));
            out += &chart_text(&profile.sizes(of), of.rows, self.listed());
            for field in &of.fields {
                let facts = field.facts(self.disclosure).into_iter().map(|(name, figure)| format!("{name} {figure}"));
                let (name, facts) = (paint(BOLD, &field.column.name), Vec::from_iter(facts).join(" · "));
                _ = writeln!(out, "\n  {name} {}  {facts}", paint(DIM, field.type_name()));
                for chart in profile.charts(of, field, self.disclosure) {
                    out += &chart_text(&chart, of.rows, self.listed());
                }
            }
        }
        out
    }

    fn profile_json(&self, profile: &Profile) -> Json {
        let type_json = |of: &TypeProfile| {
            let sizes = of.sizes.iter().map(|(size, count)| json!({ profile.size_noun(): size, "count": count }));
            json!({
                "name": of.row_type.kind.record().map(|record| &profile.layout.records[record].name),
                "code": of.row_type.disclosed(self.disclosure).code,
                "count": of.rows,
                "sizes": Vec::from_iter(sizes),
                "fields": Vec::from_iter(of.fields.iter().map(|field| self.field_json(field))),
            })
        };
        let types = Vec::from_iter(profile.types.iter().map(type_json));
        self.json_with(json!({ "rows": profile.rows(), "storage": profile.storage, "types": types }))
    }

    fn field_json(&self, field: &FieldProfile) -> Json {
        let list = |items: &[Frequent], key: &str, disclosure: Disclosure| {
            let item = |item: &Frequent| json!({ key: masked(&item.text, disclosure), "count": item.count });
            Vec::from_iter(items.iter().take(self.listed()).map(item))
        };
        let end = |end: usize| field.range.as_ref().map(|range| masked(&range[end].to_string(), self.disclosure));
        let bins =
            field.histogram.iter().map(|bin| json!({ "from": masked(&bin.from, self.disclosure), "count": bin.count }));
        let estimates =
            [("distinct", field.is_estimate), ("commonest", field.is_estimate), ("shapes", field.shapes_are_estimates)];
        json!({
            "name": field.column.name,
            "type": field.type_name(),
            "blank": field.blank,
            "unreadable": field.unreadable,
            "distinct": field.distinct,
            "min": end(0),
            "max": end(1),
            "sum": field.disclosed_sum(self.disclosure).and_then(|sum| sum.total).map(|total| total.to_string()),
            "commonest": list(&field.commonest, "value", self.disclosure),
            "histogram": Vec::from_iter(bins),
            "shapes": list(&field.shapes, "shape", Disclosure::Values),
            "estimates": Vec::from_iter(estimates.iter().filter(|(_, is_one)| *is_one).map(|(name, _)| name)),
        })
    }

    /// Written as they are read, since there may be millions.
    fn totals(&self, selection: &Selection, by: &str, out: &mut impl std::io::Write) -> Result<()> {
        let query = |flag: &str, text: &str, kind| {
            selection.layout().query(text, kind).map_err(|mistake| anyhow!(mistake.shown_in(flag, text)))
        };
        let sum = self.arguments.sum.as_ref().map(|sum| query("--sum", sum, Type::Number)).transpose()?;
        let grouping = Grouping { by: query("--by", by, Type::Any)?, sum };
        let Arguments { file, output, force, .. } = self.arguments;
        output.iter().try_for_each(|path| Staged::check(path, file, *force))?;
        let totals = watched(|watch| Totals::new(selection, grouping, watch))?;
        let ranking = watched(|watch| totals.rank(totals.grouping.usual_rank(), Direction::Descending, watch))?;
        if let Some(path) = output {
            let (staged, out) = Staged::create(path, file, *force)?;
            watched(|watch| {
                watch.cancel.on_interrupt()?;
                write_totals(&totals, &ranking, out, watch)
            })?;
            staged.commit()?;
            note(&visible(&format!("wrote {}: {}", path.display(), totals.summary())));
            return Ok(());
        }
        let listed = || totals.from(&ranking, 0).take(self.arguments.limit.unwrap_or(usize::MAX));
        // The sum for one key can be one row's amount.
        let figure = |sum: &Sum, is_whole: bool| {
            masked(&sum.figure(), if is_whole && sum.numbers > 2 { Disclosure::Values } else { self.disclosure })
        };
        if self.arguments.format == Format::Json {
            let json = |total: &Total, is_whole| {
                let key = total.key.is_known().then(|| masked(&total.key.to_string(), self.disclosure));
                let sum = (total.sum.numbers > 0 && total.sum.total.is_some()).then(|| figure(&total.sum, is_whole));
                let mut json =
                    json!({ "key": key, "count": total.count, "sum": sum, "unreadable": total.sum.unreadable });
                if total.key == Value::Unreadable {
                    json["key_unreadable"] = true.into();
                }
                json
            };
            let head =
                json!({ "by": by, "sum": self.arguments.sum, "keys": totals.keys, "all": json(&totals.all, true) });
            let head = inert_json(self.json_with(head));
            write!(out, "{},\"totals\":[", &head[..head.len() - 1])?;
            for (place, total) in listed().enumerate() {
                write!(out, "{}{}", if place > 0 { "," } else { "" }, inert_json(json(&total, false)))?;
            }
            return Ok(writeln!(out, "]}}")?);
        }
        writeln!(out, "{}", self.heading(&totals.summary()))?;
        let sum_title = self.arguments.sum.as_ref().map_or(String::new(), |sum| format!("sum of {}", visible(sum)));
        let widest =
            listed().map(|total| total.sum.figure().len()).chain([totals.all.sum.figure().len(), sum_title.width()]);
        let (counts, sums) = (grouped(totals.all.count).len().max(5), widest.max().unwrap_or(0));
        writeln!(out, "{}", paint(BOLD, &format!("{:>counts$}  {sum_title:>sums$}  {by}", "count")))?;
        let line = |total: &Total, is_whole, label: String| {
            let caveat = total.sum.caveat().map_or(String::new(), |caveat| format!("  ({caveat})"));
            format!(
                "{:>counts$}  {:>sums$}  {}{caveat}",
                grouped(total.count),
                figure(&total.sum, is_whole),
                visible(&label)
            )
        };
        for total in listed() {
            let label = if total.key.is_known() { masked(&total.label(), self.disclosure) } else { total.label() };
            writeln!(out, "{}", line(&total, false, label))?;
        }
        Ok(writeln!(out, "{}", paint(BOLD, &line(&totals.all, true, "in all".into())))?)
    }
}

/// Unlike [`Disclosure::show`], it leaves a value whole.
fn masked(text: &str, disclosure: Disclosure) -> String {
    if disclosure == Disclosure::Values { text.into() } else { disclosure.show(text) }
}

fn chart_text(chart: &Chart, rows: u64, limit: usize) -> String {
    let bars = &chart.bars[..if chart.is_ranked { chart.bars.len().min(limit) } else { chart.bars.len() }];
    let labels = Vec::from_iter(bars.iter().map(|bar| Disclosure::Values.show(&bar.label)));
    let label_width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let figure_width = bars.iter().map(|bar| bar.figure().width()).max().unwrap_or(0);
    let mut out = format!("    {}\n", paint(DIM, &chart.title));
    for (item, label) in bars.iter().zip(labels) {
        _ = writeln!(
            out,
            "      {label}{}  {:>figure_width$} {:>6} {}",
            " ".repeat(label_width - label.width()),
            item.figure(),
            percent(item.count, rows),
            bar(item.count as f64 / chart.longest() as f64, BAR_CELLS)
        );
    }
    out
}
