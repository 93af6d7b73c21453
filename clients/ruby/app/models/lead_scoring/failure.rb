# frozen_string_literal: true

module LeadScoring
  # Ends a request that cannot go on, and says why. No other request is touched, and the lead is tried again later.
  class Failure < Step
    def call(error)
      return discard(error.error_code) if error.is_a?(Leadscore::NotFound)

      # The step that failed may have learned this, in a transaction that has been rolled back.
      identity = request.identity
      locked { fail_with(error, identity) }
      LeadScoring.report("request #{request.request_id} for #{request.lead_type} #{request.lead_id} failed", error)
    end

    private

    def fail_with(error, identity)
      [request, tracker].each { _1.update!(identity) }
      tracker.back_off(:failed) if request.sequence.nil? || tracker.latest?(request)
      request.resolve('failed', code_of(error), error: error)
    end

    # The run was erased or has expired, so the lead is not sent again until it changes.
    def discard(error_code) = locked { request.resolve('discarded', error_code) }

    def code_of(error)
      case error
      when Leadscore::ApiError then error.error_code || 'payload_too_large'
      when Leadscore::InvalidValue then 'invalid_value'
      when ActiveRecord::RecordInvalid, ActiveRecord::RecordNotSaved then 'record_invalid'
      else 'application_error'
      end
    end
  end
end
