# frozen_string_literal: true

module Leadscore
  # Adds the `LeadScoring` models and jobs of this gem's app/ folder, and the webhook's route, to a Rails application.
  class Engine < Rails::Engine
    config.leadscore = Settings.new

    # The route goes before the application's own, which may end in one that matches every path.
    initializer 'leadscore.routes' do |app|
      app.routes.prepend do
        path = app.config.leadscore.webhook_path
        post path, to: ->(env) { LeadScoring.receiver.call(env) }, as: :lead_scoring_webhook if path
      end
    end
  end
end
