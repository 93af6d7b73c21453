# frozen_string_literal: true

module Leadscore
  # Repeats a call that failed for a transient reason, with exponential backoff and jitter.
  class RetryPolicy
    FIRST_DELAY_SECONDS = 0.25
    MAX_DELAY_SECONDS = 15

    # @param attempts [Numeric] how often to call, in all
    # @param max_wait [Numeric] the seconds to sleep, in all. A longer `Retry-After` raises at once.
    # @param sleeper [#call]
    def initialize(attempts: 5, max_wait: 30, sleeper: Kernel.method(:sleep))
      @attempts = attempts
      @max_wait = max_wait
      @sleeper = sleeper
    end

    # Returns the seconds to wait after failed attempt number `attempt`. It is never less than `Retry-After`.
    def self.delay(error, attempt)
      backoff = [FIRST_DELAY_SECONDS * (2.0**(attempt - 1)), MAX_DELAY_SECONDS].min
      [backoff, error.retry_after || 0].max + (rand * backoff / 2)
    end

    def run
      waited = 0
      1.step do |attempt|
        return yield
      rescue Error => e
        delay = RetryPolicy.delay(e, attempt)
        raise unless e.retryable? && attempt < @attempts && (waited += delay) <= @max_wait

        @sleeper.call(delay)
      end
    end

    # For a job queue that does its own retrying.
    NEVER = new(attempts: 1)
    # For bulk work, which waits out an outage of up to an hour.
    BULK = new(attempts: Float::INFINITY, max_wait: 3600)
  end
end
