# frozen_string_literal: true

module LeadScoring
  # Finds the time before which an erasure takes runs. It goes by the runs' own times where it can, since leadscore's
  # clock is not ours. A run is to be kept if we still hold its request, and to be erased otherwise.
  class Cutoff
    MICROSECOND = Rational(1, 1_000_000)

    def initialize(erasure, client)
      @erasure = erasure
      runs = client.runs(**erasure.identity, order: :newest, limit: 1000)
      # The requests are read after the runs, so that no new request's run is taken for an old one.
      listed = runs.first(1)
      listed = runs.to_a if requests.exists?
      ours = requests.pluck(:request_id).to_set
      @kept, @doomed = listed.partition { ours.include?(_1['request_id']) }
    end

    def time
      before_kept = [@erasure.created_at, *@kept.map { created_at(_1) }].min
      [before_kept, *@doomed.map { created_at(_1) + MICROSECOND }].max
    end

    # Returns the requests that lose a run which should stay, because a run to be erased came after it.
    # Their leads need scoring again.
    def casualties
      cutoff = time
      requests.where(request_id: @kept.select { created_at(_1) < cutoff }.pluck('request_id'))
    end

    private

    def requests = Request.where(@erasure.identity)

    def created_at(run) = Time.iso8601(run['created_at'])
  end
end
