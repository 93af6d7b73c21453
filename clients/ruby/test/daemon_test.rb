# frozen_string_literal: true

require_relative 'test_helper'

# Every route of the client, against the real daemon.
class DaemonTest < Minitest::Test
  def setup
    @receiver = HttpServer.new { [202] }
    @daemon = Daemon.new(@receiver.url)
    @client = @daemon.client
  end

  def teardown
    @daemon&.remove
    @receiver.stop
  end

  def example_request(**changes)
    build(subject_ref: nil, scoring_config: example['scoring_config'], **example['snapshot'].transform_keys(&:to_sym),
          **changes)
  end

  def finished(request)
    run_id = @client.create_run(request)['run_id']
    wait_until('the run has ended') { @client.run(run_id).then { _1 if _1['finished_at'] } }
  end

  def test_a_lead_is_previewed_scored_explained_counted_and_erased
    assert_equal 75, @client.preview(example_request)['rule_score']
    run = finished(example_request)
    assert_equal 75, run['result']['final_score']
    assert_equal [75, true], @client.explanation(run['run_id']).values_at('rule_score', 'reproduced')
    assert_equal [run['result']], @client.runs(order: :newest, include: :result).map { _1['result'] }.to_a
    wait_until('the run is counted') { @client.usage(account_id: 42).sum { _1['runs'] } == 1 }
    assert_equal 0, @client.erase_account(account_id: 42, before: run['created_at'])
    assert_equal 1, @client.erase_subject(account_id: 42, subject_ref: 'L-1001')
    assert_equal 0, @client.erase_account(account_id: 42)
    assert_equal 'run_not_found', assert_raises(Leadscore::NotFound) { @client.run(run['run_id']) }.error_code
    assert_equal [true, true, '3.1.0'], [@client.healthy?, @client.ready?, @client.openapi['openapi']]
  end

  def test_a_study_takes_more_leads_than_one_call_holds
    id = @client.create_study(account_id: 42, scoring_config: Leadscore.starter_rules)['study_id']
    leads = Array.new(25) do |ref|
      snapshot = build(subject_ref: ref, lead_profile: { notes: 'x' * 100_000 }).to_h['snapshot']
      { subject_ref: ref.to_s, outcome: :lost, outcome_at: Date.today, snapshot: snapshot }
    end
    assert_equal 25, @client.add_study_leads(id, leads)['lead_count']
    @client.start_study(id)
    assert_equal 'too_few_leads', wait_until('the study has ended') { @client.study(id)['result'] }['recommendation']
    assert_match(/<html/, @client.study_report(id, language: :vi))
    assert_nil @client.delete_study(id)
    assert_equal 'study_not_found', assert_raises(Leadscore::NotFound) { @client.study(id) }.error_code
  end

  def test_errors_carry_their_details
    run = finished(request = build)
    other = build(request_id: request.request_id, lead_profile: { a: 1 })
    assert_equal run['run_id'], assert_raises(Leadscore::IdempotencyConflict) { @client.create_run(other) }.run_id
    error = assert_raises(Leadscore::ValidationFailed) do
      @client.with(x_request_id: 'job-1').create_run(build(scoring_config: {}))
    end
    assert_equal ['job-1', false], [error.x_request_id, error.retryable?]
    assert_includes error.message, '/scoring_config/version: '
  end

  def test_a_key_rotation_loses_no_call
    client = @daemon.client(prepared_key: @daemon.json('rotate-app-key', @daemon.app_id, '--prepare')['app_key'])
    client.create_run(build)
    @daemon.command('rotate-app-key', @daemon.app_id, '--commit')
    assert_equal 1, client.runs.count
    assert_raises(Leadscore::Unauthorized) { @client.runs.first }
  end

  def test_a_rescore_reports_each_request_once
    finished(replayed = example_request)
    requests = Array.new(25) { example_request(account_id: _1 % 2) } + [replayed, build(scoring_config: {})]
    seen = []
    progress = @client.rescore(requests.lazy, window: 10, poll_interval: 0.05) do |outcome, so_far|
      seen << [so_far.done, outcome.request, outcome.run&.dig('result', 'final_score') || outcome.error.status]
    end
    assert_equal({ total: 27, submitted: 27, completed: 26, failed: 0, refused: 1 }, progress.to_h)
    assert_equal [[*1..27], 27, { 75 => 26, 422 => 1 }],
                 [seen.map(&:first), seen.map { _1[1] }.uniq.size, seen.map(&:last).tally]
  end

  def test_the_daemon_accepts_whatever_the_builder_trims
    random = Random.new(17)
    30.times do
      chats = Array.new(random.rand(14)) { |id| { id: id, channel: :zalo, messages: random_messages(random) } }
      request = build(lead_profile: { notes: 'x' * [0, 60_000, 102_000].sample(random: random) }, conversations: chats)
      assert_equal 0, @client.preview(request)['rule_score']
    end
  end

  def random_messages(random)
    Array.new(random.rand(12)) do |id|
      content = ["e\u0302\u0301", '👨‍👩‍👧', "\u0001", '"', "\xF0\x9F", ''].sample(random: random)
      { id: id, sender: %i[lead agent bot system].sample(random: random), content: content * (4**random.rand(7)),
        sent_at: (Time.now.to_i - random.rand(-3600..(100 * 86_400))) * 1000 }
    end
  end
end
