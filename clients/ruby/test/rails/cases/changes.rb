# frozen_string_literal: true

# When a lead's changes are sent, and what is sent of them.
class ChangesTest < InboxCase
  def test_the_generator_writes_a_migration_and_an_initializer
    assert_equal %w[config/initializers/leadscore.rb db/migrate/create_lead_scoring_tables.rb],
                 GENERATED.map { _1.sub(/\d+_/, '') }.sort
    assert_includes Request.instance_method(:bind).source_location.first, APPLICATION.folder
  end

  def test_a_burst_costs_four_ai_calls
    use_rules(ai_weight: 0.5)
    contact = scored_contact
    assert_equal 70, score(contact)
    7.times do |number|
      elapse(1.5)
      say(contact, number == 6 ? 'Chị đăng ký nhé' : 'alo')
    end
    elapse(20)
    assert_equal [2, 70], [NETWORK.prompts.size, score(contact)]
    elapse(11)
    assert_equal [4, 80], [NETWORK.prompts.size, score(contact)]
    assert_equal({ 'written' => 2, 'superseded' => 6 }, ended.tally)
  end

  def test_a_chat_that_never_pauses_is_scored_every_three_minutes
    contact = scored_contact
    counts = Array.new(20) do
      say(contact, 'alo')
      elapse(20)
      NETWORK.posts.size
    end
    assert_equal [1, 2, 2, 3], counts.values_at(7, 8, 16, 17)
  end

  def test_a_backlog_of_jobs_sends_only_the_newest
    contact = new_contact
    8.times { say(contact, 'alo') && (Clock.ahead += 60) }
    settle
    assert_equal [1, 8], [NETWORK.posts.size, last_snapshot['conversations'].first['messages'].size]
  end

  def test_a_request_that_waited_for_the_daemon_gives_way_to_a_newer_change
    NETWORK.daemon_down = true
    contact = scored_contact
    say(contact, 'Chị đăng ký nhé')
    NETWORK.daemon_down = false
    elapse(31)
    assert_equal [%w[superseded written], 1, 80], [ended, runs(contact).size, score(contact)]
  end

  def test_a_private_note_is_never_sent
    use_rules(ai_weight: 0.5)
    contact = new_contact
    reply(contact, 'Difficult parent', private: true)
    say(contact, 'Học phí?')
    settle
    assert_equal [true, false], (%w[phí Difficult].map { NETWORK.prompts.join.include?(_1) })
  end

  def test_a_message_that_is_withdrawn_while_its_request_waits_is_not_sent
    use_rules(ai_weight: 0.5)
    NETWORK.daemon_down = true
    # None of these runs a callback.
    withdrawals = [:delete.to_proc, proc { _1.update_columns(private: true) }, proc { _1.update_columns(content: 'x') },
                   proc { _1.update_columns(content_attributes: { deleted: true }) }]
    contacts = withdrawals.map do |withdraw|
      say(contact = new_contact, 'Học phí?')
      message = say(contact, 'Wrong chat')
      settle
      assert_includes requests(contact).last.body, 'Wrong chat'
      withdraw.call(message)
      contact
    end
    NETWORK.daemon_down = false
    elapse(60)
    assert_equal [[70] * 4, false], [contacts.map { score(_1) }, NETWORK.prompts.join.include?('Wrong chat')]
  end

  def test_the_kinds_of_message_of_an_inbox
    contact = new_contact
    say(contact, "Học phí?\n> đăng ký", content_attributes: { email: { text_content: { reply: 'Học phí?' } } })
    say(contact, nil)
    reply(contact, 'Dạ')
    reply(contact, 'Beep', sender_type: 'AgentBot')
    say(contact, 'Hello', message_type: :template)
    say(contact, 'Resolved', message_type: :activity)
    settle
    chat = last_snapshot['conversations'].first
    assert_equal ['facebook_page', ['lead', 'Học phí?'], ['lead', nil], %w[agent Dạ], %w[bot Beep], %w[bot Hello],
                  %w[system Resolved]],
                 [chat['channel'], *chat['messages'].sort_by { _1['id'].to_i }.pluck('sender', 'content')]
  end

  def test_a_chat_over_the_limits_keeps_its_score
    use_rules(RULES + [{ id: 'talks', field: 'activity.lead_message_count', operator: 'eq', value: 63, points: 1 }])
    contact = new_contact
    say(contact, 'Học phí?', created_at: 40.days.ago)
    say(contact, 'xin chào ' * 2200, created_at: 39.days.ago)
    60.times { |n| reply(contact, 'Dạ', created_at: 30.days.ago + n) && say(contact, nil, created_at: 30.days.ago + n) }
    say(contact, nil)
    settle
    assert_equal 61, score(contact)
  end

  def test_the_starter_rules_score_a_new_account
    account.update!(scoring_config: nil)
    assert_operator score(scored_contact('Chị muốn đăng ký cho bé, học phí bao nhiêu?')), :>,
                    score(scored_contact('Chị không có nhu cầu nhé'))
  end

  def test_storing_a_score_is_no_change_to_score
    override(:write_lead_score) { update!(custom_attributes: _1.slice('final_score'), email: "#{rand}@example.com") }
    contact = scored_contact
    elapse(600)
    assert_equal [%w[written], { 'final_score' => 60 }], [ended, contact.reload.custom_attributes]
  end

  def test_a_disabled_lead_is_neither_sent_nor_written
    contact = new_contact
    say(contact, 'Học phí?')
    override(:lead_scoring_enabled?) { false }
    say(contact, 'alo')
    settle
    assert_equal [%w[discarded], [], nil], [ended, NETWORK.posts, score(contact)]
  end
end
