# frozen_string_literal: true

# An application's own tests, as the guide shows them.
class FakeTest < InboxCase
  def setup
    super
    use_rules(ai_weight: 0.5)
    @leadscore = Leadscore::Testing.fake!(score: 80)
  end

  def teardown
    Leadscore::Testing.reset!
    assert_empty NETWORK.posts
    super
  end

  def test_set_scores_recorded_requests_and_erasures
    contact = new_contact
    @leadscore.score(contact.id, 35, degraded: true)
    say(contact, 'Học phí?')
    settle
    assert_equal [35, true], [contact.reload.score, contact.score_degraded]
    assert_includes @leadscore.requests.last.body, 'Học phí?'
    assert_equal 80, score(scored_contact)
    contact.destroy!
    settle
    assert_equal [{ 'account_id' => account.id.to_s, 'subject_ref' => contact.id.to_s }], @leadscore.erasures
  end

  def test_its_webhook_is_accepted
    scored_contact
    session = ActionDispatch::Integration::Session.new(Rails.application)
    webhook = @leadscore.webhook
    statuses = [webhook.body, webhook.body, "#{webhook.body} "].map do |body|
      session.post('/api/v1/internal/lead-scoring/notifications', params: body, headers: webhook.headers)
    end
    assert_equal [202, 200, 401], statuses
  end

  def test_an_outage
    @leadscore.error = Leadscore::Unavailable.new(503)
    contact = scored_contact
    assert_nil score(contact)
    @leadscore.error = nil
    elapse(60)
    assert_equal 80, score(contact)
  end

  # Active Job's test helper runs a scheduled job at once.
  def test_the_test_adapter_does_not_loop_over_a_quiet_period
    LeadScoring.settings.quiet_period = 30
    adapter = ActiveJob::Base.queue_adapter = ActiveJob::QueueAdapters::TestAdapter.new
    adapter.perform_enqueued_jobs = adapter.perform_enqueued_at_jobs = true
    contact = new_contact
    3.times { say(contact, 'alo') }
    assert_equal [80, 3], [score(contact), @leadscore.requests.size]
  ensure
    ActiveJob::Base.queue_adapter = JOBS
  end
end
