# frozen_string_literal: true

module LeadScoring
  # Takes a study one step further.
  class StudyJob < BaseJob
    # Another job has finished the study.
    discard_on ActiveRecord::RecordNotFound

    def perform(id)
      study = Study.find_by(id: id) or return
      study.advance(client)
    rescue Leadscore::InvalidValue, Leadscore::ValidationFailed, Leadscore::IdempotencyConflict => e
      LeadScoring.report("study #{study.request_id} failed", e)
      study.fail_with(e.try(:error_code) || 'invalid_value')
    rescue StandardError => e
      raise unless study
      # It was cancelled, or its account was erased.
      return study.delete if e.try(:error_code) == 'study_not_found'

      BaseJob.transient?(e) ? retry_later(study, e) : stall(study, e)
    end
  end
end
