# frozen_string_literal: true

module LeadScoring
  # Picks up what a lost job, reply or webhook has left undone. Schedule it to run every few minutes.
  class CatchUpJob < ApplicationJob
    # As long as leadscore keeps a run, and so can deliver its webhook again.
    RETENTION = 90.days

    def perform(idle_seconds = 60)
      Erasure.ids.each { ErasureJob.perform_later(_1) }
      Request.unresolved.where(updated_at: ..idle_seconds.seconds.ago).in_batches do |requests|
        requests.select(:id, :priority).each(&:enqueue)
        requests.touch_all
      end
      delete_expired
    end

    private

    # A resolved request stays while an older one is open, because it is what marks that one as superseded.
    def delete_expired
      expired = Request.where.not(state: 'open').where(updated_at: ..RETENTION.ago)
      oldest_open = Request.unresolved.minimum(:id)
      (oldest_open ? expired.where(id: ...oldest_open) : expired).in_batches.delete_all
    end
  end
end
