# frozen_string_literal: true

require 'json'
require 'openssl'
require 'time'

module Leadscore
  # A signing secret. Only terminal events need its `id`. The previous key of a rotation ends at the Time `expires_at`.
  Key = Struct.new(:secret, :id, :expires_at, keyword_init: true) do
    # The default would print the secret, in an error page for one.
    def inspect = "#<Leadscore::Key #{id}>"
  end

  # A Rack app that verifies leadscore's webhooks and hands each event to a block.
  class Receiver
    MAX_BODY_BYTES = 8192
    TOLERANCE_SECONDS = 300

    # @param protocol [:notification, :terminal_event]
    # @param keys [Array<Key>]
    # @param clock [#now]
    # @yieldparam event [Hash] verified, but possibly a repeat
    # @yieldreturn [Array(Integer, Hash)] the status and the JSON to answer with, once the event is stored
    def initialize(protocol, keys, clock: Time, &handler)
      raise ArgumentError, 'a signing secret has at least 32 characters' if keys.any? { _1.secret.to_s.size < 32 }

      @read = { notification: method(:notification), terminal_event: method(:terminal_event) }.fetch(protocol)
      @keys = keys
      @clock = clock
      @handler = handler
    end

    def call(env)
      body = env['rack.input']&.read(MAX_BODY_BYTES + 1).to_s.b
      return refusal(413, 'payload_too_large', 'Webhook body is too large') if body.bytesize > MAX_BODY_BYTES

      event = @read.call(env, body)
      return refusal(401, 'authentication_failed', 'Webhook could not be authenticated') unless event

      reply(*@handler.call(event))
    end

    private

    def notification(env, body)
      timestamp, signature = headers(env, 'X_WEBHOOK', %w[TIMESTAMP SIGNATURE])
      return unless fresh?(Time.iso8601(timestamp).to_i) && signed?(@keys, signature, 'sha256=', timestamp, body)

      JSON.parse(body)
    rescue ArgumentError, JSON::ParserError
      nil
    end

    def terminal_event(env, body)
      id, key_id, timestamp, signature = headers(env, 'X_DOTB_WEBHOOK', %w[ID KEY_ID TIMESTAMP SIGNATURE])
      keys = @keys.select { _1.id == key_id }
      return unless fresh?(Integer(timestamp, 10)) && signed?(keys, signature, 'v1=', id, timestamp, body)

      event = JSON.parse(body)
      event if event['event_id'] == id
    rescue ArgumentError, JSON::ParserError
      nil
    end

    def headers(env, prefix, names) = names.map { env["HTTP_#{prefix}_#{_1}"].to_s.b }

    def fresh?(unix_seconds) = (@clock.now.to_i - unix_seconds).abs <= TOLERANCE_SECONDS

    def signed?(keys, signature, prefix, *parts)
      keys.reject { _1.expires_at && _1.expires_at <= @clock.now }.any? do |key|
        OpenSSL.secure_compare(prefix + OpenSSL::HMAC.hexdigest('SHA256', key.secret, parts.join('.')), signature)
      end
    end

    def refusal(status, error_code, detail) = reply(status, { error_code: error_code, detail: detail })

    def reply(status, json) = [status, { 'content-type' => 'application/json' }, [JSON.generate(json)]]
  end
end
