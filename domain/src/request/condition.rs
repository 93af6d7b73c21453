//! Parsing a condition.

use smol_str::SmolStr;
use strum::VariantNames;

use super::{Fault, MAX_CONDITION_DEPTH, MAX_SEPARATOR_CHARS, input::Input, operand};
use crate::{
    rules::{Activity, Comparison, Condition, Field, Operator, Test, TextOptions},
    values::{json::Json, notation::Notation, text},
};

/// The fields of a condition. All but the last two belong to a simple one.
pub const CONDITION_FIELDS: [&str; 9] = [
    "field",
    "operator",
    "value",
    "ignore_accents",
    "whole_words",
    "separator",
    "unless_later",
    "all",
    "any",
];

/// `input` is an object inside `depth` levels of `all` and `any`.
pub fn read_condition(input: &Input, depth: usize, notation: &Notation) -> Option<Condition> {
    let [simple_fields @ .., all, any] = CONDITION_FIELDS;
    let (all, any) = (input.field(all), input.field(any));
    let is_simple = simple_fields.iter().any(|key| !input.field(key).is_absent());
    match (is_simple, !all.is_absent(), !any.is_absent()) {
        (true, false, false) => read_comparison(input, notation).map(|it| Condition::Simple(Box::new(it))),
        (false, true, false) => read_parts(&all, depth + 1, notation).map(Condition::All),
        (false, false, true) => read_parts(&any, depth + 1, notation).map(Condition::Any),
        _ => input.refuse(
            Fault::InvalidCondition,
            "expected exactly one condition: field with operator, or all, or any",
        ),
    }
}

fn read_parts(input: &Input, depth: usize, notation: &Notation) -> Option<Vec<Condition>> {
    if depth > MAX_CONDITION_DEPTH {
        return input.refuse(
            Fault::LimitExceeded,
            format_args!("expected at most {MAX_CONDITION_DEPTH} levels of all and any"),
        );
    }
    if input.count() == 0 {
        return input.refuse(Fault::InvalidCondition, "expected a list of at least one condition");
    }
    input.list(|part| {
        part.object(&CONDITION_FIELDS)?;
        read_condition(part, depth, notation)
    })
}

fn read_comparison(input: &Input, notation: &Notation) -> Option<Comparison> {
    let field = read_field(&input.field("field"), Field::can_be_compared);
    let operator = read_operator(&input.field("operator"));
    let separator = input.field("separator").optional(read_separator);
    let (ignore_accents, whole_words) =
        input.field("ignore_accents").flag().zip(input.field("whole_words").flag())?;
    let (operator, options) = (operator?, TextOptions { ignore_accents, whole_words });
    let sent = input.field("value");
    let (mut test, value) = operand::prepare(operator, sent.json, options, notation)
        .or_else(|| sent.refuse(Fault::InvalidOperand, operand::expected(operator)))?;
    let unless_later = input.field("unless_later").optional(|it| read_unless_later(it, &mut test, options));
    let unless_later = unless_later?.unwrap_or(Json::Null);
    let value_in_utc = operand::in_utc(&test, sent.json, notation).filter(|in_utc| *in_utc != value);
    Some(Comparison {
        field: field?,
        operator,
        value,
        value_in_utc,
        options,
        separator: separator?,
        unless_later,
        test,
    })
}

/// Adds the phrases to `test`, and returns them as they were sent.
fn read_unless_later(input: &Input, test: &mut Test, options: TextOptions) -> Option<Json> {
    let Test::Mentions(mentions) = test else {
        return input.refuse(
            Fault::InvalidCondition,
            "expected no unless_later, which only mentions and not_mentions take",
        );
    };
    mentions.unless_later = operand::phrases(input.json, options)
        .or_else(|| input.refuse(Fault::InvalidOperand, operand::expected(Operator::Mentions)))?;
    Some(input.json.clone())
}

pub fn read_field(input: &Input, is_allowed: fn(&Field) -> bool) -> Option<Field> {
    let parse = |name: &str| Field::parse(name).filter(is_allowed);
    input.as_text().and_then(parse).or_else(|| {
        let allowed =
            Activity::VARIANTS.iter().copied().filter(|name| parse(&format!("activity.{name}")).is_some());
        let activities = allowed.collect::<Vec<_>>().join(", ");
        input.refuse(
            Fault::UnknownRuleField,
            format_args!("expected lead_profile.<path>, or activity. and one of {activities}"),
        )
    })
}

fn read_operator(input: &Input) -> Option<Operator> {
    let operator = input.as_text().and_then(|name| name.parse().ok());
    operator.or_else(|| {
        input
            .refuse(Fault::UnknownOperator, format_args!("expected one of {}", Operator::VARIANTS.join(", ")))
    })
}

fn read_separator(input: &Input) -> Option<SmolStr> {
    let is_usable =
        |text: &&str| text.chars().nth(MAX_SEPARATOR_CHARS).is_none() && !text::plain(text).is_empty();
    let separator = input.as_text().filter(is_usable).map(SmolStr::from);
    input.require(
        separator,
        Fault::InvalidCondition,
        format_args!("expected text of 1 to {MAX_SEPARATOR_CHARS} characters, such as \";\""),
    )
}
