# frozen_string_literal: true

require 'stringio'
require_relative '../leadscore'
require_relative 'testing/webhook'
require_relative 'testing/study_desk'
require_relative 'testing/server'
require_relative 'testing/fake'

module Leadscore
  # Lets an application's tests run without a daemon.
  module Testing
    APP_ID = '00000000-0000-7000-8000-000000000000'
    SIGNING_SECRET = 'a-signing-secret-for-tests-and-nothing-else'

    class << self
      # Makes the Rails engine use a new {Fake}, with no quiet period, until {reset!}. Returns the fake.
      def fake!(score: 50)
        @settings ||= Rails.application.config.leadscore
        Fake.new(score: score).tap do |fake|
          Rails.application.config.leadscore = @settings.dup.tap do |settings|
            settings.client = fake
            settings.app_id = APP_ID
            settings.signing_secret = SIGNING_SECRET
            settings.quiet_period = 0
          end
        end
      end

      def reset!
        Rails.application.config.leadscore = @settings if @settings
        @settings = nil
      end
    end
  end
end
