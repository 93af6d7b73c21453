# frozen_string_literal: true

require 'date'
require 'json'
require 'net/http'
require 'openssl'
require 'securerandom'
require 'time'

# The caller's side of the leadscore service. Start with {Client}, {Request.build} and {Receiver}.
module Leadscore
  autoload :Testing, "#{__dir__}/leadscore/testing"

  # Returns a new copy of a `scoring_config` that an education centre can use on its first day.
  def self.starter_rules = JSON.parse(File.read("#{__dir__}/leadscore/starter-rules.json", encoding: 'UTF-8'))
end

require_relative 'leadscore/version'
require_relative 'leadscore/errors'
require_relative 'leadscore/secret'
require_relative 'leadscore/values'
require_relative 'leadscore/times'
require_relative 'leadscore/scoring_config'
require_relative 'leadscore/message'
require_relative 'leadscore/conversation'
require_relative 'leadscore/ranking'
require_relative 'leadscore/trimmer'
require_relative 'leadscore/snapshot'
require_relative 'leadscore/request'
require_relative 'leadscore/retry_policy'
require_relative 'leadscore/app_keys'
require_relative 'leadscore/connection'
require_relative 'leadscore/studies'
require_relative 'leadscore/client'
require_relative 'leadscore/rescore'
require_relative 'leadscore/key'
require_relative 'leadscore/verifier'
require_relative 'leadscore/receiver'
require_relative 'leadscore/settings'
require_relative 'leadscore/engine' if defined?(ActiveRecord::Railtie) && defined?(ActiveJob::Railtie)
