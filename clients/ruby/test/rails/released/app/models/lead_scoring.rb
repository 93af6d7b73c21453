# frozen_string_literal: true

# The settings of our connection to leadscore.
module LeadScoring
  class << self
    def table_name_prefix = 'lead_scoring_'

    def app_id = ENV.fetch('LEADSCORE_APP_ID')

    # The jobs do the retrying, so no worker sleeps, and each retry first checks that the lead has not been erased.
    def client
      @client ||= Leadscore::Client.new(
        url: ENV.fetch('LEADSCORE_URL'), app_key: ENV.fetch('LEADSCORE_APP_KEY'),
        prepared_key: ENV.fetch('LEADSCORE_PREPARED_APP_KEY', nil), retries: Leadscore::RetryPolicy::NEVER
      )
    end

    def receiver
      @receiver ||= Leadscore::Receiver.new(:notification, signing_keys) { |event| [Event.record(event), {}] }
    end

    private

    def signing_keys
      secrets = [ENV.fetch('LEADSCORE_SIGNING_SECRET'), ENV.fetch('LEADSCORE_PREVIOUS_SIGNING_SECRET', nil).presence]
      secrets.compact.map { Leadscore::Key.new(secret: _1) }
    end
  end
end
