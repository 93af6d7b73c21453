# frozen_string_literal: true

module LeadScoring
  # One request for a score. It is committed before it is sent, and its id orders the results of a lead.
  #
  # It is `open` until it ends as `written`, `superseded` by a newer score, `failed` or `discarded`.
  class Request < ApplicationRecord
    MAX_ATTEMPTS = 3

    belongs_to :lead, polymorphic: true, optional: true
    scope :unresolved, -> { where(state: 'open') }
    after_create_commit :enqueue
    self.filter_attributes += [:body]

    def self.create_for!(lead, **attributes)
      built = Leadscore::Request.build(**lead.lead_scoring_input)
      # At the debug level, the SQL log would show the customer's messages.
      logger.silence(Logger::INFO) do
        create!(lead: lead, request_id: built.request_id, account_id: built.account_id,
                subject_ref: built.subject_ref, body: built.body, **attributes)
      end
    end

    # Bulk jobs wait behind others. If your job backend has no priorities, give them a queue of their own here.
    def enqueue = RequestJob.set(priority: priority == 'bulk' ? 10 : nil).perform_later(id)

    # Ties the run to this request, in one statement because the 202 and the webhook race to do it.
    # Returns false if the request has another run, or has been erased.
    def bind(run_id)
      self.class.where(id: id, run_id: [nil, run_id]).update_all(run_id: run_id) == 1
    end

    # Returns true if the run, as leadscore reports it, is the one that this request started.
    def owns?(run)
      run.values_at('app_id', 'account_id', 'subject_ref', 'request_id') ==
        [LeadScoring.app_id, account_id, subject_ref, request_id]
    end

    # Acts on a finished run. The lead's row lock makes this happen once, however many jobs try.
    def finish(run)
      transaction do
        lead&.lock!
        next unless lock!.state == 'open'
        next resolve('discarded') unless lead&.lead_scoring_enabled?

        run['result'] ? write(run['result']) : fail_with(run['error'])
      end
    end

    # The body holds the customer's messages, and is kept only while it may have to be sent.
    def resolve(state, error_code = nil)
      self.class.unresolved.where(id: id)
          .update_all(state: state, error_code: error_code, body: nil, updated_at: Time.current)
    end

    private

    def write(result)
      return resolve('superseded') if newer.exists?(state: 'written')

      lead.write_lead_score(result)
      resolve('written')
    end

    # leadscore never scores a run twice, so another try needs a new request.
    def fail_with(error)
      resolve('failed', error['error_code'])
      return unless error['retryable'] && attempt < MAX_ATTEMPTS && !newer.exists?

      lead.score_later(priority: priority, attempt: attempt + 1)
    end

    def newer = self.class.where(account_id: account_id, subject_ref: subject_ref, id: (id + 1)..)
  end
end
