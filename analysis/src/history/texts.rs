//! The texts of a lead that a `mentions` rule on one field reads.

use domain::{
    lead::{Message, Sender, Snapshot},
    rules::{Field, ScoringConfig},
    values::json::Json,
};

use super::column::Reader;

/// No cell of a sheet and no profile is longer.
const MAX_CHARS: usize = 1 << 20;

pub struct Texts {
    pub field: Field,
    /// Chats have none, since a rule reads them in the order of time.
    reader: Option<Reader>,
}

impl Texts {
    pub fn of_chats() -> Self {
        Self { field: Field::parse("activity.lead_text").expect("the field is known"), reader: None }
    }

    pub fn of_column(field: &Field) -> Self {
        let config = ScoringConfig::empty(&"texts".parse().expect("the version is not empty"));
        Self { field: field.clone(), reader: Some(Reader::new(field.as_str(), &config)) }
    }

    /// Returns the oldest first.
    pub fn of(&self, snapshot: &Snapshot) -> Vec<String> {
        let Some(reader) = &self.reader else {
            let mut messages: Vec<&Message> =
                snapshot.messages().filter(|it| it.sender == Sender::Lead).collect();
            messages.sort_by_key(|message| message.sent_at);
            return messages.into_iter().filter_map(Message::own_text).collect();
        };
        let text = |item| if let Json::Text(text) = item { Some(text.to_string()) } else { None };
        reader.items(snapshot, MAX_CHARS).into_iter().filter_map(text).collect()
    }
}
