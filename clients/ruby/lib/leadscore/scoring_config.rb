# frozen_string_literal: true

module Leadscore
  # Builds a request's `scoring_config`. It passes unknown fields on, since checking rules is the server's job.
  module ScoringConfig
    MAX_DESCRIPTION_CHARS = 99

    class << self
      def build(config)
        fields = Values.fields(config)
        fields = fields.merge('timezone' => Times.zone_name(fields['timezone'])) if fields['timezone']
        Values.convert(fields).tap { |converted| Array(converted['rules']).grep(Hash) { shorten_description(_1) } }
      end

      private

      def shorten_description(rule)
        description = rule['description']
        rule['description'] = Values.truncate(description, MAX_DESCRIPTION_CHARS) if description.is_a?(String)
      end
    end
  end
end
