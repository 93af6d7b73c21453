# frozen_string_literal: true

require_relative 'test_helper'
require 'leadscore/testing'

class TestingTest < Minitest::Test
  def setup = @fake = Leadscore::Testing::Fake.new(score: 70)

  def result(request) = @fake.run(@fake.create_run(request)['run_id'])['result']

  def test_the_fake_gives_set_scores_and_records_a_replay_once
    @fake.score(8, 20, degraded: true)
    requests = [build, build(subject_ref: 8, scoring_config: { ai_weight: 0.5 })]
    assert_equal [[70, 'rules_only'], [20, 'rules_only_fallback']] * 2,
                 ((requests * 2).map { result(_1).values_at('final_score', 'scoring_mode') })
    assert_equal requests.map(&:body), @fake.requests.map(&:body)
    assert_equal [2, 1], [@fake.rescore(requests).completed, @fake.erase_subject(account_id: 42, subject_ref: 8)]
  end

  def test_a_receiver_accepts_its_webhooks
    keys = [Leadscore::Key.new(secret: Leadscore::Testing::SIGNING_SECRET, id: 'a')]
    run = @fake.create_run(build)
    terminal = Leadscore::Testing::Webhook.new(run.merge('event_id' => 'e', 'tenant_id' => '42'), key_id: 'a')
    { notification: @fake.webhook, terminal_event: terminal }.each do |protocol, webhook|
      status, _, body = Leadscore::Receiver.new(protocol, keys) { [200, _1.slice('run_id')] }.call(webhook.env)
      assert_equal [200, run.slice('run_id')], [status, JSON.parse(body.join)]
    end
  end

  def test_settings_name_what_is_missing_and_show_no_secret
    settings = Leadscore::Settings.new
    settings.app_key = settings.signing_secret = Leadscore::Testing::SIGNING_SECRET
    assert_match(/LEADSCORE_URL/, assert_raises(Leadscore::ConfigurationError) { settings.client }.message)
    refute_includes settings.inspect, Leadscore::Testing::SIGNING_SECRET
  end
end
