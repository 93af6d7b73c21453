# frozen_string_literal: true

module LeadScoring
  # Says why a lead has the score that was last written to it.
  #
  # leadscore explains a run. Where {Blend} gave the lead another score than its run's, the numbers and the sentences
  # about them are ours, so that nothing contradicts the score that a manager sees.
  class Explanation
    SHOWN = %w[ai_score degraded reasoning evidence].freeze

    def initialize(lead, language:, against:)
      @written = Request.where(**Record.key_of(lead), state: 'written').order(sequence: :desc)
      @language = language
      @against = against&.to_s
    end

    # Returns nil if the lead has no score, or leadscore no longer has the run.
    def to_h
      @request = @written.first or return
      @other = other_request if @against
      [@request, @other].compact.any?(&:blended) ? corrected : fetch(other_run_id)
    rescue Leadscore::NotFound => e
      raise unless e.error_code == 'run_not_found'
    end

    private

    delegate :client, to: 'LeadScoring', private: true

    # The previous score is the last different one that was written. leadscore's previous run may never have been.
    def other_request
      return @written.find_by(run_id: @against) unless @against == 'previous'

      earlier = @written.where(sequence: ...@request.sequence).select { _1.expires_at.future? }
      earlier.find { _1.final_score != @request.final_score } || earlier.first
    end

    def other_run_id = @against == 'previous' ? @other&.run_id : @against

    def fetch(against) = client.explanation(@request.run_id, language: @language, against: against)

    def corrected
      alone = fetch(nil)
      ours = alone.merge(other_run_id ? comparison : {}, written_result.slice(*SHOWN))
      ours['final_score'] = @request.final_score || alone['final_score']
      ours.merge('summary' => Summary.new(ours, @language).of(alone, blended: @request.blended))
    end

    # What each rule moved is still true. The other parts add up to the change between the runs, and so are left out.
    def comparison
      compared = fetch(other_run_id).slice('against', 'changes')
      compared['against']&.merge!({ 'final_score' => @other&.final_score }.compact)
      compared
    end

    def written_result
      Blend.new(@request, client.run(@request.run_id)['result'], client).call(Tracker.find_by!(@request.lead_key))
    end
  end
end
