# frozen_string_literal: true

require 'rails/generators'
require 'rails/generators/active_record'

module Leadscore
  module Generators
    # `rails generate leadscore:upgrade`
    class UpgradeGenerator < Rails::Generators::Base
      include ActiveRecord::Generators::Migration

      # The files that leadscore 0.1 copied into an application, each with the start of its SHA-256.
      COPIES = {
        'app/jobs/lead_scoring/base_job.rb' => '2b62881c6f479693',
        'app/jobs/lead_scoring/catch_up_job.rb' => 'aded4dff8b43dc4e',
        'app/jobs/lead_scoring/erasure_job.rb' => '70164b67bdd47975',
        'app/jobs/lead_scoring/request_job.rb' => 'd27e303ac1709fce',
        'app/models/lead_scoring.rb' => 'c2227a2cdb2c074c',
        'app/models/lead_scoring/erasure.rb' => 'ed415441f274d8cd',
        'app/models/lead_scoring/event.rb' => '421a0fe4e7a65864',
        'app/models/lead_scoring/request.rb' => 'a16cdb1092668b87',
        'app/models/lead_scoring/scorable.rb' => '94444b948f13954d'
      }.freeze
      ROUTE = /^ *post .*, to: ->\(env\) \{ LeadScoring\.receiver\.call\(env\) \}\r?\n/
      DEFAULT_PATH = '/api/v1/internal/lead-scoring/notifications'

      desc 'Replaces the code that leadscore 0.1 generated with the engine, and keeps its data'

      def self.source_paths = %w[templates ../install/templates].map { File.expand_path(_1, __dir__) }

      def upgrade_tables
        migration_template 'upgrade_lead_scoring_tables.rb',
                           File.join(db_migrate_path, 'upgrade_lead_scoring_tables.rb')
      end

      def create_initializer = copy_file('initializer.rb', 'config/initializers/leadscore.rb')

      # A route that the application has moved to another path goes on working, and stays.
      def remove_route = gsub_file('config/routes.rb', ROUTE) { _1.include?(DEFAULT_PATH) ? '' : _1 }

      def remove_copies
        COPIES.each do |path, digest|
          file = File.expand_path(path, destination_root)
          next unless File.exist?(file)

          code = File.binread(file)
          keep_edited(path, code) unless OpenSSL::Digest.hexdigest('SHA256', code.delete("\r")).start_with?(digest)
          remove_file path
        end
      end

      def show_next_steps = say("\nNext: stop the application and its workers, run `rails db:migrate`, and start them.")

      private

      def keep_edited(path, code)
        create_file "#{path}.edited", code
        say_status :edited, "#{path} had changes of yours. Move them to the initializer or your model.", :yellow
      end
    end
  end
end
