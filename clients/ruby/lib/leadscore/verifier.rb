# frozen_string_literal: true

module Leadscore
  # Checks a webhook's size, timestamp and signature, and only then parses it.
  class Verifier
    # A webhook that is refused. The message is the reason, for our own log, and quotes nothing that was sent.
    class Rejected < Error
      attr_reader :status

      def initialize(status, reason)
        @status = status
        super(reason)
      end
    end

    MIN_SECRET_CHARS = 32
    REQUIRED_FIELDS = {
      notification: %w[event_id app_id account_id request_id run_id status],
      terminal_event: %w[event_id tenant_id request_id run_id subject_ref status]
    }.freeze

    def initialize(protocol, keys, clock)
      raise ArgumentError, 'the protocol is :notification or :terminal_event' unless REQUIRED_FIELDS.key?(protocol)
      if keys.any? { _1.secret.to_s.size < MIN_SECRET_CHARS }
        raise ArgumentError, "a signing secret has at least #{MIN_SECRET_CHARS} characters"
      end

      @protocol = protocol
      @keys = keys
      @clock = clock
    end

    # Returns the event of a Rack request.
    # @raise [Rejected]
    def call(env)
      input = env['rack.input']
      # A middleware may have read the body already.
      input.rewind if input.respond_to?(:rewind)
      body = input&.read(Receiver::MAX_BODY_BYTES + 1).to_s.b
      raise Rejected.new(413, 'the body is too large') if body.bytesize > Receiver::MAX_BODY_BYTES

      @protocol == :notification ? notification(env, body) : terminal_event(env, body)
    end

    private

    def notification(env, body)
      timestamp, signature = headers(env, 'X_WEBHOOK', %w[TIMESTAMP SIGNATURE])
      check_fresh { Time.iso8601(timestamp).to_i }
      check_signature(@keys, signature, 'sha256=', "#{timestamp}.#{body}")
      parse(body)
    end

    def terminal_event(env, body)
      id, key_id, timestamp, signature = headers(env, 'X_DOTB_WEBHOOK', %w[ID KEY_ID TIMESTAMP SIGNATURE])
      check_fresh { Integer(timestamp, 10) }
      check_signature(@keys.select { _1.id == key_id }, signature, 'v1=', "#{id}.#{timestamp}.#{body}")
      parse(body).tap { raise Rejected.new(400, "the event_id is not the header's") if _1['event_id'] != id }
    end

    def headers(env, prefix, names)
      names.map { env["HTTP_#{prefix}_#{_1}"]&.b or raise Rejected.new(401, "the header #{prefix}_#{_1} is missing") }
    end

    def check_fresh
      return if (@clock.now.to_i - yield).abs <= Receiver::TOLERANCE_SECONDS

      raise Rejected.new(401, 'the timestamp is more than 5 minutes off')
    rescue ArgumentError
      raise Rejected.new(401, 'the timestamp is unreadable')
    end

    def check_signature(keys, signature, prefix, signed)
      keys = keys.reject { _1.expires_at && _1.expires_at <= @clock.now }
      raise Rejected.new(401, 'the key is unknown or has expired') if keys.empty?

      expected = keys.map { prefix + OpenSSL::HMAC.hexdigest('SHA256', _1.secret, signed) }
      raise Rejected.new(401, 'the signature is wrong') if expected.none? { OpenSSL.secure_compare(_1, signature) }
    end

    def parse(body)
      event = JSON.parse(body) if body.force_encoding(Encoding::UTF_8).valid_encoding?
      return event if event.is_a?(Hash) && event.values_at(*REQUIRED_FIELDS[@protocol]).all?(String)

      raise Rejected.new(400, 'the body is not an event')
    rescue JSON::ParserError
      raise Rejected.new(400, 'the body is not JSON')
    end
  end
end
