# frozen_string_literal: true

module LeadScoring
  # A row that a job should work on. Its `expected_at` is when that job should have run, so that a lost one is noticed.
  module Queued
    extend ActiveSupport::Concern

    included do
      before_create { self.expected_at ||= Time.current }
      after_create_commit :enqueue
    end

    class_methods do
      def overdue(cutoff) = where(expected_at: ..cutoff).or(where(expected_at: nil))
    end

    # The row is committed by now. If the queue is down, catching up finds the row, and the caller need not know.
    def enqueue(*arguments, **options)
      job_class.at_priority(priority, **options).perform_later(id, *arguments)
    rescue StandardError, NotImplementedError => e
      LeadScoring.report("cannot enqueue #{job_class}", e)
    end

    def expect_job_at(time) = self.class.where(id: id).update_all(expected_at: time, swept_at: nil)
  end
end
