# frozen_string_literal: true

require 'rails/generators'
require 'rails/generators/active_record'

module Leadscore
  module Generators
    # `rails generate leadscore:install`
    class InstallGenerator < Rails::Generators::Base
      include ActiveRecord::Generators::Migration

      source_root File.expand_path('templates', __dir__)
      desc 'Adds the migration and the initializer of the leadscore engine'

      def create_tables
        migration_template 'create_lead_scoring_tables.rb', File.join(db_migrate_path, 'create_lead_scoring_tables.rb')
      end

      def create_initializer = copy_file('initializer.rb', 'config/initializers/leadscore.rb')

      def show_next_steps
        return unless behavior == :invoke

        say <<~TEXT

          Next:
            1. Run `rails db:migrate`.
            2. Set LEADSCORE_URL, LEADSCORE_APP_ID, LEADSCORE_APP_KEY and LEADSCORE_SIGNING_SECRET.
            3. Include LeadScoring::Scorable in your lead's model, and define lead_scoring_input and write_lead_score.
            4. Schedule LeadScoring::CatchUpJob to run every few minutes.
        TEXT
      end
    end
  end
end
