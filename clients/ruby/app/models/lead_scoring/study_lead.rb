# frozen_string_literal: true

module LeadScoring
  # A lead as a study gets it: with its outcome, and with its chats as they were at the judging age.
  class StudyLead
    attr_reader :key, :identity, :scoring_config, :upload

    def initialize(lead, judge_after)
      @key = Record.key_of(lead)
      draft = Draft.new(lead)
      @identity = draft.identity
      body = draft.at_age(judge_after, born_at: lead.try(:created_at))
      @scoring_config = body['scoring_config']
      outcome, time = lead.lead_scoring_outcome
      @upload = { subject_ref: body['subject_ref'], outcome: outcome || :open,
                  outcome_at: Leadscore::Values.convert(time), snapshot: body['snapshot'] }
    end

    def erased? = Erasure.of_subject(identity).exists?
  end
end
