# frozen_string_literal: true

module LeadScoring
  # Does all that the passing of time calls for. Schedule it to run every few minutes.
  class CatchUpJob < BaseJob
    BATCH = 1000

    # @param idle_seconds [Numeric] how late a job may be before we look for it
    def perform(idle_seconds = 60)
      Request::PRIORITIES.each { SweepJob.request(_1, Time.current - idle_seconds) }
      erase_deleted_leads
      Tracker.where(due_at: ..Time.current).find_each { Tracker.hold(_1.lead_key, &:start_due_request) }
      expire(Time.current - LeadScoring.settings.retention)
    end

    private

    # `delete_all` and a database's cascade run no callback, so each round looks for a batch of the leads.
    def erase_deleted_leads
      trackers = Tracker.order(:checked_at).limit(BATCH).to_a
      Tracker.where(id: trackers.map(&:id)).update_all(checked_at: Time.current)
      trackers.group_by(&:lead_type).each do |type, group|
        missing(type, group.map(&:lead_id)).each do |id|
          Erasure.erase_lead(lead_type: type, lead_id: id) unless Erasure.exists?(lead_type: type, lead_id: id)
        end
      end
    end

    # A model that has been renamed proves nothing about its rows.
    def missing(type, ids)
      model = type.safe_constantize or return []
      ids - model.unscoped.where(model.primary_key => ids).ids.map(&:to_s)
    end

    # Rows are deleted by id, because a scan on MySQL would lock the gaps that new requests go into.
    def expire(cutoff)
      Request.unresolved.where(created_at: ..cutoff).where.not(captured_at: nil).find_each { give_up(_1) }
      expired = Request.where(state: %w[written superseded failed discarded], updated_at: ..cutoff)
      until (ids = expired.limit(BATCH).ids).empty?
        Request.where(id: ids).delete_all
      end
    end

    def give_up(request)
      Tracker.hold(request.lead_key) do |tracker|
        tracker.back_off(:failed) if tracker.latest?(request)
        Request.unresolved.find_by(id: request.id)&.resolve('failed', 'expired')
      end
    end
  end
end
