# frozen_string_literal: true

require 'fileutils'
require 'open3'
require 'tmpdir'

# Makes a new Rails application as a user would, on the server of LEADSCORE_TEST_DATABASE_URL.
class Application
  GEM = File.expand_path('../../..', __dir__)
  GUIDE = File.read("#{GEM}/../../docs/integration.md", encoding: 'UTF-8').scan(/^```ruby\n# (\S+)\n(.*?)^```/m).to_h
  SERVER = ENV.fetch('LEADSCORE_TEST_DATABASE_URL', 'sqlite3:')
  DRIVER = { 'postgres' => 'pg', 'mysql2' => 'mysql2', 'sqlite3' => 'sqlite3' }.fetch(SERVER[/\w+/])
  UNUSED = %w[bundle git bootsnap listen spring action-mailer action-mailbox action-text active-storage
              action-cable].freeze

  attr_reader :folder

  def initialize
    @folder = Dir.mktmpdir('leadscore-rails')
    # Production loads every file at the start, so a name that Zeitwerk cannot map fails here.
    ENV.update('GEM_HOME' => "#{folder}/gems", 'DATABASE_URL' => database_url, 'SECRET_KEY_BASE' => 'test',
               'RAILS_ENV' => 'production')
    run('rails', 'new', 'crm', '--api', *UNUSED.map { "--skip-#{_1}" }, chdir: folder)
    write('config/initializers/zone.rb', "Time.zone_default = Time.find_zone!('Hanoi')\n")
    write('config/environments/production.rb', File.read("#{__dir__}/production.rb"))
  end

  def root = "#{folder}/crm"

  # Bundler fetches the gem from a repository, by the guide's line.
  def bundle_from_git
    FileUtils.mkdir_p("#{folder}/repository/clients")
    FileUtils.cp_r(GEM, "#{folder}/repository/clients/ruby")
    [%w[init], %w[add .], %w[-c user.name=test -c user.email=test@example.com commit -m gem]].each do |arguments|
      run('git', *arguments, chdir: "#{folder}/repository")
    end
    bundle(GUIDE.fetch('Gemfile').sub('REPOSITORY_URL', "#{folder}/repository"))
  end

  def bundle_built_gem
    run('gem', 'build', 'leadscore.gemspec', '--output', "#{root}/leadscore.gem", chdir: GEM)
    run(*%w[gem install --local --no-document leadscore.gem])
    bundle("gem 'leadscore'\n", '--local')
  end

  def copy(fixture) = FileUtils.cp_r("#{__dir__}/../#{fixture}/.", root)

  def write(path, text) = File.write("#{root}/#{path}", text)

  def files = Dir.glob('{app,config,db,lib}/**/*.*', base: root).to_h { [_1, File.read("#{root}/#{_1}")] }

  def rails(*arguments) = run('bin/rails', *arguments)

  def load_gems
    Gem.clear_paths
    ENV['BUNDLE_GEMFILE'] = "#{root}/Gemfile"
    require "#{root}/config/application"
  end

  def boot
    load_gems
    require "#{root}/config/environment"
  end

  def remove
    ActiveRecord::Base.connection_pool.disconnect!
    ActiveRecord::Tasks::DatabaseTasks.drop(ActiveRecord::Base.connection_db_config)
    FileUtils.remove_entry(folder)
  end

  private

  def database_url
    return "sqlite3:#{folder}/crm.sqlite3?pool=20&timeout=20000" if DRIVER == 'sqlite3'

    "#{SERVER.sub(%r{/[^/]*\z}, "/leadscore_rails_#{Process.pid}")}?pool=20#{'&encoding=utf8mb4' if DRIVER == 'mysql2'}"
  end

  def bundle(line, *options)
    write('Gemfile', ['rails', DRIVER, 'puma', 'minitest'].map { "gem '#{_1}'\n" }.join + line)
    run('bundle', 'install', *options)
  end

  def run(*command, chdir: root)
    output, status = Open3.capture2e(*command, chdir: chdir)
    status.success? ? output : raise("#{command.join(' ')}:\n#{output}")
  end
end
