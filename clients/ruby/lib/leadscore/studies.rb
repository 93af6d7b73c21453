# frozen_string_literal: true

module Leadscore
  # The {Client}'s methods for studies, which learn an account's rules from its leads and their outcomes.
  module Studies
    MAX_UPLOAD_BYTES = 1_048_576 - '{"leads":[]}'.bytesize

    # Opens a study, or returns the one that this `request_id` opened.
    def create_study(account_id:, scoring_config: nil, judge_after_hours: nil, request_id: SecureRandom.uuid)
      body = { request_id: request_id, account_id: Values.id(account_id, 'account_id'),
               scoring_config: scoring_config && ScoringConfig.build(scoring_config),
               judge_after_hours: judge_after_hours }
      call('POST', "#{Client::API}/studies", JSON.generate(body.compact))
    end

    # Uploads leads, in as many calls as their size needs. Returns the study, or nil if there was no lead.
    def add_study_leads(study_id, leads)
      bytes = 0
      batches = leads.lazy.map { JSON.generate(Values.convert(_1)) }.slice_before do |lead|
        ((bytes += lead.bytesize + 1) > MAX_UPLOAD_BYTES).tap { |full| bytes = lead.bytesize + 1 if full }
      end
      batches.map { call('POST', "#{study_path(study_id)}/leads", %({"leads":[#{_1.join(',')}]})) }.to_a.last
    end

    def start_study(study_id) = call('POST', "#{study_path(study_id)}/start", '')

    # Returns the study's status, with its `result` once it is completed.
    def study(study_id, language: nil) = call('GET', with_query(study_path(study_id), language: language))

    # Returns a completed study as one HTML page.
    def study_report(study_id, language: nil)
      call('GET', with_query("#{study_path(study_id)}/report", language: language), nil, 'Accept' => 'text/html')
    end

    def delete_study(study_id) = call('DELETE', study_path(study_id))

    private

    def study_path(id) = "#{Client::API}/studies/#{URI.encode_www_form_component(Values.id(id, 'study_id'))}"
  end
end
