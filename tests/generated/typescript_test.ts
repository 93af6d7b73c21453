// Scores the example through the generated TypeScript client. Run it with .ci/generated-clients.
import { Configuration, ScoringApi, ScoringRequestFromJSON } from "./typescript-fetch/index";

declare const process: { env: Record<string, string> };
declare function require(path: string): object;

async function main(): Promise<void> {
  const { LEADSCORE_URL, LEADSCORE_APP_KEY, EXAMPLE } = process.env;
  const api = new ScoringApi(new Configuration({ basePath: LEADSCORE_URL, accessToken: LEADSCORE_APP_KEY }));
  const scoringRequest = ScoringRequestFromJSON({ ...require(EXAMPLE), request_id: crypto.randomUUID() });

  const preview = await api.previewRules({ previewRequest: scoringRequest });
  const { runId } = await api.createRun({ idempotencyKey: scoringRequest.requestId, scoringRequest });
  let run = await api.getRun({ runId });
  for (const deadline = Date.now() + 60_000; !run.finishedAt && Date.now() < deadline; ) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    run = await api.getRun({ runId });
  }
  const explanation = await api.explainRun({ runId });

  const scores = [preview.ruleScore, run.result?.finalScore, explanation.ruleScore];
  if (scores.some((score) => score !== 75)) throw new Error(`expected 75 each time, got ${scores}`);
  console.log("typescript: 1 passed, 0 failed");
}

main();
