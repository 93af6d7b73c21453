# frozen_string_literal: true

module LeadScoring
  # Takes a request one step further: sends it if it has no run yet, and otherwise reads its run.
  # It is safe to run at any time and any number of times.
  class RequestJob < BaseJob
    # The request was erased while this job was working on it.
    discard_on ActiveRecord::RecordNotFound

    def perform(id)
      request = Request.unresolved.find_by(id: id) or return
      return request.resolve('discarded') unless request.lead&.lead_scoring_enabled?

      request.run_id ? collect(request, request.run_id) : submit(request)
    end

    private

    def submit(request)
      run = client.create_run(Leadscore::Request.new(request.body), priority: request.priority,
                                                                    vkey: request.lead.lead_scoring_vkey)
      # A replayed run may have ended already, and its webhook may have been missed.
      collect(request, run['run_id']) if request.bind(run['run_id']) && run['status'].in?(%w[completed failed])
    rescue Leadscore::ValidationFailed, Leadscore::PayloadTooLarge, Leadscore::IdempotencyConflict => e
      logger.error("leadscore refused request #{request.request_id}: #{e.message}")
      request.resolve('failed', e.error_code)
    end

    def collect(request, run_id)
      run = client.run(run_id)
      raise "run #{run_id} does not belong to request #{request.request_id}" unless request.owns?(run)

      request.finish(run) if run['finished_at']
    rescue Leadscore::NotFound => e
      raise unless e.error_code == 'run_not_found'

      # The run was erased or has expired, so the request must not be sent again.
      request.resolve('discarded', e.error_code)
    end
  end
end
