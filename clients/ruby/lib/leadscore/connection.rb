# frozen_string_literal: true

module Leadscore
  # Makes single HTTP calls to one server, and keeps its connections open between them. It is safe across threads.
  class Connection
    NETWORK_ERRORS = [IOError, SystemCallError, SocketError, OpenSSL::SSL::SSLError, Net::HTTPBadResponse,
                      Net::ProtocolError].freeze
    HEADERS = { 'Content-Type' => 'application/json', 'Accept-Encoding' => 'identity',
                'User-Agent' => "leadscore-ruby/#{VERSION}" }.freeze

    def initialize(url, timeout)
      @url = URI(url)
      raise ArgumentError, 'url must start with http:// or https://' unless @url.is_a?(URI::HTTP) && @url.hostname

      @options = { use_ssl: @url.scheme == 'https', open_timeout: timeout, read_timeout: timeout,
                   write_timeout: timeout, max_retries: 0 }
      # By process id, because a forked worker must not use its parent's sockets.
      @idle = Hash.new { |pools, pid| pools[pid] = [] }
      @lock = Mutex.new
    end

    # Returns the reply's JSON, or the page that the headers ask for, or nil for a 204.
    # @raise [ApiError, ConnectionError]
    def call(method, path, headers, body)
      response = with_http { _1.send_request(method, @url.path.chomp('/') + path, body, HEADERS.merge(headers)) }
      raise ApiError.from(response) unless response.is_a?(Net::HTTPSuccess)

      read(response, headers['Accept'])
    rescue JSON::ParserError
      raise ConnectionError, 'the reply was cut short, or is not JSON', cause: nil
    rescue Timeout::Error => e
      raise TimeoutError, "no reply from #{@url.host} in time (#{e.class})"
    rescue *NETWORK_ERRORS => e
      raise ConnectionError, "no reply from #{@url.host}: #{e.message}"
    end

    private

    def read(response, accepted)
      return if response.is_a?(Net::HTTPNoContent)

      accepted == 'text/html' ? response.body.force_encoding(Encoding::UTF_8) : JSON.parse(response.body.to_s)
    end

    # Net::HTTP closes a connection that fails, and it does not return to the pool.
    def with_http
      http = @lock.synchronize { @idle[Process.pid].pop } || Net::HTTP.start(@url.hostname, @url.port, **@options)
      yield(http).tap { @lock.synchronize { @idle[Process.pid].push(http) } }
    end
  end
end
