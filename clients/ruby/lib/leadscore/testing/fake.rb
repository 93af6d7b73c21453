# frozen_string_literal: true

module Leadscore
  module Testing
    # A {Client} that records what it is sent and gives set scores. It evaluates no rule and checks no request.
    class Fake < Client
      def initialize(score: 50)
        super(url: 'http://leadscore.invalid', app_key: 'fake', retries: RetryPolicy::NEVER)
        @connection = Server.new(score)
      end

      # Sets what one lead scores from now on. The fields, such as `degraded: true`, go into its result.
      def score(subject_ref, score, **fields)
        @connection.scores[subject_ref.to_s] = [score, Values.convert(fields)]
      end

      # Makes every call raise this error, until it is set to nil.
      def error=(error)
        @connection.error = error
      end

      # Returns each {Request} that started a run, oldest first.
      def requests = @connection.requests.dup

      # Returns the `account_id` and `subject_ref` of each erasure.
      def erasures = @connection.erasures.uniq

      # Returns the leads that studies were sent.
      def study_leads = @connection.studies.leads.dup

      # Sets the `result` of studies from now on.
      def study_result=(result)
        @connection.studies.result = Values.convert(result)
      end

      # Returns the signed notification of a request's run.
      def webhook(request = requests.last, **options)
        run = runs(request_id: request.request_id).first or raise ArgumentError, 'the request has no run'
        event = run.slice('app_id', 'account_id', 'request_id', 'run_id', 'status')
        Webhook.new({ 'event_id' => run['run_id'], **event, 'occurred_at' => run['finished_at'] }, **options)
      end
    end
  end
end
