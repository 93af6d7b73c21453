# frozen_string_literal: true

module LeadScoring
  # Reads a request's run and, once that has ended, writes its score to the lead and plans the lead's next request.
  class Collection < Step
    MAX_ATTEMPTS = 3

    # Returns true while the lead is storing its score. That is no change to score, or scoring would never end.
    def self.writing?(lead) = Thread.current[:lead_scoring_writing] == Record.key_of(lead)

    def call(run_id)
      run = client.run(run_id)
      raise Leadscore::InvalidValue, "run #{run_id} belongs to another request" unless own?(run)

      if run['result'] then complete(run)
      elsif run['error'] then locked { try_again(run['error']) }
      end
    end

    private

    def own?(run)
      run.values_at('app_id', 'account_id', 'subject_ref', 'request_id') ==
        [LeadScoring.app_id, request.account_id, request.subject_ref, request.request_id]
    end

    def complete(run)
      @result = run['result']
      @blend = Blend.new(request, @result, client)
      @rules = request.lead_wrote_at ? client.explanation(run['run_id'])['breakdown'] : []
      begin
        writing { with_lead(lock: lead_lock) { |lead| overtaken? ? request.resolve('superseded') : write(lead) } }
      rescue StandardError
        # The AI's answer has been paid for, so the next try does not ask again.
        locked { remember(@blend.call(tracker)) unless overtaken? }
        raise
      end
    end

    # PostgreSQL's weaker lock lets the lead's new messages in while the score is written.
    def lead_lock = request.lead_class.connection_db_config.adapter.start_with?('postg') ? 'FOR NO KEY UPDATE' : true

    def overtaken? = tracker.scored_sequence > request.sequence

    def write(lead)
      result = @blend.call(tracker)
      remember(result)
      tracker.plan_after(request, result, oldest_match) if tracker.latest?(request)
      lead.write_lead_score(result.deep_dup)
      # A plain `update` only returns false.
      raise ActiveRecord::RecordInvalid, lead if lead.errors.any?

      request.assign_attributes(final_score: result['final_score'], blended: result != @result)
      request.resolve('written', result: result)
    end

    def oldest_match
      messages = @rules.flat_map { _1['conditions'] }.filter_map { _1['matched_message'] }
      messages.map { Time.iso8601(_1['sent_at']) }.min
    end

    # This spans the commit, and so the lead's `after_commit` callbacks.
    def writing
      Thread.current[:lead_scoring_writing] = request.lead_key
      yield
    ensure
      Thread.current[:lead_scoring_writing] = nil
    end

    def remember(result)
      tracker.remember(request, result, Refusals.lapsed(tracker, request).to_h.merge(Refusals.in(@rules).to_h))
    end

    # leadscore never scores a run twice, so another try needs a new request.
    def try_again(error)
      latest = tracker.latest?(request)
      if latest && error['retryable'] && request.attempt < MAX_ATTEMPTS
        request.replace('failed', error['error_code'], attempt: request.attempt + 1)
      else
        tracker.back_off(:failed) if latest
        request.resolve('failed', error['error_code'])
      end
    end
  end
end
