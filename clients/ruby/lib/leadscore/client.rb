# frozen_string_literal: true

module Leadscore
  # Calls leadscore's HTTP API. Replies are parsed JSON with string keys, and failures raise an {Error}.
  # Every route is safe to repeat, so every call is retried. One client can serve all threads.
  class Client
    include Studies

    API = '/v1/lead-scoring'

    # @param prepared_key [String, nil] the key from `rotate-app-key --prepare`, which is tried after a 401
    # @param timeout [Numeric] seconds for each of connecting, sending and reading
    def initialize(url:, app_key:, prepared_key: nil, timeout: 10, retries: RetryPolicy.new)
      @connection = Connection.new(url, timeout.to_f)
      @keys = AppKeys.new(app_key, prepared_key)
      @retries = retries
      @headers = {}
    end

    # Returns a client with the same connections and keys, and another retry policy or tracing headers.
    def with(retries: @retries, x_request_id: nil, traceparent: nil)
      headers = { 'X-Request-Id' => x_request_id, 'traceparent' => traceparent }.compact.transform_values(&:to_s)
      dup.tap { _1.configure(retries, @headers.merge(headers)) }
    end

    # Starts a run and returns its summary. A request that was accepted before returns that same run.
    def create_run(request, priority: :normal, vkey: nil)
      headers = { 'Idempotency-Key' => request.request_id.to_s, 'Leadscore-Priority' => priority.to_s,
                  'X-Tenant-VKey' => Secret.for_header(vkey, 'vkey')&.reveal }
      call('POST', "#{API}/runs", request.body, headers.compact)
    end

    def run(run_id) = call('GET', run_path(run_id))

    # Returns why a run has its score and, `against` `:previous` or another run's id, why that changed.
    def explanation(run_id, language: nil, against: nil)
      call('GET', with_query("#{run_path(run_id)}/explanation", language: language, against: against))
    end

    # Returns what the rules make of the request's lead. The server stores nothing.
    def preview(request, language: nil)
      call('POST', with_query("#{API}/preview", language: language), request.preview_body)
    end

    # Returns a lazy enumerator of runs, which fetches a page when it needs one. It takes the route's parameters.
    def runs(**parameters) = paginate('runs', parameters)

    # Returns a lazy enumerator of usage totals, like {#runs}.
    def usage(**parameters) = paginate('usage', parameters)

    # Erases all of a lead's runs, and returns their number. Delete your own stored requests for the lead first:
    # sending one of them again would store it anew.
    #
    # @param before [Time, nil] only the runs that leadscore created before this time are erased
    def erase_subject(account_id:, subject_ref:, before: nil)
      erase(before, account_id: Values.id(account_id, 'account_id'), subject_ref: Values.id(subject_ref, 'subject_ref'))
    end

    # Erases all of an account's runs. It is a method of its own so that a nil `subject_ref` can never mean this.
    def erase_account(account_id:, before: nil) = erase(before, account_id: Values.id(account_id, 'account_id'))

    # Scores many leads at bulk priority, and returns the final {Rescore::Progress}.
    #
    # @param requests [Enumerable<Request>] may be lazy
    # @param window [Integer] the most runs that are unfinished at a time
    # @yieldparam outcome [Rescore::Outcome] once for each request, as it ends
    # @yieldparam progress [Rescore::Progress]
    def rescore(requests, vkey: nil, window: 500, poll_interval: 1, retries: RetryPolicy::BULK, &on_outcome)
      Rescore.new(with(retries: retries), vkey: vkey, window: window, poll_interval: poll_interval, &on_outcome)
             .call(requests)
    end

    def healthy? = probe('/healthz')

    def ready? = probe('/readyz')

    def openapi = call('GET', '/openapi.json')

    protected

    def configure(retries, headers)
      @retries = retries
      @headers = headers
    end

    private

    def call(method, path, body = nil, headers = {})
      @retries.run do
        @keys.try_each do |key|
          @connection.call(method, path, @headers.merge(headers, 'Authorization' => "Bearer #{key.reveal}"), body)
        end
      end
    end

    def with_query(path, **query) = [path, URI.encode_www_form(query.compact)].reject(&:empty?).join('?')

    def run_path(run_id) = "#{API}/runs/#{URI.encode_www_form_component(Values.id(run_id, 'run_id'))}"

    def paginate(name, parameters)
      query = parameters.to_h { |key, value| [key, query_value(key, value)] }
      Enumerator.new do |items|
        cursor = query[:cursor]
        loop do
          page = call('GET', "#{API}/#{name}?#{URI.encode_www_form(query.merge(cursor: cursor).compact)}")
          page.fetch(name).each { items << _1 }
          break unless (cursor = page['next_cursor'])
        end
      end.lazy
    end

    # A nil is refused, since dropping an `account_id` filter would list the runs of every tenant.
    def query_value(name, value)
      value.is_a?(Time) || value.is_a?(DateTime) ? Times.format(value) : Values.id(value, name.to_s)
    end

    def erase(before, **scope)
      scope[:before] = Times.format(Times.parse(before, 'before')) if before
      erased = 0
      loop do
        reply = call('POST', "#{API}/erasures", JSON.generate(scope))
        erased += reply.fetch('runs_erased')
        return erased unless reply.fetch('more')
      end
    end

    def probe(path)
      @connection.call('GET', path, @headers, nil)
      true
    rescue Unavailable, ConnectionError
      false
    end
  end
end
