# frozen_string_literal: true

# Lost jobs, replies and webhooks, crashes, and two workers at once.
class DeliveryTest < InboxCase
  def wait_for_runs(contact, count)
    wait_until('the runs have ended') { runs(contact).count { _1['finished_at'] } == count }
  end

  def events(contact) = LeadScoring::Event.where(request_id: requests(contact).ids)

  def test_a_webhook_that_comes_before_the_reply
    contact = new_contact
    NETWORK.on_next_post do |forward|
      forward.call.tap { in_thread { wait_until('the score is written') { JOBS.work || score(contact) } }.join }
    end
    say(contact, 'Học phí?')
    settle
    assert_equal [%w[written], 60, 1], [ended, score(contact), events(contact).count]
  end

  def test_a_lost_reply_is_followed_by_the_same_bytes
    NETWORK.receiver_down = true
    NETWORK.on_next_post { |forward| forward.call && '' }
    override(:lead_scoring_input) { super().merge(lead_profile: { differs: rand }) }
    contact = new_contact
    say(contact, 'Học phí?')
    JOBS.work_one
    wait_for_runs(contact, 1)
    elapse(60)
    assert_equal [60, 1, [2]], [score(contact), runs(contact).size, NETWORK.posts.map(&:body).tally.values]
  end

  def test_results_that_come_repeated_and_out_of_order
    NETWORK.receiver_down = true
    contact = new_contact
    ['Học phí?', 'Chị đăng ký nhé'].each { say(contact, _1) && (Clock.ahead += 60) && JOBS.work }
    wait_until('both webhooks are dead') do
      (daemon.json('list-notifications', '--state',
                   'dead').pluck('run_id') & requests(contact).pluck(:run_id)).size == 2
    end
    Array.new(3) { in_thread { LeadScoring::RequestJob.perform_now(requests(contact).last.id) } }.each(&:join)
    NETWORK.receiver_down = false
    daemon.command('redeliver-notification', '--dead')
    wait_until('both webhooks are stored') { events(contact).count == 2 }
    settle
    assert_equal [%w[written superseded], 80], [ended, score(contact)]
  end

  def test_workers_that_all_run_every_job_make_one_run_for_each_lead
    needs_concurrent_writers
    contacts = Array.new(4) { new_contact }.each { |contact| 3.times { say(contact, 'Học phí?') } }
    ids = Request.ids
    workers = Array.new(4) do |seed|
      in_thread { ids.shuffle(random: Random.new(seed)).each { LeadScoring::RequestJob.perform_now(_1) } }
    end
    workers.each(&:join)
    elapse(60)
    assert_empty(endings.filter_map { _1.payload[:error] })
    assert_equal [[60, 1]], contacts.map { [score(_1), runs(_1).size] }.uniq
    assert_equal({ 'superseded' => 8, 'written' => 4 }, ended.tally)
  end

  # No `rescue` of the engine's catches this, as none would a killed process.
  Crash = Class.new(SignalException)

  def crashing_at(step)
    thread = Thread.current
    crash = proc do |*, event|
      writes = Thread.current == thread && event[:sql].match?(/\A(INSERT|UPDATE|DELETE)/)
      raise Crash, 'KILL' if writes && (step -= 1).zero?
    end
    ActiveSupport::Notifications.subscribed(crash, 'sql.active_record') { settle }
    false
  rescue StandardError, Crash
    step.positive? ? raise : JOBS.lose_all
  end

  def test_a_crash_at_any_write_loses_no_score
    crashes = (1..).take_while do |step|
      say(contact = new_contact, 'Học phí?')
      crashing_at(step).tap do
        wait_until('the score is written') { catch_up(after: 1.hour) && score(contact) }
        assert_equal [60, 1, 0], [score(contact), runs(contact).size, Request.unresolved.count], "at write #{step}"
      end
    end
    assert_operator crashes.size, :>, 10
  end

  def test_a_crash_at_any_write_loses_no_erasure
    crashes = (1..).take_while do |step|
      contact = scored_contact.destroy!
      crashing_at(step).tap do
        2.times { catch_up(after: 1.hour) }
        assert_equal [[], 0, 0], [runs(contact), Request.count, Erasure.count], "at write #{step}"
      end
    end
    assert_operator crashes.size, :>, 5
  end

  def test_a_daemon_crash
    use_rules(ai_weight: 0.5)
    NETWORK.ai = :hangs
    say(interrupted = new_contact, 'Học phí?')
    JOBS.work
    wait_until('the run is with the provider') { NETWORK.prompts.any? }
    daemon.kill
    say(unsent = new_contact, 'Học phí?')
    JOBS.work
    NETWORK.ai = 80
    daemon.start
    elapse(60)
    assert_equal [70, 70], [score(unsent), score(interrupted)]
    assert_equal [%w[failed worker_interrupted], ['written', nil]], requests(interrupted).pluck(:state, :error_code)
  end

  def test_catching_up_with_no_worker_repeats_no_job
    LeadScoring.settings.live_queue = :live
    LeadScoring.settings.bulk_queue = :bulk
    Array.new(100) { account.contacts.create! }.first(10).each(&:score_later)
    account.contacts.where.not(id: Request.pluck(:lead_id)).rescore_later
    5.times { (Clock.ahead += 300) && LeadScoring::CatchUpJob.perform_now }
    assert_equal({ %w[RequestJob live] => 10, %w[RequestJob bulk] => 90,
                   %w[SweepJob live] => 1, %w[SweepJob bulk] => 1 },
                 JOBS.to_a.map { [_1['job_class'].demodulize, _1['queue_name']] }.tally)
  ensure
    LeadScoring.settings.live_queue = LeadScoring.settings.bulk_queue = nil
  end

  def test_a_lost_job_is_replaced_even_if_the_sweep_is_lost_too
    say(contact = new_contact, 'Học phí?')
    LeadScoring::CatchUpJob.perform_now(0)
    JOBS.lose_all
    catch_up(after: 31.minutes)
    assert_equal 60, score(contact)
  end

  def test_a_request_that_cannot_be_sent_expires_and_holds_up_no_other
    written = scored_contact
    old = requests(written).ids
    NETWORK.daemon_down = true
    stuck = requests(scored_contact).first
    catch_up(after: 91.days)
    assert_equal [[], ['failed', 'expired', nil]],
                 [Request.where(id: old).to_a, stuck.reload.values_at(:state, :error_code, :body)]
  end

  def test_the_receiver_tells_repeats_from_contradictions
    event = { 'event_id' => SecureRandom.uuid, 'app_id' => daemon.app_id,
              **requests(scored_contact).first.slice(:account_id, :request_id, :run_id) }
    changes = [{}, {}, { 'status' => 'x' }, { 'run_id' => 'x' }, { 'account_id' => 'x' }, { 'app_id' => 'x' },
               { 'request_id' => 'x' }]
    assert_equal [202, 200, 409, 409, 409, 404, 404], (changes.map { LeadScoring::Event.record(event.merge(_1)) })
  end
end
