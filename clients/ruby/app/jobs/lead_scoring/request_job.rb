# frozen_string_literal: true

module LeadScoring
  # Takes a request as far as it can go now: to its turn, to leadscore, and to the lead.
  class RequestJob < BaseJob
    REFUSALS = [Leadscore::InvalidValue, Leadscore::ValidationFailed, Leadscore::PayloadTooLarge,
                Leadscore::IdempotencyConflict].freeze

    def perform(id, waited = nil)
      request = Request.unresolved.find_by(id: id) or return
      advance(request, waited)
    rescue StandardError, NotImplementedError => e
      raise unless request
      return retry_later(request, e) if BaseJob.transient?(e)

      requests_own?(e) ? Failure.new(request, client).call(e) : stall(request, e)
    end

    private

    def advance(request, waited)
      Debounce.new(request, client).call(waited: waited.present?) unless request.sequence
      run_id = request.run_id || (submit(request) if request.sequence)
      Collection.new(request, client).call(run_id) if run_id && request.open?
    end

    # Returns the run's id if it has ended already, as a replayed run may have. Its webhook may have been missed.
    def submit(request)
      run = Submission.new(request, client).call
      run['run_id'] if run && run['status'].in?(%w[completed failed])
    end

    def requests_own?(error)
      return error.error_code == 'run_not_found' if error.is_a?(Leadscore::NotFound)

      !error.is_a?(Leadscore::Error) || REFUSALS.any? { error.is_a?(_1) }
    end
  end
end
