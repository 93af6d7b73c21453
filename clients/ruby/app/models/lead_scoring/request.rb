# frozen_string_literal: true

module LeadScoring
  # One request for a score. It is `open` until it ends as `written`, `superseded`, `failed` or `discarded`.
  #
  # An open request first waits, with no `sequence`. It gets one when its turn comes, then a `body`, and then a `run_id`
  # in the body's place. An `automatic` one is the engine's own idea: a refresh, or another try.
  class Request < Record
    include Queued

    PRIORITIES = %w[normal bulk].freeze

    belongs_to :lead, polymorphic: true, optional: true
    attribute :body, SealedText.new
    self.filter_attributes += [:body]

    scope :unresolved, -> { where(state: 'open') }
    scope :waiting, -> { unresolved.where(sequence: nil) }
    scope :failed, -> { where(state: 'failed') }

    before_create { self.request_id ||= SecureRandom.uuid }
    after_commit :announce

    class << self
      # Returns the new request, or nil if the lead is not to be scored.
      def note_change(lead, priority:, **identity)
        raise ArgumentError, 'priority is :normal or :bulk' unless PRIORITIES.include?(priority.to_s)
        return if !lead.persisted? || Collection.writing?(lead) || !enabled?(lead)

        create!(**key_of(lead), **identity, priority: priority)
      end

      # The request names its account from the start, so that an account's unresolved requests show what remains.
      def rescore(lead)
        identity = leave_errors_to_the_job({}) { lead.around_lead_scoring { Draft.new(lead).identity } }
        note_change(lead, priority: :bulk, **identity)
      end

      private

      def enabled?(lead) = leave_errors_to_the_job(true) { lead.lead_scoring_enabled? }

      # The job meets the same error, and fails that one request with it.
      def leave_errors_to_the_job(fallback)
        yield
      rescue StandardError
        fallback
      end
    end

    # A job has no current tenant, so the model's default scope would hide the lead.
    def lead(lock: false) = lead_class.unscoped.lock(lock).find_by(lead_class.primary_key => lead_id)

    def lead_class = self.class.polymorphic_class_for(lead_type)

    def job_class = RequestJob

    def open? = state == 'open'

    def live? = priority == 'normal'

    # leadscore keeps the run at least until this time.
    def expires_at = captured_at + LeadScoring.settings.retention

    # Returns all the requests of this one's lead.
    def siblings = Request.where(lead_key)

    # Ties the run to this request, in one statement because the 202 and the webhook race to do it.
    # Returns false if the request has another run, or has been erased.
    def bind(run_id)
      Request.where(id: id, run_id: [nil, run_id])
             .update_all(run_id: run_id, body: nil, expected_at: Time.current, swept_at: nil) == 1
    end

    # Ends the request. Call it under the lead's lock; subscribers hear of it after the commit.
    def resolve(state, error_code = nil, **details)
      @ending = [state, details]
      update!(state: state, error_code: error_code, body: nil)
    end

    # Ends the request in favour of a new one, which reads the lead afresh.
    def replace(state, error_code = nil, attempt: self.attempt)
      resolve(state, error_code)
      Request.create!(**lead_key, **identity, priority: priority, attempt: attempt, automatic: true)
    end

    def erase
      @ending = ['erased', {}] if open?
      destroy!
    end

    private

    def announce
      name, details = @ending
      @ending = nil
      ActiveSupport::Notifications.instrument("#{name}.lead_scoring", request: self, **details) if name
    end
  end
end
