# frozen_string_literal: true

# A score stays true through outages and silence.
class TimeTest < InboxCase
  def test_an_outage_keeps_the_last_ai_score_and_is_retried_with_backoff
    use_rules(ai_weight: 0.75)
    NETWORK.ai = 4
    contact = scored_contact
    NETWORK.ai = :down
    elapse(60)
    say(contact, 'Chị đăng ký nhé')
    settle
    assert_equal [23, 80, 4, true, 'ai_quota_exceeded', 'Worth 4.'],
                 last_result.values_at(*%w[final_score rule_score ai_score degraded ai_error_code reasoning])
    60.times { catch_up(after: 1.minute) }
    assert_includes 4..6, runs(contact).size - 2
    assert_equal [23, true], [contact.reload.score, contact.score_degraded]
    NETWORK.ai = 100
    catch_up(after: 6.hours)
    assert_equal [95, false], [contact.reload.score, contact.score_degraded]
    assert_equal runs(contact).size, catch_up(after: 7.days) && runs(contact).size
  end

  def test_an_outage_before_any_ai_score_writes_the_rule_score
    use_rules(ai_weight: 0.5)
    NETWORK.ai = :down
    contact = scored_contact.reload
    assert_equal [60, true], [contact.score, contact.score_degraded]
  end

  def test_silence_is_refreshed_at_bulk_priority_with_no_ai_call
    use_rules(ai_weight: 0.5)
    contact = scored_contact
    catch_up(after: 13.days)
    assert_equal [70, 1], [score(contact), NETWORK.posts.size]
    catch_up(after: 17.days)
    assert_equal [65, 2, 'bulk'],
                 [score(contact), NETWORK.prompts.size, NETWORK.posts.last.headers['leadscore-priority']]
    assert_equal ['hybrid', false, 'Worth 80.', runs(contact).first['run_id']],
                 last_result.values_at(*%w[scoring_mode degraded reasoning ai_reused_from])
  end

  def test_a_refresh_asks_the_ai_if_the_application_says_so
    use_rules(ai_weight: 0.5)
    override(:lead_scoring_refresh_with_ai?) { true }
    contact = scored_contact
    NETWORK.ai = 30
    catch_up(after: 15.days)
    assert_equal [40, 4], [score(contact), NETWORK.prompts.size]
  end

  def test_interest_ends_when_its_message_leaves_the_ninety_days
    contact = scored_contact
    assert_equal [50, 50, 30], ([15, 74, 2].map { catch_up(after: _1.days) && score(contact) })
  end

  def test_a_refusal_that_leaves_the_ninety_days_lifts_nothing_until_the_lead_writes
    use_rules(ai_weight: 0.5)
    NETWORK.ai = 4
    contact = scored_contact('Chị không quan tâm')
    NETWORK.ai = 30
    assert_equal [2, 2, 2], ([15, 80, 100].map { catch_up(after: _1.days) && score(contact) })
    reply(contact, 'Chị ơi?')
    account.contacts.rescore_later
    settle
    assert_equal 2, score(contact)
    contact.update!(custom_attributes: { budget: 10 })
    elapse(31)
    assert_equal 7, score(contact)
    say(contact, 'Học phí giờ sao em?')
    elapse(31)
    assert_equal 50, score(contact)
  end

  def test_under_the_starter_rules_a_refusal_never_wears_off
    account.update!(scoring_config: Leadscore.starter_rules.merge('ai_reuse_days' => 14))
    contact = new_contact
    say(contact, 'Chị muốn đăng ký, học phí bao nhiêu?', created_at: 5.days.ago)
    say(contact, 'Thôi, chị không có nhu cầu nữa')
    scores = Array.new(20) { catch_up(after: _1.zero? ? 0 : 10.days) && score(contact) }
    assert_equal [scores.sort.reverse, %w[written]], [scores, ended.uniq - %w[superseded]]
    account.contacts.rescore_later
    settle
    assert_equal [0, 1], [score(contact), requests(contact).where(state: 'written', captured_at: 1.day.ago..).count]
  end

  def test_a_reward_that_a_refusal_prevented_stays_prevented
    use_rules([{ id: 1, field: TEXT, operator: 'not_mentions', value: 'không quan tâm', points: 30 }])
    contact = scored_contact('Chị không quan tâm')
    catch_up(after: 91.days)
    assert_equal [40, 2], [score(contact), NETWORK.posts.size]
  end

  def test_time_can_still_raise_a_score
    use_rules([{ id: 1, field: 'lead_profile.starts', operator: 'within_next_days', value: 7, points: 30 }])
    contact = scored_contact(custom_attributes: { starts: 120.days.from_now })
    catch_up(after: 115.days)
    assert_equal 70, score(contact)
  end

  def test_a_hundred_days
    in_touch = { id: 'in-touch', field: 'activity.lead_message_count', operator: 'gte', value: 1, points: 16,
                 decay: { field: 'activity.last_lead_message_at', half_life_days: 10 } }
    use_rules([*RULES, in_touch], ai_weight: 0.5, base_score: 30)
    @contact = new_contact
    days = (0..100).map do |day|
      catch_up(after: 1.day)
      send("day#{day}") if respond_to?("day#{day}")
      [score(@contact), NETWORK.prompts.size]
    end
    assert_equal [[73, 4], [83, 5], [87, 8]], days.values_at(0, 3, 5)
    scores, calls = days[5..59].transpose
    assert_equal [scores.sort.reverse, [8]], [scores, calls.uniq]
    assert_in_delta 75, scores.last, 2
    assert_equal [[30, 10], [73, 12]], days.values_at(60, 80)
    assert_in_delta 62, days.last.first, 2
    assert_equal [[], [], []], [Request.unresolved, Request.failed, Erasure.all].map(&:to_a)
  end

  def day0
    ['alo', 'Học phí bao nhiêu?', *['em ơi'] * 6].each { say(@contact, _1) && elapse(1.5) }
    elapse(30)
  end

  def day3
    NETWORK.ai = :down
    say(@contact, 'Chị đăng ký nhé')
    settle
    assert @contact.reload.score_degraded
  end

  def day4 = NETWORK.ai = 90

  def day5 = refute(@contact.reload.score_degraded)

  def day60
    mergee = new_contact
    say(mergee, 'Thôi chị không quan tâm')
    NETWORK.ai = 4
    mergee.merge_into(@contact)
    settle
    assert_empty runs(mergee)
  end

  def day70
    Erasure.erase_subject(account_id: account.id, subject_ref: @contact.id)
    Message.where(conversation: @contact.conversations.reload).delete_all
    settle
  end

  def day80
    assert_empty runs(@contact)
    NETWORK.ai = 80
    say(@contact, 'Học phí khoá hè?')
    settle
  end
end
