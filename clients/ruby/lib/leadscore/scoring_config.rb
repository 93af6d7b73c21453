# frozen_string_literal: true

module Leadscore
  # Builds a request's `scoring_config`. It passes unknown fields on, since checking rules is the server's job.
  module ScoringConfig
    MAX_DESCRIPTION_CHARS = 99

    class << self
      def build(config)
        fields = Values.fields(config)
        refuse_open_ends(fields)
        fields = fields.merge('timezone' => Times.zone_name(fields['timezone'])) if fields['timezone']
        Values.convert(fields).tap { |converted| Array(converted['rules']).grep(Hash) { shorten_description(_1) } }
      end

      private

      # `between` includes both its ends, so no pair of numbers means what 1...6 does for a field that holds 5.5.
      def refuse_open_ends(value)
        case value
        when Hash then refuse_open_ends(value.values)
        when Array then value.each { refuse_open_ends(_1) }
        when Range then if value.exclude_end?
                          raise InvalidValue,
                                'a range includes both its ends: write 1..5, not 1...6'
                        end
        end
      end

      def shorten_description(rule)
        description = rule['description']
        rule['description'] = Values.truncate(description, MAX_DESCRIPTION_CHARS) if description.is_a?(String)
      end
    end
  end
end
