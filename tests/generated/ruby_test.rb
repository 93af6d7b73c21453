# frozen_string_literal: true

require 'minitest/autorun'
require 'openapi_client'
require 'securerandom'
require 'timeout'

# Scores the example through the generated Ruby client. Run it with .ci/generated-clients.
class GeneratedClientTest < Minitest::Test
  EXAMPLE = JSON.parse(File.read(ENV.fetch('EXAMPLE'), encoding: 'UTF-8'))

  def api
    configuration = OpenapiClient::Configuration.new
    configuration.scheme, configuration.host = ENV.fetch('LEADSCORE_URL').split('://')
    configuration.ignore_operation_servers = true
    configuration.access_token = ENV.fetch('LEADSCORE_APP_KEY')
    OpenapiClient::ScoringApi.new(OpenapiClient::ApiClient.new(configuration))
  end

  def test_preview
    assert_equal 75, api.preview_rules(OpenapiClient::PreviewRequest.build_from_hash(EXAMPLE)).rule_score
  end

  def test_run
    request = OpenapiClient::ScoringRequest.build_from_hash(EXAMPLE.merge('request_id' => SecureRandom.uuid))
    run_id = api.create_run(request.request_id, request).run_id
    Timeout.timeout(60) { sleep 0.05 until api.get_run(run_id).finished_at }
    assert_equal 75, api.get_run(run_id).result.final_score
  end
end
