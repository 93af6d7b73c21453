//! `GET /v1/lead-scoring/usage`

use actix_web::{HttpRequest, HttpResponse, web::Data};
use actors::Node;
use chrono::NaiveDate;
use domain::request::Fault;
use domain::values::ids::AccountId;
use entities::{
    Store, StoreError,
    usage::{self, UsageFilter, UsageKey},
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    call::Call,
    parameters::{self, DEFAULT_PAGE_SIZE, EXPECTED_CURSOR, EXPECTED_ID, Expected},
    problem::Refusal,
    reply::Reply,
};
use crate::usage::{DailyUsage, parse_day, period};

/// One page of an app's usage, in order of day, account and profile.
#[derive(Serialize, JsonSchema)]
pub struct UsagePage {
    pub usage: Vec<DailyUsage>,
    /// The `cursor` of the next page, or null on the last.
    pub next_cursor: Option<String>,
}

#[derive(Default)]
struct UsageQuery {
    from: Option<NaiveDate>,
    to: Option<NaiveDate>,
    account_id: Option<AccountId>,
    after: Option<UsageKey>,
    limit: Option<u16>,
}

impl UsageQuery {
    fn set(&mut self, name: &str, value: &str) -> Result<(), Expected> {
        match name {
            "from" => self.from = Some(parse_day(value)?),
            "to" => self.to = Some(parse_day(value)?),
            "account_id" => self.account_id = Some(value.parse().or(Err(EXPECTED_ID))?),
            "cursor" => self.after = Some(read_cursor(value).ok_or(EXPECTED_CURSOR)?),
            "limit" => self.limit = Some(parameters::page_size(value)?),
            _ => return Err("from, to, account_id, cursor or limit"),
        }
        Ok(())
    }
}

pub async fn list(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &http).await?;
    let mut query = UsageQuery::default();
    parameters::read_each(http.query_string(), |name, value| query.set(name, value))?;
    let (from, to) =
        period(query.from, query.to, node.store().now().utc().date_naive()).ok_or_else(|| {
            parameters::fault(
                "from",
                Fault::InvalidParameter,
                "a day that is not after `to`, whose default is today",
            )
        })?;
    let party = call.party(query.account_id.as_ref(), "usage");
    let filter = UsageFilter { app_id: call.caller.app_id, account_id: query.account_id, from, to };
    let limit = query.limit.unwrap_or(DEFAULT_PAGE_SIZE);
    let read = async move |store: &Store| Reply::json(&read_page(store, &filter, query.after, limit).await?);
    let reply = call.read(party, read).await?;
    call.reply(reply)
}

async fn read_page(
    store: &Store,
    filter: &UsageFilter,
    after: Option<UsageKey>,
    limit: u16,
) -> Result<UsagePage, StoreError> {
    // The extra row tells whether there is another page.
    let mut rows = usage::page(store, filter, after.as_ref(), u32::from(limit) + 1).await?;
    let has_more = rows.len() > usize::from(limit);
    rows.truncate(limit.into());
    let next_cursor = rows.last().filter(|_| has_more).map(|row| write_cursor(&row.key));
    Ok(UsagePage { usage: rows.into_iter().map(Into::into).collect(), next_cursor })
}

/// The account is in hex, so that a cursor needs no escaping in a URL.
fn write_cursor(key: &UsageKey) -> String {
    format!("{}_{}_{}", key.day, key.ai_profile_version.unwrap_or(0), hex::encode(key.account_id.as_str()))
}

fn read_cursor(text: &str) -> Option<UsageKey> {
    let (day, rest) = text.split_once('_')?;
    let (version, account) = rest.split_once('_')?;
    Some(UsageKey {
        day: parse_day(day).ok()?,
        ai_profile_version: Some(version.parse().ok()?).filter(|&version| version > 0),
        account_id: String::from_utf8(hex::decode(account).ok()?).ok()?.parse().ok()?,
    })
}
