# frozen_string_literal: true

module LeadScoring
  # Retries after a transient error, no sooner than leadscore asks. {CatchUpJob} takes over after the last attempt.
  class BaseJob < ApplicationJob
    MAX_ATTEMPTS = 8

    rescue_from Leadscore::Error do |error|
      raise error unless error.retryable?

      logger.warn("leadscore is unavailable: #{error.message}")
      retry_job(wait: Leadscore::RetryPolicy.delay(error, executions)) if executions < MAX_ATTEMPTS
    end

    private

    # The job's id then appears in leadscore's log too.
    def client = LeadScoring.client.with(x_request_id: job_id)
  end
end
