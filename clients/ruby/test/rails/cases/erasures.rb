# frozen_string_literal: true

# What an erasure covers is gone for good, and what comes after it is scored.
class ErasuresTest < InboxCase
  def erase(contact) = Erasure.erase_subject(account_id: account.id, subject_ref: contact.id)

  def assert_gone(contact)
    2.times { catch_up(after: 6.minutes) }
    assert_equal [[], [], [], []], [runs(contact), requests(contact).to_a, Erasure.all.to_a,
                                    LeadScoring::Tracker.where(lead_id: contact.id).to_a]
  end

  def test_a_contact_that_is_destroyed_or_merged_away
    destroyed, mergee, base = ['Bé Na, CCCD 001', 'Chị đăng ký nhé', 'Học phí?'].map { scored_contact(_1) }
    destroyed.destroy!
    mergee.merge_into(base)
    elapse(31)
    assert_equal [[], [], 2, 80], [runs(destroyed), runs(mergee), runs(base).size, score(base)]
    [destroyed, mergee].each { assert_gone(_1) }
  end

  def test_a_contact_that_is_deleted_without_callbacks
    contact = scored_contact
    contact.conversations.update_all(contact_id: nil)
    contact.delete
    assert_gone(contact)
  end

  def test_a_merge_of_two_contacts_with_one_subject_leaves_the_survivor_a_run
    override(:lead_scoring_input) { super().merge(subject_ref: 'L-1') }
    base, mergee = ['Học phí?', 'Chị đăng ký nhé'].map { scored_contact(_1) }
    erased = requests(mergee).pluck(:run_id)
    mergee.merge_into(base)
    2.times { elapse(31) }
    left = daemon.client.runs(account_id: account.id).to_a.pluck('run_id')
    assert_equal [80, [], true], [score(base), left & erased, left.include?(requests(base).last.run_id)]
  end

  def test_a_lead_who_writes_again_is_scored_whatever_the_two_clocks_say
    [-1.day, 0, 1.day].each do |skew|
      Clock.ahead = skew.to_i
      contact = scored_contact
      erase(contact)
      assert_empty requests(contact)
      JOBS.lose_all
      Clock.ahead += 60
      say(contact, 'Chị đăng ký nhé')
      settle
      2.times { catch_up(after: 3.minutes) }
      assert_equal [80, requests(contact).pluck(:run_id)], [score(contact), runs(contact).pluck('run_id')]
    end
  end

  def test_a_change_that_still_waits_is_not_sent
    scored = scored_contact
    contacts = [scored, new_contact].each { say(_1, 'Bé Na') && erase(_1) }
    elapse(60)
    assert_equal 1, NETWORK.posts.size
    assert_equal %w[written erased erased], ended
    contacts.each { assert_gone(_1) }
  end

  def test_neither_a_refresh_nor_an_old_ai_score_outlives_an_erasure
    use_rules(ai_weight: 0.5)
    contact = scored_contact
    erase(contact)
    catch_up(after: 30.days)
    assert_equal 1, NETWORK.posts.size
    NETWORK.ai = :down
    say(contact, 'alo')
    settle
    assert_nil last_result.fetch('ai_score')
  end

  def test_a_request_that_lands_after_the_erasure_and_after_a_new_run
    gate = Queue.new
    NETWORK.on_next_post { |forward| gate.pop && forward.call }
    contact = new_contact
    say(contact, 'Bé Na')
    worker = in_thread { JOBS.work_one }
    wait_until('the POST is on its way') { gate.num_waiting == 1 }
    erase(contact)
    Message.where(content: 'Bé Na').delete_all
    say(contact, 'Học phí?')
    settle
    gate << :release
    worker.join
    2.times { elapse(31) }
    assert_equal [60, [requests(contact).last.run_id]], [score(contact), runs(contact).pluck('run_id')]
  end

  def test_a_request_that_lands_after_the_erasure_with_nobody_waiting_for_it
    late = nil
    NETWORK.on_next_post { |forward| (late = forward) && [504] }
    contact = scored_contact
    erase(contact)
    settle
    assert_equal 202, late.call.first
    assert_gone(contact)
  end

  def test_an_erasure_waits_for_the_daemon
    contact = scored_contact
    NETWORK.daemon_down = true
    contact.destroy!
    10.times { catch_up(after: 1.hour) }
    NETWORK.daemon_down = false
    assert_gone(contact)
  end

  def test_an_erasure_that_is_forbidden_fails_visibly_and_waits_for_the_permission
    contact = scored_contact.destroy!
    daemon.command('set-app-permission', daemon.app_id, '--erasure', 'false')
    assert_raises(Leadscore::Forbidden) { settle }
    daemon.command('set-app-permission', daemon.app_id, '--erasure', 'true')
    assert_gone(contact)
  end

  def test_an_account_goes_with_its_usage_and_leaves_others_alone
    other = scored_contact
    other_account = account
    @account = Account.create!(scoring_config: account.scoring_config)
    contacts = Array.new(2) { scored_contact }
    wait_until('the runs are counted') { daemon.client.usage(account_id: account.id).any? }
    Erasure.erase_account(account_id: account.id)
    contacts.each { assert_gone(_1) }
    assert_equal [0, 1, 1], [daemon.client.usage(account_id: account.id).count, requests(other).count,
                             daemon.client.runs(account_id: other_account.id).count]
  end

  def test_a_refresh_does_not_undo_an_operators_erasure
    use_rules(RULES.first(1))
    contact = scored_contact
    daemon.client.erase_subject(account_id: account.id, subject_ref: contact.id)
    25.times { catch_up(after: 4.days) }
    assert_equal [[], %w[written discarded]], [runs(contact), ended]
  end
end
