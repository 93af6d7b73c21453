# frozen_string_literal: true

module LeadScoring
  # Uploads a study's next batch of leads. A lead that cannot be sent is skipped alone, and counted.
  class StudyUpload
    BATCH = 200

    def initialize(study, client)
      @study = study
      @client = client
      @ids = study.lead_ids[study.uploaded, BATCH].to_a
      @skipped = 0
    end

    # Returns false if nothing was left to upload, or the study takes no more.
    def call
      return false if @ids.empty?

      leads = @study.leads.where(@study.leads.primary_key => @ids).filter_map { read(_1) }
      upload(leads) if leads.any?
      Study.where(id: @study.id, uploaded: @study.uploaded)
           .update_all(uploaded: @study.uploaded + @ids.size, skipped: @study.skipped + @skipped)
      true
    rescue Leadscore::ApiError => e
      e.error_code.in?(%w[study_full study_not_open]) ? false : raise
    end

    private

    def read(lead)
      found = nil
      lead.around_lead_scoring do
        found = StudyLead.new(lead, @study.judge_after_hours.hours) if lead.lead_scoring_enabled?
      end
      found
    rescue StandardError => e
      BaseJob.transient?(e) ? raise : skip(Record.key_of(lead), e)
    end

    def skip(key, error)
      LeadScoring.report("study #{@study.request_id} skips #{key.values.join(' ')}", error)
      @skipped += 1
      nil
    end

    def upload(leads)
      open_study(leads.first) unless @study.study_id
      raise Leadscore::InvalidValue, "a study's leads belong to one account" unless leads.all? { ours?(_1) }

      send_leads(leads.reject(&:erased?).each { track(_1) })
    ensure
      erase_latecomers(leads)
    end

    def ours?(lead) = lead.identity[:account_id] == @study.account_id

    def open_study(lead)
      @study.update_columns(account_id: lead.identity[:account_id])
      opened = @client.create_study(account_id: @study.account_id, request_id: @study.request_id,
                                    scoring_config: lead.scoring_config, judge_after_hours: @study.judge_after_hours)
      @study.update_columns(study_id: opened['study_id'])
    rescue Leadscore::IdempotencyConflict => e
      # An earlier try opened it, and the rules have changed since.
      @study.update_columns(study_id: e.study_id || raise)
    end

    # Destroying the lead then finds its name, even if it has never been scored.
    def track(lead)
      Tracker.hold(lead.key) { _1.update!(lead.identity) } unless Tracker.exists?(**lead.key, **lead.identity)
    end

    # A call stores all of its leads or none, so halving finds the ones that leadscore refuses.
    def send_leads(leads)
      @client.add_study_leads(@study.study_id, leads.map(&:upload))
    rescue Leadscore::ValidationFailed => e
      leads.one? ? skip(leads.first.key, e) : leads.in_groups(2, false) { send_leads(_1) }
    end

    # A lead that was erased or destroyed during this upload, or an earlier try of it, may have arrived after that.
    def erase_latecomers(leads)
      left = @study.leads.where(@study.leads.primary_key => @ids).ids.map(&:to_s)
      leads.select { _1.erased? || left.exclude?(_1.key[:lead_id]) }.each { Erasure.erase_runs(**_1.identity) }
    end
  end
end
