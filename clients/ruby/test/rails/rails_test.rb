# frozen_string_literal: true

# A generated Rails application on PostgreSQL, against the real daemon. Run it under .ci/postgres.
require_relative 'application'

DATABASE = "leadscore_rails_#{Process.pid}".freeze
FOLDER = Application.boot("#{ENV.fetch('LEADSCORE_TEST_DATABASE_URL').sub(%r{/[^/]*\z}, "/#{DATABASE}")}?pool=20")

require_relative '../test_helper'
require_relative 'network'

NETWORK = Network.new
Minitest.after_run do
  NETWORK.stop
  ActiveJob::Base.queue_adapter.shutdown(wait: false)
  ActiveRecord::Base.establish_connection(ENV.fetch('LEADSCORE_TEST_DATABASE_URL'))
  ActiveRecord::Base.connection.execute("DROP DATABASE #{DATABASE} WITH (FORCE)")
  FileUtils.remove_entry(FOLDER)
end

class RailsTest < Minitest::Test
  def teardown = NETWORK.mend

  def daemon = NETWORK.daemon

  def create_lead(millions, ai_weight: 0)
    Lead.create!(account_id: 42, budget: BigDecimal(millions) * 1_000_000, ai_weight: ai_weight)
  end

  def requests(lead) = LeadScoring::Request.where(lead: lead).order(:id)

  def runs(lead) = daemon.client.runs(account_id: 42, subject_ref: lead.id).to_a

  def catch_up = LeadScoring::CatchUpJob.perform_now(0)

  def assert_written(scores, lead)
    wait_until('every request is resolved') { requests(lead).unresolved.none? }
    assert_equal [scores, scores.last], [lead.score_writes.order(:id).pluck(:score), lead.reload.score]
    assert_equal [nil], requests(lead).pluck(:body).uniq
  end

  def wait_for_dead_webhooks(lead, count)
    wait_until('the webhooks have used all their attempts') do
      dead = daemon.json('list-notifications', '--state', 'dead').pluck('run_id')
      (dead & requests(lead).pluck(:run_id)).size == count
    end
  end

  def test_the_installed_gem_is_the_one_under_test
    assert_includes Leadscore::Client.instance_method(:run).source_location.first, FOLDER
  end

  def test_a_webhook_that_comes_before_the_reply
    replies = Queue.new
    NETWORK.on_next_post { |forward| forward.call.tap { replies.pop } }
    lead = create_lead(3)
    assert_written [31], lead
    replies << :release
    assert_equal 1, LeadScoring::Event.where(request: requests(lead)).count
  end

  def test_a_lost_reply
    NETWORK.receiver_down = true
    NETWORK.on_next_post { |forward| forward.call && '' }
    lead = create_lead(4)
    wait_for_dead_webhooks(lead, 1)
    catch_up
    assert_written [41], lead
    assert_equal [1, 2], [runs(lead).size, NETWORK.posts_of(requests(lead).first.request_id)]
  end

  def test_a_receiver_outage_after_which_results_come_repeated_and_out_of_order
    NETWORK.receiver_down = true
    lead = create_lead(2)
    lead.update!(budget: 7_000_000)
    wait_for_dead_webhooks(lead, 2)
    NETWORK.mend
    Array.new(3) { Thread.new { LeadScoring::RequestJob.perform_now(requests(lead).last.id) } }.each(&:join)
    daemon.command('redeliver-notification', '--dead')
    catch_up
    wait_until('both webhooks are stored') { LeadScoring::Event.where(request: requests(lead)).count == 2 }
    assert_written [71], lead
    assert_equal %w[superseded written], requests(lead).pluck(:state)
  end

  def test_a_daemon_crash
    NETWORK.provider_hangs = true
    interrupted = create_lead(5, ai_weight: BigDecimal('0.5'))
    wait_until('the run is with the provider') { NETWORK.provider.calls.any? }
    daemon.kill
    unsent = create_lead(6)
    wait_until('a POST has failed') { NETWORK.posts_of(requests(unsent).first.request_id).positive? }
    NETWORK.mend
    daemon.start
    assert_written [61], unsent
    assert_written [51], interrupted
    assert_equal [%w[failed worker_interrupted], ['written', nil]], requests(interrupted).pluck(:state, :error_code)
  end

  def test_catching_up_does_not_bring_back_an_erased_lead
    kept = create_lead(1)
    assert_written [11], kept
    NETWORK.receiver_down = true
    lead = create_lead(8)
    wait_for_dead_webhooks(lead, 1)
    request_id = requests(lead).first.request_id
    LeadScoring::Erasure.erase_subject(account_id: 42, subject_ref: lead.id)
    assert_empty requests(lead)
    wait_until('the runs are erased') { runs(lead).empty? }
    NETWORK.mend
    catch_up
    assert_written [91], create_lead(9)
    assert_equal [[], 1, nil, 1], [runs(lead), NETWORK.posts_of(request_id), lead.reload.score, runs(kept).size]
  end

  def test_a_request_that_is_on_its_way_during_an_erasure_is_erased_too
    gate = Queue.new
    NETWORK.on_next_post { |forward| gate.pop && forward.call }
    lead = create_lead(8)
    wait_until('the POST is on its way') { gate.num_waiting == 1 }
    LeadScoring::Erasure.erase_subject(account_id: 42, subject_ref: lead.id)
    wait_until('the first erasure is done') { NETWORK.erasures_of(lead.id).positive? }
    gate << :release
    wait_until('the late run is stored') { runs(lead).any? }
    catch_up
    wait_until('the late run is erased') { runs(lead).empty? }
    assert_nil lead.reload.score
  end

  def test_a_rolled_back_change_sends_nothing_and_a_rescore_is_bulk
    lead = create_lead(1)
    assert_written [11], lead
    Lead.transaction { lead.update!(budget: 0) && raise(ActiveRecord::Rollback) }
    Lead.where(id: lead).update_all(budget: 2_000_000)
    Lead.where(id: lead).rescore_later
    assert_written [11, 21], lead
    posts = requests(lead).map { NETWORK.posts(_1.request_id).last }
    assert_equal %w[normal bulk], (posts.map { _1.headers['leadscore-priority'] })
  end

  def test_the_receiver_tells_repeats_from_contradictions
    lead = create_lead(1)
    assert_written [11], lead
    event = { 'event_id' => SecureRandom.uuid, 'app_id' => daemon.app_id,
              **requests(lead).first.slice(:account_id, :request_id, :run_id) }
    changes = [{}, {}, { 'status' => 'x' }, { 'run_id' => 'x' }, { 'account_id' => 'x' }, { 'app_id' => 'x' },
               { 'request_id' => 'x' }]
    assert_equal [202, 200, 409, 409, 409, 404, 404], (changes.map { LeadScoring::Event.record(event.merge(_1)) })
  end
end
