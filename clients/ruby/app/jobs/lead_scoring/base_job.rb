# frozen_string_literal: true

module LeadScoring
  # The base of the engine's jobs. Each is safe to run at any time and any number of times, and takes only row ids.
  class BaseJob < ActiveJob::Base
    MAX_ATTEMPTS = 8
    # On a backend that has priorities, bulk work waits behind other jobs even in a queue that it shares with them.
    BULK_PRIORITY = 10
    # These are names, because not every version of Rails or every application has them all.
    DATABASE_TROUBLE = %w[ActiveRecord::TransactionRollbackError ActiveRecord::LockWaitTimeout
                          ActiveRecord::ConnectionNotEstablished ActiveRecord::ConnectionFailed
                          PG::ConnectionBad SQLite3::BusyException].freeze

    queue_as { LeadScoring.settings.live_queue }

    # A row that was read before a lock was taken must be read again after it.
    around_perform { |_, perform| Record.uncached(&perform) }

    def self.at_priority(priority, **options)
      bulk = { queue: LeadScoring.settings.bulk_queue, priority: BULK_PRIORITY }.compact
      set(priority == 'bulk' ? options.merge(bulk) : options)
    end

    def self.transient?(error)
      return error.retryable? if error.is_a?(Leadscore::Error)

      DATABASE_TROUBLE.filter_map(&:safe_constantize).any? { error.is_a?(_1) || error.cause.is_a?(_1) }
    end

    private

    # The job's id then appears in leadscore's log too.
    def client = LeadScoring.client.with(x_request_id: job_id)

    # The wait is never shorter than leadscore asks, and grows with the row's age, so a long outage gets few calls.
    # {CatchUpJob} takes over after the last attempt.
    def retry_later(row, error)
      logger&.warn("leadscore: #{self.class} will try again: #{error.is_a?(Leadscore::Error) ? error : error.class}")
      asked = Leadscore::RetryPolicy.delay(error.is_a?(Leadscore::Error) ? error : Leadscore::Error.new, executions)
      wait = [asked, patience(row, 5.minutes)].max
      row.expect_job_at(Time.current + wait)
      retry_job(wait: wait) if executions < MAX_ATTEMPTS
    end

    # A wrong key, address or permission needs a person. The row stays until then, and the job fails for all to see.
    def stall(row, error)
      row.expect_job_at(Time.current + patience(row, 1.hour))
      raise error
    end

    def patience(row, longest) = ((Time.current - row.created_at) / 10).clamp(0, longest.to_i)
  end
end
