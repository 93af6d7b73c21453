//! One field of all the leads, as its distinct values. The rule engine reads them, so a rule sees what is seen here.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use domain::{
    lead::Snapshot,
    rules::{self, Condition, Field, Operator, Rule, ScoringConfig},
    values::{
        blank::is_error,
        json::{Json, Object},
        text::fold,
    },
};

use super::{Content, Lead, Outcome};
use crate::{statistics::Tally, words::bare_words};

/// When profiles have more fields than this, only the commonest fields become columns.
pub const MAX_COLUMNS: usize = 1_000;
/// A longer value is cut, and never listed in a rule.
const MAX_VALUE_CHARS: usize = 200;
const MAX_ITEMS: usize = 100;
const ACTIVITY: [&str; 5] = [
    "activity.conversation_count",
    "activity.message_count",
    "activity.lead_message_count",
    "activity.agent_message_count",
    "activity.channels",
];

pub struct Column {
    pub field: Field,
    /// Its name, from `bare_words`.
    pub words: String,
    /// The blank value comes first, and the others in the order in which they first occur.
    pub values: Vec<Value>,
    /// Each lead's position in `values`.
    pub codes: Vec<u32>,
    pub content: Content,
}

pub struct Value {
    /// It is a list only where it has several items.
    pub json: Json,
    /// The decided leads that have it.
    pub tally: Tally,
}

/// Values that one condition matches alike: a category, or the lists that have one choice.
pub struct Category {
    /// How a rule would name it. Blank is null.
    pub label: Json,
    pub tally: Tally,
    /// Its positions among the column's values.
    pub values: Vec<usize>,
}

impl Value {
    /// A list's items are joined by commas.
    pub fn text(&self) -> Cow<'_, str> {
        text_of(&self.json)
    }
}

fn text_of(json: &Json) -> Cow<'_, str> {
    match json {
        Json::Text(text) => text.as_str().into(),
        Json::Number(number) => number.to_string().into(),
        Json::Bool(flag) => flag.to_string().into(),
        Json::List(items) => items.iter().map(text_of).collect::<Vec<_>>().join(", ").into(),
        Json::Null | Json::Object(_) => "".into(),
    }
}

impl Column {
    pub fn name(&self) -> &str {
        self.field.profile_path().unwrap_or(self.field.as_str())
    }

    /// The values that decided leads have, blank aside.
    pub fn filled_values(&self) -> impl Iterator<Item = &Value> {
        self.values[1..].iter().filter(|value| value.tally.leads > 0)
    }

    /// The decided leads that have such a value.
    pub fn filled(&self) -> Tally {
        self.filled_values().map(|value| value.tally).sum()
    }

    /// The share of those leads whose value passes `test`. Of many values, it tries a few hundred.
    pub fn share(&self, test: impl Fn(&Value) -> bool) -> f64 {
        let (mut passed, mut tried) = (0, 0);
        for value in self.filled_values().step_by(1 + self.values.len() / 500) {
            passed += if test(value) { value.tally.leads } else { 0 };
            tried += value.tally.leads;
        }
        passed as f64 / tried.max(1) as f64
    }

    /// The decided leads with each of `numbers`, which has one for each value. They come in rising order.
    pub fn by_number(&self, numbers: &[Option<f64>]) -> Vec<(f64, Tally)> {
        let with_leads = numbers.iter().zip(&self.values).filter(|(_, value)| value.tally.leads > 0);
        let mut all: Vec<(f64, Tally)> =
            with_leads.filter_map(|(&number, value)| Some((number?, value.tally))).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|it| it.1).sum())).collect()
    }

    /// The categories or choices that at least `min_leads` decided leads have, the commonest first.
    pub fn categories(&self, min_leads: u64) -> Vec<Category> {
        let mut by_key: BTreeMap<String, Category> = BTreeMap::new();
        for (position, value) in self.values.iter().enumerate() {
            for label in self.labels(position) {
                let text = text_of(&label);
                if text.chars().nth(MAX_VALUE_CHARS - 1).is_some() || is_error(&text) {
                    continue;
                }
                let key = fold(&text);
                let category = by_key.entry(key).or_insert(Category {
                    label,
                    tally: Tally::default(),
                    values: Vec::new(),
                });
                if category.values.last() != Some(&position) {
                    category.tally = category.tally + value.tally;
                    category.values.push(position);
                }
            }
        }
        let mut common: Vec<_> = by_key.into_values().filter(|it| it.tally.leads >= min_leads).collect();
        common.sort_by_key(|category| Reverse(category.tally.leads));
        common
    }

    fn labels(&self, position: usize) -> Vec<Json> {
        let value = &self.values[position];
        let as_text = |text: &str| Json::Text(text.into());
        match (&self.content, &value.json) {
            (Content::Lists { .. }, Json::Null) => Vec::new(),
            (_, Json::Null) => vec![Json::Null],
            (Content::Lists { separator: Some(separator) }, _) => {
                let text = value.text();
                text.split(separator).map(str::trim).filter(|it| !it.is_empty()).map(as_text).collect()
            }
            (_, Json::List(items)) => items.iter().map(|item| as_text(&text_of(item))).collect(),
            (Content::YesNo(answers), _) => answers[position].map(Json::Bool).into_iter().collect(),
            _ => vec![as_text(&value.text())],
        }
    }
}

/// The columns come in the order of their names, so that the order of a file's columns does not change the rules.
pub fn read_all(leads: &[Lead], config: &ScoringConfig) -> Vec<Column> {
    let mut cells: BTreeMap<String, Vec<(usize, &Json)>> = BTreeMap::new();
    let mut path = String::from("lead_profile");
    for (position, lead) in leads.iter().enumerate() {
        flatten(&lead.snapshot.lead_profile, &mut path, &mut |path, json| match cells.get_mut(path) {
            Some(of_path) => of_path.push((position, json)),
            None => _ = cells.insert(path.to_owned(), vec![(position, json)]),
        });
    }
    let mut cells: Vec<_> = cells.into_iter().collect();
    cells.sort_by_key(|(_, cells)| Reverse(cells.len()));
    let of_profile = cells.into_iter().take(MAX_COLUMNS).filter_map(|(path, cells)| {
        let reader = Reader::new("lead_profile.x", config);
        let mut snapshot = Snapshot { conversations: Vec::new(), ..leads[cells[0].0].snapshot.clone() };
        let cells = cells.chunk_by(|a, b| a.0 == b.0).map(|of_lead| match of_lead {
            [(lead, json)] => (*lead, Cow::Borrowed(*json)),
            _ => (of_lead[0].0, Cow::Owned(Json::List(of_lead.iter().map(|it| it.1.clone()).collect()))),
        });
        let read = |json: &Json| {
            snapshot.lead_profile = Object::new(vec![("x".into(), json.clone())]).unwrap_or_default();
            reader.read(&snapshot)
        };
        Some(column(Field::parse(&path)?, leads, cells, read, config))
    });
    let has_activity =
        leads.iter().any(|it| !it.snapshot.conversations.is_empty() || !it.snapshot.activity.is_empty());
    let of_activity = ACTIVITY.into_iter().filter(|_| has_activity).filter_map(|name| {
        let reader = Reader::new(name, config);
        let cells = leads.iter().map(|lead| Cow::Owned(reader.read(&lead.snapshot))).enumerate();
        Some(column(Field::parse(name)?, leads, cells, Json::clone, config))
    });
    let mut columns: Vec<Column> = of_profile.chain(of_activity).collect();
    columns.sort_by(|a, b| (&a.words, &a.field).cmp(&(&b.words, &b.field)));
    columns
}

/// Visits each value that a rule's path can lead to.
fn flatten<'a>(object: &'a Object, path: &mut String, visit: &mut dyn FnMut(&str, &'a Json)) {
    for (key, json) in object.iter() {
        let parent = path.len();
        path.extend([".", key]);
        let items = if let Json::List(items) = json { items } else { std::slice::from_ref(json) };
        for item in items {
            match item {
                Json::Object(inner) => flatten(inner, path, visit),
                _ => visit(path, item),
            }
        }
        path.truncate(parent);
    }
}

/// `cells` have the position of their lead. `read` is called once for each distinct one.
fn column<'a>(
    field: Field,
    leads: &[Lead],
    cells: impl Iterator<Item = (usize, Cow<'a, Json>)>,
    mut read: impl FnMut(&Json) -> Json,
    config: &ScoringConfig,
) -> Column {
    let mut values = vec![Value { json: Json::Null, tally: Tally::default() }];
    let (mut codes, mut known) = (vec![0; leads.len()], HashMap::new());
    for (lead, cell) in cells {
        let key = match cell {
            Cow::Borrowed(Json::Text(text)) => (true, Cow::Borrowed(text.as_str())),
            _ => (false, Cow::Owned(text_of(&cell).into_owned())),
        };
        codes[lead] = *known.entry(key).or_insert_with(|| match read(&cell) {
            Json::Null => 0,
            json => {
                values.push(Value { json, tally: Tally::default() });
                values.len() as u32 - 1
            }
        });
    }
    for (lead, &code) in leads.iter().zip(&codes).filter(|(lead, _)| lead.outcome != Outcome::Open) {
        values[code as usize].tally.count(lead.converted());
    }
    values.shrink_to_fit();
    let words = bare_words(field.profile_path().unwrap_or(field.as_str()));
    let column = Column { field, words, values, codes, content: Content::Text };
    Column { content: Content::of(&column, config.notation(), leads[0].snapshot.captured_at), ..column }
}

/// Asks the rule engine what a condition on one field would look at.
pub(super) struct Reader(ScoringConfig);

impl Reader {
    pub fn new(field: &str, config: &ScoringConfig) -> Self {
        let condition =
            Field::parse(field).and_then(|it| Condition::simple(&it, Operator::Exists, Json::Null, None));
        let rule =
            Rule::new("x".parse().expect("the id is not empty"), 0, condition.expect("the field is known"));
        Self(config.with_rules(vec![rule]))
    }

    /// Each item is cut to `max_chars`.
    pub fn items(&self, snapshot: &Snapshot, max_chars: usize) -> Vec<Json> {
        let found = |lead: &mut rules::Lead| {
            let comparisons = self.0.rules()[0].condition.comparisons();
            comparisons.flat_map(|it| lead.found_by(it, MAX_ITEMS, max_chars).0).collect::<Vec<_>>()
        };
        rules::Lead::inspect(snapshot, &self.0, found)
    }

    fn read(&self, snapshot: &Snapshot) -> Json {
        let mut items = self.items(snapshot, MAX_VALUE_CHARS);
        if items.len() > 1 { Json::List(items) } else { items.pop().unwrap_or(Json::Null) }
    }
}
