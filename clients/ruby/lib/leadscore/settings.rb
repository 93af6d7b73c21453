# frozen_string_literal: true

module Leadscore
  # The Rails engine's settings, which an application reaches as `config.leadscore`. Times are seconds or durations.
  class Settings
    SECRETS = %i[app_key prepared_app_key signing_secret previous_signing_secret].freeze
    # This is longer than leadscore takes to give up on its database, so a call is seldom left in doubt.
    TIMEOUT_SECONDS = 15

    attr_writer :url, :app_id, :client
    attr_accessor :webhook_path, :live_queue, :bulk_queue, :quiet_period, :max_wait, :retention

    def initialize
      @secrets = {}
      @quiet_period = 30
      @max_wait = 180
      @retention = 90 * Values::SECONDS_PER_DAY
    end

    SECRETS.each do |name|
      define_method("#{name}=") { |text| @secrets = @secrets.merge(name => Secret.new(text)) }
    end

    def url = required(:url, @url)

    def app_id = required(:app_id, @app_id)

    # The jobs do the retrying, so no worker sleeps, and each retry first checks that the request is still wanted.
    def client
      @client ||= Client.new(url: url, app_key: required(:app_key, secret(:app_key)),
                             prepared_key: secret(:prepared_app_key), timeout: TIMEOUT_SECONDS,
                             retries: RetryPolicy::NEVER)
    end

    def signing_keys
      secrets = [required(:signing_secret, secret(:signing_secret)), secret(:previous_signing_secret)]
      secrets.compact.map { Key.new(secret: _1) }
    end

    private

    def secret(name) = or_environment(name, @secrets[name]&.reveal)

    def required(name, value)
      or_environment(name, value) or
        raise ConfigurationError, "set LEADSCORE_#{name.upcase} or config.leadscore.#{name}"
    end

    def or_environment(name, value) = [value, ENV.fetch("LEADSCORE_#{name.upcase}", nil)].find { !_1.to_s.empty? }
  end
end
