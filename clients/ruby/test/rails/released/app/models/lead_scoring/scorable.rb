# frozen_string_literal: true

module LeadScoring
  # Include this in the model of a lead, and define `lead_scoring_input` and `write_lead_score` there.
  module Scorable
    extend ActiveSupport::Concern

    class_methods do
      # Scores the leads of a relation again, at bulk priority: `account.leads.rescore_later`.
      def rescore_later = find_each { _1.score_later(priority: :bulk) }
    end

    # Commits a request with the lead as it is now. A job sends it after the commit.
    def score_later(priority: :normal, attempt: 1)
      transaction do
        # Under the lead's row lock, a request with a higher id always has the newer snapshot.
        lead = self.class.unscoped.lock.find(id)
        Request.create_for!(lead, priority: priority, attempt: attempt) if lead.lead_scoring_enabled?
      end
    end

    # Returns the arguments of `Leadscore::Request.build`.
    def lead_scoring_input = raise(NotImplementedError, "define #{self.class}#lead_scoring_input")

    # Stores a run's `result`. It is called inside a transaction, and never with an older result after a newer one.
    def write_lead_score(_result) = raise(NotImplementedError, "define #{self.class}#write_lead_score")

    # Is asked again before each send and each write, since a result can arrive days after its request.
    def lead_scoring_enabled? = true

    # Returns the tenant's key for AIHub, if it has one. It is never stored with the request.
    def lead_scoring_vkey = nil
  end
end
