# frozen_string_literal: true

module LeadScoring
  # A webhook that we have acknowledged.
  class Event < ApplicationRecord
    belongs_to :request
    after_create_commit { request.enqueue }

    # Stores a verified notification, and returns the HTTP status to answer with.
    def self.record(event)
      request = Request.find_by(request_id: event['request_id']) if event['app_id'] == LeadScoring.app_id
      return 404 unless request
      return 409 unless request.account_id == event['account_id'] && request.bind(event['run_id'])

      store(request, event['event_id'], Digest::SHA256.hexdigest(JSON.generate(event)))
    end

    def self.store(request, event_id, digest)
      stored = create_or_find_by!(event_id: event_id) { _1.assign_attributes(request: request, digest: digest) }
      return 202 if stored.previously_new_record?

      stored.digest == digest ? 200 : 409
    end
    private_class_method :store
  end
end
