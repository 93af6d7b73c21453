# frozen_string_literal: true

require 'socket'

# A server on loopback. Its block returns `[status, json, headers]`, or a String of raw bytes to send before hanging up.
class HttpServer
  Call = Struct.new(:verb, :path, :headers, :body)

  attr_reader :calls

  def initialize(&handler)
    @handler = handler
    @calls = []
    @listener = TCPServer.new('127.0.0.1', 0)
    @thread = Thread.new { loop { Thread.new(@listener.accept) { serve(_1) } } }
  end

  def url = "http://127.0.0.1:#{@listener.addr[1]}"

  def stop
    @thread.kill.join
    @listener.close
  end

  private

  def serve(socket)
    while (call = read(socket))
      @calls << call
      reply = @handler.call(call)
      break socket.write(reply) if reply.is_a?(String)

      socket.write(encode(*reply))
    end
  rescue Errno::EPIPE, Errno::ECONNRESET
    nil # The client gave up.
  ensure
    socket.close
  end

  def read(socket)
    first, *lines = socket.gets("\r\n\r\n")&.lines(chomp: true)
    return unless first

    headers = lines.reject(&:empty?).to_h { _1.split(': ', 2) }.transform_keys(&:downcase)
    Call.new(*first.split.first(2), headers, socket.read(headers['content-length'].to_i))
  end

  def encode(status, json = {}, headers = {})
    body = json.is_a?(String) ? json.b : JSON.generate(json).b
    type = status < 400 ? 'application/json' : 'application/problem+json'
    headers = { 'Content-Type' => type, 'Content-Length' => body.bytesize }.merge(headers)
    "HTTP/1.1 #{status} X\r\n#{headers.map { |name, value| "#{name}: #{value}\r\n" }.join}\r\n#{body}"
  end
end
