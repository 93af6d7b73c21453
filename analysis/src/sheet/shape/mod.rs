//! Telling leads from the other rows below a header: totals, headings, footers and rows that continue a lead.
//!
//! A row's own cells can only raise a [`Suspicion`]. The first pass takes a [`Census`] of the rows that raise none. If
//! any row does, a second pass gives [`Verdicts`]: a total has to add up, and a group has to have its number of leads.
//! A row that stays in doubt stops the command, because a guess would drop a lead or score a total.

mod census;
mod family;
mod labels;
mod look;
mod sums;
mod suspicion;
mod verdicts;

use std::{collections::BTreeSet, ops::ControlFlow};

pub use self::look::Look;
use self::{
    census::Census,
    family::Family,
    suspicion::{Outline, Suspicion},
    verdicts::{Verdicts, unclear},
};
use super::{Error, Row, delimited::SplitCheck, header::Header, row::Kind, source::Source};

/// The lines of the rows that are not leads.
#[derive(Default)]
pub struct Shape {
    skipped: BTreeSet<u64>,
    /// These rows hold further values of the lead above them.
    children: BTreeSet<u64>,
}

impl Shape {
    /// Finds the sheet's shape, and returns it with notes. It shows `observe` each row that may be a lead, and fails on
    /// a formula without a value in one of the `wanted` columns.
    pub fn find(
        source: &mut Source,
        header: &Header,
        wanted: &[usize],
        observe: &mut dyn FnMut(&Row),
    ) -> Result<(Self, Vec<String>), Error> {
        let mut split = source.delimiter().map(|delimiter| SplitCheck::new(delimiter, header));
        let (mut census, mut has_short_rows, mut first_uncalculated) = (Census::default(), false, None);
        read_outlines(source, header, |outline, suspicion| {
            let row = outline.row;
            if header.columns.are_repeated_by(row.cells()) {
                return Err(Error::RepeatedHeader.at(row.line));
            }
            if !matches!(suspicion, Some(Suspicion::Certain | Suspicion::Footer)) {
                split
                    .as_mut()
                    .map_or(Ok(()), |split| split.check(row))
                    .map_err(|error| error.at(row.line))?;
                observe(row);
            }
            let uncalculated = wanted.iter().find(|&&column| row.kind(column) == Kind::Uncalculated);
            if let Some(&column) =
                uncalculated.filter(|_| matches!(suspicion, None | Some(Suspicion::Sparse)))
            {
                return Err(Error::Uncalculated(header.columns.name(column).to_owned()).at(row.line));
            }
            if split.is_none() && suspicion.is_none() && first_uncalculated.is_none() {
                first_uncalculated =
                    (0..row.width()).any(|it| row.kind(it) == Kind::Uncalculated).then_some(row.line);
            }
            has_short_rows |= split.is_some() && row.width() < header.columns.width();
            census.count(outline, suspicion);
            Ok(())
        })?;
        if let Some((row, doubt)) = census.doubtful_first_row() {
            return Err(unclear(
                row.line,
                row.cells().find(|cell| !cell.is_empty()).unwrap_or_default(),
                doubt,
            ));
        }
        let (shape, leads, mut notes) = if census.has_suspects || has_short_rows {
            let mut verdicts = Verdicts::new(&census, split.is_some());
            read_outlines(source, header, |outline, suspicion| verdicts.judge(outline, suspicion))?;
            verdicts.finish()?
        } else {
            (Self::default(), census.plain_leads, Vec::new())
        };
        notes.extend(split.and_then(|split| split.note()));
        notes.extend(first_uncalculated.map(|line| {
            format!("formulas without a saved value are unreadable, the first on line {line}. Open the workbook and save it again")
        }));
        if leads == 0 { Err(Error::NoLeads(header.line)) } else { Ok((shape, notes)) }
    }

    /// Visits each lead for as long as `visit` returns true.
    pub fn read_leads(
        &self,
        source: &mut Source,
        header: &Header,
        task: &'static str,
        visit: &mut dyn FnMut(&Row) -> bool,
    ) -> Result<(), Error> {
        // Where rows may continue a lead, each lead waits for the next.
        let mut waiting: Option<Family> = None;
        source.read_body(header, task, &mut |row| {
            let goes_on = match &mut waiting {
                _ if self.skipped.contains(&row.line) => true,
                _ if self.children.is_empty() => visit(row),
                Some(family) if self.children.contains(&row.line) => family.add(row).map(|()| true)?,
                _ => waiting.replace(Family::of(row)).is_none_or(|family| visit(&family.into_row())),
            };
            if goes_on {
                return Ok(ControlFlow::Continue(()));
            }
            waiting = None;
            Ok(ControlFlow::Break(()))
        })?;
        if let Some(family) = waiting {
            visit(&family.into_row());
        }
        Ok(())
    }
}

fn read_outlines(
    source: &mut Source,
    header: &Header,
    mut visit: impl FnMut(&Outline, Option<Suspicion>) -> Result<(), Error>,
) -> Result<(), Error> {
    let columns = &header.columns;
    let key_column = (0..columns.width()).find(|&column| !columns.name(column).is_empty()).unwrap_or(0);
    let (mut filled, mut is_first) = (Vec::new(), true);
    source.read_body(header, "Checking", &mut |row| {
        let looks = (0..row.width()).filter(|&it| !row.is_spread(it)).map(|it| (it, Look::of(row.cell(it))));
        filled.clear();
        filled.extend(looks.filter(|&(_, look)| look != Look::Blank));
        let outline = Outline { row, columns, key_column, filled: &filled };
        let suspicion = outline.suspicion(is_first);
        is_first &= suspicion == Some(Suspicion::Certain);
        visit(&outline, suspicion).map(ControlFlow::Continue)
    })
}
