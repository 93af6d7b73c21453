# frozen_string_literal: true

module Leadscore
  # A Rack app that verifies leadscore's webhooks and hands each event to a block.
  class Receiver
    MAX_BODY_BYTES = 8192
    TOLERANCE_SECONDS = 300
    ERROR_REPLIES = {
      400 => { error_code: 'invalid_event', detail: 'Webhook body is not a valid event' },
      401 => { error_code: 'authentication_failed', detail: 'Webhook could not be authenticated' },
      413 => { error_code: 'payload_too_large', detail: 'Webhook body is too large' }
    }.freeze

    # @param protocol [:notification, :terminal_event]
    # @param keys [Array<Key>]
    # @param clock [#now]
    # @param logger [#warn] gets the reason for each refusal. The default is Rails' logger, or else standard error.
    # @yieldparam event [Hash] verified, but possibly a repeat
    # @yieldreturn [Array(Integer, Hash)] the status and the JSON to answer with, once the event is stored
    def initialize(protocol, keys, clock: Time, logger: nil, &handler)
      raise ArgumentError, 'a receiver needs a block that stores the event' unless handler

      @verifier = Verifier.new(protocol, keys, clock)
      @logger = logger
      @handler = handler
    end

    def call(env)
      event = @verifier.call(env)
    rescue Verifier::Rejected => e
      error = ERROR_REPLIES.fetch(e.status)
      log(env, "leadscore webhook refused with #{e.status} #{error[:error_code]}: #{e.message}")
      reply(e.status, error)
    else
      reply(*@handler.call(event))
    end

    private

    def log(env, line)
      logger = @logger || env['action_dispatch.logger'] || env['rack.logger']
      logger ? logger.warn(line) : env.fetch('rack.errors', $stderr).puts(line)
    end

    def reply(status, json = {}) = [status, { 'content-type' => 'application/json' }, [JSON.generate(json)]]
  end
end
