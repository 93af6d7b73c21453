# frozen_string_literal: true

module LeadScoring
  # A study whose result the application has yet to get. Its job opens it, uploads a batch of leads at a time, starts
  # it and asks for its end. Each of those calls is safe to repeat.
  class Study < Record
    MAX_LEADS = 50_000
    POLL_TIME = 10.seconds

    include Queued

    attribute :lead_ids, :json
    scope :uploading, -> { where(started: false) }

    # Returns nil if there is no lead. Of more than a study can hold, it takes those with the highest ids.
    def self.of(leads, judge_after:, language:)
      model = leads.klass
      unless model.method_defined?(:lead_scoring_outcome) && model.respond_to?(:write_lead_study)
        raise NotImplementedError, "define #{model}#lead_scoring_outcome and #{model}.write_lead_study"
      end

      ids = leads.ids.uniq.max(MAX_LEADS)
      return if ids.empty?

      create!(lead_type: model.name, lead_ids: ids, request_id: SecureRandom.uuid, language: language,
              judge_after_hours: judge_after.to_i / 1.hour.to_i)
    end

    def job_class = StudyJob

    def priority = 'bulk'

    def leads = lead_type.constantize.unscoped

    def advance(client)
      return collect(client) if started

      StudyUpload.new(self, client).call ? continue : start(client)
    end

    # Hands the study to the application, once however many jobs try.
    def finish(study)
      with_lock do
        leads.klass.write_lead_study({ 'account_id' => account_id, 'skipped' => skipped, **study })
        delete
      end
    end

    def fail_with(error_code)
      finish({ 'study_id' => study_id, 'status' => 'failed', 'result' => nil,
               'error' => { 'error_code' => error_code, 'retryable' => false } })
    end

    private

    def start(client)
      return fail_with('no_leads') unless study_id

      client.start_study(study_id)
      update_columns(started: true, lead_ids: [])
      collect(client)
    end

    def collect(client)
      study = client.study(study_id, language: language)
      study['finished_at'] ? finish(study) : continue(wait: POLL_TIME)
    end

    def continue(wait: nil)
      expect_job_at(Time.current + wait.to_i)
      enqueue(wait: wait)
    end
  end
end
