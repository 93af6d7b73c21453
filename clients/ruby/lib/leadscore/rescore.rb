# frozen_string_literal: true

module Leadscore
  # Submits requests at bulk priority, and collects their results from the listing, many to a call.
  class Rescore
    # How one request ended. It has the finished `run`, or the `error` that refused or lost it.
    Outcome = Struct.new(:request, :run, :error)

    # Counts of requests. `total` is nil where the input does not know its size.
    Progress = Struct.new(:total, :submitted, :completed, :failed, :refused) do
      def done = completed + failed + refused
    end

    # These concern one request. Any other error would repeat for all of them, so it stops the rescore.
    REQUEST_ERRORS = [ValidationFailed, PayloadTooLarge, IdempotencyConflict, NotFound].freeze
    FINISHED = %w[completed failed].freeze

    def initialize(client, vkey:, window:, poll_interval:, &on_outcome)
      raise ArgumentError, 'window must be at least 1' if window < 1

      @client = client
      @vkey = Secret.for_header(vkey, 'vkey')
      @window = window
      @poll_interval = poll_interval
      @on_outcome = on_outcome
      # Pairs of a request and its run's summary.
      @unfinished = []
    end

    def call(requests)
      @progress = Progress.new((requests.size if requests.respond_to?(:size)), 0, 0, 0, 0)
      requests.each do |request|
        submit(request)
        collect_until(@window / 2) if @unfinished.size >= @window
      end
      collect_until(0)
      @progress
    end

    private

    def submit(request)
      @progress.submitted += 1
      summary = @client.create_run(request, priority: :bulk, vkey: @vkey&.reveal)
    rescue *REQUEST_ERRORS => e
      report(Outcome.new(request, nil, e))
    else
      # A replayed run may be old, and a listing from its time would be long.
      FINISHED.include?(summary['status']) ? fetch(request, summary) : @unfinished << [request, summary]
    end

    def collect_until(remaining)
      while @unfinished.size > remaining
        @unfinished = @unfinished.group_by { |_, summary| summary['account_id'] }.flat_map { collect(*_1) }
        sleep(@poll_interval) if @unfinished.size > remaining
      end
    end

    # Reports the account's runs that have finished, and returns the others.
    def collect(account_id, pairs)
      listed = list(account_id, *pairs.map { |_, summary| summary['created_at'] }.minmax)
      pairs.reject do |request, summary|
        run = listed[summary['run_id']]
        next false if run && !run['finished_at']

        # A run that is not listed has been erased, and fetching it reports that.
        run ? report(Outcome.new(request, run)) : fetch(request, summary)
        true
      end
    end

    def list(account_id, first_created_at, last_created_at)
      after = Time.iso8601(first_created_at) - Rational(1, 1_000_000)
      @client.runs(account_id: account_id, created_after: after, include: :result, limit: [@window, 1000].min)
             .take_while { _1['created_at'] <= last_created_at }.to_h { [_1['run_id'], _1] }
    end

    def fetch(request, summary)
      run = @client.run(summary['run_id'])
    rescue NotFound => e
      report(Outcome.new(request, nil, e))
    else
      report(Outcome.new(request, run))
    end

    def report(outcome)
      @progress[outcome.run ? outcome.run['status'] : :refused] += 1
      @on_outcome&.call(outcome, @progress.dup)
    end
  end
end
