# frozen_string_literal: true

module LeadScoring
  # Builds a request's body, commits it, and sends it. A later try sends the same bytes, unless they are out of date.
  class Submission < Step
    # Returns the run's summary, or nil if nothing was sent.
    def call
      confirm_last_run if request.automatic
      sendable = with_lead { prepare(_1) }
      # An erasure finds a lead by its identity, which may have been committed only now.
      post if sendable && locked { request.body }
    end

    private

    def prepare(lead)
      return supersede if overtaken?

      @vkey = Leadscore::Secret.new(lead.lead_scoring_vkey)
      request.captured_at ? check(lead) : build(lead)
    end

    # A body that has waited is not worth paying for once the lead has changed again.
    def overtaken?
      return true unless tracker.latest?(request)

      request.captured_at && request.siblings.waiting.exists?(priority: ['normal', request.priority])
    end

    def supersede
      request.resolve('superseded') unless request.run_id
      false
    end

    def build(lead)
      draft = Draft.new(lead)
      request.assign_attributes(draft.identity)
      request.assign_attributes(captured_at: draft.captured_at, lead_wrote_at: draft.lead_wrote_at,
                                ai_weight: draft.ai_weight)
      ask_ai = tracker.ai_owed || lead.lead_scoring_refresh_with_ai?
      request.update!(body: draft.body_for(request_id: request.request_id, ask_ai: ask_ai,
                                           refusals: Refusals.lapsed(tracker, request)))
      tracker.update!(request.identity)
    end

    # A message that was deleted, edited or made private while the body waited must not be sent.
    def check(lead)
      return false if request.run_id
      return true if request.body && Draft.new(lead, captured_at: request.captured_at).covers?(request.body)

      request.replace('superseded')
      false
    end

    def post
      run = client.create_run(Leadscore::Request.new(request.body), priority: request.priority, vkey: @vkey.reveal)
      return run if request.bind(run['run_id'])

      # The lead was erased while this request was on its way, so leadscore has it again.
      Erasure.erase_runs(**request.identity) unless Request.exists?(request.id)
      nil
    end

    # An operator can erase a lead in leadscore alone, and no refresh of ours may then store it anew. So the last run
    # since the application asked for a score must still be there.
    # @raise [Leadscore::NotFound]
    def confirm_last_run
      asked = request.siblings.where(automatic: false).maximum(:sequence) || 0
      last = request.siblings.where(sequence: asked..).where.not(run_id: nil).order(:sequence).last
      client.run(last.run_id) if last && last.expires_at > 1.hour.from_now
    end
  end
end
