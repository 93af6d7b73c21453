# frozen_string_literal: true

Rails.application.configure do
  # leadscore's webhook mapping for this app must name this path.
  config.leadscore.webhook_path = '/api/v1/internal/lead-scoring/notifications'

  # Each of these defaults to an environment variable: LEADSCORE_URL, LEADSCORE_APP_ID and so on.
  # config.leadscore.url = 'https://leadscore.example.com'
  # config.leadscore.app_id = credentials.dig(:leadscore, :app_id)
  # config.leadscore.app_key = credentials.dig(:leadscore, :app_key)
  # config.leadscore.signing_secret = credentials.dig(:leadscore, :signing_secret)

  # Both default to Active Job's default queue. With a queue of their own, rescores and refreshes delay no live score.
  # config.leadscore.live_queue = :default
  # config.leadscore.bulk_queue = :low

  # A lead's first change is scored at once. Further ones are scored together, once the lead has been quiet this long,
  # or at the latest after max_wait. Shorter times cost more AI calls.
  # config.leadscore.quiet_period = 30.seconds
  # config.leadscore.max_wait = 3.minutes

  # Keep this equal to leadscore's RETENTION. A run that is gone sooner counts as erased, and ends its lead's refreshes.
  # config.leadscore.retention = 90.days
end
