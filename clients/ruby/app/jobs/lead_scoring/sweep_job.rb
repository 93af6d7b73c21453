# frozen_string_literal: true

module LeadScoring
  # Replaces lost jobs. From the database, a lost job looks like one that waits in a long queue. So this job joins the
  # back of that queue: whatever was overdue then, and still is when its turn comes, has no job any more.
  class SweepJob < BaseJob
    # A sweep can be lost too. After this time, another is enqueued.
    PATIENCE = 30.minutes

    class << self
      # Enqueues one sweep of a priority's queue, if anything is overdue there and none is on its way.
      def request(priority, cutoff)
        scopes = overdue(priority, cutoff)
        return if scopes.any? { _1.exists?(swept_at: PATIENCE.ago..) }

        row = scopes.filter_map(&:last).first or return
        row.update_columns(swept_at: Time.current)
        at_priority(priority).perform_later(priority, cutoff.iso8601(6))
      end

      def overdue(priority, cutoff)
        [Request.unresolved.where(priority: priority), priority == 'bulk' ? Study : Erasure].map { _1.overdue(cutoff) }
      end
    end

    def perform(priority, cutoff)
      SweepJob.overdue(priority, Time.iso8601(cutoff)).each do |rows|
        rows.select(rows.column_names - %w[body lead_ids]).find_each do |row|
          row.expect_job_at(Time.current)
          row.enqueue
        end
      end
    end
  end
end
