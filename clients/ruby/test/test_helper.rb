# frozen_string_literal: true

require 'leadscore'
require 'minitest/autorun'
require_relative 'support/daemon'
require_relative 'support/http_server'

PROJECT = File.expand_path('../../..', __dir__)

module Helpers
  def example = JSON.parse(File.read("#{PROJECT}/examples/request.json", encoding: 'UTF-8'))

  def build(**changes)
    config = { version: 1, rule_weight: 1, ai_weight: 0, rules: [] }
    Leadscore::Request.build(account_id: 42, subject_ref: 7, lead_profile: {}, scoring_config: config, **changes)
  end

  def wait_until(what, seconds: 60)
    deadline = Process.clock_gettime(Process::CLOCK_MONOTONIC) + seconds
    until (value = yield)
      flunk "timed out waiting until #{what}" if Process.clock_gettime(Process::CLOCK_MONOTONIC) > deadline
      sleep 0.05
    end
    value
  end
end

Minitest::Test.include(Helpers)
