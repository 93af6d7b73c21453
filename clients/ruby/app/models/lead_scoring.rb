# frozen_string_literal: true

# The Rails engine, which keeps the scores of an application's leads true.
#
# Inside the application's transaction the engine only inserts a row: a {Request} or an {Erasure}. It locks nothing
# there, so it can neither wait for a job nor deadlock with one. Jobs do the rest, each step under the lock of the
# lead's {Tracker} and never while calling leadscore. A request goes through {Debounce}, {Submission} and {Collection}.
# The rows are the truth and a job is only a shortcut, so any job may be lost or repeated: {CatchUpJob} finds the rest.
module LeadScoring
  class << self
    def table_name_prefix = 'lead_scoring_'

    def settings = Rails.application.config.leadscore

    delegate :app_id, :client, to: :settings

    def receiver = Leadscore::Receiver.new(:notification, settings.signing_keys) { |event| [Event.record(event), {}] }

    # Logs an error that the engine has dealt with, and hands it to the application's error reporter. Only our own
    # errors' messages are logged, because others can quote the lead.
    def report(what, error)
      reason = error.is_a?(Leadscore::Error) ? error.message : "#{error.class} at #{error.backtrace&.first}"
      Rails.logger&.error("leadscore: #{what}: #{reason}")
      Rails.error.report(error, handled: true) if Rails.respond_to?(:error)
    end
  end
end
