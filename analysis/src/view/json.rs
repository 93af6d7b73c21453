//! A report as JSON: its facts, with their words beside them.

use serde_json::{Value, json};

use super::{Document, WordedWarning, advice, remarks, rules};

impl Document<'_> {
    pub fn as_json(&self) -> Value {
        let (report, language) = (self.report, self.language);
        let call = self.call.sentences.iter().filter(|_| report.call.is_some()).take(2);
        let of_ai = report.parts.blend.as_ref().and_then(|blend| advice::ai_weight(blend, language));
        let verdict: Vec<&str> =
            self.trust.sentences.iter().chain(call).chain(&of_ai).map(String::as_str).collect();
        let warnings: Vec<_> =
            report.parts.warnings.iter().map(|it| WordedWarning::new(it, language)).collect();

        let mut json = json!(report);
        json["verdict"] = json!(verdict.join(" "));
        json["outcomes"] = json!(report.origin.outcomes);
        json["warnings"] = json!(warnings);
        json["notes"] = json!(self.notes());
        for (position, statistics) in report.parts.rules.iter().enumerate() {
            json["rules"][position]["description"] = json!(rules::describe(&statistics.rule, language));
        }
        if let Some(learning) = &report.parts.learning {
            let left_out = learning.left_out.iter().map(|it| {
                json!({"column": it.column, "code": <&str>::from(it.reason), "reason": remarks::reason(it.reason, language)})
            });
            json["left_out"] = left_out.collect();
        }
        json
    }
}
