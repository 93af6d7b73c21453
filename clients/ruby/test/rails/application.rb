# frozen_string_literal: true

require 'fileutils'
require 'open3'
require 'tmpdir'

# Makes a new Rails application from the built gem and its generator, as a user would, and boots it in this process.
module Application
  GEM = File.expand_path('../..', __dir__)
  GEMFILE = %w[rails pg puma leadscore].map { "gem '#{_1}'\n" }.join

  class << self
    def boot(database_url)
      folder = Dir.mktmpdir('leadscore-rails')
      ENV.update('GEM_HOME' => "#{folder}/gems", 'DATABASE_URL' => database_url, 'SECRET_KEY_BASE' => 'test')
      Dir.chdir(folder) { create }
      Dir.chdir("#{folder}/crm") { install }
      Gem.clear_paths
      # Production loads every file at the start, so a name that Zeitwerk cannot map fails here.
      ENV['RAILS_ENV'] = 'production'
      require "#{folder}/crm/config/environment"
      folder
    end

    def run(*command)
      output, status = Open3.capture2e(*command)
      raise "#{command.join(' ')}:\n#{output}" unless status.success?
    end

    private

    def create
      run 'gem', 'build', '-C', GEM, 'leadscore.gemspec', '--output', File.expand_path('leadscore.gem')
      run 'gem', 'install', '--local', '--no-document', 'leadscore.gem'
      run(*%w[rails new crm --api --database postgresql --skip-bundle --skip-git --skip-bootsnap --skip-listen
              --skip-spring --skip-action-mailer --skip-action-mailbox --skip-action-text --skip-active-storage
              --skip-action-cable])
    end

    def install
      File.write('Gemfile', GEMFILE)
      File.write('config/initializers/zone.rb', "Time.zone_default = Time.find_zone!('Hanoi')\n")
      run(*%w[bundle install --local])
      run(*%w[bin/rails generate leadscore:install])
      run(*%w[bin/rails generate model Lead account_id:integer budget:decimal ai_weight:decimal score:integer])
      run(*%w[bin/rails generate model ScoreWrite lead:references score:integer])
      FileUtils.cp("#{__dir__}/lead.rb", 'app/models/lead.rb')
      run({ 'RAILS_ENV' => 'production' }, *%w[bin/rails db:create db:migrate])
    end
  end
end
