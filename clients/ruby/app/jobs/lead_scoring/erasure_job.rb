# frozen_string_literal: true

module LeadScoring
  # Deletes our copies of what an erasure covers, and asks leadscore to erase its own.
  class ErasureJob < BaseJob
    # Another job has finished the erasure.
    discard_on ActiveRecord::RecordNotFound

    def perform(id)
      erasure = Erasure.find_by(id: id) or return
      erasure.perform(client)
    rescue StandardError => e
      raise unless erasure

      BaseJob.transient?(e) ? retry_later(erasure, e) : stall(erasure, e)
    end
  end
end
