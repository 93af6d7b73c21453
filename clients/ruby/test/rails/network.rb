# frozen_string_literal: true

require 'puma'
require 'puma/server'

# The daemon and everything around it: Puma for its webhooks, a proxy for the application's calls, and an AI provider.
# Each can be made to fail.
class Network
  attr_reader :daemon, :provider
  attr_writer :receiver_down, :provider_hangs

  def initialize
    @post_handlers = []
    @answered = []
    @provider = HttpServer.new { @provider_hangs ? sleep : [500] }
    @proxy = HttpServer.new { |call| proxy(call) }
    @daemon = Daemon.new("http://127.0.0.1:#{start_puma}/api/v1/internal/lead-scoring/notifications")
    daemon.command(*%w[create-ai-profile --provider openai-compatible --model any --activate --url], provider.url)
    ENV.update('LEADSCORE_URL' => @proxy.url, 'LEADSCORE_APP_ID' => daemon.app_id,
               'LEADSCORE_APP_KEY' => daemon.app_key, 'LEADSCORE_SIGNING_SECRET' => Daemon::SIGNING_SECRET)
  end

  # The block gets a callable that forwards the next POST of a run, and returns the reply to give.
  def on_next_post(&handler) = @post_handlers << handler

  def mend = @receiver_down = @provider_hangs = false

  def posts(request_id) = @proxy.calls.select { _1.headers['idempotency-key'] == request_id }

  def posts_of(request_id) = posts(request_id).size

  def erasures_of(lead_id) = @answered.count { _1.path.end_with?('erasures') && _1.body.include?(%("#{lead_id}"})) }

  def stop
    daemon.remove
    @puma.stop(true)
  end

  private

  def start_puma
    @puma = Puma::Server.new(->(env) { @receiver_down ? [502, {}, []] : Rails.application.call(env) })
    @puma.add_tcp_listener('127.0.0.1', 0).addr[1].tap { @puma.run }
  end

  def proxy(call)
    handler = @post_handlers.shift if call.headers.key?('idempotency-key')
    handler ? handler.call(-> { forward(call) }) : forward(call)
  end

  def forward(call)
    url = URI(daemon.url)
    body = call.body if call.verb == 'POST'
    reply = Net::HTTP.start(url.host, url.port) { _1.send_request(call.verb, call.path, body, call.headers) }
    @answered << call
    [reply.code.to_i, reply.body]
  rescue SystemCallError, EOFError
    [502]
  end
end
