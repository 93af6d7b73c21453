# frozen_string_literal: true

module LeadScoring
  # An erasure that leadscore has yet to confirm. The app needs leadscore's `erasure` permission.
  class Erasure < ApplicationRecord
    # A request that was on its way during the erasure can be stored after it. By this time it has arrived or is lost.
    IN_FLIGHT_TIME = 5.minutes

    after_create_commit { ErasureJob.perform_later(id) }

    class << self
      def erase_subject(account_id:, subject_ref:)
        start(account_id: Leadscore::Values.id(account_id, 'account_id'),
              subject_ref: Leadscore::Values.id(subject_ref, 'subject_ref'))
      end

      def erase_account(account_id:) = start(account_id: Leadscore::Values.id(account_id, 'account_id'))

      private

      # Our own copies go first. Otherwise catching up would send them again, and leadscore would store them anew.
      def start(scope)
        transaction do
          in_flight = Request.where(scope).unresolved.delete_all.positive?
          Request.where(scope).delete_all
          create!(**scope, repeat_until: in_flight ? IN_FLIGHT_TIME.from_now : Time.current)
        end
      end
    end

    def perform
      last_time = repeat_until <= Time.current
      if subject_ref
        LeadScoring.client.erase_subject(account_id: account_id, subject_ref: subject_ref)
      else
        LeadScoring.client.erase_account(account_id: account_id)
      end
      delete if last_time
    end
  end
end
