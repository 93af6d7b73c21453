# frozen_string_literal: true

require 'rails/generators'
require 'rails/generators/active_record'

module Leadscore
  module Generators
    # `rails generate leadscore:install`
    class InstallGenerator < Rails::Generators::Base
      include ActiveRecord::Generators::Migration

      source_root File.expand_path('templates', __dir__)
      desc 'Adds the tables, models, jobs and webhook route that get leads scored by leadscore'

      def create_tables
        migration_template 'create_lead_scoring_tables.rb', File.join(db_migrate_path, 'create_lead_scoring_tables.rb')
      end

      def copy_models_and_jobs = directory('app')

      def add_webhook_route
        route "post '/api/v1/internal/lead-scoring/notifications', to: ->(env) { LeadScoring.receiver.call(env) }"
      end

      def show_next_steps
        return unless behavior == :invoke

        say <<~TEXT

          Next:
            1. Run `rails db:migrate`.
            2. Set LEADSCORE_URL, LEADSCORE_APP_ID, LEADSCORE_APP_KEY and LEADSCORE_SIGNING_SECRET.
            3. Include LeadScoring::Scorable in your lead's model, and define the two methods that it asks for.
            4. Schedule LeadScoring::CatchUpJob to run every few minutes.
        TEXT
      end
    end
  end
end
