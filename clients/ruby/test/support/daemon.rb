# frozen_string_literal: true

require 'fileutils'
require 'open3'
require 'tmpdir'

# The real `leadscore serve` on SQLite, with one app that may erase.
class Daemon
  BINARY = ENV.fetch('LEADSCORE_BINARY') { File.expand_path('../../../../target/debug/leadscore', __dir__) }
  SIGNING_SECRET = 'a-signing-secret-for-the-tests-of-the-gem'

  attr_reader :app_id, :app_key, :url

  def initialize(webhook_url)
    @folder = Dir.mktmpdir('leadscore')
    @env = { 'AI_PLATFORM_ENVIRONMENT' => 'development', 'AI_PLATFORM_LISTEN' => '127.0.0.1:0',
             'AI_PLATFORM_RETRY_DELAYS' => '100ms' }
    command('migrate')
    @app_id, @app_key = json('create-app', '--name', 'ruby').values_at('app_id', 'app_key')
    command('set-app-permission', app_id, '--erasure', 'true')
    @env['AI_PLATFORM_APP_WEBHOOKS'] = JSON.generate(app_id => { url: webhook_url, signing_secret: SIGNING_SECRET })
    start
  end

  def client(**options) = Leadscore::Client.new(url: url, app_key: app_key, **options)

  def command(*arguments)
    output, errors, status = Open3.capture3(@env, BINARY, *arguments, chdir: @folder)
    status.success? ? output : raise("leadscore #{arguments.first}: #{errors}")
  end

  def json(*arguments) = JSON.parse(command(*arguments, '--json'))

  def log = File.read("#{@folder}/log", encoding: 'UTF-8')

  def start
    File.write("#{@folder}/log", '')
    @pid = spawn(@env, BINARY, 'serve', chdir: @folder, %i[out err] => ["#{@folder}/log", 'a'])
    Timeout.timeout(60) do
      sleep 0.05 until (address = log[/127\.0\.0\.1:\d+/])
      @url = "http://#{address}"
      sleep 0.05 until client.ready?
    end
  end

  def kill
    Process.kill('KILL', @pid)
    Process.wait(@pid)
  end

  def remove
    kill
    FileUtils.remove_entry(@folder)
  end
end
