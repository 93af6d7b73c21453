# frozen_string_literal: true

module LeadScoring
  # Asks leadscore to erase its copies.
  class ErasureJob < BaseJob
    def perform(id) = Erasure.find_by(id: id)&.perform
  end
end
