# frozen_string_literal: true

module Leadscore
  # The exact bytes of a request for a run. Store {#body} before you send it, and send the same bytes on every retry.
  class Request
    attr_reader :body, :request_id, :account_id, :subject_ref

    class << self
      # Builds a request from Ruby and Rails values, and trims its chats to the limits.
      #
      # @param subject_ref the lead's id. It defaults to the profile's `ems_lead_id`, and the other way round.
      # @param activity [Hash] counts and times of the lead's whole history, where `conversations` is only a part
      # @raise [InvalidValue]
      def build(account_id:, lead_profile:, scoring_config:, subject_ref: nil, conversations: [], activity: nil,
                captured_at: Time.now, request_id: SecureRandom.uuid)
        profile = profile_with_id(lead_profile, subject_ref)
        snapshot = Snapshot.new(profile, conversations.to_a, activity, Times.parse(captured_at, 'captured_at'))
        new(JSON.generate(
              request_id: request_id.to_s.downcase, account_id: Values.id(account_id, 'account_id'),
              subject_ref: profile['ems_lead_id'], scoring_config: ScoringConfig.build(scoring_config),
              snapshot: snapshot.to_h
            ))
      end

      private

      def profile_with_id(lead_profile, subject_ref)
        fields = Values.fields(lead_profile)
        ids = [subject_ref, fields['ems_lead_id']].compact.map { Values.id(_1, 'subject_ref') }.uniq
        raise InvalidValue, 'subject_ref is missing' if ids.empty?
        raise InvalidValue, "subject_ref and the profile's ems_lead_id differ" if ids.size > 1

        Values.convert(fields).merge('ems_lead_id' => ids.first)
      end
    end

    # @param body [String] JSON, such as the stored {#body} of an earlier request
    def initialize(body)
      @body = body.dup.freeze
      @request_id, @account_id, @subject_ref = to_h.values_at('request_id', 'account_id', 'subject_ref')
    end

    # Returns the body for a preview of this request's rules.
    def preview_body = JSON.generate(to_h.slice('snapshot', 'scoring_config'))

    # The default would print the customer's messages.
    def inspect = "#<Leadscore::Request #{request_id}>"

    # Returns the parsed body. Its decimals keep all their digits.
    def to_h
      Hash.try_convert(JSON.parse(body, decimal_class: Values::Decimal)) or raise JSON::ParserError
    rescue JSON::ParserError
      # The parser's message quotes the body.
      raise InvalidValue, 'the body is not a JSON object', cause: nil
    end
  end
end
