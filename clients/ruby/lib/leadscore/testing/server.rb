# frozen_string_literal: true

module Leadscore
  module Testing
    # Answers a {Fake}'s calls from memory, in the place of a {Connection}. Every run ends as soon as it is made.
    class Server
      FILTERS = %w[account_id subject_ref request_id status].freeze

      attr_reader :requests, :erasures, :runs, :scores, :studies
      attr_accessor :error

      def initialize(score)
        @scores = Hash.new([score, {}])
        @requests = []
        @erasures = []
        @runs = []
        @studies = StudyDesk.new
        @lock = Mutex.new
      end

      def call(method, path, _headers, body)
        raise error if error

        url = URI(path.delete_prefix(Client::API))
        reply = @lock.synchronize { answer([method, *url.path.split('/').drop(1)], url.query.to_s, body) }
        JSON.parse(JSON.generate(reply))
      end

      private

      def answer(route, query, body)
        case route
        in ['POST', 'runs'] then create(Request.new(body))
        in ['POST', 'erasures'] then erase(JSON.parse(body))
        in ['POST', 'preview'] then explain(result(JSON.parse(body)))
        in ['GET', 'runs'] then list(URI.decode_www_form(query).to_h)
        in ['GET', 'runs', id] then find(id)
        in ['GET', 'runs', id, 'explanation'] then explain(find(id)['result']).merge('run_id' => id)
        in [method, 'studies', *path] then studies.answer(method, path, body)
        in ['GET', 'healthz' | 'readyz'] then {}
        else raise ApiError.new(501, { 'detail' => "The fake does not answer #{route.join(' /')}." })
        end
      end

      def create(request)
        ids = request.to_h.slice('account_id', 'subject_ref', 'request_id')
        matching(ids).first || begin
          now = Times.format(Time.now)
          requests << request
          runs.push('run_id' => SecureRandom.uuid, 'app_id' => APP_ID, **ids, 'status' => 'completed', 'error' => nil,
                    'created_at' => now, 'finished_at' => now, 'result' => result(JSON.parse(request.body))).last
        end
      end

      def result(body)
        score, fields = scores[body.dig('snapshot', 'lead_profile', 'ems_lead_id')]
        wants_ai = body.dig('scoring_config', 'ai_weight').to_f.positive?
        degraded = wants_ai && fields['degraded'] == true
        mode = { [true, true] => 'rules_only_fallback', [true, false] => 'hybrid' }[[wants_ai, degraded]]
        { 'scoring_mode' => mode || 'rules_only', 'final_score' => score, 'rule_score' => score,
          'ai_score' => (score if mode == 'hybrid'), 'ai_error_code' => ('ai_unavailable' if degraded),
          'breakdown' => [], 'groups' => [], 'evidence' => [], 'reasoning' => nil, 'refresh_at' => nil,
          **fields, 'degraded' => degraded }
      end

      def explain(result) = result.merge('breakdown' => [], 'summary' => result.fetch('summary', []))

      def find(id)
        runs.find { _1['run_id'] == id } or raise NotFound.new(404, { 'error_code' => 'run_not_found' })
      end

      def matching(query) = runs.select { _1 >= query.slice(*FILTERS) }

      def list(query)
        found = matching(query)
        { 'runs' => query['order'] == 'newest' ? found.reverse : found, 'next_cursor' => nil }
      end

      def erase(scope)
        erasures << scope.except('before')
        erased = matching(scope).select { scope['before'].nil? || _1['created_at'] < scope['before'] }
        @runs -= erased
        { 'runs_erased' => erased.size, 'more' => false }
      end
    end
  end
end
