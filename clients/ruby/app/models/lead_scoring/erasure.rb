# frozen_string_literal: true

module LeadScoring
  # An erasure that is not finished yet. The app needs leadscore's `erasure` permission.
  #
  # It covers the requests up to `last_request_id`, so a lead who writes again afterwards is scored as a new one. It
  # names an account, a subject, or a destroyed lead, which its job turns into the subjects that the lead was sent as.
  class Erasure < Record
    # A request that was on its way during the erasure can be stored after it. By this time it has arrived or is lost.
    IN_FLIGHT_TIME = 5.minutes

    include Queued

    before_create { self.repeat_until ||= Time.current }
    after_commit :forget_at_once, on: :create, unless: :lead_type

    class << self
      def erase_subject(account_id:, subject_ref:)
        start(account_id: Leadscore::Values.id(account_id, 'account_id'),
              subject_ref: Leadscore::Values.id(subject_ref, 'subject_ref'))
      end

      def erase_account(account_id:) = start(account_id: Leadscore::Values.id(account_id, 'account_id'))

      def erase_lead(lead_key) = start(lead_key)

      # Erases, in leadscore, the subject's runs whose requests we have deleted.
      def erase_runs(**attributes) = create!(attributes)

      # Returns the erasures that the application asked for, of this subject or its whole account.
      def of_subject(identity)
        where(account_id: identity[:account_id], subject_ref: [nil, identity[:subject_ref]])
          .where.not(last_request_id: nil)
      end

      def covering(request, tracker)
        identities = [request.identity, tracker.identity].select { _1.key?(:account_id) }.uniq
        identities.map { of_subject(_1) }.reduce(where(tracker.lead_key), :or).to_a
      end

      private

      def start(scope) = create!(**scope, last_request_id: Request.uncached { Request.maximum(:id) } || 0)
    end

    def job_class = ErasureJob

    def priority = 'normal'

    def perform(client)
      return Tracker.hold(lead_key) { forget(_1) } if lead_type

      undecided = undecided?
      forget_all
      erase_runs(client) unless reload.confirmed
      confirmed && !undecided ? delete : expect_job_at(Time.current)
    end

    # Deletes our own copies for one lead. Call it under that lead's lock.
    def forget(tracker)
      requests = tracker.requests.where(id: ..last_request_id).select { covers?(_1.account_id ? _1 : tracker) }
      lead_type ? hand_over([tracker, *requests], all_landed_at(requests)) : repeat(all_landed_at(requests))
      requests.each(&:erase)
      tracker.forget if covers?(tracker)
      tracker.delete unless tracker.account_id || tracker.requests.exists?
    end

    private

    # An earlier request or study that has not read its leads yet may turn out to be covered, so the erasure waits.
    def undecided?
      last_request_id && (Request.unresolved.exists?(id: ..last_request_id, captured_at: nil) ||
        Study.uploading.exists?(created_at: ..created_at))
    end

    def covers?(record) = lead_type.present? || record.identity >= identity

    def all_landed_at(requests) = requests.any? { in_flight?(_1) } ? IN_FLIGHT_TIME.from_now : Time.current

    def in_flight?(request)
      request.captured_at && !request.run_id && (request.open? || request.updated_at > IN_FLIGHT_TIME.ago)
    end

    def repeat(time)
      Erasure.where(id: id, repeat_until: ...time).update_all(repeat_until: time) if time.future?
    end

    def hand_over(records, repeat_until)
      records.map(&:identity).uniq.select { _1.size == 2 }.each { Erasure.erase_runs(**_1, repeat_until: repeat_until) }
      delete
    end

    # The job does this again, so a failure here need not reach the caller, whose transaction is committed.
    def forget_at_once
      Record.uncached { forget_all }
    rescue StandardError => e
      LeadScoring.report("erasure #{id} is left to its job", e)
    end

    def forget_all
      return unless last_request_id

      leads = [Tracker, Request].flat_map { _1.where(identity).distinct.pluck(:lead_type, :lead_id) }.uniq
      leads.each { |type, id| Tracker.hold(lead_type: type, lead_id: id) { forget(_1) } }
    end

    def erase_runs(client)
      last_time = repeat_until <= Time.current
      subject_ref || Request.exists?(identity) ? erase_earlier_runs(client) : erase_whole_account(client)
      update_columns(confirmed: true) if last_time
    end

    def erase_earlier_runs(client)
      cutoff = Cutoff.new(self, client)
      score_again(cutoff.casualties)
      client.public_send(subject_ref ? :erase_subject : :erase_account, **identity, before: cutoff.time)
    end

    # Only an erasure without a time takes the account's usage totals. It takes a run that starts meanwhile too.
    def erase_whole_account(client)
      client.erase_account(**identity)
      score_again(Request.where(identity))
    end

    def score_again(requests) = requests.map(&:lead_key).uniq.each { Request.create!(**_1, priority: 'normal') }
  end
end
