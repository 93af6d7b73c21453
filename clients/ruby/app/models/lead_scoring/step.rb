# frozen_string_literal: true

module LeadScoring
  # The base of the steps that an open request goes through.
  class Step
    def initialize(request, client)
      @request = request
      @client = client
    end

    private

    attr_reader :request, :client, :tracker

    # Yields under the lead's lock, if the request is still open and no erasure covers it. Returns the block's value.
    def locked
      Tracker.hold(request.lead_key) do |tracker|
        @tracker = tracker
        next unless still_open?

        erasures = Erasure.covering(request, tracker).each { _1.forget(tracker) }
        yield if erasures.empty? || still_open?
      end
    end

    # Like {#locked}, and yields the lead. It ends the request if the lead is gone or no longer to be scored.
    def with_lead(lock: false)
      in_leads_context do
        locked do
          lead = request.lead(lock: lock)
          next yield(lead) if lead&.lead_scoring_enabled?

          Erasure.erase_lead(request.lead_key) unless lead
          request.resolve('discarded')
          nil
        end
      end
    end

    # The context goes around the transaction, so that the application's commit callbacks run in it too.
    def in_leads_context
      lead = request.lead or return yield
      value = nil
      lead.around_lead_scoring { value = yield }
      value
    end

    def still_open?
      request.reload.open?
    rescue ActiveRecord::RecordNotFound
      false
    end
  end
end
