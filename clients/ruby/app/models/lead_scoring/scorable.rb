# frozen_string_literal: true

module LeadScoring
  # Include this in the model of a lead, and define `lead_scoring_input` and `write_lead_score` there.
  module Scorable
    extend ActiveSupport::Concern

    included do
      after_destroy { Erasure.erase_lead(Record.key_of(self)) }
    end

    class_methods do
      # Scores the leads of a relation again, at bulk priority: `account.leads.rescore_later`.
      def rescore_later
        leads = all
        # Without this, the relation's conditions would apply to every query on this model that a lead makes.
        default_scoped.scoping { leads.find_each { Request.rescore(_1) } }
      end

      # Learns rules from one account's leads. Define `lead_scoring_outcome`, and the class method `write_lead_study`.
      def study_later(judge_after: 24.hours, language: nil)
        leads = all
        default_scoped.scoping { Study.of(leads, judge_after: judge_after, language: language) }
      end
    end

    # Notes that the lead has changed, with one insert. After the commit, a job reads the lead and sends it.
    def score_later(priority: :normal) = Request.note_change(self, priority: priority)

    # Returns why the lead has its score, or nil if it has none. With `against: :previous`, also why that changed.
    def score_explanation(language: nil, against: nil)
      Explanation.new(self, language: language, against: against).to_h
    end

    # Returns the arguments of `Leadscore::Request.build`.
    def lead_scoring_input = raise(NotImplementedError, "define #{self.class}#lead_scoring_input")

    # Stores a run's `result`. It is called inside a transaction, and never with an older result after a newer one.
    def write_lead_score(_result) = raise(NotImplementedError, "define #{self.class}#write_lead_score")

    # This is asked again before each send and each write, since a result can arrive days after its request.
    def lead_scoring_enabled? = true

    # Returns the tenant's key for AIHub, if it has one. It is never stored.
    def lead_scoring_vkey = nil

    # Returns true if a refresh, for which only time has passed, should pay for a new AI answer.
    def lead_scoring_refresh_with_ai? = false

    # Jobs call all the methods above inside this one. Override it to set the tenant or the time zone.
    def around_lead_scoring = yield
  end
end
