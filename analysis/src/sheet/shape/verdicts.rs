//! The second pass over a sheet with suspect rows, which decides about each of them by what the other rows are like.

use super::{
    Look, Shape,
    census::Census,
    labels::TotalLabel,
    sums::{Figures, Sums},
    suspicion::{Outline, Suspicion},
};
use crate::{
    sheet::{Doubt, Error},
    words::excerpt,
};

/// A note lists this many rows, and counts the rest.
const MAX_LISTED_ROWS: usize = 5;

pub struct Verdicts<'a> {
    census: &'a Census,
    is_text_file: bool,
    shape: Shape,
    examples: Vec<(u64, String)>,
    leads: u64,
    previous_width: usize,
    all: Sums,
    /// These are the sums since the last row that was no lead.
    section: Sums,
    is_section_over: bool,
    /// These rows can only be judged by the leads below them.
    pending: Vec<Pending>,
}

struct Pending {
    line: u64,
    start: String,
    leads_above: u64,
    claim: Claim,
}

enum Claim {
    GroupOf(u64),
    /// A report may put its total first. If the figures are none, this says whether the row is doubtful still.
    TotalOfAll(Figures, Option<Doubt>),
}

enum Verdict {
    Lead,
    NoLead,
    Child,
    Unclear(Doubt),
    Later(Claim),
}

impl<'a> Verdicts<'a> {
    pub fn new(census: &'a Census, is_text_file: bool) -> Self {
        Self {
            census,
            is_text_file,
            shape: Shape::default(),
            examples: Vec::new(),
            leads: 0,
            previous_width: 0,
            all: Sums::default(),
            section: Sums::default(),
            is_section_over: false,
            pending: Vec::new(),
        }
    }

    pub fn judge(&mut self, outline: &Outline, suspicion: Option<Suspicion>) -> Result<(), Error> {
        let (line, start) = (outline.row.line, outline.start());
        match self.verdict(outline, suspicion) {
            Verdict::Lead => self.count_lead(outline),
            Verdict::NoLead => self.skip(line, start),
            Verdict::Child => _ = self.shape.children.insert(line),
            Verdict::Unclear(doubt) => return Err(unclear(line, start, doubt)),
            Verdict::Later(claim) => {
                self.pending.push(Pending { line, start: excerpt(start), leads_above: self.leads, claim });
            }
        }
        self.previous_width = outline.row.width();
        Ok(())
    }

    /// Returns the shape, the number of leads, and notes about the rows that are none.
    pub fn finish(mut self) -> Result<(Shape, u64, Vec<String>), Error> {
        let pending = std::mem::take(&mut self.pending);
        // A group ends where another starts, or with the last lead.
        let ends: Vec<u64> = pending.iter().map(|row| row.leads_above).chain([self.leads]).collect();
        let is_borne_out = |row: &Pending| match &row.claim {
            Claim::GroupOf(size) => ends.binary_search(&row.leads_above.saturating_add(*size)).is_ok(),
            Claim::TotalOfAll(figures, _) => {
                self.all.are_stated_by(figures) && self.all.are_exceeded_by(figures)
            }
        };
        let (true_claims, others): (Vec<_>, Vec<_>) = pending.into_iter().partition(is_borne_out);
        let has_groups = true_claims.iter().any(|row| matches!(row.claim, Claim::GroupOf(_)));
        for row in others {
            match row.claim {
                Claim::GroupOf(_) if has_groups => return Err(unclear(row.line, &row.start, Doubt::Group)),
                Claim::TotalOfAll(_, Some(doubt)) => return Err(unclear(row.line, &row.start, doubt)),
                _ => self.leads += 1,
            }
        }
        true_claims.iter().for_each(|row| self.skip(row.line, &row.start));
        let notes = self.skipped_note().into_iter().chain(self.children_note()).collect();
        Ok((self.shape, self.leads, notes))
    }

    fn verdict(&self, outline: &Outline, suspicion: Option<Suspicion>) -> Verdict {
        let (line, census) = (outline.row.line, self.census);
        match suspicion {
            _ if line <= census.last_header_line => Verdict::NoLead,
            _ if self.is_in_footer(outline) => Verdict::NoLead,
            Some(Suspicion::Certain) => Verdict::NoLead,
            Some(Suspicion::Footer) if outline.filled.len() == 1 => Verdict::NoLead,
            Some(Suspicion::Child) if self.leads > 0 => Verdict::Child,
            Some(Suspicion::Group(size)) => Verdict::Later(Claim::GroupOf(size)),
            Some(Suspicion::Total(label)) => self.verdict_on_total(outline, label),
            Some(Suspicion::Sparse) if self.is_heading(outline) => Verdict::NoLead,
            _ => self.doubt(outline).map_or(Verdict::Lead, Verdict::Unclear),
        }
    }

    /// Without plain leads, the sparse rows after a remark are simply what the leads look like.
    fn is_in_footer(&self, outline: &Outline) -> bool {
        let Some(footer) = self.census.footer_line.filter(|_| self.census.plain_leads > 0) else {
            return false;
        };
        let may_be_lead =
            outline.filled.len() > 1 && outline.has(Look::Figure) && !outline.start().ends_with(':');
        outline.row.line >= footer && !may_be_lead
    }

    fn verdict_on_total(&self, outline: &Outline, label: TotalLabel) -> Verdict {
        let figures = Figures::of(outline);
        // Small figures add up by chance, so without a label one of them has to be too large for a lead.
        let adds_up = |sums: &Sums| {
            sums.are_stated_by(&figures) && (label != TotalLabel::Weak || sums.are_exceeded_by(&figures))
        };
        let is_at_end = outline.row.line > self.census.last_plain_line;
        let doubt = match label {
            _ if adds_up(&self.all) || adds_up(&self.section) => return Verdict::NoLead,
            TotalLabel::Plain if is_at_end => return Verdict::NoLead,
            TotalLabel::Plain => Some(Doubt::Total),
            TotalLabel::Possible => (2 * outline.filled.len() <= outline.width()).then_some(Doubt::Total),
            TotalLabel::Weak if is_at_end && self.all.are_exceeded_by(&figures) => Some(Doubt::Total),
            TotalLabel::Weak => self.doubt(outline),
        };
        match self.leads {
            0 if self.pending.is_empty() => Verdict::Later(Claim::TotalOfAll(figures, doubt)),
            _ => doubt.map_or(Verdict::Lead, Verdict::Unclear),
        }
    }

    /// Words that stand alone in a column of numbers or codes head the leads below them.
    fn is_heading(&self, outline: &Outline) -> bool {
        matches!(*outline.filled, [(column, Look::Words)]
            if outline.width() > 2 && self.census.has_only_data(column) && outline.start().contains(' '))
            && !self.is_fragment(outline)
    }

    fn doubt(&self, outline: &Outline) -> Option<Doubt> {
        let (row, census) = (outline.row, self.census);
        let is_nameless = outline.lacks_key() && !outline.has(Look::Phone) && !outline.has(Look::Detail);
        let is_lone_prose = outline.filled.len() == 1 && outline.width() > 1 && outline.start().contains(' ');
        if census.plain_leads == 0 {
            None
        } else if is_lone_prose && row.follows_empty_row && row.line > census.last_plain_line {
            Some(Doubt::Remark)
        } else if (is_nameless && outline.is_mostly_empty() && !census.may_lack_key)
            || self.is_fragment(outline)
        {
            Some(Doubt::Continuation)
        } else {
            None
        }
    }

    /// A line break in a cell that is not quoted leaves two rows, which together are as wide as one.
    fn is_fragment(&self, outline: &Outline) -> bool {
        let (row, width) = (outline.row, outline.columns.width());
        self.is_text_file
            && self.leads > 0
            && !row.follows_empty_row
            && row.width() < width
            && self.previous_width + row.width() <= width + 1
            && self.census.starts_oddly(row)
    }

    fn count_lead(&mut self, outline: &Outline) {
        self.leads += 1;
        if std::mem::take(&mut self.is_section_over) {
            self.section = Sums::default();
        }
        if self.census.has_totals {
            let figures = Figures::of(outline);
            self.all.add(&figures);
            self.section.add(&figures);
        }
    }

    fn skip(&mut self, line: u64, start: &str) {
        self.shape.skipped.insert(line);
        self.is_section_over = true;
        if self.examples.len() < MAX_LISTED_ROWS {
            self.examples.push((line, excerpt(start)));
        }
    }

    fn skipped_note(&mut self) -> Option<String> {
        self.examples.sort();
        let listed: Vec<String> =
            self.examples.iter().map(|(line, start)| format!("line {line} (\"{start}\")")).collect();
        let more = match self.shape.skipped.len() - listed.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        (!listed.is_empty())
            .then(|| format!("a total, heading or footer is not read as a lead: {}{more}", listed.join(", ")))
    }

    fn children_note(&self) -> Option<String> {
        let line = self.shape.children.first()?;
        Some(format!(
            "a row with only related records, as on line {line}, is read as part of the lead above it"
        ))
    }
}

pub fn unclear(line: u64, start: &str, doubt: Doubt) -> Error {
    Error::UnclearRow { start: excerpt(start), doubt }.at(line)
}
