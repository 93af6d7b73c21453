# frozen_string_literal: true

module LeadScoring
  # Gives a run's result the lead's last AI score, where the run has none: the AI was down, or was not asked.
  class Blend
    ANSWER = %w[ai_confidence reasoning evidence prompt_version].freeze

    # This reads from leadscore, so it is called outside the lead's lock.
    def initialize(request, result, client)
      @request = request
      @result = result
      @weight = request.ai_weight.to_r
      find_last_answer(client) if @weight.positive? && !result['ai_score']
    end

    # Returns the result to write.
    def call(tracker)
      return @result if @weight.zero?

      score = ai_score(tracker) or return @result.merge('degraded' => true, 'scoring_mode' => 'rules_only_fallback')
      return @result if score == @result['ai_score']

      final = ((@result['rule_score'] * (1 - @weight)) + (score * @weight)).round(half: :even)
      degraded = @result['degraded'] || @unanswered == true
      @result.merge(answer_of(score), 'ai_score' => score, 'final_score' => final, 'degraded' => degraded,
                                      'scoring_mode' => degraded ? 'rules_only_fallback' : 'hybrid')
    end

    private

    # A model that cannot see the lead's refusal any more would think better of the lead.
    def ai_score(tracker)
      fresh = @result['ai_score'] or return tracker.ai_score || @last&.dig('result', 'ai_score')

      Refusals.out_of_sight?(tracker, @request) ? [fresh, tracker.ai_score].compact.min : fresh
    end

    # The reasoning and the quotes are the lead's data, so only leadscore keeps them, for as long as it keeps the run.
    def answer_of(score)
      return {} unless @last&.dig('result', 'ai_score') == score

      @last['result'].slice(*ANSWER).merge('ai_reused_from' => @last['result']['ai_reused_from'] || @last['run_id'])
    end

    def find_last_answer(client)
      ours = @request.siblings.where(sequence: ...@request.sequence).pluck(:request_id).to_set
      runs = client.runs(**@request.identity, status: :completed, order: :newest, include: :result, limit: 25)
      @last = runs.select { ours.include?(_1['request_id']) }.find do |run|
        @unanswered ||= run['result']['degraded']
        run['result']['ai_score']
      end
    end
  end
end
