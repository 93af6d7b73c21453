//! Tells from a server's token count that it dropped part of a prompt. Ollama and OpenRouter do that and still answer
//! 200, and a score for the remains of a chat would look as sound as any other.

/// A smaller count proves nothing, because some servers leave cached tokens out of it.
const FEWEST_TELLING_TOKENS: u64 = 1000;
/// Real text takes 2 to 5 bytes a token. No tokenizer gets a whole prompt past this.
const IMPOSSIBLE_BYTES_PER_TOKEN: u64 = 10;
/// More bytes a token than this are possible, but not in a prompt that also happens to fill a context exactly.
const UNLIKELY_BYTES_PER_TOKEN: u64 = 6;
/// Contexts are multiples of this. A server may keep a few tokens of its context free.
const CONTEXT_STEP: u64 = 1024;
const CONTEXT_SLACK: u64 = 8;

/// The size of one call's prompt, as we sent it and as the server counted it.
#[derive(Clone, Copy, Debug)]
pub struct PromptSize {
    pub bytes: u64,
    pub tokens: u64,
    pub cached_tokens: u64,
}

impl PromptSize {
    /// `first_call` is the size of the same run's shorter first prompt, if this is its second.
    pub fn was_cut(self, first_call: Option<Self>) -> bool {
        let most_tokens = self.tokens.saturating_add(self.cached_tokens);
        let is_too_few = |bytes_per_token: u64| most_tokens < self.bytes / bytes_per_token;
        let has_stopped_growing = first_call.is_some_and(|first| {
            let least_growth = self.bytes.saturating_sub(first.bytes) / UNLIKELY_BYTES_PER_TOKEN;
            self.tokens < first.tokens.saturating_add(least_growth)
        });
        let fills_a_context = self.tokens > CONTEXT_STEP
            && self.tokens.saturating_add(CONTEXT_SLACK) % CONTEXT_STEP <= CONTEXT_SLACK;
        self.tokens >= FEWEST_TELLING_TOKENS
            && (is_too_few(IMPOSSIBLE_BYTES_PER_TOKEN)
                || (fills_a_context && (is_too_few(UNLIKELY_BYTES_PER_TOKEN) || has_stopped_growing)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(bytes: u64, tokens: u64) -> PromptSize {
        PromptSize { bytes, tokens, cached_tokens: 0 }
    }

    #[test]
    fn one_count_shows_a_cut_only_if_it_is_far_too_low() {
        for (bytes, tokens, was_cut) in [
            (91_000, 4096, true),
            (91_000, 1000, true),
            (91_000, 7777, true),
            (30_000, 4095, true),
            (91_000, 999, false),
            (91_000, 12_000, false),
            (16_000, 4096, false),
            (91_000, u64::MAX, false),
        ] {
            assert_eq!(size(bytes, tokens).was_cut(None), was_cut, "{tokens} tokens for {bytes} bytes");
        }
        assert!(!PromptSize { cached_tokens: 20_000, ..size(91_000, 4096) }.was_cut(None));
    }

    #[test]
    fn a_count_that_stops_at_a_context_size_shows_a_cut() {
        for (first, second, was_cut) in [
            (4096, 4096, true),
            (4000, 4096, true),
            (2047, 2047, true),
            (3700, 4096, false),
            (3000, 3000, false),
        ] {
            let first_call = Some(size(10_000, first));
            assert_eq!(size(11_500, second).was_cut(first_call), was_cut, "{first} and then {second}");
        }
    }
}
