# frozen_string_literal: true

module LeadScoring
  # The rules by which a lead's own words hold its score down, each with its points and the time of those words.
  #
  # A snapshot holds no message older than 90 days, so such a rule would stop working on day 91, and silence would lift
  # the score. Until the lead writes again, we send the rule with its outcome fixed instead.
  class Refusals
    ALWAYS = { 'field' => 'activity.message_count', 'operator' => 'gte', 'value' => 0 }.freeze

    class << self
      # Finds them in an explanation's rules: a penalty that a message earned, or a reward that a message prevented.
      def in(breakdown)
        new(breakdown.filter_map do |rule|
          said_at = rule['conditions'].select { against_lead?(rule, _1) }.map { _1['matched_message']['sent_at'] }.min
          [rule['rule_id'], rule.slice('points').merge('said_at' => said_at)] if said_at
        end.to_h)
      end

      # Returns the tracker's refusals that still stand, and whose words the request's snapshot cannot hold.
      def lapsed(tracker, request)
        return new({}) if tracker.refusals.nil? || wrote_again?(tracker, request)

        new(JSON.parse(tracker.refusals).select { |_, refusal| too_old?(Time.iso8601(refusal['said_at']), request) })
      end

      # Returns true if the lead has been silent, and what it last meant is no longer in the request's snapshot.
      def out_of_sight?(tracker, request)
        return false if tracker.lead_wrote_at.nil? || wrote_again?(tracker, request)

        too_old?(tracker.lead_wrote_at, request) || lapsed(tracker, request).to_h.any?
      end

      private

      def against_lead?(rule, condition)
        return false unless condition['matched_message']
        return rule['outcome'] == 'not_matched' if condition['operator'].match?(/\A(not_|neq)/)

        rule['points'].negative? && condition['outcome'] == 'matched'
      end

      def wrote_again?(tracker, request) = request.lead_wrote_at.to_f > tracker.lead_wrote_at.to_f

      def too_old?(time, request) = time < request.captured_at - Leadscore::Trimmer::MAX_AGE_SECONDS
    end

    def initialize(by_rule)
      @by_rule = by_rule
    end

    def to_h = @by_rule

    # Returns the `scoring_config` with the outcome of these rules fixed.
    def apply_to(config)
      @by_rule.empty? ? config : config.merge('rules' => config['rules'].map { fix(_1) })
    end

    private

    # The rule may have been edited since. Its present points count, unless they have decayed or changed sides.
    def fix(rule)
      held = @by_rule.dig(rule['id'].to_s, 'points')
      points = rule['points'].to_s.to_i
      return rule unless held && held.negative? == points.negative?

      points = [held, points].max if rule['decay']
      rule.slice('id', 'description', 'group').merge(ALWAYS, 'points' => [points, 0].min)
    end
  end
end
