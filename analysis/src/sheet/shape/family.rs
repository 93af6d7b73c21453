//! A lead together with the rows below it that hold its further values.

use std::collections::BTreeMap;

use crate::sheet::{
    Error, Row,
    row::{Kind, MAX_ROW_BYTES},
};

pub struct Family {
    lead: Row,
    /// All the values of each column that a child has filled.
    lists: BTreeMap<usize, Vec<String>>,
    bytes: usize,
}

impl Family {
    pub fn of(lead: &Row) -> Self {
        Self { lead: lead.clone(), lists: BTreeMap::new(), bytes: 0 }
    }

    pub fn add(&mut self, child: &Row) -> Result<(), Error> {
        self.bytes += child.bytes();
        if self.bytes > MAX_ROW_BYTES {
            return Err(Error::RowTooLong.at(self.lead.line));
        }
        for column in (0..child.width()).filter(|&column| !child.cell(column).is_empty()) {
            let values = self.lists.entry(column).or_insert_with(|| vec![self.lead.cell(column).to_owned()]);
            values.push(child.cell(column).to_owned());
        }
        Ok(())
    }

    /// Returns the lead, with a list in JSON wherever it has several values.
    pub fn into_row(self) -> Row {
        let Some((&last, _)) = self.lists.last_key_value() else { return self.lead };
        let mut row = Row::default();
        row.start(self.lead.line, false);
        for column in 0..self.lead.width().max(last + 1) {
            match self.lists.get(&column) {
                Some(values) => row.push(&serde_json::json!(values).to_string(), Kind::Text),
                None => row.push(self.lead.as_written(column), self.lead.kind(column)),
            }
        }
        row
    }
}
