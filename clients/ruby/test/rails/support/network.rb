# frozen_string_literal: true

require 'puma'
require 'puma/server'

# The daemon and everything around it: Puma for its webhooks, a proxy for the application's calls, and an AI provider.
# Each can be made to fail.
class Network
  attr_reader :daemon, :provider
  # A number is the AI's score. `:down` reports a spent key, and `:hangs` never answers.
  attr_accessor :ai
  attr_writer :receiver_down, :daemon_down

  def initialize
    @provider = HttpServer.new { answer(_1) }
    @proxy = HttpServer.new { proxy(_1) }
    @daemon = Daemon.new("http://127.0.0.1:#{start_puma}/api/v1/internal/lead-scoring/notifications")
    daemon.command(*%w[create-ai-profile --provider openai-compatible --model any --activate --url], provider.url)
    ENV.update('LEADSCORE_URL' => @proxy.url, 'LEADSCORE_APP_ID' => daemon.app_id,
               'LEADSCORE_APP_KEY' => daemon.app_key, 'LEADSCORE_SIGNING_SECRET' => Daemon::SIGNING_SECRET)
    reset
  end

  # The block gets a callable that forwards the next POST of a run, and returns the reply to give.
  def on_next_post(&handler) = @post_handlers << handler

  def reset
    @receiver_down = @daemon_down = false
    @ai = 80
    @post_handlers = []
    [@provider, @proxy].each { _1.calls.clear }
  end

  def posts = @proxy.calls.select { _1.headers.key?('idempotency-key') }

  def prompts = provider.calls.map { _1.body.dup.force_encoding('UTF-8') }

  def stop
    daemon.remove
    @puma.stop(true)
  end

  private

  def answer(call)
    sleep if ai == :hangs
    return [429, { error: { code: 'insufficient_quota', type: 'insufficient_quota' } }] if ai == :down

    scored = { reasoning: "Worth #{ai}.", score: ai, confidence_percent: 90 }
    content = JSON.generate(call.body.include?('confidence_percent') ? scored : { evidence: [] })
    [200, { choices: [{ message: { content: content }, finish_reason: 'stop' }] }]
  end

  def start_puma
    @puma = Puma::Server.new(lambda do |env|
      Thread.current[:real_time] = true
      @receiver_down ? [502, {}, []] : Rails.application.call(env)
    end)
    @puma.add_tcp_listener('127.0.0.1', 0).addr[1].tap { @puma.run }
  end

  def proxy(call)
    return [502] if @daemon_down

    handler = @post_handlers.shift if call.headers.key?('idempotency-key')
    handler ? handler.call(-> { forward(call) }) : forward(call)
  end

  def forward(call)
    url = URI(daemon.url)
    body = call.body if call.verb == 'POST'
    reply = Net::HTTP.start(url.host, url.port) { _1.send_request(call.verb, call.path, body, call.headers) }
    [reply.code.to_i, reply.body]
  rescue SystemCallError, EOFError
    [502]
  end
end
