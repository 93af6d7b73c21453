//! The sample leads through a real server. It proves the wire format, and says nothing of the scores' quality.

use std::{env, time::Instant};

use kit::Request;
use serde_json::{Value, json};

use crate::{leadscore, samples::SAMPLES};

fn setting(name: &str) -> Option<String> {
    env::var(format!("LEADSCORE_TEST_AI_{name}")).ok()
}

#[tokio::test]
#[ignore = "needs LEADSCORE_TEST_AI_URL and LEADSCORE_TEST_AI_MODEL"]
async fn a_real_server_scores_the_sample_leads() {
    let [url, model] = ["URL", "MODEL"].map(|name| setting(name).expect("see docs/ai.md"));
    let keys = setting("KEY").map_or(json!({}), |key| json!({&url: key}));
    let app = leadscore().set("PROVIDER_KEYS", keys).start().await;
    let options = setting("OPTIONS").unwrap_or_default();
    let create = [
        "create-ai-profile",
        "--activate",
        "--provider",
        "openai-compatible",
        "--url",
        &url,
        "--model",
        &model,
    ];
    app.run(&create.into_iter().chain(options.split_whitespace()).collect::<Vec<_>>()).await.success();

    let mut fallbacks = Vec::new();
    for sample in SAMPLES {
        let started = Instant::now();
        let run_id =
            app.client().submit(&Request::from(serde_json::from_str::<Value>(sample.json).unwrap())).await;
        // A small machine may take longer than the kit waits. The profile's timeout bounds this.
        while app.receiver().deliveries_for(&run_id).is_empty() && app.node.is_running() {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
        let mut result = app.client().finished(&run_id).await["result"].take();
        result.as_object_mut().unwrap().retain(|field, _| field != "breakdown" && field != "groups");
        println!("{} in {:.1?}: {result}", sample.name, started.elapsed());
        if result["scoring_mode"] != "hybrid" {
            fallbacks.push((sample.name, result["ai_error_code"].take()));
        }
    }
    assert_eq!(fallbacks, []);
}
