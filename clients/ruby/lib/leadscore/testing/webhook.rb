# frozen_string_literal: true

module Leadscore
  module Testing
    # A webhook, signed as leadscore signs it.
    class Webhook
      attr_reader :body, :headers

      # @param event [Hash, String] the body
      # @param key_id [String, nil] makes it a terminal event. Without one it is a notification.
      def initialize(event, secret: SIGNING_SECRET, key_id: nil, at: Time.now)
        @body = event.is_a?(String) ? event : JSON.generate(event)
        @secret = Secret.new(secret)
        signed = key_id ? terminal_event(key_id, at.to_i.to_s) : notification(at.getutc.iso8601)
        @headers = { 'Content-Type' => 'application/json', **signed }
      end

      # Returns the Rack environment to call a {Receiver} with.
      def env
        headers.transform_keys { "HTTP_#{_1.upcase.tr('-', '_')}" }.merge('rack.input' => StringIO.new(body))
      end

      private

      def notification(timestamp)
        { 'X-Webhook-Timestamp' => timestamp, 'X-Webhook-Signature' => "sha256=#{sign(timestamp)}" }
      end

      def terminal_event(key_id, timestamp)
        id = JSON.parse(body).fetch('event_id')
        { 'X-DotB-Webhook-Id' => id, 'X-DotB-Webhook-Key-Id' => key_id, 'X-DotB-Webhook-Timestamp' => timestamp,
          'X-DotB-Webhook-Signature' => "v1=#{sign(id, timestamp)}" }
      end

      def sign(*parts) = OpenSSL::HMAC.hexdigest('SHA256', @secret.reveal, [*parts, body].join('.'))
    end
  end
end
